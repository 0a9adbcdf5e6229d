"""Carries a reference over the versions in which one line knew of a renaming and another did not yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ledger.derived.matching import KnownBy
from ledger.history.matches import Key, Matches, Name, Record

_Tie = tuple[object, ...]
"""What a record refers to, in terms that are the same in every version."""


def aliases_of_other_versions(named: Sequence[Record]) -> Iterator[Key]:
    ever: dict[Name, set[str]] = defaultdict(set)
    for record in named:
        ever[record.name].update(record.row["alias_keys"] or ())
    for record in named:
        for alias in ever[record.name].difference(record.row["alias_keys"] or ()):
            yield Key(record, alias, KnownBy.EARLIER_ALIAS)


def bridged(records: Sequence[Record], exact: Matches, lenient: Matches) -> Matches:
    """`exact`, and from `lenient` each match that only fills a gap between two versions that have it exactly."""
    held = {(record.version, tie) for record in records for tie, _ in _ties(records, record, exact)}
    possible = {(record.version, tie) for record in records for tie, _ in _ties(records, record, lenient)}

    def leads_to_exact(version: int, step: int, tie: _Tie) -> bool:
        while (version, tie) in possible and (version, tie) not in held:
            version += step
        return (version, tie) in held

    found = dict(exact)
    for record in records:
        for tie, fields in _ties(records, record, lenient):
            if leads_to_exact(record.version, 1, tie) and leads_to_exact(record.version, -1, tie):
                found |= {(record.node, name): lenient[record.node, name] for name in fields}
    return found


def _ties(records: Sequence[Record], record: Record, matches: Matches) -> Iterator[tuple[_Tie, Sequence[str]]]:
    """A link makes one tie with both its fields, and any other record one with each."""
    concept = record.concept
    for fields in [concept.key] if concept.is_link else [(field.name,) for field in concept.references]:
        nodes = [matches.get((record.node, name)) for name in fields]
        if ends := None not in nodes and [records[node].name for node in nodes if node is not None]:
            yield (concept if concept.is_link else record.name, *fields, *ends), fields
