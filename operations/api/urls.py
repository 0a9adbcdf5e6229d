from django.urls import path

from operations.api import views

urlpatterns = [
    path("schedules/", views.Schedules.as_view(), name="schedules"),
    path("schedules/<int:pk>/", views.OneSchedule.as_view(), name="schedule"),
]
