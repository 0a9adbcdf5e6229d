from django.urls import path

from notifications.api import views

urlpatterns = [path("destinations/", views.Destinations.as_view(), name="destinations")]
