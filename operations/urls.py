from django.urls import include, path

from operations.views import schedules, status

_of_a_line = [
    path("schedules/", schedules.schedule_list, name="line_schedules"),
    path("schedules/new/", schedules.edit_schedule, name="schedule_new"),
    path("schedules/next-times/", schedules.next_times, name="schedule_times"),
    path("schedules/<int:pk>/", schedules.edit_schedule, name="schedule"),
    path("schedules/<int:pk>/delete/", schedules.delete_schedule, name="schedule_delete"),
    path("schedules/<int:pk>/pause/", schedules.pause, {"paused": True}, name="schedule_pause"),
    path("schedules/<int:pk>/resume/", schedules.pause, {"paused": False}, name="schedule_resume"),
    path("schedules/<int:pk>/dismiss/", schedules.dismiss_miss, name="schedule_dismiss"),
]

urlpatterns = [
    path("health/", status.health, name="health"),
    path("status/", status.status, name="status"),
    path("lines/<line_id:line_id>/", include(_of_a_line)),
]
