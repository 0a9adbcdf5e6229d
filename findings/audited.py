"""What the audit log notes of checks and findings. A finding's sentence stays out, as it quotes records."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.urls import reverse

from collectorweb.audit import AuditKind, differences, record
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import on_new
from collectorweb.declarations.wording import counted
from findings.models import CheckRevision, Mark, RuleTable

EXPORT = AuditKind.EXPORT
_ACTING = "fix waive end_waiver assign due comment withdraw".split()

ROUTES = {
    **{f"{start}_{name}": RECORDS_ITSELF for name in _ACTING for start in ("finding", "api:findings")},
    **each(
        "check_edit check_copy check_switch check_reset check_encrypted check_restore check_new check_import "
        "privileged_mark privileged_unmark rule_add rule_remove rules_upload rules_replace api:check "
        "api:check_document api:check_tuning api:check_copy api:check_encrypted api:marks api:mark "
        "api:separation_rules api:separation_rules_file digest",
        RECORDS_ITSELF,
    ),
    **each("check_trial check_new_trial evidence_verify api:try_check api:evidence_verify", NOT_LOGGED),
    **each("check_now api:check_now", Noted(AuditKind.OPERATION, "asked for the checks to be evaluated")),
    **each("finding_list api:findings_export", Noted(EXPORT, "exported findings")),
    **each("evidence api:evidence_packs", Noted(EXPORT, "exported an evidence pack")),
    "check_export": Noted(EXPORT, "exported the check", "{check_id}, revision {number}"),
    "GET api:check_document": Noted(EXPORT, "exported the check"),
    "rules": Noted(EXPORT, "exported the rules on separation of duties"),
    "DOWNLOAD api:separation_rules_file": Noted(EXPORT, "exported the rules on separation of duties"),
}
COMMANDS = {
    "import_check": RECORDS_ITSELF,
    **each("evaluate_checks verify_pack", NOT_LOGGED),
    "export_check": Noted(EXPORT, "exported the check", "{check}"),
    "evidence_pack": Noted(EXPORT, "exported an evidence pack", "from {first_day} to {last_day}"),
}


def record_on_findings(user: User, action: str, numbers: Sequence[int], details: str = "") -> None:
    """One entry, however many they are."""
    if len(numbers) == 1:
        subject, url = f"the finding {numbers[0]}", reverse("finding", args=[numbers[0]])
        record(AuditKind.DECISION, action, subject, by=user, details=details, url=url)
    elif numbers:
        details = f"{details} Numbers: {', '.join(map(str, sorted(numbers)))}".strip()
        record(AuditKind.DECISION, action, counted(len(numbers), "finding"), by=user, details=details)


@on_new(CheckRevision)
def _check_revised(revision: CheckRevision) -> None:
    check = revision.of_check
    earlier = CheckRevision._base_manager.filter(of_check=check, pk__lt=revision.pk).first()
    if earlier is None and check.builtin:
        return
    changes = differences(_check_settings(earlier), _check_settings(revision)) if earlier else []
    switched = revision.change in (revision.Change.SWITCHED_ON, revision.Change.SWITCHED_OFF, revision.Change.ENCRYPTED)
    record(
        AuditKind.SETTING if switched else AuditKind.PUBLICATION,
        "changed the check" if switched else "published the check",
        f"{check.pk}, {revision}",
        by="A new release" if revision.change == revision.Change.UPGRADED else revision.author,
        changes=changes,
        details="" if switched else f"SHA-256 {revision.hash}",
        url=check.get_absolute_url(),
    )


def _check_settings(revision: CheckRevision) -> dict[str, object]:
    return {"Switched on": revision.enabled, "Reads encrypted loads": revision.reads_encrypted}


@on_new(Mark)
def _marked(mark: Mark) -> None:
    record_mark(mark.author, "marked as privileged", mark)


def record_mark(user: User | None, action: str, mark: Mark) -> None:
    record(AuditKind.SETTING, f"{action} the {mark.concept}", f"{mark.record_id} in {mark.silo}", by=user)


@on_new(RuleTable)
def _rules_replaced(table: RuleTable) -> None:
    changes = differences(_rules(RuleTable._base_manager.filter(pk__lt=table.pk).first()), _rules(table))
    record(AuditKind.SETTING, "changed the rules on separation of duties", by=table.author, changes=changes)


def _rules(table: RuleTable | None) -> dict[str, str]:
    """The rows of each rule, by its name."""
    found: dict[str, list[str]] = {}
    for row in table.rows if table else ():
        text = ", ".join(f"{name} {value}" for name, value in row.items() if value and name != "rule")
        found.setdefault(row["rule"], []).append(text)
    return {rule: "\n".join(rows) for rule, rows in found.items()}
