"""Macros, conditions, functions and patterns, as components use them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.code import Code, macro_expression, request_for, runtime_of
from lines.engine.columns import Mask, Rows
from lines.engine.compiled.expression import Compiled
from lines.engine.compiled.regex import for_re2
from lines.engine.compiled.text import PAIRS
from lines.engine.context import LineContext
from lines.engine.conversion import Notation, convert
from lines.engine.errors import Problem, SettingError
from lines.engine.javascript import wire
from lines.engine.javascript.runtime import Halt
from lines.engine.javascript.syntax import Expression, condition_code, split_macro
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step
from lines.engine.values import as_text

_SELECTED_CANDIDATES = 50_000


class Macro:
    """Text with expressions in braces."""

    def __init__(self, step: Step, text: str, *path: str | int) -> None:
        self._step = step
        self._constant = _without_javascript(step.line, text)
        self._code = Code(step, macro_expression(text), text, path)
        self._compiled = Compiled(step.line, macro_expression(text))

    def evaluate(self, batch: Batch, target: Attribute, rows: Rows | None = None) -> tuple[Batch, pa.Array]:
        """Gives the records, and the macro's value on each of `rows` (default all) as `target` would hold it."""
        rows = np.arange(len(batch)) if rows is None else rows
        if self._constant is not None:
            constant = convert(pa.array([self._constant]), target, Notation(self._step.line.zone))
            errors = dict.fromkeys(rows.tolist(), constant.errors[0]) if constant.errors else {}
            values = constant.column.take(np.zeros(len(rows), np.int64))
            return self._step.raise_conversion_errors(batch, target.name, errors), values
        values, unsure = self._compiled.values(batch, rows, target)
        if not unsure.any():
            return batch, values
        outcome = self._code.run(batch, "value", rows[unsure], target.arrow_type, target=_target(target))
        return outcome.batch, columns.scatter(values, np.flatnonzero(unsure), outcome.results)

    def assign(self, batch: Batch, target: Attribute, where: Mask | None = None) -> Batch:
        """Sets an attribute to the macro's value."""
        rows = np.arange(len(batch)) if where is None else np.flatnonzero(where)
        batch, values = self.evaluate(batch, target, rows)
        return batch.put(target.name, columns.scatter(batch[target.name], rows, values))

    def assign_each(self, batch: Batch, target: Attribute) -> Batch:
        """Replaces each item of a list, with the attribute standing for that item alone."""
        rows = np.flatnonzero(columns.lengths(batch[target.name]))
        outcome = self._code.also_reading(target.name).run(
            batch, "each", rows, target.arrow_type, target=_target(target)
        )
        return outcome.batch.put(target.name, columns.scatter(outcome.batch[target.name], rows, outcome.results))


class Condition:
    """An expression that gives true or false."""

    def __init__(self, step: Step, text: str, *path: str | int, decides_route: bool = True) -> None:
        self._step = step
        self._decides_route = decides_route
        self._text, self._path = text.strip(), path
        self._code = Code(step, condition_code(text), text.strip(), path)
        self._compiled = Compiled(step.line, condition_code(text))

    def evaluate(self, batch: Batch, where: Mask | None = None) -> tuple[Batch, Mask]:
        """Gives the records, and those of them that are in `where` and for which it is true."""
        rows = np.arange(len(batch)) if where is None else np.flatnonzero(where)
        after, true = self._evaluate(batch, rows)
        self._step.witness.tested(self._step, self._text, self._path, batch, rows, true)
        return after, true

    def _evaluate(self, batch: Batch, rows: Rows) -> tuple[Batch, Mask]:
        verdicts, unsure = self._compiled.verdicts(batch, rows)
        true = np.zeros(len(batch), np.bool_)
        true[rows] = columns.mask_of(verdicts)
        if not unsure.any():
            return batch, true
        outcome = self._code.run(batch, "condition", rows[unsure])
        if len(outcome.failed) and self._decides_route:
            position = self._step.run.places.describe(batch, int(outcome.failed[0])) or "no position"
            self._step.run.lose(f'a condition of "{self._step.path}" raised a script error ({position})')
        true[rows[unsure]] = columns.mask_of(outcome.results)
        return outcome.batch, true


