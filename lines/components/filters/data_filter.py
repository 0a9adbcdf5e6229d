from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import pyarrow as pa
from pydantic import Field

from collectorweb import registry
from collectorweb.declarations.fields import AttributeName
from collectorweb.declarations.wording import listed
from lines.engine.batch import Batch
from lines.engine.compare.brake import Brake
from lines.engine.compare.comparison import Comparison, Options, base_layout
from lines.engine.compare.layout import Layout
from lines.engine.compare.matching import Status
from lines.engine.compare.upstream import is_fed_directly, set_only_by_the_source
from lines.engine.compare.winners import Rule, Winner
from lines.engine.component import ORDINAL, ComparedKey, Dispatcher, Filter, Processor
from lines.engine.context import BaseKey, Hold
from lines.engine.conversion import Notation, convert
from lines.engine.definition import Carries
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step

_STATUSES = {
    Carries.NEW: [Status.NEW],
    Carries.CHANGED: [Status.CHANGED],
    Carries.NEW_OR_CHANGED: [Status.NEW, Status.CHANGED],
    Carries.UNCHANGED: [Status.UNCHANGED],
    Carries.ALL: list(Status),
}


class DataFilter(Brake, Filter, title="Data filter"):
    """Compares the records with its base snapshot, and tells which are new, changed, unchanged or deleted.

    It waits for all its input, then serves its transitions one after another, each with the records that it carries.
    """

    type: Literal["data_filter"]
    unique: list[AttributeName] = Field(min_length=1, title="Key")
    """The attributes that together identify a record."""
    watched: list[AttributeName] = []
    """The attributes in which a difference is a change. The default is all the others."""
    carried: list[AttributeName] = []
    """Attributes that are stored and shown in reports, but not compared."""
    winner: Rule = "none"
    """Which of several records with one key and different values counts. With `none`, the key is not compared."""
    winner_by: AttributeName = Field("", title="Highest of")
    """For the winner `highest`: the attribute to go by. If two records tie and differ, the key is not compared."""
    annotate: bool = False
    """Add `change` to each record, and `changed_attributes` and `previous_<name>` to the changed ones."""
    rolling: bool = True
    """Replace the base when the run commits. When this is off, every run is compared with the first."""
    first_run: Literal["new", "baseline"] = "new"
    """Whether the records of a run with no base count as new, or are stored and count as unchanged."""
    on_key_change: Literal["fail", "carry_over"] = "fail"
    """What a run does if the base has another key: fail, or match the records by both and keep their history."""
    stop_when_empty: bool = True
    """With no input at all, raise `empty input` and keep the base; and do not run a path that gets no records."""
    encrypt: bool = False
    """Encrypt the base and every table of the run. Uploads, logs and deliveries are not covered."""

    tabs: ClassVar = {
        "Comparison": ["unique", "watched", "carried", "winner", "winner_by", "annotate"],
        "Base": ["rolling", "first_run", "on_key_change", "stop_when_empty", "encrypt"],
        "Brake": list(Brake.model_fields),
    }
    icon: ClassVar = "plus-slash-minus"
    keeps_base: ClassVar = True

    def encrypts(self) -> bool:
        return self.encrypt

    def stored(self, step: Step) -> Layout:
        grouped_by = self.hold_by if self.watched else []
        return Layout.choose(step.incoming, self.unique, self.watched, [*self.carried, *grouped_by])

    def schema_after(self, step: Step) -> Schema:
        layout = self.stored(step)
        base = None if step.run.checking else step.run.host.base(_key(step))
        schema = step.incoming.put(*layout.schema)
        before = base_layout(base, schema) if base else layout
        # Deleted records bring what the base stored, which today's records may not have.
        brought = [
            item for item in before.schema if item.name not in schema and (item.inferred or step.carries_deleted)
        ]
        lists = [item for item in schema if item.inferred and before.schema[item.name].multivalued]
        schema = schema.put(*(replace(item, multivalued=True) for item in lists), *brought)
        if not self.annotate:
            return schema
        previous = [
            Attribute(f"previous_{name}", item.type, item.multivalued)
            for name in dict.fromkeys([*layout.watched, *before.watched])
            for item in [
                before.schema[name] if name not in schema else _as_list_if_either_is(schema[name], before.schema[name])
            ]
        ]
        return schema.put(Attribute("change"), Attribute("changed_attributes", multivalued=True), *previous)

    def problems(self, step: Step) -> Iterator[Problem]:
        if step.path in registry.load_paths:
            yield Problem(f'"{step.path}" is the name of a ledger load. Give the filter or its call another id.')
        for setting in ("unique", "watched", "carried", "hold_by"):
            for index, name in enumerate(getattr(self, setting)):
                yield from step.incoming.lacks(name, setting, index)
        for index, name in enumerate(self.carried):
            if name in self.watched:
                yield Problem(f'"{name}" is watched too. Keep it in one of the two lists.', ("carried", index))
        if self.winner_by:
            yield from step.incoming.lacks(self.winner_by, "winner_by")
        if self.winner == "highest" and not self.winner_by:
            yield Problem("Name the attribute whose highest value wins.", ("winner_by",))
        if self.winner != "highest" and self.winner_by:
            yield Problem("This is only for the winner highest. Set winner to that, or remove this.", ("winner_by",))
        if self.annotate:
            for name in ("change", "changed_attributes", *(f"previous_{name}" for name in self.stored(step).watched)):
                yield from step.incoming.taken(name, ("annotate",))

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset(step.outgoing.names) - frozenset(step.incoming.names)

    def compared_key(self, step: Step) -> ComparedKey:
        return ComparedKey(_key(step), {name: name for name in self.unique})

    def start(self, step: Step) -> Processor:
        return _Comparer(self, step)


