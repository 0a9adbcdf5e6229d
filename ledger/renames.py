"""Tells a link that a run added from one that it only wrote anew, because one of its ends had been renamed."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import ALIASES, SILO, Concept
from ledger.days import Day
from ledger.derived.aliases import loads_with_aliases
from ledger.derived.loads import changed_records
from ledger.reading import Ledger
from lines.models import ChangeSet, Move

LinkKey = tuple[str, str, str]
"""A link's silo and its two keys, as they are written in its load."""


class Renames:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._change_set = cache(lambda pk: ChangeSet.objects.select_related("run", "base").get(pk=pk))
        self._renamed = cache(self._renamed_around)

    def replaced(self, concept: Concept, silo: str, ends: list[int], change_set: int) -> LinkKey | None:
        """The link between the same two records that a comparison deleted when it added this one, if there is one."""
        compared = self._change_set(change_set)
        if not compared.deleted or not (table := compared.table()):
            return None
        deleted = changed_records(concept, table, "deleted", self._ledger.hiding)
        fitting = pc.equal(deleted[SILO], silo)
        for name, node in zip(concept.key, ends, strict=True):
            keys = pa.array(self._keys_of(node, change_set), pa.string())
            fitting = pc.and_(fitting, pc.is_in(deleted[f"{name}_key"], keys))
        found = deleted.filter(fitting).slice(0, 1).to_pylist()
        return (silo, found[0][concept.key[0]], found[0][concept.key[1]]) if found else None

    def _keys_of(self, node: int, change_set: int) -> list[str]:
        """A record's id, and its aliases of today and of the time of a comparison."""
        concept = Concept.of_node(node)
        [record] = self._ledger.rows(concept, [node]).select([SILO, "id_key"]).to_pylist()
        aliases = self._ledger.table(f"{concept}_aliases")
        keys = [record["id_key"], *aliases.filter(pc.equal(aliases["node"], node))["key"].to_pylist()]
        for before in self._renamed(concept, change_set):
            own = pc.and_(pc.equal(before[SILO], record[SILO]), pc.equal(before["id_key"], record["id_key"]))
            keys += pc.list_flatten(before["alias_keys"].filter(own)).to_pylist()
        return keys

    def _renamed_around(self, concept: Concept, change_set: int) -> list[pa.Table]:
        """The records whose aliases changed, as they were before."""
        compared = self._change_set(change_set)
        assert compared.base
        period = compared.base.created_at, compared.run.committed_at or self._ledger.moment
        return [
            changed_records(concept, table, "changed", self._ledger.hiding)
            for load in loads_with_aliases(self._ledger, concept)
            for found in _comparisons_around(self._ledger, load, *period)
            if ALIASES in found.changed_attributes and (table := found.table())
        ]


def _comparisons_around(day: Day, load: Move, start: datetime, end: datetime) -> Iterator[ChangeSet]:
    """Those of a load within a period, and the one on either side, since lines may run in any order."""
    own = ChangeSet.objects.filter(run__line=load.commit.line_id, path=load.path, scopes_text=load.scopes_text)
    own = own.filter(run__committed_at__lte=day.moment).select_related("run").order_by("run__committed_at")
    yield from own.filter(run__committed_at__lt=start).reverse()[:1]
    yield from own.filter(run__committed_at__range=(start, end))
    yield from own.filter(run__committed_at__gt=end)[:1]
