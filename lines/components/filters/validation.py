from collections.abc import Iterable, Iterator
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import AttributeName, Filled, FunctionName, Kind, Regex
from collectorweb.declarations.wording import counted
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.macros import Condition, Pattern
from lines.engine.seen import Seen
from lines.engine.step import Step


class Rule(Declaration):
    event: str = "error"
    """The event to raise when the rule is broken."""
    log: bool = True
    """Write that event to the run's event report."""


class _OnAttribute(Declaration):
    attribute: Annotated[AttributeName, Filled]
    """The attribute to check."""


class Mandatory(Rule, _OnAttribute, title="Mandatory attribute"):
    """The attribute must not be empty."""


class _WithPattern(_OnAttribute):
    pattern: Annotated[Regex, Filled]
    """A JavaScript regular expression. It matches anywhere in the value unless it is anchored with `^` and `$`."""


class Syntax(Rule, _WithPattern, title="Syntax rule"):
    """Each non-empty value of the attribute must match a pattern."""


class _OnCombination(Declaration):
    attributes: list[AttributeName] = Field(min_length=1)
    """The attributes whose values, taken together, must not occur twice. A list counts as the set of its values."""
    ignore_case: bool = False
    """Values that differ only in letter case are the same."""


class Unique(Rule, _OnCombination, title="Uniqueness rule"):
    """A combination of values is reported from its second occurrence, unless all of them are empty."""


class _OnFunction(Declaration):
    function: Annotated[FunctionName, Filled]
    """A function of the line's script that returns true for a valid record."""


class ConditionRule(Rule, _OnFunction, title="Condition"):
    """A function must return true."""


class _OnCount(Declaration):
    min: int | None = Field(None, ge=0, title="Minimum")
    """The fewest records expected."""
    max: int | None = Field(None, ge=0, title="Maximum")
    """The most records expected."""
    action: Literal["event", "truncate", "fail"] = "event"
    """Only raise the event; also pass no more than the maximum; or fail the run."""


class Multiplicity(Rule, _OnCount, title="Multiplicity"):
    """The number of records must be within bounds. It raises one event for the whole run."""


class Validation(Filter, title="Validation"):
    """Raises an event on each record that breaks a rule. The records always pass."""

    type: Literal["validation"]
    mandatory: list[Mandatory] = []
    """Attributes that must not be empty."""
    syntax: list[Syntax] = []
    """Patterns that values must match."""
    unique: list[Unique] = []
    """Values that must not be repeated."""
    conditions: list[ConditionRule] = []
    """Functions that must return true."""
    multiplicity: Multiplicity | None = None
    """Bounds for the number of records."""

    tabs: ClassVar = {
        "Mandatory": ["mandatory"],
        "Syntax": ["syntax"],
        "Uniqueness": ["unique"],
        "Condition": ["conditions"],
        "Multiplicity": ["multiplicity"],
    }
    icon: ClassVar = "shield-check"

    def problems(self, step: Step) -> Iterator[Problem]:
        for setting in self.settings():
            if setting.kind is Kind.ATTRIBUTE:
                yield from step.incoming.lacks(setting.text, *setting.path)
        bounds = self.multiplicity
        if bounds and bounds.min is not None and bounds.max is not None and bounds.min > bounds.max:
            yield Problem("It is more than the maximum. Lower it, or raise that.", ("multiplicity", "min"))

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset()

    def start(self, step: Step) -> Processor:
        return _Validator(self, step)