class _Comparer(Dispatcher):
    def __init__(self, settings: DataFilter, step: Step) -> None:
        self.runs_empty_paths = not settings.stop_when_empty
        self._settings = settings
        self._step = step
        key = _key(step)
        if key in step.run.used_bases:
            scope = f' for the scope "{key.scopes[-1]}"' if key.scopes[-1] else ""
            raise step.error(f"Its base{scope} is used twice in this run. Give each use a scope of its own.")
        step.run.used_bases.add(key)
        self._base = step.run.host.base(key)
        options = Options(
            Winner(settings.winner, settings.winner_by),
            may_respell_keys=True,
            carries_over=settings.on_key_change == "carry_over",
            fed_directly=is_fed_directly(step),
            untouched=set_only_by_the_source(step),
        )
        self._comparison = Comparison(step, step.incoming, settings.stored(step), key, self._base, options)

    @property
    def size(self) -> int:
        return self._comparison.size + self._comparison.deleted_count

    def write(self, batch: Batch) -> Iterable[Batch]:
        self._comparison.add(batch)
        return []

    def flush(self) -> Iterable[Batch]:
        settings = self._settings
        if settings.stop_when_empty and not self._comparison.size:
            self._comparison.finish_empty()
            return []
        self._comparison.finish(settings, settings.rolling, settings.first_run == "baseline")
        if self._base is None:
            self._retire_orphans()
        return []

    def serve(self, carries: Carries) -> Iterator[Batch]:
        if carries is Carries.DELETED:
            return self._deleted()
        annotate = self._step.outgoing if self._settings.annotate else None
        served = self._comparison.records(*_STATUSES[carries], annotate=annotate)
        return (batch.put_hidden(ORDINAL, pa.array(numbers)) for numbers, batch in served)

    def dispose(self) -> None:
        self._comparison.close()

    def _deleted(self) -> Iterator[Batch]:
        first = self._comparison.size
        for batch in self._comparison.deleted():
            for name in batch.columns.keys() & self._step.outgoing.names:
                fitted = convert(batch[name], self._step.outgoing[name], Notation(self._step.line.zone))
                batch = self._step.raise_conversion_errors(batch, name, fitted.errors).put(name, fitted.column)
            if self._settings.annotate:
                batch = batch.put("change", pa.repeat("deleted", len(batch)))
            yield batch.put_hidden(ORDINAL, pa.arange(first, first + len(batch)))
            first += len(batch)

    def _retire_orphans(self) -> None:
        run = self._step.run
        if orphans := run.host.base_paths(self._step.line.scopes[0]) - run.compared_paths - registry.load_paths:
            run.retired_paths |= orphans
            if self._settings.hold:
                reason = (
                    f"This is its first run, and the line has a base for {listed(sorted(orphans))}, which is no longer "
                    "in it. If the filter was renamed, give it its old id; a commit retires that base."
                )
                run.holds.append(Hold(self._step.path, reason))


def _key(step: Step) -> BaseKey:
    return BaseKey(step.path, step.line.scopes)


def _as_list_if_either_is(now: Attribute, before: Attribute) -> Attribute:
    return replace(now, multivalued=now.multivalued or before.multivalued)
