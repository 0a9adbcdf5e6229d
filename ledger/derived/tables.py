"""The SELECT or function behind each derived table. They start from `CONCEPT_loaded`: all loads of a concept.

| Table | A row for each |
| `CONCEPT_keys` | Distinct reference that the concept's records make, numbered alphabetically as `ref` |
| `CONCEPT_rows` | Record, numbered by silo and key as `node`. A reference is held as `FIELD_ref` |
| `CONCEPT_aliases` | Alias of a record, from any load of it |
| `CONCEPT_references` | `ref`, with the record that it means |
| `membership_links`, `right_links` | Membership or right, as the nodes `child` and `parent` that it ties |

An account's identity may also come from a rule or a decision. `owner_tables` adds those.

Every ORDER BY leaves no tie, since tables that were made at different times must agree on their numbers.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from ledger.concepts import LINKS, NODES_OF_A_CONCEPT, Concept, Field
from ledger.derived import links
from ledger.derived.access import account_access
from ledger.derived.matching import KnownBy, matching
from ledger.derived.ordering import alphabetical, folded
from ledger.derived.owner_tables import OWNER_TABLES


class Computed(NamedTuple):
    """A table that is too large to make quickly with SQL."""

    function: Callable[..., pa.Table]
    inputs: list[str]
    """The tables that it is given."""
    form: int = 1
    """Raise it when the function comes to give other rows, so that earlier files are no longer asked for."""


def is_a(concept: Concept, node: str) -> str:
    return f"{node} BETWEEN {concept.first_node} AND {concept.first_node + NODES_OF_A_CONCEPT - 1}"


def union(selects: Iterable[str]) -> str:
    return "\nUNION ALL\n".join(selects)


def _records(concept: Concept) -> str:
    """The table of a concept's records as they were loaded."""
    return "account_records" if concept is Concept.ACCOUNT else f"{concept}_rows"


def _stated(concept: Concept) -> str:
    """The table of the references that its loads make."""
    return "stated_references" if concept is Concept.ACCOUNT else f"{concept}_references"


def named(*concepts: Concept) -> str:
    """A SELECT of the records of some concepts, with what names them."""
    return union(
        f"SELECT node, '{concept}' AS concept, silo, id, id_key AS key, label FROM {_records(concept)}"
        for concept in concepts
    )


def _label(concept: Concept) -> str:
    """What pages call a record."""
    parts = ", ".join(name for name, field in concept.fields.items() if field.names)
    return f"coalesce(nullif(trim(concat_ws(' ', {parts})), ''), id)"


def _mentions(concept: Concept) -> str:
    """The distinct references that a concept's records make."""
    if concept.is_link:
        return f"FROM {concept}_mentions WHERE written IS NOT NULL"
    return union(
        f"""SELECT DISTINCT '{field.name}' AS field, silo, "{field.name}" AS written, {field.name}_key AS key,
                   {field.name}_is_global AS is_global, {field.name}_silo AS named_silo
            FROM {concept}_loaded
            WHERE "{field.name}" IS NOT NULL"""
        for field in concept.references
    )


def _keys(concept: Concept) -> str:
    order = f"{alphabetical('written')}, written, field, silo, named_silo"
    return f"SELECT row_number() OVER ()::INTEGER AS ref, * FROM (FROM ({_mentions(concept)}) ORDER BY {order})"


def _with_refs(concept: Concept) -> str:
    """The loaded rows, in which the columns of each reference have become one `FIELD_ref`."""
    names = [field.name for field in concept.references]
    if not names:
        return f"FROM {concept}_loaded"
    replaced = ", ".join(f'"{name}", {name}_key, {name}_is_global, {name}_silo' for name in names)
    refs = ", ".join(f"of_{name}.ref AS {name}_ref" for name in names)
    joins = "".join(
        f"""
        LEFT JOIN (FROM {concept}_keys WHERE field = '{name}') AS of_{name}
          ON of_{name}.written = loaded."{name}" AND of_{name}.silo = loaded.silo
          AND of_{name}.named_silo IS NOT DISTINCT FROM loaded.{name}_silo"""
        for name in names
    )
    return f"SELECT loaded.* EXCLUDE ({replaced}), {refs} FROM {concept}_loaded AS loaded {joins}"


