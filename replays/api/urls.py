from django.urls import path

from replays.api import replays
from replays.explaining.api import RecordExplanation

urlpatterns = [
    path("lines/<line_id:line_id>/replays/", replays.OfALine.as_view(), name="line_replays"),
    path("replays/<int:pk>/", replays.OneReplay.as_view(), name="replay"),
    path("replays/<int:pk>/cancel/", replays.Cancel.as_view(), name="replay_cancel"),
    path("replays/<int:pk>/runs/<int:run>/differences/<int:number>/", replays.Records.as_view(), name="replay_records"),
    path("runs/<int:pk>/explanation/", RecordExplanation.as_view(), name="run_explanation"),
]
