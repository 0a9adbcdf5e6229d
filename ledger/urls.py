from django.urls import include, path

from ledger.views import changes, overview, query, records

_pages = [
    path("", overview.silos, name="ledger"),
    path("who-has/", overview.who_has, name="ledger_who_has"),
    path("checks/", overview.checks, name="ledger_checks"),
    path("checks/<slug:name>/", overview.checks, name="ledger_check"),
    path("search/", overview.search, name="ledger_search"),
    path("changes/", changes.changes, name="ledger_changes"),
    path("query/", query.query, name="ledger_query"),
    path("queries/", query.save, name="ledger_query_save"),
    path("queries/<int:pk>/delete/", query.delete, name="ledger_query_delete"),
    path("log/", overview.log, name="ledger_log"),
    path("records/<slug:name>/", overview.browse, name="ledger_records"),
    path("records/<slug:name>/<slug:tab>/", records.record, name="ledger_record"),
]

urlpatterns = [path("ledger/", include(_pages))]