def _rows(concept: Concept) -> str:
    """Where several loads have one key in one silo, each field comes from the first that has a value."""
    last_day = f", {_LAST_DAY}" if concept is Concept.IDENTITY else ""
    return f"""
        WITH merged AS (
            SELECT silo, id_key, min(load) AS load, arg_min(COLUMNS(* EXCLUDE (silo, id_key, load, alias_keys)), load)
            FROM ({_with_refs(concept)})
            GROUP BY silo, id_key
        ),
        numbered AS (
            SELECT *, {_label(concept)} AS label {last_day},
                   row_number() OVER (ORDER BY {alphabetical("silo")}, silo, {alphabetical("id")}, id) AS place
            FROM merged
        )
        SELECT ({concept.first_node} + place)::INTEGER AS node, * EXCLUDE (place),
               row_number() OVER (ORDER BY {alphabetical("label")}, place)::INTEGER AS label_order
        FROM numbered
        ORDER BY node
    """


_LAST_DAY = (
    """CASE WHEN timezone(end_zone, "end")::TIME = '00:00' THEN timezone(end_zone, "end")::DATE END AS last_day"""
)
"""An end without a time of day is the last day at work."""


def _link_rows(concept: Concept) -> Computed:
    return Computed(partial(links.link_rows, concept), [f"{concept}_loaded", f"{concept}_keys"], 2)


def _aliases(concept: Concept) -> str:
    return f"""
        SELECT DISTINCT node, '{concept}' AS concept, silo, key
        FROM (SELECT silo, id_key, unnest(alias_keys) AS key FROM {concept}_loaded)
        JOIN {_records(concept)} USING (silo, id_key)
        ORDER BY node, key
    """


def _references(concept: Concept) -> str:
    """`node` and the columns after it are null unless there is exactly one candidate."""
    concepts = " ".join(f"WHEN '{field.name}' THEN {list(map(str, field.refers_to))}" for field in concept.references)
    matches = matching(wanted="FROM keys", records="FROM names", holdings="SELECT DISTINCT silo, concept FROM known")
    return f"""
        WITH known AS ({named(*concept.meant)}),
        names AS (
            SELECT node, concept, silo, key, {KnownBy.ID} AS known_by FROM known
            UNION ALL
            {union(f"SELECT node, concept, silo, key, {KnownBy.ALIAS} FROM {other}_aliases" for other in concept.meant)}
            UNION ALL
            SELECT known.node, known.concept, known.silo, earlier.key, {KnownBy.EARLIER_ALIAS}
            FROM {concept}_earlier_aliases AS earlier
            JOIN known ON (known.concept, known.silo, known.key) = (earlier.concept, earlier.silo, earlier.id_key)
        ),
        keys AS (SELECT *, CASE field {concepts} END AS concepts FROM {concept}_keys),
        matches AS ({matches}),
        namesakes AS (
            SELECT ref FROM keys ANTI JOIN matches USING (ref) JOIN names USING (key)
            WHERE list_contains(keys.concepts, names.concept)
        )
        SELECT keys.ref, keys.field, keys.written, coalesce(matches.candidates, 0) AS candidates,
               keys.ref IN (FROM namesakes) AS has_namesake,
               known.node, known.concept, known.silo, known.id, known.label
        FROM keys
        LEFT JOIN matches USING (ref)
        LEFT JOIN known ON known.node = CASE WHEN matches.candidates = 1 THEN matches.node END
        ORDER BY ref
    """


def _links(concept: Concept) -> Computed:
    return Computed(partial(links.links, concept), [f"{concept}_rows", f"{concept}_references"])


def _unmatched(concept: Concept, field: Field) -> str:
    other = next((name for name in concept.key if name != field.name), "")
    subject = (
        f"(SELECT written FROM {concept}_references WHERE ref = record.{other}_ref)" if concept.is_link else "record.id"
    )
    meant = " or ".join(field.refers_to)
    return f"""
        SELECT record.node, '{concept}' AS concept, record.silo, {subject} AS id, '{field.name}' AS field,
               {concept.references.index(field)} AS field_order, reference.written AS key,
               CASE WHEN reference.candidates > 1 THEN 'More than one {meant} has this key'
                    WHEN reference.has_namesake THEN 'Only in another silo does any {meant} have this key'
                    ELSE 'No {meant} has this key' END AS problem
        FROM {_records(concept)} AS record
        JOIN {_stated(concept)} AS reference ON reference.ref = record.{field.name}_ref
        WHERE reference.node IS NULL
    """


