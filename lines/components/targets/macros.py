"""Macros that give each record a list of texts."""

from itertools import product
from math import prod

from lines.engine.batch import Batch
from lines.engine.columns import Rows
from lines.engine.javascript.syntax import Expression, split_macro
from lines.engine.macros import Macro
from lines.engine.schema import Attribute
from lines.engine.step import Step

MOST_VALUES = 100_000
"""That one macro gives for one record."""


class ValuesMacro:
    """Gives each record's values. An expression that gives a list makes one for each item, and an empty one none."""

    def __init__(self, step: Step, text: str, *path: str | int) -> None:
        self._step = step
        self._path = path
        self._parts = [
            Macro(step, f"{{{part.code}\n}}" if "//" in part.code else f"{{{part.code}}}", *path)
            if isinstance(part, Expression)
            else part
            for part in split_macro(text)
        ]
        self._target = Attribute(str(path[-1]), multivalued=True)

    def evaluate(self, batch: Batch, rows: Rows) -> tuple[Batch, list[list[str]]]:
        columns: list[list[list[str]]] = []
        for at, part in enumerate(self._parts):
            if isinstance(part, str):
                columns.append([[part]] * len(rows))
                continue
            batch, lists = part.evaluate(batch, self._target, rows)
            by_row = zip(rows.tolist(), lists.to_pylist(), strict=True)
            columns.append([self._pieces(at, items or [], (batch, row)) for row, items in by_row])
        if len(columns) < 2:
            return batch, columns[0] if columns else [[]] * len(rows)
        values = []
        for row, *pieces in zip(rows.tolist(), *columns, strict=True):
            if prod(map(len, pieces)) > MOST_VALUES:
                message = f"Its lists combine to more than {MOST_VALUES:,} values. Use one list in a macro."
                raise self._step.error(message, *self._path, at=(batch, row))
            values.append(["".join(each) for each in product(*pieces)])
        return batch, values

    def _pieces(self, part: int, items: list[str | None], record: tuple[Batch, int]) -> list[str]:
        return [item for item in items if item]


class TextMacro(ValuesMacro):
    """Amid other text, an empty value is empty text, as in any macro."""

    def _pieces(self, part: int, items: list[str | None], record: tuple[Batch, int]) -> list[str]:
        return super()._pieces(part, items, record) or [""] * (len(self._parts) > 1)
