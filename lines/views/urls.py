from django.urls import include, path

from lines.views import exchange, files, importing, keeping, lines, problems, revisions, runs, taking_over, variables
from lines.views.from_file import pages as from_file

_of_a_line = [
    path("", lines.line_page, name="line"),
    path("problems/", problems.line_problems, name="line_problems"),
    path("run/", lines.start_run, name="line_run"),
    path("clear-base/", lines.clear_base, name="line_clear_base"),
    path("upload/", files.upload, name="line_upload"),
    path("files/<path:name>", files.download, name="line_file"),
    path("delete-file/", files.delete, name="line_delete_file"),
    path("export/", exchange.export, name="line_export"),
    path("import/", importing.replace_draft, name="line_import_draft"),
    path("export/draft/", exchange.export_draft, name="line_draft_export"),
    path("export/with-passphrase/", exchange.export_with_passphrase, name="line_export_with_passphrase"),
    path("export/with-bases/", exchange.export_with_bases, name="line_export_with_bases"),
    path("duplicate/", keeping.duplicate, name="line_duplicate"),
    path("archive/", keeping.archive, name="line_archive"),
    path("take-over/", taking_over.take_over_page, name="line_take_over"),
    path("package/", keeping.package, name="line_package"),
    path("variables/", variables.server_variables, name="line_variables"),
    path("variables/save/", variables.save_server_variables, name="line_variables_save"),
    path("revisions/", revisions.revision_list, name="line_revisions"),
    path("revisions/draft/", revisions.draft_page, name="line_draft"),
    path("revisions/<int:number>/", revisions.revision_page, name="line_revision"),
    path("revisions/<int:number>/export/", exchange.export, name="line_revision_export"),
    path("revisions/<int:number>/restore/", revisions.restore, name="line_revision_restore"),
]

urlpatterns = [
    path("lines/", lines.line_list, name="lines"),
    path("new-line/import/", importing.import_page, name="line_import"),
    path("new-line/from-file/", from_file.upload, name="line_from_file"),
    path("new-line/from-file/<uuid:token>/", from_file.set_up, name="line_from_upload"),
    path("new-line/starters/", include("lines.views.starters.urls")),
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