def names_in(table: str) -> str:
    """Every name of each record, between line breaks. A display name or a former one is among the extra attributes."""
    names = "*COLUMNS('^(id|id_key|surname|mail|text_.*)$')"
    return f"""SELECT node, {folded(f"concat_ws(chr(10), '', label, {names}, '')")} AS names FROM {table}"""


ALL_LINKS = union(f"FROM {concept}_links" for concept in LINKS)

_NESTING = f"""
    FROM ({ALL_LINKS})
    WHERE {is_a(Concept.GROUP, "child")} AND parent IS NOT NULL
    ORDER BY link
"""
"""The links that start at a group."""

_REACH = """
    WITH RECURSIVE reached(start, node) AS (
        SELECT node, node FROM (SELECT node FROM group_rows UNION ALL SELECT node FROM permission_rows)
        UNION
        SELECT reached.start, nesting.parent FROM reached JOIN nesting ON nesting.child = reached.node
    )
    FROM reached
    ORDER BY ALL
"""
"""For each group and permission, all that comes with it, itself included. UNION drops repeats, which ends a cycle."""

_HOLDABLE = """
    SELECT *
    FROM (
        SELECT permission.node, 'permission' AS concept, permission.silo, permission.id, permission.label,
               permission.label_order, struct_pack(*COLUMNS(application.*)) AS application
        FROM permission_rows AS permission
        LEFT JOIN permission_references AS application ON application.ref = permission.application_ref
        UNION ALL
        SELECT node, 'group', silo, id, label, label_order, NULL FROM group_rows
    )
    ORDER BY concept DESC, label_order
"""
"""The list from which to choose a permission or a group, ready to be cut into pages."""

_FORMER_IDENTITIES = f"""
    SELECT -row_number() OVER (ORDER BY gone_at DESC, silo, id)::INTEGER AS node, *
    FROM (
        SELECT silo, id, id_key, {_label(Concept.IDENTITY)} AS label, mail, "end", end_zone, gone_at, alias_keys
        FROM departures
        ANTI JOIN identity_rows USING (silo, id_key)
        QUALIFY row_number() OVER (PARTITION BY silo, id_key ORDER BY load DESC) = 1
    )
    ORDER BY node
"""
"""Those that the ledger once had and no longer has. The last to go has the greatest node, which is below zero."""

_FORMER_MATCHES = matching(
    wanted="""SELECT *, ['identity'] AS concepts FROM account_keys
              WHERE ref IN (SELECT ref FROM stated_references WHERE candidates = 0)""",
    records=f"""
        SELECT node, 'identity' AS concept, silo, id_key AS key, {KnownBy.ID} AS known_by FROM former_identities
        UNION ALL
        SELECT node, 'identity', silo, unnest(alias_keys), {KnownBy.ALIAS} FROM former_identities""",
    holdings="SELECT DISTINCT silo, 'identity' AS concept FROM identity_rows",
)
_FORMER_OWNERS = f"""
    SELECT matches.ref, former.node, former.silo, former.id, former.label
    FROM ({_FORMER_MATCHES}) AS matches JOIN former_identities AS former USING (node)
    ORDER BY ref
"""
"""The former identity of each account's reference that leads to no present one."""

TABLES: dict[str, str | Computed] = {
    **{f"{concept}_keys": _keys(concept) for concept in Concept if concept.references},
    **{_records(concept): (_link_rows if concept.is_link else _rows)(concept) for concept in Concept},
    **{f"{concept}_aliases": _aliases(concept) for concept in Concept if not concept.is_link},
    **{_stated(concept): _references(concept) for concept in Concept if concept.references},
    **{f"{concept}_links": _links(concept) for concept in LINKS},
    "nesting": _NESTING,
    "unmatched": union(_unmatched(concept, field) for concept in Concept for field in concept.references),
    "holdable": _HOLDABLE,
    **{f"{concept}_names": names_in(_records(concept)) for concept in Concept if not concept.is_link},
    "former_identities": _FORMER_IDENTITIES,
    "stated_former_owners": _FORMER_OWNERS,
    **OWNER_TABLES,
    "reach": _REACH,
    "account_access": Computed(account_access, ["membership_links", "right_links", "reach"], 2),
}
"""The last two can be far larger than the loads. If they do not fit into memory, a commit has still made the others."""
