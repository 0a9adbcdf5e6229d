"""The documented views: a day of the ledger as people's queries and the checks see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
from django.utils import timezone

from ledger.concepts import HELD, LOAD_PATHS, Concept, Field
from ledger.days import Day, loaded_at
from ledger.derived.access import CODE
from ledger.derived.loads import extras_of, text_column, typed_column
from ledger.derived.owner_tables import QUESTIONS
from ledger.derived.tables import ALL_LINKS, named
from lines.engine.schema import Type
from lines.engine.sql import SQL_TYPES, identifier, literal


class Column(NamedTuple):
    name: str
    sql: str
    about: str = ""
    type: str = "VARCHAR"


@dataclass(frozen=True)
class View:
    about: str
    columns: Callable[[Day], list[Column]]
    source: Callable[[Day], str | pa.Table]
    """The FROM clause of the columns, or a table that the columns are taken from."""
    needs: tuple[tuple[Concept, ...], ...] = ()
    """The view means nothing unless one concept of each of these has been loaded."""


def has_left(day: Day) -> str:
    """A condition on `identity_rows`. Someone who is not active yet, and is still to start, has not left."""
    moment = f"TIMESTAMPTZ '{day.moment.isoformat()}'"
    first_unfinished_day = timezone.localdate(day.moment + timedelta(microseconds=1))
    return f"""(
        coalesce(last_day < DATE '{first_unfinished_day}', "end" <= {moment}, false)
        OR (active IS FALSE AND (start > {moment}) IS NOT TRUE)
    )"""


def person_has_left(day: Day, node: str) -> str:
    """A condition on the node of an identity, present or former."""
    return f"({node} < 0 OR {node} IN (SELECT node FROM identity_rows WHERE {has_left(day)}))"


def _record_columns(concept: Concept, day: Day) -> list[Column]:
    found = [Column("silo", "record.silo", "The system that the record came from")]
    for name, field in concept.fields.items():
        plain = Column(name, f'record."{name}"', type=SQL_TYPES[Type(field.type)])
        found += _reference_columns(concept, field) if field.refers_to else [plain]
    if concept is Concept.IDENTITY:
        found.append(Column("name", "record.label", "The given name and the surname, or else the id"))
        found.append(Column("has_left", has_left(day), "The end has passed, or it is inactive", "BOOLEAN"))
    for item in extras_of(day, concept):
        name, kind = item.name, SQL_TYPES[item.type] + "[]" * item.multivalued
        while name.lower() in (column.name.lower() for column in found):
            name = f"extra_{name}"
        stored = text_column if kind == "VARCHAR" else typed_column
        found.append(Column(name, f"record.{stored(item.name)}", "An extra attribute", kind))
    return found


def _reference_columns(concept: Concept, field: Field) -> list[Column]:
    name, meant = field.name, " or ".join(field.refers_to)
    matches = [f"of_{name}", *(["former"] if concept is Concept.ACCOUNT else [])]
    key, silo = (", ".join(f"{match}.{part}" for match in matches) for part in ("id", "silo"))
    found = [
        Column(name, f"coalesce({key}, of_{name}.written)", f"The id of the {meant}, or the key if none is found"),
        Column(f"{name}_silo", f"coalesce({silo})", f"The silo of the {meant}, or null if none is found"),
    ]
    kind = Column(f"{name}_kind", f"of_{name}.concept", "account or group, or null if neither is found")
    return [*found, kind] if len(field.refers_to) > 1 else found


def _record_source(concept: Concept, day: Day) -> str:
    joins = [
        f"LEFT JOIN {concept}_references AS of_{field.name} ON of_{field.name}.ref = record.{field.name}_ref"
        for field in concept.references
    ]
    if concept is Concept.ACCOUNT:
        joins.append("LEFT JOIN former_owners AS former ON former.ref = record.identity_ref")
    return "\n".join([f"FROM {concept}_rows AS record", *joins])


_ACCESS = View(
    "Each account with each group and permission that it holds, directly or through nested groups",
    lambda day: [
        Column("account_silo", "account.silo"),
        Column("account", "account.id", "The account's id"),
        Column("login", "account.login"),
        Column("identity", "account.identity", "As in accounts"),
        Column("kind", "held.concept", "group or permission"),
        Column("silo", "held.silo", "The silo of the group or permission"),
        Column("id", "held.id"),
        Column("name", "held.label", "Its name, or else its id"),
        Column("direct", "list_contains(account.direct, account.held)", "Through no other group", "BOOLEAN"),
    ],
    lambda day: (
        f"""
        FROM (
            SELECT account.* EXCLUDE (node), lists.direct, unnest(lists.held) AS held
            FROM account_access AS lists
            JOIN (
                SELECT record.node, record.silo, record.id, record.login,
                       coalesce(owner.id, former.id, owner.written) AS identity
                FROM account_rows AS record
                LEFT JOIN account_references AS owner ON owner.ref = record.identity_ref
                LEFT JOIN former_owners AS former ON former.ref = record.identity_ref
            ) AS account ON account.node = lists.account
        ) AS account
        JOIN (SELECT *, {CODE} AS code FROM ({named(*HELD)})) AS held ON held.code = account.held
    """
    ),
    ((Concept.ACCOUNT,), HELD, (Concept.MEMBERSHIP, Concept.RIGHT)),
)

_LEAVERS = View(
    "The identities that have left, and those that the ledger once had and no longer has",
    lambda day: [
        *(Column(name, name) for name in ("silo", "id")),
        Column("name", "label"),
        Column("mail", "mail"),
        Column("end", '"end"', type="TIMESTAMPTZ"),
        Column("gone_at", "gone_at", "When it left the ledger, or null if it is still there", "TIMESTAMPTZ"),
    ],
    lambda day: (
        f"""
        FROM (
            SELECT silo, id, label, mail, "end", NULL AS gone_at FROM identity_rows WHERE {has_left(day)}
            UNION ALL
            SELECT silo, id, label, mail, "end", gone_at FROM former_identities
        )
    """
    ),
    ((Concept.IDENTITY,),),
)


def owners_of_accounts(day: Day) -> str:
    """A SELECT of `owner_links`, with what depends on the date."""
    return f"""
        SELECT * REPLACE (
                   CASE WHEN type IN ('service', 'shared') AND has_left THEN 'owner left' ELSE question END AS question
               )
        FROM (SELECT *, {person_has_left(day, "owner")} AS has_left FROM owner_links)
    """


_QUESTION = " ".join(f"WHEN '{code}' THEN {literal(words)}" for code, words in QUESTIONS.items())
_ACCOUNT_OWNERS = View(
    "Each account with whose it is, and how that is known",
    lambda day: [
        Column("silo", "account.silo"),
        Column("id", "account.id", "The account's id"),
        Column("type", "link.type", "personal, service, shared, exempt, or null if it is nobody's"),
        Column("owner", "people.id", "The id of its person, or of the one who answers for it"),
        Column("owner_silo", "people.silo"),
        Column("owner_has_left", "link.has_left", type="BOOLEAN"),
        Column("linked_by", "link.linked_by", "load, rule or decision"),
        Column("rule", "made.rule"),
        Column("author", "made.author", "Who saved the rule, or decided"),
        Column("linked_at", 'made."at"', "When they did", "TIMESTAMPTZ"),
        Column("question", f"CASE link.question {_QUESTION} END", "Why it is in the queue, if it is"),
    ],
    lambda day: (
        f"""
        FROM ({owners_of_accounts(day)}) AS link
        JOIN account_records AS account ON account.node = link.node
        LEFT JOIN known_people AS people ON people.node = link.owner
        LEFT JOIN link_authors AS made ON made.entry = link.entry AND made.place = link.place
    """
    ),
    ((Concept.ACCOUNT,), (Concept.IDENTITY,)),
)

_UNMATCHED = View(
    "Each reference that leads to no record, or to several",
    lambda day: [
        Column("concept", "concept", "That of the referring record"),
        Column("silo", "silo"),
        Column("id", "id", "The referring record's id, or the other end of a membership or a right"),
        *(Column(name, name) for name in ("field", "key", "problem")),
    ],
    lambda day: "FROM unmatched",
    (tuple(concept for concept in Concept if concept.references),),
)

_LOADS_COLUMNS = {
    "line": pa.string(),
    "scope": pa.string(),
    "concept": pa.string(),
    "run": pa.int64(),
    "loaded_at": pa.timestamp("us", "UTC"),
    "records": pa.int64(),
    "checksum": pa.string(),
}


def describe_loads(day: Day) -> list[dict[str, Any]]:
    return [
        {
            "line": move.commit.line_id,
            "scope": move.commit.scope or None,
            "concept": LOAD_PATHS[move.path].value,
            "run": move.commit.run_id,
            "loaded_at": loaded_at(move),
            "records": move.snapshot.records,
            "checksum": move.snapshot.checksum,
        }
        for move in day.loads
        if move.snapshot
    ]


_LOADS = View(
    "The loads that make up this day",
    lambda day: [
        *(Column(name, name) for name in ("line", "scope", "concept")),
        Column("run", "run", type="BIGINT"),
        Column("loaded_at", "loaded_at", type="TIMESTAMPTZ"),
        Column("records", "records", type="BIGINT"),
        Column("checksum", "checksum", "The SHA-256 of its file"),
    ],
    lambda day: pa.Table.from_pylist(describe_loads(day), pa.schema(_LOADS_COLUMNS)),
)

VIEWS = {
    **{
        concept.plural: View(
            f"One row for each {concept}",
            partial(_record_columns, concept),
            partial(_record_source, concept),
            ((concept,),),
        )
        for concept in Concept
    },
    "access": _ACCESS,
    "account_owners": _ACCOUNT_OWNERS,
    "leavers": _LEAVERS,
    "unmatched_references": _UNMATCHED,
    "loads": _LOADS,
}
"""`added_views.all_views` has these, and those that other apps add."""

INNER_VIEWS = {"links": ALL_LINKS}
"""Only the product's own SQL reads these."""


def select_of(view: View, day: Day, source: str) -> str:
    return f"SELECT {', '.join(f'{column.sql} AS {identifier(column.name)}' for column in view.columns(day))} {source}"


def describe_views(day: Day, views: Mapping[str, View] = VIEWS) -> list[dict[str, Any]]:
    """With the extra attributes of that day's loads."""
    return [
        {
            "name": name,
            "about": view.about,
            "columns": [{"name": item.name, "type": item.type, "about": item.about} for item in view.columns(day)],
        }
        for name, view in views.items()
    ]
