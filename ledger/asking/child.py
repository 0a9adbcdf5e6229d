"""The process that answers one query. It gets a `Request`, and neither a key nor the path of a load.

It prints a line of JSON for each wanted row, and then one that sums up.
"""

import json
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from typing import IO, Any

import pyarrow as pa

from ledger.asking.confined import Confined, Prepared, QueryFault


@dataclass(frozen=True)
class Request:
    query: Prepared
    start: int
    stop: int
    seconds: int
    most_rows: int
    most_bytes: int


def send(request: Request, stream: IO[bytes]) -> None:
    """Pickled, but with the tables after it as Arrow streams, since pickle would take all that a slice is cut from."""
    tables = request.query.relations.tables
    relations = replace(request.query.relations, tables=dict.fromkeys(tables))
    pickle.dump(replace(request, query=replace(request.query, relations=relations)), stream)
    for table in tables.values():
        with pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)


def _received(stream: IO[bytes]) -> Request:
    request: Request = pickle.load(stream)
    tables = request.query.relations.tables
    for name in tables:
        tables[name] = pa.ipc.open_stream(stream).read_all()
    return request


def _as_json(place: int, sql_type: str) -> str:
    column = f"#{place}"
    if sql_type == "TIMESTAMP WITH TIME ZONE":
        return f"regexp_replace(replace({column}::VARCHAR, ' ', 'T'), '([+-][0-9][0-9])$', '\\1:00')"
    return column


def answer(request: Request, write: Callable[[bytes], object]) -> dict[str, Any]:
    """Writes each wanted row as a line of JSON, and gives the summary. Raises `QueryFault`."""
    with closing(Confined(request.query, request.seconds)) as confined:
        count, sent = 0, 0
        cells = ", ".join(_as_json(place, kind) for place, kind in enumerate(confined.columns.values(), 1))
        wanted = f"row_number() OVER () BETWEEN {request.start + 1} AND {request.stop}"
        for rows in confined.stream([f"CASE WHEN {wanted} THEN json_array({cells})::VARCHAR END"]):
            for text in rows[0][max(request.start - count, 0) : max(request.stop - count, 0)].to_pylist():
                # A value of the type JSON keeps its own line breaks, which are only ever between its parts.
                line = text.replace("\n", " ").encode() + b"\n"
                if (sent := sent + len(line)) > request.most_bytes:
                    raise QueryFault(f"Its rows are larger than the limit of {request.most_bytes >> 20} MB.")
                write(line)
            if (count := count + len(rows)) > request.most_rows:
                break
        return {"columns": confined.columns, "count": count}


def main() -> None:
    request = _received(sys.stdin.buffer)
    signal.alarm(2 * request.seconds)  # If the web server is gone, nothing else would stop it.
    try:
        summary = answer(request, sys.stdout.buffer.write)
    except QueryFault as error:
        summary = {"fault": str(error)}
    sys.stdout.buffer.write(json.dumps(summary).encode())
    sys.stdout.flush()
    os._exit(0)  # The page need not wait for Python to free what the system takes back anyway.


if __name__ == "__main__":
    main()
