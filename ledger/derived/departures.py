"""Every identity that has ever been taken out of a load, as it last was."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

import pyarrow as pa

from ledger.concepts import Concept
from ledger.days import Day, move_before
from ledger.derived.loads import FORM, changed_records, hiding_in, load_recipe, united
from ledger.derived.store import Recipe, Source, digest_of, table_of
from ledger.sensitive import LedgerHiding
from lines.models import ChangeSet, Commit
from lines.models.stored import stored_table

_IDENTITY = Concept.IDENTITY


def departures_recipe(day: Day) -> Recipe:
    """The rows are those of a load, with `gone_at`, the earliest first. Some may have come back since."""
    found = sorted(_removals(day), key=lambda removal: (removal[0], removal[1].digest))
    times, parts = [at for at, _ in found], [part for _, part in found]

    def make() -> pa.Table:
        rows = united(_IDENTITY, [part.make() for part in parts])
        return rows.append_column("gone_at", pa.array(times, pa.timestamp("us", "UTC")).take(rows["load"]))

    digest = digest_of("departures", FORM, times, [part.digest for part in parts])
    return Recipe(digest, frozenset().union(*(part.sources for part in parts)), make)


def _removals(day: Day) -> Iterator[tuple[datetime, Recipe]]:
    """A run's comparison lists whom it deleted. A rollback, a clearing or an import gives all that it replaced."""
    moves, hiding = day.log.filter(path=_IDENTITY.path), hiding_in(day)
    by_runs = moves.filter(commit__kind=Commit.Kind.RUN, commit__run__isnull=False)
    times = dict(by_runs.values_list("commit__run", "commit__at"))
    deleting = ChangeSet.objects.filter(run__in=by_runs.values("commit__run"), path=_IDENTITY.path, deleted__gt=0)
    for run, file, key, checksum in deleting.values_list("run", "file", "run__key", "base__checksum"):
        if run in times:
            source = Source(file, file, key)
            digest = digest_of(file, checksum, *hiding.in_digest(_IDENTITY))
            yield times[run], Recipe(digest, frozenset([source]), partial(_deleted, source, hiding))
    for move in moves.exclude(pk__in=by_runs).select_related("commit"):
        if (before := move_before(move)) and before.snapshot and not before.snapshot.removed_at:
            load = load_recipe(day, before)
            yield move.commit.at, replace(load, make=partial(table_of, load))


def _deleted(changes: Source, hiding: LedgerHiding) -> pa.Table:
    return changed_records(_IDENTITY, stored_table(changes.file, changes.sealed_key), "deleted", hiding)
