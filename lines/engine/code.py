"""Runs a line's code over batches. JavaScript is entered once per batch, with only the attributes that it uses."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, Self

import numpy as np
import pyarrow as pa

from collectorweb.declarations.base import Path
from lines.engine import columns
from lines.engine.batch import EVENTS, HIDDEN_TYPES, SILO, Batch
from lines.engine.columns import Rows
from lines.engine.context import LineContext
from lines.engine.errors import Problem, SettingError
from lines.engine.javascript import wire
from lines.engine.javascript.runtime import Halt, Runtime
from lines.engine.javascript.syntax import Expression, split_macro
from lines.engine.step import Step

_REQUEST_BYTES = 8 << 20
_SHOWN_CHARACTERS = 200
_MANY_RECORDS = 3
_RECORDS_WORTH_SHARING = 8_192
_PARTS_FOR_A_CORE = 4
"""A core that has other work too takes fewer, and keeps no other waiting."""
_FLAG = pa.bool_()

_Answer = tuple[Rows, dict[str, Any]]
"""Some rows of a batch, and the reply on them."""


@dataclass(frozen=True)
class Outcome:
    batch: Batch
    """The records, with whatever the code did to them."""
    results: pa.Array
    """What it gave for each row that it ran on."""
    failed: Rows
    """The rows on which it raised `script error`."""


class Code:
    """One expression at one setting."""

    def __init__(self, step: Step, expression: str, shown: str, path: Path) -> None:
        self.step = step
        self.path = path
        self._expression = expression
        self._reach = step.line.script.reach(expression)
        self._request = request_for(expression, shown)

    def also_reading(self, name: str) -> Self:
        self._reach = replace(self._reach, attributes=self._reach.attributes | {name})
        return self

    def reading_all(self) -> Self:
        self._reach = replace(self._reach, any_attribute=True)
        return self

    def run(
        self, batch: Batch, mode: str, rows: Rows | None = None, gives: pa.DataType = _FLAG, **members: object
    ) -> Outcome:
        """Runs on the given rows, or on all. `gives` is the type of the results."""
        rows = np.arange(len(batch)) if rows is None else rows
        used = self._only_attributes_used(batch)
        tolerant = self.step.line.definition.on_script_error == "event"
        results = []
        failed = [rows[:0]]
        members = {"mode": mode, "tolerant": tolerant, **members}
        # Candidates are numbered for all of `rows`, so their caller does the cutting.
        for piece in [rows] if mode == "select" else _pieces(used, rows):
            given = used if len(piece) == len(used) else used.take(piece)
            shared = [] if mode == "select" else self._ask_the_crew(piece, given, members)
            answers = shared or [(piece, self._ask(batch, piece, given, members))]
            batch = self._apply(batch, answers)
            for part, reply in answers:
                results.append(wire.from_script(reply["results"], gives))
                failed.append(part[reply["failed"]])
        return Outcome(batch, pa.concat_arrays(results or [pa.nulls(0, gives)]), np.concatenate(failed))

    def produce(self, blank: Batch, mode: str) -> tuple[Batch, bool]:
        """Lets the code fill blank records until it declines. Gives those that it filled, and whether it did."""
        rows = np.arange(len(blank))
        reply = self._ask(blank, rows, self._only_attributes_used(blank), {"mode": mode})
        return self._apply(blank.slice(0, reply["row"]), [(rows, reply)]), reply["ended"]

    def run_without_record(self) -> None:
        blank = Batch.blank(1)
        self._ask(blank, np.arange(1), blank, {"mode": "call", "recordless": True})

    def _only_attributes_used(self, batch: Batch) -> Batch:
        if self._reach.any_attribute:
            return batch
        return Batch({name: batch[name] for name in batch.columns if name in self._reach.attributes}, batch.hidden)

    def _request_on(self, given: Batch, members: Mapping[str, object]) -> dict[str, object]:
        plain = self.step.line.compiles and self.step.line.stateless and not self._reach.any_attribute
        return {
            **self._request,
            "count": len(given),
            "columns": [wire.to_script(name, column) for name, column in given.columns.items()],
            "events": given.hidden[EVENTS].to_pylist() if EVENTS in given.hidden else None,
            "silos": given.hidden[SILO].to_pylist() if SILO in given.hidden else None,
            "namesOnly": plain and len(given) >= _MANY_RECORDS,
            "changing": list(self._reach.changed_attributes),
            **members,
        }

    def _ask_the_crew(self, rows: Rows, given: Batch, members: Mapping[str, object]) -> list[_Answer]:
        """An answer for each part of the rows. Gives none where the line's own context is needed, as for an error."""
        line = self.step.line
        if len(rows) < _RECORDS_WORTH_SHARING or not (line.compiles and line.stateless):
            return []
        if not line.script.is_self_contained(self._expression) or len(line.crew) < 2:
            return []
        runtime_of(line)
        size = math.ceil(len(rows) / (_PARTS_FOR_A_CORE * len(line.crew)))
        requests = [partial(self._request_on, part, members) for part in given.split(size)]
        replies = line.crew.answer(requests, self.step.run.check_cancelled)
        if any(reply["error"] for reply in replies):
            return []
        for reply in replies:
            for text in reply["printed"]:
                self.step.run.log(text)
        return [(rows[number * size : (number + 1) * size], reply) for number, reply in enumerate(replies)]

    def _ask(self, batch: Batch, rows: Rows, given: Batch, members: Mapping[str, object]) -> dict[str, Any]:
        request = self._request_on(given, members)
        try:
            reply = runtime_of(self.step.line).request(request, self.step.run.check_cancelled)
        except Halt as halt:
            row = int(rows[min(halt.row, len(rows) - 1)])
            raise self.step.error(f"{self._request['shown']} {halt}", *self.path, at=(batch, row)) from halt
        if reply["error"]:
            raise self.step.error(reply["error"], *self.path, at=(batch, int(rows[reply["row"]])))
        return reply

    def _apply(self, batch: Batch, answers: Sequence[_Answer]) -> Batch:
        """The answers' rows ascend. Each changed column is copied once, however many they are."""
        changes: dict[str, list[tuple[Rows, pa.Array]]] = {}
        for rows, reply in answers:
            for name, change in reply["changed"]:
                values = wire.from_script(change["values"], batch[name].type)
                changes.setdefault(name, []).append((_changed(rows[: reply["row"]], change), values))
        for name, parts in changes.items():
            places, arrays = zip(*parts, strict=True)
            batch = batch.put(name, columns.scatter(batch[name], np.concatenate(places), pa.concat_arrays(arrays)))
        for rows, reply in answers:
            batch = self._apply_events(batch, rows, reply)
        return batch

    def _apply_events(self, batch: Batch, rows: Rows, reply: Mapping[str, Any]) -> Batch:
        if (change := reply["events"])["values"]:
            values = pa.array(change["values"], HIDDEN_TYPES[EVENTS])
            batch = batch.put_hidden(EVENTS, columns.scatter(batch.get_hidden(EVENTS), _changed(rows, change), values))
        if reply["raised"]:
            raised, names, messages = zip(*reply["raised"], strict=True)
            # A record is logged whole with each of its events, and may have one for every item of a long list.
            owners = rows[list(raised)]
            for part in batch.parts_to_take(owners):
                self.step.log_events(batch.take(owners[part]), names[part], messages[part])
            damaged = np.zeros(len(batch), np.bool_)
            damaged[rows[reply["damaged"]]] = True
            batch = batch.damage(damaged)
        return batch


