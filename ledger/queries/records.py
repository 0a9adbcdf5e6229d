"""Records: one by its key, or those of a concept, searched and sorted."""

import re
from dataclasses import dataclass

import pyarrow as pa

from collectorweb.errors import Explained
from ledger.concepts import HELD, SILO, Concept
from ledger.derived.loads import extra_in
from ledger.derived.ordering import alphabetical
from ledger.derived.tables import union
from ledger.keys import normal_key
from ledger.listing import Listing, Reference, Row, in_order
from ledger.queries.describing import columns_of, records_of, reference
from ledger.reading import Ledger
from ledger.trust import never_loaded

_PART_OF_A_DATE = re.compile(r"[0-9t:-]+")


class NotInLedger(Explained, LookupError):
    code = "not_found"


@dataclass(frozen=True)
class Record:
    concept: Concept
    node: int
    load: int
    """Its place in `Ledger.loads_of` the concept."""
    reference: Reference
    fields: Row


def find(ledger: Ledger, concept: Concept, silo: str, key: str) -> Record:
    sql = f"SELECT node, load, silo, id, label FROM {concept}_rows WHERE silo = $silo AND id_key = $key"
    found = [] if concept.is_link else ledger.select(sql, silo=silo, key=normal_key(key)).to_pylist()
    if not found:
        raise NotInLedger(f'The silo "{silo}" has no {concept} "{key}".')
    row = found[0] | {"concept": concept.value}
    fields = records_of(ledger, concept, [row["node"]])[row["node"]]
    return Record(concept, row["node"], row["load"], reference(row), fields)


def containing(ledger: Ledger, concept: Concept, text: str) -> str:
    """A condition on `CONCEPT_rows`: it has `$text` in any value, or refers to a record that is called so."""
    if not text.strip():
        return "true"
    texts = [SILO, *filter(extra_in, ledger.table(f"{concept}_rows").column_names)]
    for name, field in concept.fields.items():
        if field.type == "Date" and _PART_OF_A_DATE.fullmatch(text.strip().lower()):
            texts.append(f"""strftime(timezone({name}_zone, "{name}"), '%Y-%m-%dT%H:%M:%S')""")
        elif field.type != "Date" and not field.refers_to and not field.names:
            texts.append(f'"{name}"::VARCHAR')
    conditions = [has_text(value) for value in (texts if concept.is_link else ["label", *texts])]
    called = f"SELECT ref FROM {concept}_references WHERE {has_text('written')} OR {has_text('label')}"
    return f"({' OR '.join([*conditions, *(f'{field.name}_ref IN ({called})' for field in concept.references)])})"


def has_text(value: str) -> str:
    return f"contains(lower({value}), lower(trim($text)))"


def browse(
    ledger: Ledger, concept: Concept, silo: str = "", search: str = "", sort: str = "", descending: bool = False
) -> Listing:
    return listed(ledger, concept, "silo = $silo" if silo else "true", search, sort, descending, silo=silo)


def referring(ledger: Ledger, record: Record, concept: Concept, name: str, search: str = "") -> Listing:
    """The records of a concept whose field `name` refers to this one, such as an identity's accounts."""
    condition = f"{name}_ref IN (SELECT ref FROM {concept}_references WHERE node = $node)"
    return listed(ledger, concept, condition, search, node=record.node)


def listed(
    ledger: Ledger,
    concept: Concept,
    condition: str,
    search: str = "",
    sort: str = "",
    descending: bool = False,
    **given: object,
) -> Listing:
    """The rows of `CONCEPT_rows` that meet a condition, by one attribute and otherwise by silo and key."""
    columns = columns_of(concept, ledger.table(f"{concept}_rows").column_names)
    selected, order, field = "node", "node", concept.fields.get(sort)
    if sort in columns:
        is_text = not field or (field.type == "String" and not field.refers_to)
        selected += f', "{sort}_ref" AS value' if field and field.refers_to else f', "{columns[sort]}" AS value'
        order = f"{alphabetical('value') if is_text else 'value'} {'DESC' if descending else 'ASC'} NULLS LAST, node"
    sql = f"SELECT {selected} FROM {concept}_rows WHERE {condition} AND {containing(ledger, concept, search)}"
    found = ledger.select(sql, text=search, **given)

    def describe(chosen: pa.Table) -> list[Row]:
        nodes = chosen["node"].to_pylist()
        records = records_of(ledger, concept, nodes)
        return [records[node] for node in nodes]

    references = [field.name for field in concept.references]
    listing = Listing(list(columns), len(found), in_order(ledger, found, order, describe), references)
    listing.warnings = never_loaded(ledger, [concept.plural])
    return listing


def holdable(ledger: Ledger, search: str = "") -> Listing:
    """Permissions, and then groups."""
    found = ledger.table("holdable")
    if search.strip():
        wanted = union(f"SELECT node FROM {item}_rows WHERE {containing(ledger, item, search)}" for item in HELD)
        found = ledger.select(f"FROM holdable WHERE node IN ({wanted}) ORDER BY concept DESC, label_order", text=search)

    def fetch(start: int, stop: int) -> list[Row]:
        return [
            {
                "name": reference(row),
                "kind": row["concept"],
                "application": reference(within) if (within := row["application"]) and within["written"] else None,
                SILO: row["silo"],
                "id": row["id"],
            }
            for row in found.slice(start, stop - start).to_pylist()
        ]

    return Listing(["name", "kind", "application", SILO, "id"], len(found), fetch)
