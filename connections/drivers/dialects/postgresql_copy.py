"""A query's rows through PostgreSQL's COPY, which Arrow parses without making a Python object for each value."""

import select
from collections.abc import Callable, Sequence
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg import generators, pq
from psycopg.adapt import Transformer
from psycopg.pq.abc import PGresult
from pyarrow import csv

from connections.drivers.sql_values import TextColumn, text_column
from connections.formats.tables import tidy_cells

_CHUNK_BYTES = 64 << 20
_MOMENT = r"^[1-8]\d{3}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?([+-]\d\d(:\d\d)?)?$"
_SHORT_FLOAT = r"^(0|-?[1-9][\d.]{0,14}|-?0\.\d{1,14})$"

_Rule = Callable[[pa.Array], pa.Array]
"""From PostgreSQL's text of each value to ours, or to null for a value that it leaves to the driver."""


def _unchanged(values: pa.Array) -> pa.Array:
    return values


def _flags(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, "t"), "true", "false")


def _floats(values: pa.Array) -> pa.Array:
    return _only(values, pc.match_substring_regex(values, _SHORT_FLOAT))


def _dates(values: pa.Array) -> pa.Array:
    return _only(values, pc.equal(pc.binary_length(values), len("2024-01-02")))


def _moments(values: pa.Array, zone: str | None = None) -> pa.Array:
    ordinary = _only(values, pc.match_substring_regex(values, _MOMENT))
    texts = ordinary.cast(pa.timestamp("us", zone)).cast(pa.timestamp("us")).cast(pa.string())
    # Whole seconds have no fraction, and whole milliseconds have three digits.
    for zeros in (".000000", "000"):
        texts = pc.if_else(pc.ends_with(texts, zeros), pc.binary_replace_slice(texts, -len(zeros), 99, ""), texts)
    texts = pc.binary_replace_slice(texts, 10, 11, "T")
    return pc.binary_join_element_wise(texts, "Z", "") if zone else texts


def _only(values: pa.Array, mask: pa.Array) -> pa.Array:
    return values if pc.all(mask).as_py() else pc.if_else(mask, values, None)


_TEXT_RULES: dict[str, _Rule] = {
    **dict.fromkeys(("text", "varchar", "bpchar", "name", "uuid", "json", "jsonb"), _unchanged),
    "bool": _flags,
}
_NATIVE_RULES: dict[str, _Rule] = {
    **dict.fromkeys(("int2", "int4", "int8", "numeric"), _unchanged),
    **dict.fromkeys(("float4", "float8"), _floats),
    "date": _dates,
    "timestamp": _moments,
    "timestamptz": lambda values: _moments(values, "UTC"),
}
_RULES = {psycopg.adapters.types[name].oid: rule for name, rule in (_TEXT_RULES | _NATIVE_RULES).items()}
_NATIVE = {psycopg.adapters.types[name].oid for name in _NATIVE_RULES}


class CopiedQuery:
    """Starts the query. It gives the text that the driver's own values would, and raises the driver's errors."""

    def __init__(self, driver: psycopg.Connection[Any], query: str) -> None:
        self._driver = driver
        self._loaders = Transformer(driver)
        # A cursor takes nothing but one whole query that writes nothing, so no such text can break out of brackets.
        # Declaring one does not run it.
        with driver.cursor("collectorweb_described") as cursor:
            described = cursor.execute(query.encode()).description or []
        self.names = [column.name for column in described]
        self.types = [column.type_code for column in described]
        self.finished = False
        # The one statement lasts as long as the line takes over its rows. Each wait for them has its own limit.
        driver.execute("SET LOCAL statement_timeout = 0")
        driver.pgconn.send_query_params(f"COPY (\n{query}\n) TO STDOUT (FORMAT csv)".encode(), None)
        self._check(driver.wait(generators.execute(driver.pgconn)))

    def fetch(self, most: int) -> list[TextColumn]:
        """The columns of the next rows. There are none only once the server has said that the query succeeded."""
        # Arrow would drop a byte order mark from the very start, so that is a line to skip.
        lines = bytearray(b"-\n")
        if self.finished or not self._receive(lines, most):
            return []
        names = [str(at) for at in range(len(self.types))]
        table = csv.read_csv(
            pa.py_buffer(lines),
            csv.ReadOptions(column_names=names, skip_rows=1, block_size=len(lines), use_threads=False),
            csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        (batch,) = table.combine_chunks().to_batches()
        return list(map(self._column, batch.columns, self.types))

    def _receive(self, lines: bytearray, most: int) -> int:
        """Adds rows, and counts them. The driver's own `copy` spends several times as long on each."""
        connection = self._driver.pgconn
        next_line, arrivals = connection.get_copy_data, select.poll()
        arrivals.register(connection.socket, select.POLLIN)
        for count in range(most):
            size, line = next_line(1)
            while not size:
                if len(lines) >= _CHUNK_BYTES:
                    return count
                arrivals.poll()
                connection.consume_input()
                size, line = next_line(1)
            if size < 0:
                self._check(self._driver.wait(generators.fetch_many(connection)))
                self.finished = True
                return count
            lines += line
        return most

    def _check(self, results: Sequence[PGresult]) -> None:
        if results[0].status not in (pq.ExecStatus.COPY_OUT, pq.ExecStatus.COMMAND_OK):
            raise psycopg.errors.error_from_result(results[0])

    def _column(self, values: pa.Array, kind: int) -> TextColumn:
        texts = _RULES[kind](values) if kind in _RULES else pa.nulls(len(values), pa.string())
        native = pc.and_(texts.is_valid(), kind in _NATIVE)
        if texts.null_count > values.null_count:
            left = pc.and_(texts.is_null(), values.is_valid())
            distinct = values.filter(left).cast(pa.binary()).dictionary_encode()
            load = self._loaders.get_loader(kind, pq.Format.TEXT).load
            loaded = text_column([load(each) for each in distinct.dictionary.to_pylist()])
            texts = pc.replace_with_mask(texts, left, loaded.texts.take(distinct.indices))
            if loaded.native is not None:
                native = pc.replace_with_mask(native, left, loaded.native.take(distinct.indices))
        return TextColumn(tidy_cells(texts, trim=False), native if native.true_count else None)
