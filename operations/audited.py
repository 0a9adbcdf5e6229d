"""What the audit log notes of schedules, and of the operator's commands."""

from collectorweb.audit import AuditKind
from collectorweb.audit.routes import KEEPS_RUNNING, NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch
from operations.models import Schedule

ROUTES = {
    **each(
        "schedule_new schedule schedule_delete schedule_pause schedule_resume api:schedules api:schedule",
        RECORDS_ITSELF,
    ),
    "schedule_times": NOT_LOGGED,
    "schedule_dismiss": Noted(AuditKind.DECISION, "acknowledged a missed run of the schedule", "{pk} of {line_id}"),
}
COMMANDS = {
    **each("serve qcluster", KEEPS_RUNNING),
    "restore": RECORDS_ITSELF,
    "backup": Noted(AuditKind.EXPORT, "made the backup", "{file}"),
    "rotate_key": Noted(AuditKind.SETTING, "rotated the master key"),
    "apply_retention": Noted(AuditKind.OPERATION, "applied the retention"),
}


def _settings(schedule: Schedule) -> dict[str, object]:
    variables = {f"Variable {name}": value or "(empty)" for name, value in schedule.variables.items()}
    return {"When": str(schedule), "Paused": not schedule.enabled, **variables}


Watch(Schedule, AuditKind.SETTING, "schedule", _settings, lambda row: f"{row.pk} of {row.line_id}").start()
