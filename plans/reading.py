"""A plan's operations as pages, commands and other apps read them. All raise `UnreadableTable`."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.utils import timezone

from collectorweb.sensitive.names import unmasked
from collectorweb.sensitive.refusal import Withheld
from connections.fulfilment import Outcome, Result
from lines.models.masking import for_reader
from plans.models import Decision, Plan, Status
from plans.standing import Standing
from plans.storage.journal import read_journal
from plans.storage.tables import OPERATIONS, OUTCOMES, Attempt, read_back_text, read_table, storable, verified

_SHOWN = [name for name in OPERATIONS.names if name not in ("details", "wishes", "identities")]
_MOMENT = OUTCOMES.field("at").type


def operations_table(plan: Plan) -> pa.Table:
    """A row for each operation, with its `status`, its last outcome, and why it was left out or dismissed."""
    if plan.is_active:
        return _shown_operations(plan)
    for table in (plan.tables[name] for name in ("operations", "outcomes") if name in plan.tables):
        verified(table["file"], table["sha256"], plan.key)
    return _remembered(
        plan, plan.token, plan.state, plan.version, plan.rounds, plan.decisions.count(), what_is_hidden(plan)
    )


@lru_cache(maxsize=4)
def _remembered(plan: Plan, *what_it_depends_on: object) -> pa.Table:
    return _shown_operations(plan)


def what_is_hidden(plan: Plan) -> str:
    """For the key of a cache. Empty for those who see everything."""
    return for_reader("plans.sensitive.what_is_hidden", plan, "")


def shown(plan: Plan, table: pa.Table) -> pa.Table:
    """One of the plan's tables without the values that are hidden from the present sight."""
    return for_reader("plans.sensitive.masked", plan, table)


def _shown_operations(plan: Plan) -> pa.Table:
    with unmasked():
        table = _operations_table(plan)
    return shown(plan, table)


def _operations_table(plan: Plan) -> pa.Table:
    table, attempts = read_table(plan, "operations", _SHOWN), _attempts_so_far(plan)
    standing = Standing(plan, _bare(attempts))
    last_attempts = np.full(len(table), -1)
    np.maximum.at(last_attempts, attempts["position"].to_numpy(), np.arange(len(attempts)))
    last = attempts.take(pa.array(last_attempts, mask=last_attempts < 0))
    why_skipped = [_why_skipped(standing, position) for position in standing.having(Status.SKIPPED)]
    statuses = pa.array(standing.statuses, pa.string())
    words = pc.coalesce(last["words"], table["problem"]).combine_chunks()
    added = {
        "status": statuses,
        "result": last["result"].fill_null(""),
        "words": pc.replace_with_mask(
            words, pc.equal(statuses, Status.SKIPPED.value), pa.array(why_skipped, pa.string())
        ),
        "read_back": last["read_back"],
        "at": last["at"],
    }
    own = dict(zip(table.column_names, table.columns, strict=True))
    return pa.table({"position": np.arange(len(table)), **own, **added, **_marks(standing)})


def _attempts_so_far(plan: Plan) -> pa.Table:
    """Also those of the round that is under way."""
    ended = attempts_table(plan)
    rows = [
        {"position": each.position, "result": each.outcome.result.value, "at": each.at, "interrupted": each.interrupted}
        | {
            "words": storable(each.outcome.words),
            "read_back": (text := read_back_text(each.outcome)) and storable(text),
        }
        for each in read_journal(plan).attempts
    ]
    return pa.concat_tables([ended, pa.Table.from_pylist(rows, ended.schema)])


def _bare(attempts: pa.Table) -> list[Attempt]:
    """With only what decides a status, since parsing every value that was read back takes seconds."""
    outcomes, now = {result.value: Outcome(result) for result in Result}, timezone.now()
    columns = (attempts[name].to_numpy().tolist() for name in ("position", "result", "interrupted"))
    return [Attempt(position, outcomes[result], now, cut) for position, result, cut in zip(*columns, strict=True)]


def _marks(standing: Standing) -> dict[str, pa.Array]:
    """Why, by whom and when each operation was left out or dismissed."""
    numbers: dict[Decision, int] = {}
    chosen = np.full(len(standing.statuses), -1)
    for position, mark in standing.marks.items():
        if mark.kind != Decision.Kind.TAKEN_IN:
            chosen[position] = numbers.setdefault(mark, len(numbers))
    rows = pa.array(chosen, mask=chosen < 0)
    return {
        "reason": pa.array([mark.reason for mark in numbers], pa.string()).take(rows).fill_null(""),
        "decided_by": pa.array([mark.who for mark in numbers], pa.string()).take(rows).fill_null(""),
        "decided_at": pa.array([mark.at for mark in numbers], _MOMENT).take(rows),
    }


def attempts_table(plan: Plan) -> pa.Table:
    """Every attempt of the rounds that have ended, in their order."""
    return shown(plan, read_table(plan, "outcomes", [name for name in OUTCOMES.names if name != "details"]))


def lost_table(plan: Plan) -> pa.Table:
    """For an undo: the other plan's operations that it cannot undo, or not wholly."""
    return shown(plan, read_table(plan, "lost"))


def operations_of_records(
    plans: Iterable[Plan], keys: Collection[str], entries: Collection[str] = ()
) -> list[tuple[Plan, dict[str, Any]]]:
    """The rows of `operations_table` that records with these keys asked for, or that are on these entries."""
    found = []
    wanted_keys, wanted_entries = pa.array(list(keys), pa.string()), pa.array(list(entries), pa.string())
    for plan in plans:
        try:
            table = shown(plan, read_table(plan, "operations", ["records", "entry"]))
        except Withheld:
            continue  # Even that it has something for a record may tell of a sensitive value.
        records = table["records"].combine_chunks()
        asked = pc.list_parent_indices(records).filter(pc.is_in(pc.list_flatten(records), wanted_keys))
        on_entries = pc.indices_nonzero(pc.is_in(table["entry"].combine_chunks(), wanted_entries))
        if positions := sorted({*asked.to_pylist(), *on_entries.to_pylist()}):
            found += [(plan, row) for row in operations_table(plan).take(positions).to_pylist()]
    return found


def _why_skipped(standing: Standing, position: int) -> str:
    going = (Status.PENDING, Status.DONE, Status.ALREADY_SO)
    need = next(need for need in standing.needs[position] if standing.statuses[need] not in going)
    return f"It needs operation {need + 1} ({standing.statuses[need].label.lower()})."
