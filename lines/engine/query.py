"""Runs a source's `query` in a private DuckDB, over the table `dataset`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import TRAVELLING, Batch, concat
from lines.engine.conversion import Converted, Notation, convert
from lines.engine.query_syntax import PLUS, PLUS_MACRO, Select
from lines.engine.schema import Attribute, Schema, Type, type_of
from lines.engine.spool import Spool
from lines.engine.sql import MEMORY_LIMIT, SQL_TYPES, Database, identifier
from lines.engine.step import Step
from lines.engine.values import map_instants, utc_text
from lines.engine.zones import DAY

TIME_LIMIT_SECONDS = 300
MAX_ADDED_RECORDS = 50_000_000
_UNTOLD = "has a query of which it cannot be told what it left out"
_NUMBERS = ("int", "float", "double", "decimal")
_DATES = ("date", "timestamp")
_YEARS_1_TO_9999 = (-62_135_596_800_000_000, 253_402_300_799_999_999)


class Query:
    """Knows its result's schema at once. After `load`, it can run any number of times."""

    def __init__(self, step: Step, text: str, source: Schema, lists_by_default: bool) -> None:
        self._step = step
        self._select = Select(text)
        self._source = self._with_columns_only_the_query_names(source, lists_by_default)
        self._names_read = set(source.names)
        self._hidden = Batch.blank(0)
        # One thread keeps the source's order, and makes every other order repeatable.
        self._database = Database(
            step.run.spill, threads=1, TimeZone=step.line.zone.name, max_execution_time=TIME_LIMIT_SECONDS * 1000
        )
        with self._errors_reworded():
            self._create_table()
            self._prepare()

    def load(self, batches: Iterable[Batch]) -> None:
        self._database.execute("DROP TABLE dataset")
        self._create_table()
        hidden = [Batch.blank(0)]
        for batch in batches:
            hidden.append(Batch({}, {name: batch.hidden[name] for name in TRAVELLING if name in batch.hidden}))
            rows = batch.to_arrow(self._source, hidden=())
            with self._errors_reworded():
                self._database.offer("arriving", [rows], rows.schema)
                self._database.execute("INSERT INTO dataset FROM arriving")
        self._hidden = concat(hidden)

    def run(self, parameters: Batch | None) -> Iterator[Batch]:
        # The result is kept first, as the time limit would go on counting while later components work.
        result = Spool(self._step.run.spill)
        try:
            with self._errors_reworded():
                for rows in self._database.stream(self._statement, self._values(parameters)):
                    self._step.run.check_cancelled()
                    result.append(rows)
                    if result.rows > len(self._hidden) + MAX_ADDED_RECORDS:
                        raise self._step.error(
                            f"It adds more than the limit of {MAX_ADDED_RECORDS:,} records.", "query"
                        )
            reached = np.zeros(len(self._hidden), np.bool_)
            for rows in result:
                yield self._records(rows, reached)
            self._step.note_dropped(self._hidden, ~reached)
            if (needed := self._step.witness.needs(self._step)) is not None and not (self._traced and reached.all()):
                self._tell_what_is_left_out(needed, reached, parameters)
        finally:
            result.close()

    def close(self) -> None:
        self._database.close()

    def _with_columns_only_the_query_names(self, source: Schema, lists: bool) -> Schema:
        known: dict[str, str] = {}
        for name in source.names:
            if known.setdefault(name.lower(), name) != name:
                message = f'SQL cannot tell "{known[name.lower()]}" from "{name}". Give one a new name in attributes.'
                raise self._step.error(message, "query")
        silent = [name for name in self._select.column_names() if source.sparse and name.lower() not in known]
        return source.put(*(replace(source[name.lower() if lists else name], multivalued=lists) for name in silent))

    def _create_table(self) -> None:
        definitions = ", ".join(f"{identifier(item.name)} {_sql_type(item)}" for item in self._source)
        self._database.execute(PLUS_MACRO)
        self._database.execute(f"CREATE TABLE dataset ({definitions})")

    def _prepare(self) -> None:
        available = self._step.parameters
        self._parameters = [self._parameter(name, available) for name in self._select.parameter_names()]
        zone = self._step.line.zone
        now = zone.local(zone.instant(self._step.run.as_of))
        self._select.rewrite(now, [_sql_type(attribute) for attribute in self._parameters])
        sql = self._select.sql()
        described = self._database.execute(f"DESCRIBE {sql}", self._values(None)).fetchall()
        self.schema = self._source.having(self._attribute(name, kind) for name, kind, *_ in described)
        if len(self.schema.names) < len(described):
            raise self._step.error("Two of its columns have one name. Give each its own with AS.", "query")
        traced = None if "rowid" in map(str.lower, self._source.names) else self._select.traced_sql()
        self._traced = traced is not None and self._binds(traced)
        casts = casts_to(self.schema)
        casts += [f"#{len(casts) + 1}"] if self._traced else []
        self._statement = f"SELECT {', '.join(casts)} FROM ({traced if self._traced else sql})"

    def _binds(self, sql: str) -> bool:
        try:
            self._database.execute(f"DESCRIBE {sql}", self._values(None))
        except duckdb.BinderException:
            return False  # It has an aggregate, so its rows are not the source's.
        return True

    def _parameter(self, name: str, available: Schema | None) -> Attribute:
        if available is None:
            raise self._step.error(
                f"param.{name} exists only in the secondary source of a join with no cache.", "query"
            )
        name = name if name in available else next((n for n in available.names if n.lower() == name.lower()), name)
        for problem in available.lacks(name):
            if not problem.warning:
                raise self._step.error(f"param.{name}: {problem.message}", "query")
        return available[name]

    def _values(self, record: Batch | None) -> dict[str, Any]:
        return {
            f"p{at}": _first_value(record[item.name]) if record else None for at, item in enumerate(self._parameters)
        }

    def _attribute(self, name: str, sql_type: str) -> Attribute:
        found, known = attribute_of_column(name, sql_type), self._source[name]
        if name in self._source and known.arrow_type == found.arrow_type:
            return known
        origin = self._select.renamed_columns().get(name) if found.multivalued else None
        tags = (item.aligned for item in self._source if item.name.lower() == origin)
        return replace(found, aligned=next(tags, "")) if origin else found

    def _records(self, rows: pa.RecordBatch, reached: columns.Mask) -> Batch:
        if self._traced:
            origins = columns.numbers(rows[rows.num_columns - 1])
            reached[origins] = True
            batch = self._hidden.take(origins)
        else:
            batch = Batch.blank(len(rows)).damage(np.full(len(rows), self._hidden.damaged.any()))
        errors = {}
        for attribute, column in zip(self.schema, rows.columns, strict=False):
            try:
                converted = converted_column(column, attribute, Notation(self._step.line.zone))
            except ValueError as error:
                raise self._step.error(str(error), "query") from None
            batch, errors[attribute.name] = batch.put(attribute.name, converted.column), converted.errors
        for name, found in errors.items():
            batch = self._step.raise_conversion_errors(batch, name, found)
        return batch

    def _tell_what_is_left_out(self, needed: frozenset[str], reached: columns.Mask, parameters: Batch | None) -> None:
        """Runs the query again without its filters, for the values that the other rows would have had."""
        step, unfiltered = self._step, self._select.unfiltered_sql(self._traced)
        if unfiltered is None or parameters is not None:
            step.witness.lost_sight(step, _UNTOLD)
            return
        wanted = [pair for pair in zip(self.schema, casts_to(self.schema), strict=True) if pair[0].name in needed]
        if self._select.regroups and any(item.name not in self._names_read for item, _ in wanted):
            step.witness.lost_sight(step, _UNTOLD)  # Under another name, a lost key cannot be looked for in the input.
        if not (wanted and self._select.filters):
            return
        casts = ", ".join(cast for _, cast in wanted)
        statement = f"SELECT {casts}, #{len(self.schema.names) + 1} FROM ({unfiltered})"
        if not self._traced:
            statement = f"SELECT {casts} FROM ({unfiltered}) EXCEPT SELECT {casts} FROM ({self._select.sql()})"
        room = len(self._hidden) + MAX_ADDED_RECORDS
        try:
            for rows in self._database.stream(statement, {}):
                step.run.check_cancelled()
                if (room := room - len(rows)) < 0:
                    step.witness.lost_sight(step, _UNTOLD)
                    return
                batch = Batch.blank(len(rows))
                if self._traced:
                    origins = columns.numbers(rows[len(wanted)])
                    rows, batch = rows.filter(~reached[origins]), self._hidden.take(origins[~reached[origins]])
                for (item, _), column in zip(wanted, rows.columns, strict=False):
                    batch = batch.put(item.name, converted_column(column, item, Notation(step.line.zone)).column)
                step.witness.dropped(step, batch, np.ones(len(batch), np.bool_), "its query left it out")
        except (duckdb.Error, OSError, ValueError):
            # The filters may be there to keep these very rows from an expression that fails on them.
            # Past the first rows, Arrow's reader raises DuckDB's errors as OSError.
            step.witness.lost_sight(step, _UNTOLD)

    @contextmanager
    def _errors_reworded(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, OSError) as error:
            raise self._step.error(reworded(error, MEMORY_LIMIT, TIME_LIMIT_SECONDS), "query") from error


