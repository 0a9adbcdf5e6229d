"""The aliases that records had when a load which refers to them was committed.

Lines run one after another. Until a line of rights has run again, its load names a renamed account by the old DN.
"""

import pyarrow as pa
from django.db.models import Max, Q

from ledger.concepts import ALIASES, LOAD_PATHS, SILO, Concept
from ledger.days import Day, snapshot_of
from ledger.derived.loads import load_recipe, schema_of
from ledger.derived.store import Recipe, derived, table_of
from lines.engine import columns
from lines.models import Move

EARLIER_ALIASES = pa.schema(dict.fromkeys(("concept", SILO, "id_key", "key"), pa.string()))


def loads_with_aliases(day: Day, *concepts: Concept) -> list[Move]:
    loads = ((concept, move) for concept in concepts for move in day.loads_of(concept))
    return [move for concept, move in loads if ALIASES in schema_of(concept, snapshot_of(move))]


def earlier_aliases_recipe(day: Day, referring: Concept) -> Recipe:
    """For the references of one concept. It has rows only while one of its loads is older than a load with aliases."""
    earlier = [move for load in loads_with_aliases(day, *referring.meant) for move in _earlier(day, load, referring)]
    parts = [(LOAD_PATHS[move.path], load_recipe(day, move)) for move in earlier]

    def make() -> pa.Table:
        return pa.concat_tables(
            [EARLIER_ALIASES.empty_table(), *(_aliases(kind, table_of(load)) for kind, load in parts)]
        )

    return derived("earlier aliases", [load for _, load in parts], make, stored=False)


def _earlier(day: Day, load: Move, referring: Concept) -> list[Move]:
    """What stood in the place of `load` when each older load of the referring concept came."""
    commits = {move.commit_id for move in day.loads_of(referring) if move.commit_id < load.commit_id}
    if not commits:
        return []
    same = day.log.filter(commit__line=load.commit.line_id, path=load.path, scopes_text=load.scopes_text)
    last = same.aggregate(**{f"at_{commit}": Max("pk", filter=Q(commit__lte=commit)) for commit in commits})
    kept = same.filter(pk__in=set(last.values()) - {None}, snapshot__isnull=False, snapshot__removed_at=None)
    others = kept.exclude(snapshot__checksum=snapshot_of(load).checksum)
    return list(others.select_related("snapshot", "commit__line").order_by("pk"))


def _aliases(concept: Concept, load: pa.Table) -> pa.Table:
    keys, rows = columns.flatten(load["alias_keys"].combine_chunks())
    owners = (load[name].cast(pa.string()).take(rows) for name in (SILO, "id_key"))
    return pa.table([pa.repeat(concept.value, len(keys)), *owners, keys], EARLIER_ALIASES.names)
