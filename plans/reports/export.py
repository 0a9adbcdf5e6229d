"""A plan as rows for a spreadsheet, with what makes them evidence."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.utils import timezone

from lines.engine.columns import Rows
from lines.reports.export import Sheet, moment_text
from lines.reports.rows import Value
from plans.models import Decision, Plan
from plans.reading import lost_table
from plans.reports.operations import Choice, Operations, ShownOperation
from plans.reports.wording import operation_text, plan_name, status_label

_HEADINGS = [
    *("Number", "Action", "Name", "Member", "Entry", "Place", "Before", "After", "Status", "Words", "Read back"),
    *("Tried at", "Reason", "Decided by", "Decided at", "Records", "Needs", "Earlier plan", "Sentence"),
]
_MOST_NUMBERS = 1_000
"""In one cell. The export of the operations has each one's last decision."""


def operations_sheet(operations: Operations, rows: Rows) -> Sheet:
    texts, numbers = [sentence.text for sentence in operations.sentences], operations.sentence_numbers()
    labels = {status: status_label(operations.plan, status) for status in operations.counts()}

    def row(each: ShownOperation) -> list[Value]:
        return [
            *(str(each.number), each.action, each.name, each.member, each.entry, each.place),
            *(_lines(each.before), _lines(each.after), labels[each.status], each.words, _lines(each.read_back or {})),
            *(_moment(each.at), each.reason, each.decided_by, _moment(each.decided_at), each.records),
            *(_numbers(each.needs), str(each.earlier_plan or ""), texts[numbers[each.position]]),
        ]

    return _HEADINGS, map(row, operations.selection(rows))


def decisions_sheet(decisions: Iterable[Decision]) -> Sheet:
    def row(each: Decision) -> list[Value]:
        more = ["…"] if len(each.positions) > _MOST_NUMBERS else []
        numbers = [*_numbers(each.positions[:_MOST_NUMBERS]), *more]
        made = [moment_text(each.at), each.who, each.get_kind_display(), each.reason]
        return [*made, str(len(each.positions) or ""), numbers, str(each.first_made_on or "")]

    return ["When", "Who", "Decision", "Reason", "Operations", "Numbers", "First made on plan"], map(row, decisions)


def lost_sheet(plan: Plan) -> Sheet:
    rows = (
        [str(row["position"] + 1), operation_text(row["action"], row["name"], row["member"]), row["reason"]]
        for row in lost_table(plan).to_pylist()
    )
    return [f"Number in plan {plan.undoes_id}", "Operation", "Why it cannot be undone"], rows


def file_name(plan: Plan, what: str) -> str:
    return f"{plan.line_id}-plan-{plan.pk}-{what}"


def about(plan: Plan, user: User, choice: Choice | None = None) -> dict[str, list[str]]:
    """What an export says of the plan as a whole."""
    made = [f"made {moment_text(plan.created_at)}", *([f"by run {plan.run_number}"] if plan.run_number else [])]
    decisions = plan.decisions.select_related("author").filter(
        kind__in=[Decision.Kind.APPROVED, Decision.Kind.REJECTED]
    )
    told = {
        "Plan": [plan_name(plan), f"line {plan.line_id}", *([f"scope {plan.scope}"] if plan.scope else []), *made],
        "Connection": [plan.connection, plan.system],
        "State": [plan.get_state_display(), *([f"ended {_moment(plan.finished_at)}"] if plan.finished_at else [])],
        "Decision": [f"{each.kind} by {each.who}, {moment_text(each.at)} {each.reason}".strip() for each in decisions],
        "Only": [f"{name} {value}" for name, value in vars(choice or Choice()).items() if value],
        "Tables": [f"{name} SHA-256 {table['sha256']}" for name, table in plan.tables.items()],
        "Exported": [f"by {user}, {moment_text(timezone.now())}"],
    }
    return {label: texts for label, texts in told.items() if texts}


def _numbers(positions: Iterable[int]) -> list[str]:
    return [str(position + 1) for position in positions]


def _lines(values: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(f"{name}: {item}" for name, items in values.items() for item in items or [""])


def _moment(at: datetime | None) -> str:
    return moment_text(at) if at else ""