def attribute_of_column(name: str, sql_type: str) -> Attribute:
    """What has no type of ours, such as a struct, becomes text."""
    listed = sql_type.endswith("[]") and not sql_type.endswith("[][]")
    base = (sql_type.removesuffix("[]") if listed else sql_type).lower()
    kind = Type.BOOLEAN if base == "boolean" else Type.STRING
    if not base.startswith(("struct", "map", "union", "enum", "interval")) and not base.endswith("]"):
        kind = Type.DATE if base.startswith(_DATES) else Type.NUMBER if any(n in base for n in _NUMBERS) else kind
    return Attribute(name, kind, listed)


def reworded(error: Exception, memory_limit: str, seconds: int) -> str:
    """DuckDB's message, without the rewritten statement that its reader never wrote."""
    text = " ".join(str(error).partition("\nLINE ")[0].split()).replace(f"{PLUS}(", "+(")
    if "Out of Memory" in text:
        return f"It needs more than the memory limit of {memory_limit}."
    if isinstance(error, duckdb.InterruptException) or "execution time" in text.lower():
        return f"It ran past the time limit of {seconds} s."
    return text


def casts_to(schema: Schema) -> list[str]:
    """For each column of a result. Numbers come as text, so that one which a double cannot hold is noticed."""
    return [f"#{index + 1}::{_sql_type(_as_it_arrives(item))}" for index, item in enumerate(schema)]


