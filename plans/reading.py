"""A plan's operations as pages, commands and other apps read them. All raise `UnreadableTable`."""

from collections.abc import Collection, Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from plans.models import Decision, Plan, Status
from plans.standing import Standing
from plans.storage.tables import OPERATIONS, OUTCOMES, read_back_text, read_table, storable

_SHOWN = [name for name in OPERATIONS.names if name not in ("details", "wishes", "identities")]
_MOMENT = OUTCOMES.field("at").type


def operations_table(plan: Plan) -> pa.Table:
    """A row for each operation, with its `status`, its last outcome, and why it was left out or dismissed."""
    standing = Standing(plan)
    positions = range(len(standing.statuses))
    attempts = [standing.last.get(position) for position in positions]
    marks = [standing.marks.get(position) for position in positions]
    marks = [mark if mark and mark.kind != Decision.Kind.TAKEN_IN else None for mark in marks]
    texts = {
        "status": [status.value for status in standing.statuses],
        "result": [attempt.outcome.result.value if attempt else "" for attempt in attempts],
        "words": [_words(standing, position) for position in positions],
        "read_back": [attempt and (text := read_back_text(attempt.outcome)) and storable(text) for attempt in attempts],
        "reason": [mark.reason if mark else "" for mark in marks],
        "decided_by": [mark.who if mark else "" for mark in marks],
    }
    table = read_table(plan, "operations", _SHOWN).add_column(0, "position", pa.array(positions, pa.int64()))
    for name, values in texts.items():
        table = table.append_column(name, pa.array(values, pa.string()))
    table = table.append_column("at", pa.array([attempt and attempt.at for attempt in attempts], _MOMENT))
    return table.append_column("decided_at", pa.array([mark and mark.at for mark in marks], _MOMENT))


def attempts_table(plan: Plan) -> pa.Table:
    """Every attempt of the rounds that have ended, in their order."""
    return read_table(plan, "outcomes", [name for name in OUTCOMES.names if name != "details"])


def lost_table(plan: Plan) -> pa.Table:
    """For an undo: the other plan's operations that it cannot undo, or not wholly."""
    return read_table(plan, "lost")


def operations_of_records(
    plans: Iterable[Plan], keys: Collection[str], entries: Collection[str] = ()
) -> list[tuple[Plan, dict[str, Any]]]:
    """The rows of `operations_table` that records with these keys asked for, or that are on these entries."""
    found = []
    wanted_keys, wanted_entries = pa.array(list(keys), pa.string()), pa.array(list(entries), pa.string())
    for plan in plans:
        table = read_table(plan, "operations", ["records", "entry"])
        records = table["records"].combine_chunks()
        asked = pc.list_parent_indices(records).filter(pc.is_in(pc.list_flatten(records), wanted_keys))
        on_entries = pc.indices_nonzero(pc.is_in(table["entry"].combine_chunks(), wanted_entries))
        if positions := sorted({*asked.to_pylist(), *on_entries.to_pylist()}):
            found += [(plan, row) for row in operations_table(plan).take(positions).to_pylist()]
    return found


def _words(standing: Standing, position: int) -> str:
    if standing.statuses[position] == Status.SKIPPED:
        going = (Status.PENDING, Status.DONE, Status.ALREADY_SO)
        need = next(need for need in standing.needs[position] if standing.statuses[need] not in going)
        return f"It needs operation {need + 1} ({standing.statuses[need].label.lower()})."
    attempt = standing.last.get(position)
    return storable(attempt.outcome.words) if attempt else standing.problems[position]
