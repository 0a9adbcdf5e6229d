"""Fix: the chosen findings go to their check's line, in a run of its own."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from collectorweb.bounding.sights import teams_seen_from
from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from findings.audited import record_on_findings
from findings.models import UNDER_WAY, Check, Event, Finding, Fix, Handover, State
from lines.components import REGISTRY
from lines.models import Line, Run
from lines.runs.placing import id_is_taken
from lines.runs.queue import queue_run, runnable_revision

_AT_ONCE = 2_000


def why_not_fix(check: Check) -> str:
    try:
        _fix_line(check)
    except Refused as error:
        return str(error)
    return ""


@transaction.atomic
def hand_over(user: User, findings: QuerySet[Finding]) -> list[Fix]:
    """Leaves out those that are not open, that the data no longer shows, or that are on their way already."""
    fixes = []
    for check in Check.objects.filter(pk__in=findings.filter(state=State.OPEN).values("of_check")).order_by("pk"):
        check.lock()
        line = _fix_line(check)
        with seeing_every_team():
            handovers = Handover.objects.all()
        under_way = handovers.filter(is_current=True, progress__in=UNDER_WAY).values("finding")
        chosen = findings.filter(of_check=check, state=State.OPEN, not_checked="").exclude(pk__in=under_way)
        if reopened_by_number := dict(chosen.values_list("pk", "reopened")):
            _require_seen_by(line, chosen)
            handovers.filter(finding__in=chosen.values("pk")).update(is_current=False)
            fixes.append(_start(user, check, line, reopened_by_number))
    if not fixes:
        raise Refused(
            "There is nothing to hand over. These findings are not open, are on their way already, "
            "or are no longer shown by the data.",
            "nothing_to_fix",
        )
    return fixes


def _require_seen_by(line: Line, findings: QuerySet[Finding]) -> None:
    teams = teams_seen_from(line.team_id)
    if teams is not None and findings.filter(Finding.seen_by(teams)).count() < findings.count():
        raise Refused(
            f'The line "{line.id}" does not see the silos of some of these findings. An admin can move it to their '
            "team, or to one that sees every team."
        )


def _start(user: User, check: Check, line: Line, reopened_by_number: dict[int, int]) -> Fix:
    run = queue_run(line, Run.Trigger.PAGE, user)
    fix = Fix.objects.create(of_check=check, line=line, run=run, run_number=run.pk, author=user)
    handovers = (
        Handover(fix=fix, finding_id=number, reopened=reopened, run_number=run.pk)
        for number, reopened in reopened_by_number.items()
    )
    Handover.objects.bulk_create(handovers, _AT_ONCE)
    text = f"To {line}, in run {run.pk}."
    events = (
        Event(finding_id=number, kind=Event.Kind.HANDED, at=fix.created_at, fix=fix, author=user, text=text)
        for number in reopened_by_number
    )
    Event.objects.bulk_create(events, _AT_ONCE)
    record_on_findings(user, "asked for a fix of", list(reopened_by_number), f"By {line.id}, in run {run.pk}.")
    return fix


def _fix_line(check: Check) -> Line:
    if not check.enabled:
        raise Refused(f'"{check}" is switched off, so its findings may be out of date.')
    if not (line_id := check.definition.fix_line):
        raise Refused(
            f'"{check}" names no line that fixes its findings. An editor can make one from the starter line '
            '"Fix by disabling", and choose it in the check\'s settings.',
            "no_fix_line",
        )
    if not (line := Line.objects.filter(pk=line_id).first()):
        if id_is_taken(line_id):
            raise Refused(f'The line that fixes the findings of "{check}" is outside your teams. Ask an admin.')
        raise Refused(f'"{check}" names the line "{line_id}", which is not there. An editor can choose another.')
    document = runnable_revision(line).document
    components = {component["id"]: component for component in document["components"]}
    if components[document["start"]]["type"] != "finding_source":
        raise Refused(
            f'The line "{line_id}" does not start with a Findings source, so it would not keep to the chosen '
            "findings. An editor can change it, or choose another line."
        )
    for name, component in components.items():
        if REGISTRY[component["type"]].makes_plans and component.get("record_key") != "finding":
            raise Refused(
                f'In the line "{line_id}", the record key of "{name}" must be the attribute "finding", so that each '
                "finding can show what became of it. An editor can set that."
            )
    return line
