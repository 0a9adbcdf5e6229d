"""A macro or condition, tried on whole columns before JavaScript is asked."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.code import runtime_of
from lines.engine.columns import Mask, Rows
from lines.engine.compiled.evaluation import Evaluation
from lines.engine.compiled.operands import BOOLEAN, NUMBER, TEXT, NotCompiled, Operand
from lines.engine.context import LineContext
from lines.engine.javascript.syntax import parse_expression
from lines.engine.schema import Attribute

Attempt = tuple[pa.Array, Mask]
"""A result for each row, and the rows for which JavaScript must give it instead."""


class Compiled:
    def __init__(self, line: LineContext, code: str) -> None:
        self._line = line
        self._tree = parse_expression(code) if line.compiles else None

    def values(self, batch: Batch, rows: Rows, target: Attribute) -> Attempt:
        return self._attempt(batch, rows, target.arrow_type, partial(_as_attribute_values, target.arrow_type))

    def verdicts(self, batch: Batch, rows: Rows) -> Attempt:
        return self._attempt(batch, rows, BOOLEAN, lambda _, found: found.plain(BOOLEAN))

    def _attempt(
        self, batch: Batch, rows: Rows, result: pa.DataType, finish: Callable[[Evaluation, Operand], pa.Array]
    ) -> Attempt:
        if self._tree is None or not len(rows):
            return pa.nulls(len(rows), result), np.ones(len(rows), np.bool_)
        live = np.zeros(len(batch), np.bool_)
        live[rows] = True
        evaluation = Evaluation(self._line, batch)
        try:
            values = finish(evaluation, evaluation.value(self._tree, live))
        except NotCompiled:
            self._tree = None
            return self._attempt(batch, rows, result, finish)
        if self._line.definition.script:
            runtime_of(self._line)  # Its top level may print, or fail.
        return values if len(rows) == len(batch) else values.take(rows), evaluation.unsure[rows]


def _as_attribute_values(wanted: pa.DataType, evaluation: Evaluation, found: Operand) -> pa.Array:
    if columns.is_list(found.values) or wanted not in (TEXT, found.primitive().type):
        raise NotCompiled
    if wanted == TEXT:
        return evaluation.written(found.values)
    return pc.add(found.values, 0.0) if wanted == NUMBER else found.values  # No stored Number is -0.
