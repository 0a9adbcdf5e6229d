from django.urls import path

from configuration import views

urlpatterns = [
    path("set-up/", views.overview, name="set_up"),
    path("set-up/download/", views.download_export, name="set_up_download"),
]
