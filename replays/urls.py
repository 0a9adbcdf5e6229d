from django.urls import include, path

from replays.explaining.views import why
from replays.views import editor, results

_of_a_run = [
    path("differences/<int:number>/<slug:kind>/", results.differences, name="replay_differences"),
    path("reports/<int:number>/<slug:kind>/", results.report, name="replay_report"),
]

urlpatterns = [
    path("lines/<line_id:line_id>/edit/start-replay/", editor.start, name="replay_start"),
    path("lines/<line_id:line_id>/edit/follow-replay/", editor.follow, name="replay_follow"),
    path("lines/<line_id:line_id>/edit/cancel-replay/", editor.cancel, name="replay_cancel"),
    path("replays/<int:pk>/", results.summary, name="replay"),
    path("replays/<int:pk>/runs/<int:run>/", include(_of_a_run)),
    path("runs/<int:pk>/why/", why, name="why"),
]
