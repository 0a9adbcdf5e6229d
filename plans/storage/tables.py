"""A plan's immutable tables. The plan's row holds the hash of each, which is checked whenever one is read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import pyarrow as pa

from connections.fulfilment import Action, Operation, Outcome, Result, Wish
from lines.engine.tables import TableFile, TableWriter, UnreadableTable
from lines.models.stored import name_in_home, stored_table
from plans.models import Plan
from plans.wishes import LineWish

_TEXT, _NUMBER, _FLAG = pa.string(), pa.int64(), pa.bool_()
OPERATIONS = pa.schema(
    dict.fromkeys(["action", "entry", "name", "place", "member", "before", "after", "problem", "details"], _TEXT)
    | {"wishes": pa.list_(_NUMBER), "needs": pa.list_(_NUMBER), "records": pa.list_(_TEXT)}
    | {"earlier_plan": _NUMBER, "earlier": _TEXT, "caution": _TEXT, "undoes": pa.list_(_NUMBER)}
    | {"origin": _TEXT, "identities": pa.list_(_TEXT)}
)
WISHES = pa.schema(
    dict.fromkeys(["action", "entry", "values", "member", "details", "record", "component", "key_attribute"], _TEXT)
    | {"run": _NUMBER, "lasts": _FLAG, "damaged": _FLAG, "overrode": _FLAG, "outdated": _FLAG}
)
OUTCOMES = pa.schema(
    {"position": _NUMBER, "result": _TEXT, "words": _TEXT, "read_back": _TEXT, "details": _TEXT}
    | {"at": pa.timestamp("us", "UTC"), "interrupted": _FLAG}
)
LOST = pa.schema({"position": _NUMBER} | dict.fromkeys(["action", "name", "member", "reason"], _TEXT))
_SCHEMAS = {"operations": OPERATIONS, "wishes": WISHES, "outcomes": OUTCOMES, "lost": LOST}

_json = json.JSONEncoder(ensure_ascii=False).encode


class Origin(StrEnum):
    POPULATION = "population"
    """Its target gets everything in each run."""
    CHANGE = "change"
    CARRIED = "carried"
    """An earlier run asked for it."""


@dataclass(frozen=True)
class Planned:
    """An operation, with what its plan knows of it."""

    operation: Operation
    records: Sequence[str] = ()
    earlier_plan: int | None = None
    """The plan in which it came up before, and was not finished."""
    earlier: str = ""
    """What became of it there: a `Status`, or `rejected`."""
    caution: str = ""
    """Why it must not go without a person."""
    undoes: Sequence[int] = ()
    """For an undo: the positions of the other plan's operations."""
    origin: str = Origin.POPULATION
    identities: Sequence[str] = ()
    """An operation of another plan that shares one of these digests is the same one."""


@dataclass(frozen=True)
class Attempt:
    """What came of trying an operation once."""

    position: int
    outcome: Outcome
    at: datetime = field(compare=False)
    interrupted: bool = False
    """No outcome was recorded. The plan's next round finds out what became of it."""


def write_table(plan: Plan, name: str, rows: Sequence[Mapping[str, Any]], file: str = "") -> None:
    """Notes it in `plan.tables`, which the caller saves. It is encrypted if the plan has a key."""
    plan.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    table = stored_table(name_in_home(plan.folder / f"{file or name}.parquet"), plan.key)
    try:
        batch = pa.RecordBatch.from_pylist(list(rows), _SCHEMAS[name])
    except UnicodeEncodeError:
        mended = [{column: storable(v) if isinstance(v, str) else v for column, v in row.items()} for row in rows]
        batch = pa.RecordBatch.from_pylist(mended, _SCHEMAS[name])
    writer = TableWriter(table, _SCHEMAS[name], {"table": name})
    writer.write(batch)
    writer.close()
    plan.tables = {**plan.tables, name: {"file": name_in_home(table.path), "sha256": table.checksum()}}


