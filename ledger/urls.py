from django.urls import include, path

from ledger.views import changes, overview, owner_decisions, owner_rules, owners, query, records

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
    path("owners/", owners.silos, name="ledger_owners"),
    path("owners/rules/", owner_rules.rules, name="ledger_owner_rules"),
    path("owners/offers/", owner_rules.take_offers, name="ledger_owner_offers"),
    path("owners/queue/", owners.accounts, name="ledger_owner_queue"),
    path("owners/account/", owner_decisions.account, name="ledger_owner"),
    path("owners/decide/", owner_decisions.decide, name="ledger_owner_decide"),
    path("owners/log/", owners.entries, name="ledger_owner_log"),
    path("log/", overview.log, name="ledger_log"),
    path("records/<slug:name>/", overview.browse, name="ledger_records"),
    path("records/<slug:name>/<slug:tab>/", records.record, name="ledger_record"),
]

urlpatterns = [path("ledger/", include(_pages))]
