"""What the audit log notes of the ledger."""

from collectorweb.audit import AuditKind, differences, record
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch
from collectorweb.declarations.wording import counted
from ledger.models import OwnerEntry, SavedQuery
from ledger.rules import RuleSet

EXPORT = AuditKind.EXPORT

ROUTES = {
    **each(
        "ledger_query_save ledger_query_delete ledger_owner_rules ledger_owner_offers ledger_owner_decide ledger_owner "
        "api:ledger_owner_rules api:ledger_owner_decisions api:ledger_queries api:ledger_saved_query",
        RECORDS_ITSELF,
    ),
    **each("ledger_query api:ledger_query api:ledger_owner_preview", NOT_LOGGED),
    "DOWNLOAD ledger_query": Noted(EXPORT, "exported the answer to a query on the ledger"),
    "api:ledger_query_export": Noted(EXPORT, "exported the answer to a query on the ledger"),
    **each(
        "ledger_who_has ledger_check ledger_search ledger_changes ledger_owner_queue ledger_owner_log ledger_log "
        "ledger_records ledger_record",
        Noted(EXPORT, "exported from the ledger", ""),
    ),
}

QUERIES = Watch(
    SavedQuery,
    AuditKind.SETTING,
    "saved query",
    lambda query: {"Name": query.name, "Version": query.version},  # Its SQL may quote a record.
).start()

_DECISIONS: dict[str, str] = {
    OwnerEntry.Kind.PERSONAL: "named the owner of",
    OwnerEntry.Kind.SERVICE: "marked as service accounts",
    OwnerEntry.Kind.SHARED: "marked as shared",
    OwnerEntry.Kind.UNKNOWN: "rejected the owner of",
    OwnerEntry.Kind.UNDO: "undid the decision on",
}


def record_owner_entry(entry: OwnerEntry) -> None:
    details = f"Entry {entry.number} in the log of owners."
    if entry.kind != OwnerEntry.Kind.RULES:
        subject = f"{counted(len(entry.accounts), 'account')} in {entry.silo}"
        record(AuditKind.DECISION, _DECISIONS[entry.kind], subject, by=entry.author, details=details)
        return
    earlier = OwnerEntry._base_manager.filter(kind=entry.kind, silo=entry.silo, number__lt=entry.number).last()
    changes = differences(_rules(earlier.rule_set if earlier else RuleSet()), _rules(entry.rule_set))
    action = "changed the matching rules of the silo"
    record(AuditKind.SETTING, action, entry.silo, by=entry.author, changes=changes, details=details)


def _rules(rules: RuleSet) -> dict[str, object]:
    return {
        "Rules": "\n".join(map(str, rules.rules)),
        "Exempt by": rules.exempt_by,
        "Exempt values": rules.exempt_values,
    }