def read_table(plan: Plan, name: str, columns: Sequence[str] | None = None) -> pa.Table:
    """Has no rows if the plan has no such table. Raises `UnreadableTable` unless it is as it was written."""
    schema = _SCHEMAS[name] if columns is None else pa.schema(map(_SCHEMAS[name].field, columns))
    if name not in plan.tables:
        return schema.empty_table()
    table = verified(plan.tables[name]["file"], plan.tables[name]["sha256"], plan.key)
    return pa.Table.from_batches([rows.cast(schema) for rows in table.read(columns)], schema)


def verified(file: str, sha256: str, sealed_key: str) -> TableFile:
    table = stored_table(file, sealed_key)
    if table.checksum() != sha256:
        raise UnreadableTable(f"The stored table {file} is damaged. Restore it from a backup.")
    return table


def write_operations(plan: Plan, planned: Sequence[Planned]) -> None:
    rows = [
        vars(each)
        | vars(each.operation)
        | {name: _json(dict(getattr(each.operation, name))) for name in ("before", "after", "details")}
        for each in planned
    ]
    write_table(plan, "operations", rows)


def read_operations(plan: Plan) -> list[Planned]:
    table = read_table(plan, "operations")
    found = {name: table[name].to_pylist() for name in OPERATIONS.names if name not in ("before", "after", "details")}
    found |= {name: _parsed(table[name]) for name in ("before", "after", "details")}
    found["action"] = list(map(Action, found["action"]))
    operations = map(Operation, *(found[name] for name in Operation.__dataclass_fields__))
    return list(map(Planned, operations, *(found[name] for name in list(Planned.__dataclass_fields__)[1:])))


def write_wishes(plan: Plan, wishes: Sequence[LineWish]) -> None:
    rows = [
        vars(each) | vars(each.wish) | {name: _json(dict(getattr(each.wish, name))) for name in ("values", "details")}
        for each in wishes
    ]
    write_table(plan, "wishes", rows)


def read_wishes(plan: Plan) -> list[LineWish]:
    table = read_table(plan, "wishes")
    found = {
        name: _parsed(table[name]) if name in ("values", "details") else table[name].to_pylist()
        for name in WISHES.names
    }
    found["action"] = list(map(Action, found["action"]))
    wishes = map(Wish, *(found[name] for name in Wish.__dataclass_fields__))
    return list(map(LineWish, wishes, *(found[name] for name in list(LineWish.__dataclass_fields__)[1:])))


def write_attempts(plan: Plan, attempts: Sequence[Attempt]) -> None:
    """All that the plan has had, in their order."""
    rows = [
        vars(each)
        | vars(each.outcome)
        | {"read_back": read_back_text(each.outcome), "details": _json(dict(each.outcome.details))}
        for each in attempts
    ]
    write_table(plan, "outcomes", rows, f"outcomes-{plan.rounds}")


def read_attempts(plan: Plan) -> list[Attempt]:
    table = read_table(plan, "outcomes")
    results = map(Result, table["result"].to_pylist())
    outcomes = map(Outcome, results, table["words"].to_pylist(), _parsed(table["read_back"]), _parsed(table["details"]))
    moments = [datetime.fromtimestamp(at / 1e6, UTC) for at in table["at"].cast(_NUMBER).to_pylist()]
    return list(map(Attempt, table["position"].to_pylist(), outcomes, moments, table["interrupted"].to_pylist()))


def storable(text: str) -> str:
    """A server's words may hold what neither Parquet nor the database takes."""
    return text.replace("\0", "\\0").encode(errors="backslashreplace").decode()


def read_back_text(outcome: Outcome) -> str | None:
    return None if outcome.read_back is None else _json(dict(outcome.read_back))


def _parsed(texts: pa.ChunkedArray) -> list[Any]:
    return list(json.loads(f"[{','.join(texts.fill_null('null').to_pylist())}]"))
