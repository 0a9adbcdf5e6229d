"""What happened to identities and accounts before a day, as rows with an `event` and its `commit`, and its time, `at`.

| `event` | The row is |
| `new` | A record that a run added. A line's first load adds none, as its records may be older |
| `changed`, `deleted` | The record as it was until a run changed or deleted it |
| `replaced` | The record as it was until its whole load was replaced, as by a rollback or a change of keys |

Of accounts, only the keys of the new and the deleted are kept. Each run's rows and each month's are tables of their
own, so a commit reads only its own changes.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from typing import NamedTuple

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.days import Day, move_before
from ledger.derived.loads import FORM, changed_records, extra_in, hiding_in, load_recipe, united
from ledger.derived.store import Recipe, Source, derived, digest_of, table_of
from ledger.rules import MATCHABLE_FIELDS
from ledger.sensitive import LedgerHiding
from lines.models import ChangeSet, Commit
from lines.models.stored import stored_table

_KEPT = {
    Concept.ACCOUNT: (SILO, "id_key"),
    Concept.IDENTITY: (SILO, "id_key", *MATCHABLE_FIELDS[Concept.IDENTITY], "start", "end", "active"),
}
_KINDS = {Concept.ACCOUNT: ("new", "deleted"), Concept.IDENTITY: ("new", "changed", "deleted")}


class _When(NamedTuple):
    at: datetime
    commit: int


def past_recipe(day: Day, concept: Concept) -> Recipe:
    found = sorted(_steps(day, concept), key=lambda step: (step[0], step[1].digest))
    months = groupby(found, key=lambda step: (step[0].at.year, step[0].at.month))
    return _together(
        concept, [_together(concept, [recipe for _, recipe in steps]) for _, steps in months], stored=False
    )


def no_past(concept: Concept) -> Recipe:
    return _together(concept, [], stored=False)


def _together(concept: Concept, parts: Sequence[Recipe], stored: bool = True) -> Recipe:
    def make() -> pa.Table:
        none = _events(concept, united(concept, []), "", _When(datetime.fromtimestamp(0, UTC), 0))
        return pa.concat_tables([none, *map(table_of, parts)], promote_options="default").combine_chunks()

    return derived(["past", FORM, concept, stored], parts, make, stored)


def _steps(day: Day, concept: Concept) -> Iterator[tuple[_When, Recipe]]:
    moves, hiding = day.log.filter(path=concept.path), hiding_in(day)
    by_runs = moves.filter(commit__kind=Commit.Kind.RUN, commit__run__isnull=False)
    times = {run: _When(at, commit) for run, at, commit in by_runs.values_list("commit__run", "commit__at", "commit")}
    with_other_columns = set()
    compared = ChangeSet.objects.filter(run__in=by_runs.values("commit__run"), path=concept.path, base__isnull=False)
    about = ("run", "file", "run__key", "run__events", "base__checksum", "new", "changed", "deleted", "unchanged")
    for found in compared.values(*about):
        if "columns changed" in found["run__events"]:
            with_other_columns.add(found["run"])
        events = {kind: kind for kind in _KINDS[concept] if found[kind]}
        if concept is Concept.IDENTITY and found["deleted"] and not found["changed"] + found["unchanged"]:
            events["deleted"] = "replaced"
        if events and found["file"] and (when := times.get(found["run"])):
            source = Source(found["file"], found["file"], found["run__key"])
            digest = digest_of(
                "events", FORM, source.file, found["base__checksum"], events, when, *hiding.in_digest(concept)
            )
            yield when, Recipe(digest, frozenset([source]), partial(_compared, concept, source, events, when, hiding))
    if concept is Concept.IDENTITY:
        whole = moves.exclude(pk__in=by_runs.exclude(commit__run__in=with_other_columns))
        for move in whole.select_related("commit"):
            if (before := move_before(move)) and before.snapshot and not before.snapshot.removed_at:
                load, when = load_recipe(day, before), _When(move.commit.at, move.commit_id)
                yield when, derived(["replaced", when], [load], partial(_replaced, load, when))


def _compared(concept: Concept, changes: Source, events: dict[str, str], when: _When, hiding: LedgerHiding) -> pa.Table:
    table = stored_table(changes.file, changes.sealed_key)
    parts = (
        _events(concept, changed_records(concept, table, kind, hiding), event, when) for kind, event in events.items()
    )
    return pa.concat_tables(parts, promote_options="default")


def _replaced(load: Recipe, when: _When) -> pa.Table:
    return _events(Concept.IDENTITY, table_of(load), "replaced", when)


def _events(concept: Concept, records: pa.Table, event: str, when: _When) -> pa.Table:
    extras = filter(extra_in, records.column_names) if concept is Concept.IDENTITY else ()
    kept = {name: records[name] for name in (*_KEPT[concept], *extras)}
    plain = {name: item.cast(pa.string()) if pa.types.is_dictionary(item.type) else item for name, item in kept.items()}
    shared = {"event": event, "at": pa.scalar(when.at, pa.timestamp("us", "UTC")), "commit": when.commit}
    return pa.table(plain | {name: pa.repeat(value, len(records)) for name, value in shared.items()})
