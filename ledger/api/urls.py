from django.urls import path

from ledger.api import asking, owners, views

urlpatterns = [
    path("ledger/silos/", views.Silos.as_view(), name="ledger_silos"),
    path("ledger/records/", views.Records.as_view(), name="ledger_records"),
    path("ledger/record/", views.OneRecord.as_view(), name="ledger_record"),
    path("ledger/holders/", views.Holders.as_view(), name="ledger_holders"),
    path("ledger/access/", views.Access.as_view(), name="ledger_access"),
    path("ledger/history/", views.History.as_view(), name="ledger_history"),
    path("ledger/checks/", views.Checks.as_view(), name="ledger_checks"),
    path("ledger/findings/", views.Findings.as_view(), name="ledger_findings"),
    path("ledger/search/", views.Search.as_view(), name="ledger_search"),
    path("ledger/changes/", views.Changes.as_view(), name="ledger_changes"),
    path("ledger/owners/", owners.Owners.as_view(), name="ledger_owners"),
    path("ledger/owners/rules/", owners.Rules.as_view(), name="ledger_owner_rules"),
    path("ledger/owners/rules/preview/", owners.Preview.as_view(), name="ledger_owner_preview"),
    path("ledger/owners/decisions/", owners.Decisions.as_view(), name="ledger_owner_decisions"),
    path("ledger/owners/log/", owners.Log.as_view(), name="ledger_owner_log"),
    path("ledger/views/", asking.Views.as_view(), name="ledger_views"),
    path("ledger/query/", asking.Query.as_view(), name="ledger_query"),
    path("ledger/query/export/", asking.Export.as_view(), name="ledger_query_export"),
    path("ledger/queries/", asking.SavedQueries.as_view(), name="ledger_queries"),
    path("ledger/queries/<int:pk>/", asking.OneSavedQuery.as_view(), name="ledger_saved_query"),
]