class Function:
    """A function of the line's script, named by a setting. With no name, it does nothing."""

    def __init__(self, step: Step, name: str, *path: str | int) -> None:
        self._step = step
        self._name = name
        self._path = path

    @cached_property
    def _code(self) -> Code:
        return Code(self._step, f"{self._name}()", f"{self._name}()", self._path)

    def extend(self, schema: Schema) -> Schema:
        """Adds the attributes that it creates by name."""
        return self._step.line.script.reach(f"{self._name}()").extend(schema) if self._name else schema

    def attributes_set(self) -> frozenset[str] | None:
        """Those that it may add, change or remove, or None for any."""
        if not self._name:
            return frozenset()
        reach = self._step.line.script.reach(f"{self._name}()")
        return None if reach.any_attribute else reach.changed_attributes

    def call(self, batch: Batch) -> tuple[Batch, Mask]:
        """Calls it on each record. The mask holds those for which it did not return false."""
        if not self._name:
            return batch, np.ones(len(batch), np.bool_)
        outcome = self._code.run(batch, "call")
        return outcome.batch, columns.mask_of(outcome.results)

    def call_once(self) -> None:
        if self._name:
            self._code.run_without_record()

    def produce(self, schema: Schema, mode: str, most: int | None = None) -> Iterator[Batch]:
        """Calls it on empty datasets until it declines, or has filled `most`. `mode` is "read" or "flush"."""
        count, ended = 0, not self._name
        while not ended and count != most:
            size = min(self._step.line.batch_size, 4_096, most - count if most else 4_096)
            positions = self._step.run.places.positions(f"{self._step.path}, record", np.arange(size) + count + 1)
            batch, ended = self._code.produce(Batch({}, {POSITION: positions}).conform(schema), mode)
            count += len(batch)
            yield batch

    def select(self, batch: Batch, owners: Rows, candidates: Batch, offered: Rows) -> tuple[Batch, Rows]:
        """Lets it choose for each record: row `offered[i]` of `candidates` is a choice for record `owners[i]`.

        Gives the records, and each `i` that was chosen.
        """
        code = Code(self._step, f"{self._name}($$base, $$candidates)", f"{self._name}()", self._path).reading_all()
        rows, starts = np.unique(owners, return_index=True)
        offsets = np.append(starts, len(owners))
        chosen, first = [], 0
        while first < len(rows):
            last = max(first + 1, int(np.searchsorted(offsets, offsets[first] + _SELECTED_CANDIDATES, "right")) - 1)
            # Scripts cannot change a candidate, so one copy serves all the records that have it.
            distinct, places = np.unique(offered[offsets[first] : offsets[last]], return_inverse=True)
            given = {
                "columns": [wire.to_script(name, column) for name, column in candidates.take(distinct).columns.items()],
                "count": len(distinct),
                "rows": places.tolist(),
                "offsets": (offsets[first : last + 1] - offsets[first]).tolist(),
            }
            outcome = code.run(batch, "select", rows[first:last], pa.int64(), candidates=given)
            picks = zip(offsets[first:last].tolist(), outcome.results.to_pylist(), strict=True)
            chosen += [start + index for start, index in picks if index is not None]
            batch, first = outcome.batch, last
        return batch, np.array(chosen, np.int64)


class Pattern:
    """A JavaScript regular expression, which matches anywhere unless it is anchored."""

    def __init__(self, step: Step, pattern: str, *path: str | int) -> None:
        self._step = step
        self._pattern = pattern
        self._compiled = for_re2(pattern) if step.line.compiles else None
        self._path = path

    def matches(self, values: pa.Array) -> Mask:
        """Which single values match, as text. Absent ones do not."""
        texts = as_text(values, self._step.line.zone)
        if self._compiled is None:
            return self._interpreted(texts)
        found = columns.mask_of(pc.match_substring_regex(texts, self._compiled))
        if (unsure := PAIRS.found_in(texts)).any():
            found[unsure] = self._interpreted(texts.filter(unsure))
        return found

    def _interpreted(self, texts: pa.Array) -> Mask:
        return columns.mask_of(columns.map_distinct(texts, self._test, pa.bool_()))

    def _test(self, texts: list[str]) -> list[bool]:
        try:
            return self._step.line.javascript.matches(self._pattern, texts)
        except Halt as halt:
            raise self._step.error(f"The pattern {self._pattern} {halt}", *self._path) from halt


def expand(line: LineContext, macro: str, component: str, *path: str | int) -> str:
    """The text of a macro that sees `config` but no record."""
    if (constant := _without_javascript(line, macro)) is not None:
        return constant
    request = {
        **request_for(macro_expression(macro), macro),
        "mode": "value",
        "count": 1,
        "columns": [],
        "recordless": True,
        "target": _target(Attribute(macro)),
    }
    try:
        reply = runtime_of(line).request(request, line.run.check_cancelled)
    except Halt as halt:
        raise SettingError(Problem(f"{macro} {halt}", path, component)) from halt
    if reply["error"] or reply["raised"]:
        raise SettingError(Problem(reply["error"] or reply["raised"][0][2], path, component))
    return str(reply["results"][0])


def _without_javascript(line: LineContext, macro: str) -> str | None:
    """The text of a macro that holds nothing but text and variables."""
    pieces = []
    for part in split_macro(macro):
        if isinstance(part, Expression):
            match = re.fullmatch(r"config\.([A-Za-z_]\w*)", part.code)
            if not match or match[1] == "siloName" or match[1] not in line.config or "config" in line.script.names:
                return None
            pieces.append(line.config[match[1]])
        else:
            pieces.append(part)
    return "".join(pieces)


def _target(attribute: Attribute) -> dict[str, Any]:
    return {"name": attribute.name, "type": attribute.type, "multivalued": attribute.multivalued}
