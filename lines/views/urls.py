from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from lines.views import files, lines, runs


class _LineId(StringConverter):
    regex = r"[A-Za-z0-9_.-]+"


register_converter(_LineId, "line_id")

_of_a_line = [
    path("", lines.line_page, name="line"),
    path("problems/", lines.line_problems, name="line_problems"),
    path("run/", lines.start_run, name="line_run"),
    path("clear-base/", lines.clear_base, name="line_clear_base"),
    path("upload/", files.upload, name="line_upload"),
    path("files/<path:name>", files.download, name="line_file"),
    path("delete-file/", files.delete, name="line_delete_file"),
]

urlpatterns = [
    path("lines/", lines.line_list, name="lines"),
    path("lines/<line_id:line_id>/", include(_of_a_line)),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("runs/<int:pk>/progress/", runs.run_progress, name="run_progress"),
    path("runs/<int:pk>/deliveries/", runs.run_deliveries, name="run_deliveries"),
    path("runs/<int:pk>/log/", runs.run_log, name="run_log"),
    path("runs/<int:pk>/cancel/", runs.cancel_run, name="run_cancel"),
    path("deliveries/<int:pk>/retry/", runs.retry_delivery, name="delivery_retry"),
    path("deliveries/<int:pk>/discard/", runs.discard_delivery, name="delivery_discard"),
]