@lru_cache(maxsize=4096)
def macro_expression(macro: str) -> str:
    """A whole macro as one expression. Only a macro that is one expression keeps its type."""
    parts = split_macro(macro)
    if len(parts) == 1 and isinstance(parts[0], Expression):
        return parts[0].code
    pieces = (
        f"$$piece(({part.code}\n))" if isinstance(part, Expression) else json.dumps(part, ensure_ascii=False)
        for part in parts
    )
    return " + ".join(pieces) or '""'


def request_for(expression: str, shown: str) -> dict[str, object]:
    if len(shown) > _SHOWN_CHARACTERS:
        shown = f"{shown[:_SHOWN_CHARACTERS]}…"
    return {"code": f"($$piece) => ($$base, $$candidates) => ({expression}\n)", "shown": shown}


def runtime_of(line: LineContext) -> Runtime:
    """The line's JavaScript context, with its script loaded."""
    try:
        line.javascript.load_script()
    except Halt as halt:
        raise SettingError(Problem(f"Its top level {halt}", ("script",), line.prefix.rstrip("/"))) from halt
    return line.javascript


def _changed(rows: Rows, change: Mapping[str, Any]) -> Rows:
    return rows if change["rows"] is None else rows[change["rows"]]


def _pieces(used: Batch, rows: Rows) -> Iterator[Rows]:
    """Cuts wide or heavy batches, so that JavaScript's memory limit is left to the script."""
    if len(rows):
        count = min(len(rows), 1 + (used.nbytes + 16 * len(used) * len(used.columns)) // _REQUEST_BYTES)
        yield from np.array_split(rows, count) if count > 1 else [rows]
