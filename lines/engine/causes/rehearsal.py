"""Works out the key that a dropped record would have had, by letting understudies of the key's makers work on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import DAMAGED, POSITION, SILO, Batch, concat
from lines.engine.causes.approaches import Approach
from lines.engine.checks import CODE_KINDS, expression_of
from lines.engine.columns import Mask, Rows
from lines.engine.component import THE_SILO, Processor
from lines.engine.context import LineContext, RunContext
from lines.engine.errors import Cancelled
from lines.engine.step import Step

_MOST_RECORDS_MADE = 2_000_000


class _Unheard(Step):
    def log_events(self, records: Batch, names: str | Sequence[str], messages: str | Sequence[str]) -> None:
        pass


def unheard(step: Step) -> Step:
    """A copy with a run and a JavaScript context of its own, so that nothing it does reaches the real ones."""
    real = step.run
    run = RunContext(real.host, real.folder, real.spill, real.as_of, real.run_id, cancel=real.cancel)
    run.places = real.places
    line = LineContext(run, step.line.definition.model_copy(update={"on_script_error": "event"}), step.line.variables)
    line.compiles, line.stateless = step.line.compiles, step.line.stateless
    copy = _Unheard(line, step.component)
    copy.incoming, copy.outgoing, copy.secondary = step.incoming, step.outgoing, step.secondary
    return copy


@dataclass(frozen=True)
class Foreseen:
    records: Batch
    """As they would reach the comparison, with little more than their keys."""
    rows: Rows
    """For each, the row of the record that it comes from."""
    unsure: Mask
    """For each record that was given: it may have had another key than these."""


class Rehearsal:
    def __init__(self) -> None:
        self.processors: dict[str, tuple[Step, Processor]] = {}
        self._understudies: dict[str, tuple[Step, Processor | None]] = {}
        self._given_up: set[str] = set()
        """By path, as a line that is called for each record has new steps each time, and a failure may take seconds."""

    def foresee(self, approach: Approach, batch: Batch) -> Foreseen:
        count = len(batch)
        if approach.is_direct:
            return Foreseen(only_the_key(approach, batch), np.arange(count), np.zeros(count, np.bool_))
        made = None if approach.blind else self._made(approach, batch)
        if made is None:
            return as_they_are(approach, batch)
        rows, unsure = columns.numbers(made.hidden[POSITION]), made.damaged
        if any(step.component.takes_secondary for step in approach.makers):
            unsure = unsure | lacking_a_key(approach, made)
        return Foreseen(only_the_key(approach, made), rows, columns.any_per_row(unsure, rows, count))

    def _made(self, approach: Approach, batch: Batch) -> Batch | None:
        batch = only_what_is_needed(approach, batch).put_hidden(POSITION, pa.arange(0, len(batch)))
        for step in approach.makers:
            try:
                if (understudy := self._understudy(step)) is None:
                    return None
                pieces, size = [], 0
                for piece in understudy.write(batch.conform(step.incoming)):
                    pieces.append(only_what_is_needed(approach, piece.conform(step.outgoing)))
                    if (size := size + len(piece)) > _MOST_RECORDS_MADE:
                        return None
                batch = concat(pieces)
            except Cancelled:
                raise
            except Exception:
                # The line never meant this step to see these records. Whatever it makes of them must not fail the run.
                self._given_up.add(step.path)
                return None
        return batch

    def _understudy(self, step: Step) -> Processor | None:
        if step.path in self._given_up:
            return None
        if self._understudies.get(step.path, (None,))[0] is not step:
            opened, processor = self.processors.get(step.path, (None, None))
            if opened is not step or processor is None:
                return None  # A join reads its secondary records before the steps after it are open.
            self._understudies[step.path] = step, None if _may_keep_state(step) else processor.understudy(unheard(step))
        return self._understudies[step.path][1]


def as_they_are(approach: Approach, batch: Batch) -> Foreseen:
    """For want of better, the records are taken to have their keys already, if they have such attributes."""
    rows = np.arange(len(batch) if has_the_key(approach, batch) else 0)
    keys = only_the_key(approach, batch).slice(0, len(rows))
    return Foreseen(keys, rows, np.ones(len(batch), np.bool_))


def has_the_key(approach: Approach, batch: Batch) -> bool:
    return all(name in batch.columns or name == THE_SILO for name in approach.key.parts.values())


def lacking_a_key(approach: Approach, batch: Batch) -> Mask:
    names = [name for name in approach.key.parts.values() if name != THE_SILO]
    return np.asarray(np.any([columns.empty(batch[name]) for name in names], axis=0))


def only_the_key(approach: Approach, batch: Batch) -> Batch:
    return _having(batch, frozenset(approach.key.parts.values()))


def only_what_is_needed(approach: Approach, batch: Batch) -> Batch:
    return _having(batch, None if approach.needs is None else approach.needs.union(approach.key.parts.values()))


def _having(batch: Batch, names: frozenset[str] | None) -> Batch:
    return Batch(
        {name: column for name, column in batch.columns.items() if names is None or name in names},
        {name: column for name, column in batch.hidden.items() if name in (POSITION, SILO, DAMAGED)},
    )


def _may_keep_state(step: Step) -> bool:
    if step.line.stateless:
        return False
    everywhere, own = (
        [expression_of(setting) for setting in owner.settings() if setting.kind in CODE_KINDS]
        for owner in (step.line.definition, step.component)
    )
    return bool(step.line.script.stateful([*everywhere, *own]).intersection(own))
