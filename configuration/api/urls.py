from django.urls import path

from configuration.api import views

urlpatterns = [path("set-up/", views.SetUp.as_view(), name="set_up")]
