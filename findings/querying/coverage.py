"""The silos of which a check can say nothing, as they have no value in a column that it needs."""

from threading import Condition

from cachetools import LRUCache, cached

from collectorweb.declarations.wording import listed
from findings.declaration import CheckDefinition, value_of
from ledger.concepts import Concept
from ledger.derived.loads import text_column
from ledger.reading import Ledger
from lines.engine.errors import LineError
from lines.engine.sql import identifier

_LINK = "accounts.identity"


def blind_spots(definition: CheckDefinition, ledger: Ledger) -> list[str]:
    """A sentence for each column that some silos have and others lack. If all lack it, the check is not checked."""
    found = []
    for need in definition.needs:
        try:
            by_silo = has_values(ledger, need)
        except LineError as error:
            return [f"It is not known which silos it covers. {error}"]
        silos = sorted({silo for silo, is_filled in by_silo.items() if not is_filled} - ignored_silos(definition))
        if silos and any(by_silo.values()):
            concept, column = _parts_of(need)
            lack = "is linked to a person" if need == _LINK else f"has a value in {column}"
            found.append(f"It can say nothing of {listed(silos, 10)}, where no {concept} {lack}.")
    return found


def ignored_silos(definition: CheckDefinition) -> set[str]:
    values = (value_of(each) for each in definition.parameters if each.name == "ignored_silos")
    return {silo for value in values if isinstance(value, list) for silo in value}


def has_values(ledger: Ledger, need: str) -> dict[str, bool]:
    """For each silo. A line may map a field that its export lacks, so only a value counts."""
    concept, _ = _parts_of(need)
    tables = [f"{concept}_rows", *(["owner_links"] if need == _LINK else [])]
    return _has_values(ledger, need, tuple(ledger.recipes[name].digest for name in tables))


@cached(LRUCache(200), key=lambda ledger, need, digests: (need, digests), condition=Condition())
def _has_values(ledger: Ledger, need: str, digests: tuple[str, ...]) -> dict[str, bool]:
    """An account's identity counts only if it leads to someone."""
    concept, column = _parts_of(need)
    if need == _LINK:
        sql = "SELECT silo, count(identity_silo) > 0 AS is_filled FROM accounts GROUP BY silo"
    else:
        stored = [column, f"{column}_ref"] if column in concept.fields else [text_column(column)]
        present = ledger.table(f"{concept}_rows").column_names
        filled = " OR ".join(f"count({identifier(name)}) > 0" for name in stored if name in present) or "false"
        sql = f"SELECT silo, {filled} AS is_filled FROM {concept}_rows GROUP BY silo"
    return {row["silo"]: row["is_filled"] for row in ledger.select(sql).to_pylist()}


def _parts_of(need: str) -> tuple[Concept, str]:
    view, _, column = need.partition(".")
    return next(concept for concept in Concept if concept.plural == view), column
