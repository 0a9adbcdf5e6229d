from django.urls import path

from connections.api import views

urlpatterns = [
    path("connections/", views.Connections.as_view(), name="connections"),
    path("connections/<str:identifier>/", views.OneConnection.as_view(), name="connection"),
]
