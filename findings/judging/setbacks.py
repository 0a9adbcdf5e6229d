"""The ways in which the ledger comes to show less without any system having changed."""

from collections.abc import Collection, Iterator
from threading import Condition

import pyarrow.compute as pc
from cachetools import LRUCache, cached
from django.db.models import Q

from collectorweb.declarations.wording import listed
from findings.querying.question import Question
from ledger.concepts import LOAD_PATHS, SILO, Concept
from ledger.days import Place, place_of, snapshot_of
from ledger.derived.loads import count_values, schema_of, silo_counts
from ledger.reading import Ledger
from ledger.trust import loads_behind
from lines.engine import columns
from lines.models import Commit, Move, Snapshot

_FEW_VALUES = 10
"""A field that had fewer may be empty now because its records are gone. One that had more has been lost on its way."""

_NOT_A_RUN = {
    Commit.Kind.ROLLBACK.value: "were rolled back",
    Commit.Kind.IMPORT.value: "were imported",
    Commit.Kind.KEY_CHANGE.value: "were given other keys",
}


def setbacks(before: Ledger, question: Question) -> dict[Place, str]:
    """The loads whose difference from `before` proves nothing to a question, each with a sentence that says why."""
    old, new = (
        {place_of(move): move for move in loads_behind(day, question.concepts)} for day in (before, question.ledger)
    )
    added = [move for place, move in new.items() if place not in old and move.commit.kind == Commit.Kind.RUN]
    found = {}
    for place in sorted(old | new):
        if old.get(place) == new.get(place):
            continue
        line, path, _ = place
        loads = f'The {LOAD_PATHS[path].plural} of "{line}"'
        if place in new and (how := _NOT_A_RUN.get(new[place].commit.kind)):
            found[place] = f"{loads} {how}, and have not been loaded since."
        elif place in old:
            heirs = [move for move in [new.get(place), *added] if move and move.path == path]
            if lost := list(_lost(old[place], heirs, question)):
                found[place] = (
                    f"{loads} no longer have {listed(lost, 5)}." if place in new else f"{loads} were taken out."
                )
    return found


def without(places: Collection[Place], now: Ledger, through: int) -> Ledger:
    """The ledger as it would be if these loads had not moved after the move `through`."""
    undone = Q(pk__in=[])
    for line, path, scopes in places:
        undone |= Q(commit__line=line, path=path, scopes_text=scopes, pk__gt=through)
    return Ledger(now.moment, Q(pk__in=now.log.exclude(undone).values("pk")))


def _lost(old: Move, heirs: list[Move], question: Question) -> Iterator[str]:
    """The silos of a load, and the fields that the question may read, that none of those which follow it has."""
    concept = LOAD_PATHS[old.path]
    later = [_filled(concept, snapshot_of(move)) for move in heirs]
    for silo, fields in _filled(concept, snapshot_of(old)).items():
        same_silo = [silos[silo] for silos in later if silo in silos]
        if not same_silo:
            yield f'the silo "{silo}"'
            continue
        records = [silo_counts(concept, snapshot_of(move)).get(silo, 0) for move in (old, *heirs)]
        deleted = max(0, records[0] - sum(records[1:]))
        for name, count in fields.items():
            counts = [each[name] for each in same_silo if name in each]
            is_blanked = not any(counts) and (count >= _FEW_VALUES or count - deleted > 1)
            if ((count and not counts) or is_blanked) and question.may_read(concept, name):
                yield f'the field "{name}" in "{silo}"'


@cached(LRUCache(1_000), key=lambda concept, snapshot: (concept, snapshot.checksum), condition=Condition())
def _filled(concept: Concept, snapshot: Snapshot) -> dict[str, dict[str, int]]:
    """For each silo, how many records have a value in each attribute besides their key."""
    schema = schema_of(concept, snapshot)
    names = [item.name for item in schema if item.name not in (SILO, *concept.key)]
    found = {silo: dict.fromkeys(names, 0) for silo in silo_counts(concept, snapshot)}
    for rows in snapshot.table().read([schema.slots[name] for name in (SILO, *names)]) if names else ():
        for name in names:
            values = rows[schema.slots[name]]
            has_value = (
                pc.fill_null(pc.greater(pc.list_value_length(values), 0), False)
                if schema[name].multivalued
                else columns.blank_to_null(values).is_valid()
            )
            for silo, count in count_values(rows[schema.slots[SILO]].filter(has_value)).items():
                found[silo][name] += count
    return found
