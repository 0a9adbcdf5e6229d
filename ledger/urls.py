from django.urls import include, path

from ledger.views import overview, records

_pages = [
    path("", overview.silos, name="ledger"),
    path("who-has/", overview.who_has, name="ledger_who_has"),
    path("checks/", overview.checks, name="ledger_checks"),
    path("checks/<slug:name>/", overview.checks, name="ledger_check"),
    path("log/", overview.log, name="ledger_log"),
    path("records/<slug:name>/", overview.browse, name="ledger_records"),
    path("records/<slug:name>/<slug:tab>/", records.record, name="ledger_record"),
]

urlpatterns = [path("ledger/", include(_pages))]
