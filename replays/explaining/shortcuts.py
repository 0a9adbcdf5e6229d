"""Leaves out the work that can have no bearing on the followed records, which is most of a run's.

A target that passes nothing on gets only those. If the key's data filter passes nothing on, it gets only the records
and the base entries that have the key.
"""

from typing import Any, cast

import numpy as np
import pyarrow as pa

from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.comparison import base_layout
from lines.engine.compare.layout import READING, Layout
from lines.engine.context import BaseKey, Host
from lines.engine.step import Plan, Step
from lines.engine.tables import TableFile
from replays.explaining.identities import marked, marks_of
from replays.explaining.sought import Sought


class Shortcuts:
    """Takes none. A failed run is made in full, so that it fails where it did."""

    def narrow(self, step: Step, batch: Batch, has_the_key: Mask) -> Batch:
        return batch


class EveryShortcut(Shortcuts):
    def __init__(self, plan: Plan, sought: Sought) -> None:
        """Takes over the run's host."""
        self._sought = sought
        self._run = plan.line.run
        self._host = self._run.host
        self._narrowed: set[BaseKey] = set()
        self._run.host = cast(Host, self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._host, name)

    def base(self, key: BaseKey) -> TableFile | None:
        base, goal = self._host.base(key), self._sought.goal
        if key.path != goal.path or goal.emits or (base and not self._has_todays_key(base)):
            return base
        self._narrowed.add(key)
        return base and self._entries_with_the_key(base)

    def narrow(self, step: Step, batch: Batch, has_the_key: Mask) -> Batch:
        if step.component.family == "target" and not step.emits:
            return batch.filter(marks_of(batch) < 0)
        if BaseKey(step.path, step.line.scopes) not in self._narrowed:
            return batch
        if has_the_key.any() or step.tally.records_in > len(batch):
            return batch.filter(has_the_key)
        # With no input at all it would compare nothing.
        return marked(batch.slice(0, 1), [0], [0])

    def _has_todays_key(self, base: TableFile) -> bool:
        incoming = self._sought.goal.incoming
        layout = base_layout(base, incoming)
        return layout.reading == READING and layout.has_key_of(
            Layout.choose(incoming, list(self._sought.values), [], [])
        )

    def _entries_with_the_key(self, base: TableFile) -> TableFile:
        names = list(self._sought.values)
        slots = base_layout(base, self._sought.goal.incoming).schema.slots
        masks = [
            self._sought.in_columns(dict(zip(names, rows.columns, strict=True)))
            for rows in base.read([slots[name] for name in names])
        ]
        entries = base.take(np.flatnonzero(np.concatenate([np.zeros(0, np.bool_), *masks])))
        table = self._run.new_table("narrowed")
        table.put(
            pa.record_batch([each.combine_chunks() for each in entries.columns], schema=entries.schema), base.about()
        )
        return table