def converted_column(column: pa.Array, attribute: Attribute, notation: Notation) -> Converted:
    """One of `casts_to`. Raises `ValueError` for a date that no record can hold."""
    converted = convert(_without_null_text(column.cast(_as_it_arrives(attribute).arrow_type)), attribute, notation)
    if attribute.type is Type.DATE:
        dates = converted.column.flatten() if attribute.multivalued else converted.column
        instants, (first, last) = columns.numbers(dates.cast(pa.int64())), _YEARS_1_TO_9999
        if ((instants < first - DAY) | (instants > last + DAY)).any():
            raise ValueError(f'It gives "{attribute.name}" a date outside the years 1 to 9999.')
    return converted


def _as_it_arrives(attribute: Attribute) -> Attribute:
    return replace(attribute, type=Type.STRING) if attribute.type is Type.NUMBER else attribute


def _first_value(column: pa.Array) -> Any:
    """A Date goes as text, since in UTC it may lie outside the years that Python has."""
    return (map_instants(column[:1], utc_text) if type_of(column) is Type.DATE else column)[0].as_py()


def _sql_type(attribute: Attribute) -> str:
    return SQL_TYPES[attribute.type] + ("[]" if attribute.multivalued else "")


def _without_null_text(column: pa.Array) -> pa.Array:
    """In a list of Strings, an empty item is ""."""
    if not columns.is_list(column) or not column.values.null_count:
        return column
    return columns.gather(*columns.flatten(column), len(column), columns.absent(column))
