from django.urls import path

from ledger.api import views

urlpatterns = [
    path("ledger/silos/", views.Silos.as_view(), name="ledger_silos"),
    path("ledger/records/", views.Records.as_view(), name="ledger_records"),
    path("ledger/record/", views.OneRecord.as_view(), name="ledger_record"),
    path("ledger/holders/", views.Holders.as_view(), name="ledger_holders"),
    path("ledger/access/", views.Access.as_view(), name="ledger_access"),
    path("ledger/history/", views.History.as_view(), name="ledger_history"),
    path("ledger/checks/", views.Checks.as_view(), name="ledger_checks"),
    path("ledger/findings/", views.Findings.as_view(), name="ledger_findings"),
]
