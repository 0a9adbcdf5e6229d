from django.urls import path

from teams.sensitive import views

urlpatterns = [
    path("sensitive/", views.overview, name="sensitive"),
    path("sensitive/<int:pk>/remove/", views.unmark, name="sensitive_unmark"),
    path("sensitive/right/", views.right, name="sensitive_right"),
]
