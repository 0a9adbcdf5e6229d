"""The process that answers one query. It gets a pickled `Request`, and neither a key nor the path of a load.

It prints a line of JSON for each wanted row, and then one that sums up.
"""

import json
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ledger.asking.confined import Confined, Prepared, QueryFault


@dataclass(frozen=True)
class Request:
    query: Prepared
    start: int
    stop: int
    seconds: int
    most_rows: int
    most_bytes: int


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
        for rows in confined.stream([f"json_array({cells})::VARCHAR"]):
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
    request = pickle.load(sys.stdin.buffer)
    signal.alarm(2 * request.seconds)  # If the web server is gone, nothing else would stop it.
    try:
        summary = answer(request, sys.stdout.buffer.write)
    except QueryFault as error:
        summary = {"fault": str(error)}
    sys.stdout.buffer.write(json.dumps(summary).encode())


if __name__ == "__main__":
    main()
