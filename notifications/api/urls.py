from django.urls import path

from notifications.api import views

urlpatterns = [
    path("destinations/", views.Destinations.as_view(), name="destinations"),
    path("destinations/<int:pk>/", views.OneDestination.as_view(), name="destination"),
    path("destinations/<int:pk>/test/", views.DestinationTest.as_view(), name="destination_test"),
]
