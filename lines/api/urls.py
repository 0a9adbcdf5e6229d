from django.urls import path

from lines.api import documents, exchange, files, reports, runs

urlpatterns = [
    path("lines/", documents.Lines.as_view(), name="lines"),
    path("lines/<line_id:line_id>/", documents.OneLine.as_view(), name="line"),
    path("lines/<line_id:line_id>/document/", documents.Document.as_view(), name="document"),
    path("lines/<line_id:line_id>/draft/", documents.Draft.as_view(), name="draft"),
    path("lines/<line_id:line_id>/publish/", documents.Publish.as_view(), name="publish"),
    path("lines/<line_id:line_id>/take-over/", documents.TakeOver.as_view(), name="take_over"),
    path("lines/<line_id:line_id>/revisions/", documents.Revisions.as_view(), name="revisions"),
    path("lines/<line_id:line_id>/export/", exchange.Export.as_view(), name="export"),
    path("lines/<line_id:line_id>/import/", exchange.Import.as_view(), name="import"),
    path("validate/", documents.Validate.as_view(), name="validate"),
    path("lines/<line_id:line_id>/files/", files.Files.as_view(), name="files"),
    path("lines/<line_id:line_id>/files/<path:name>", files.OneFile.as_view(), name="file"),
    path("lines/<line_id:line_id>/runs/", runs.Start.as_view(), name="start"),
    path("runs/", runs.Runs.as_view(), name="runs"),
    path("runs/<int:pk>/", runs.OneRun.as_view(), name="run"),
    path("runs/<int:pk>/log/", runs.Log.as_view(), name="log"),
    path("runs/<int:pk>/cancel/", runs.Cancel.as_view(), name="cancel"),
    path("runs/<int:pk>/approve/", runs.Approve.as_view(), name="approve"),
    path("runs/<int:pk>/reject/", runs.Reject.as_view(), name="reject"),
    path("runs/<int:pk>/same-records/", runs.SameRecords.as_view(), name="same_records"),
    path("runs/<int:pk>/sign-off/", runs.SignOff.as_view(), name="sign_off"),
    path("runs/<int:pk>/changes/<int:change_set>/", reports.Changes.as_view(), name="changes"),
    path("runs/<int:pk>/changes/<int:change_set>/lookalikes/", reports.Lookalikes.as_view(), name="lookalikes"),
    path("runs/<int:pk>/events/", reports.Events.as_view(), name="events"),
]
