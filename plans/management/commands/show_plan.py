import json
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from plans.inbox import needing_a_person
from plans.management.base import PlanCommand
from plans.models import Plan, Status
from plans.reading import lost_table, operations_table
from plans.summaries import headline, summary


class Command(PlanCommand):
    help = "Prints a plan's operations and their outcomes. With no number, it lists the plans that need a person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("plan", type=int, nargs="?", metavar="PLAN", help="the plan's number")
        parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")

    def handle(self, *args: Any, **options: Any) -> None:
        described: dict[str, Any]
        if options["plan"] is None:
            plans = needing_a_person().order_by("pk")
            described = {"plans": [summary(plan) | {"line": plan.line_id} for plan in plans]}
            lines = [f"{plan.line_id}: {headline(plan)}" for plan in plans] or ["No plan needs a person."]
        else:
            plan = self.find(options["plan"])
            operations, lost = list(map(_parsed, operations_table(plan).to_pylist())), lost_table(plan).to_pylist()
            more = {"line": plan.line_id, "version": plan.version, "error": plan.error, "caution": plan.caution}
            described = summary(plan) | more | {"operations": operations, "cannot_be_undone": lost}
            lines = list(_lines(plan, operations, lost))
        text = json.dumps(described, cls=DjangoJSONEncoder) if options["json"] else "\n".join(map(_printable, lines))
        self.stdout.write(text)


def _parsed(row: dict[str, Any]) -> dict[str, Any]:
    return row | {name: json.loads(row[name] or "null") for name in ("before", "after", "read_back")}


def _lines(plan: Plan, operations: list[dict[str, Any]], lost: list[dict[str, Any]]) -> Iterator[str]:
    yield headline(plan)
    origin = f"undoes plan {plan.undoes_id}" if plan.undoes_id else f"is from run {plan.run_number}"
    yield f'It {origin} of "{plan.line_id}". This is version {plan.version}.'
    yield from filter(None, [plan.error, plan.caution])
    for row in operations:
        place = f" ({row['place']})" if row["place"] else ""
        yield f"{row['position'] + 1:>5}  {Status(row['status']).label}: {_what(row)}{place}"
        for name in dict.fromkeys([*row["before"], *row["after"]]):
            yield f"         {name}: {_values(row['before'], name)} -> {_values(row['after'], name)}"
        reason = row["reason"] and f"{row['decided_by']}: {row['reason']}"
        yield from (f"         {note}" for note in (row["words"], row["caution"], reason) if note)
    yield from (f"Cannot be undone: {_what(row)}. {row['reason']}" for row in lost)


def _what(row: dict[str, Any]) -> str:
    return " ".join(filter(None, [row["action"].replace("_", " "), row["member"] and f"{row['member']},", row["name"]]))


def _values(values: dict[str, list[str]], name: str) -> str:
    return " | ".join(values.get(name, ())) or "(none)"


def _printable(line: str) -> str:
    """A value must not start a line of its own, nor steer the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
