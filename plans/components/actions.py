"""What the actions of the targets for accounts have in common: a condition, and macros."""

from collections.abc import Mapping

import numpy as np

from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.fields import Expression
from lines.components.targets.macros import ValuesMacro
from lines.engine.batch import Batch
from lines.engine.macros import Condition
from lines.engine.step import Step

Given = Mapping[Path, list[str]]
"""What an action's macros gave for one record, by the place of each setting."""


class ConditionalAction(Declaration):
    action: str
    when: Expression = ""
    """A condition. If there is one, the action is only for the records that meet it."""


class ActionMacros:
    """Those of the action at `index` in a target's `actions`."""

    def __init__(self, step: Step, index: int, when: str, macros: Mapping[Path, ValuesMacro]) -> None:
        self._condition = Condition(step, when, "actions", index, "when", decides_route=False) if when.strip() else None
        self._macros = macros

    def evaluate(self, batch: Batch) -> tuple[Batch, dict[int, Given]]:
        """Gives the records with their events, and the values by the row of each record that meets the condition."""
        rows, columns = np.arange(len(batch)), {}
        if self._condition:
            batch, is_met = self._condition.evaluate(batch)
            rows = np.flatnonzero(is_met)
        for path, macro in self._macros.items():
            batch, columns[path] = macro.evaluate(batch, rows)
        return batch, {row: {path: each[at] for path, each in columns.items()} for at, row in enumerate(rows.tolist())}