class _Validator(Processor):
    def __init__(self, rules: Validation, step: Step) -> None:
        self._rules = rules
        self._step = step
        self._count = 0
        self._patterns = [Pattern(step, rule.pattern, "syntax", at, "pattern") for at, rule in enumerate(rules.syntax)]
        self._seen = [Seen(step.run.spill) for _ in rules.unique]
        self._conditions = [
            Condition(step, f"{rule.function}()", "conditions", index, "function", decides_route=False)
            for index, rule in enumerate(rules.conditions)
        ]

    def write(self, batch: Batch) -> Iterable[Batch]:
        batch = self._apply_most_records(batch)
        for rule in self._rules.mandatory:
            batch = self._raise(batch, columns.empty(batch[rule.attribute]), rule, f"{rule.attribute} is empty.")
        for syntax, pattern in zip(self._rules.syntax, self._patterns, strict=True):
            values = batch[syntax.attribute]
            items, owners = columns.flatten(values) if columns.is_list(values) else (values, np.arange(len(batch)))
            broken = columns.any_per_row(~pattern.matches(items) & ~columns.empty(items), owners, len(batch))
            batch = self._raise(batch, broken, syntax, f"{syntax.attribute} does not match {syntax.pattern}")
        for unique, seen in zip(self._rules.unique, self._seen, strict=True):
            message = f"An earlier record has the same {', '.join(unique.attributes)}."
            batch = self._raise(batch, _repeats_earlier_record(batch, unique, seen), unique, message)
        for check, condition in zip(self._rules.conditions, self._conditions, strict=True):
            batch, valid = condition.evaluate(batch)
            batch = self._raise(batch, ~valid, check, f"{check.function}() did not return true.")
        return [batch]

    def flush(self) -> Iterable[Batch]:
        self.dispose()
        bounds = self._rules.multiplicity
        if bounds and bounds.min is not None and self._count < bounds.min:
            self._out_of_bounds(bounds, f"{counted(self._count, 'record')} came in, fewer than {bounds.min:,}.", "min")
        if bounds and bounds.max is not None and self._count > bounds.max:
            self._out_of_bounds(bounds, f"{counted(self._count, 'record')} came in, more than {bounds.max:,}.", "max")
        return []

    def dispose(self) -> None:
        for seen in self._seen:
            seen.close()

    def _apply_most_records(self, batch: Batch) -> Batch:
        bounds, before = self._rules.multiplicity, self._count
        self._count += len(batch)
        if bounds is None or bounds.max is None or self._count <= bounds.max:
            return batch
        if bounds.action == "fail":
            self._out_of_bounds(bounds, f"More than {counted(bounds.max, 'record')} came in.", "max")
        if bounds.action != "truncate":
            return batch
        room = max(0, bounds.max - before)
        reason = f"it passes on no more than {counted(bounds.max, 'record')}"
        self._step.witness.dropped(self._step, batch, np.arange(len(batch)) >= room, reason)
        return batch.slice(0, room)

    def _out_of_bounds(self, bounds: Multiplicity, message: str, setting: str) -> None:
        if bounds.action == "fail":
            raise self._step.error(message, "multiplicity", setting)
        if bounds.log:
            self._step.raise_run_event(bounds.event or "error", message)

    def _raise(self, batch: Batch, broken: Mask, rule: Rule, message: str) -> Batch:
        return self._step.raise_event(batch, broken, rule.event or "error", message, rule.log)


def _repeats_earlier_record(batch: Batch, rule: Unique, seen: Seen) -> Mask:
    filled = ~np.all([columns.empty(batch[name]) for name in rule.attributes], axis=0)
    parts = [batch[name] if filled.all() else batch[name].filter(filled) for name in rule.attributes]
    keys = parts[0]
    if len(parts) > 1 or keys.type != pa.string() or rule.ignore_case:
        values = (_comparable(part, rule.ignore_case) for part in parts)
        keys = pa.array(list(map(repr, zip(*values, strict=True))), pa.string())
    repeats = np.zeros(len(batch), np.bool_)
    repeats[filled] = seen.add(keys)
    return repeats


def _comparable(column: pa.Array, ignore_case: bool) -> list[Any]:
    """Values that are written alike exactly when the rule takes them as the same."""
    if columns.is_list(column):
        sets: list[set[Any]] = [set() for _ in range(len(column))]
        items, owners = columns.flatten(column)
        for owner, item in zip(owners.tolist(), _comparable(items, ignore_case), strict=True):
            sets[owner].add(item)
        return [sorted(items - {None}) for items in sets]
    if pa.types.is_floating(column.type):
        column = pc.add(column, 0.0)  # -0 and 0 are one value.
    values = columns.hashable(columns.blank_to_null(column))
    return [value and value.casefold() for value in values] if ignore_case and column.type == pa.string() else values
