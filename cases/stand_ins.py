"""Puts a case's inputs in the place of a line's own, and takes away whatever would reach a system."""

from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from cases.declaration import Given, Record
from collectorweb.declarations.fields import Kind
from connections.formats.records import Rows
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.components.sources.file import FileSource
from lines.components.sources.spelling import lower_heading
from lines.components.sources.text import Part, TextInput, TextSource
from lines.editor.trials.trial import altered
from lines.engine.batch import POSITION, Batch
from lines.engine.component import Processor, Source, Target
from lines.engine.conversion import Notation, convert
from lines.engine.declaration import Component
from lines.engine.definition import LineDefinition
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Feed, Step

_LABEL = "the case's input"
_SELF_CONTAINED = ("script_source", "line_source", "input_source")


class GivenSource(RecordSource):
    """Has the settings that its source shares with all others, so that headings are spelt as the line spells them."""

    _source: Source
    _given: Callable[[Step], Given]
    _folder: Path

    def open(self, step: Step) -> Input:
        given, source = self._given(step), self._source
        if given.rows is None or not isinstance(source, TextSource):
            return _TypedInput(step, given)
        if given.attributes:
            raise step.error("The case gives it rows, which its own attributes convert. Remove those of the case.")
        reader = _TextRows(given.rows, dict.fromkeys(given.columns, False))
        sparse = source.sparse if isinstance(source, FileSource) else True
        rows = TextInput(step, source, [Part(_LABEL, reader)], sparse)
        rows.lists_by_default = getattr(source, "lists_by_default", any(reader.columns.values()))
        return rows

    def notation(self, step: Step) -> Notation:
        return self._source.notation(step) if isinstance(self._source, RecordSource) else super().notation(step)

    def prepare(self, step: Step) -> Feed:
        given = self._given(step)
        if given.text is not None:
            return self._reading_a_file(step, given.text).prepare(step)
        unused: dict[str, object] = {"skip": 0, "limit": None}
        if given.records is not None:
            unused |= {"attributes": [], "query": "", "sort": []}
        return RecordSource.prepare(self.model_copy(update=unused), step)

    def _reading_a_file(self, step: Step, text: str) -> Source:
        if not isinstance(self._source, FileSource):
            raise step.error("The case gives it text, but it reads no file. Give it rows or records.")
        name = f"{step.path}.txt"
        (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).write_text(text, "utf-8", newline="")
        finding = ("connection", "member", "files", "min_files", "min_size_kb", "max_age_hours", "encoding")
        fields = type(self._source).model_fields
        defaults = {setting: fields[setting].default for setting in finding if setting in fields}
        return self._source.model_copy(update=defaults | {"path": name})


class TakingTarget(Target):
    """Stands for a target that needs a connection or a destination."""

    def start(self, step: Step) -> Processor:
        return Processor()


def with_stand_ins(
    definition: LineDefinition, given: Callable[[Step], Given], folder: Path, replaced: Collection[str] = ()
) -> LineDefinition:
    """Sources that read nothing from outside stay as they are, unless their ids are among `replaced`."""

    def stand_in(component: Component) -> Component:
        if isinstance(component, Source) and (component.type not in _SELF_CONTAINED or component.id in replaced):
            source = GivenSource.model_construct(**_settings_shared(component, RecordSource))
            source._source, source._given, source._folder = component, given, folder
            return source
        if isinstance(component, Target) and _reaches_a_system(component):
            return TakingTarget.model_construct(**_settings_shared(component, Target))
        return component

    return altered(definition, components=list(map(stand_in, definition.components)))


def _settings_shared(component: Component, family: type[Component]) -> dict[str, Any]:
    return {name: getattr(component, name) for name in family.model_fields if name in type(component).model_fields}


def _reaches_a_system(target: Target) -> bool:
    """A file target writes into the case's folder, whichever connection it has."""
    return target.uses_tables or target.makes_plans or any(item.kind is Kind.DESTINATION for item in target.settings())


class _TextRows:
    """A `Reader` of records that are written out."""

    unit = "record"

    def __init__(self, records: Sequence[Record], lists: Mapping[str, bool] | None = None) -> None:
        self._records = records
        self.columns = dict(lists or {})
        for record in records:
            for name, value in record.items():
                self.columns[name] = self.columns.get(name, False) or isinstance(value, list)

    def __iter__(self) -> Iterator[Rows]:
        if self._records:
            columns = {name: self._column(name, is_list) for name, is_list in self.columns.items()}
            yield Rows(columns, pa.array(range(1, len(self._records) + 1), pa.int64()))

    def _column(self, name: str, is_list: bool) -> pa.Array:
        values = [record.get(name) or None for record in self._records]
        if not is_list:
            return pa.array(values, pa.string())
        lists = [[value] if isinstance(value, str) else value for value in values]
        return pa.array([items and [item or None for item in items] for items in lists], pa.list_(pa.string()))


class _TypedInput(Input):
    label = _LABEL

    def __init__(self, step: Step, given: Given) -> None:
        self._step = step
        declared = {item.name: item for item in given.attributes}
        lists = dict.fromkeys(given.columns, False) | {name: item.multivalued for name, item in declared.items()}
        self._rows = _TextRows(given.records or given.rows or [], lists)
        attributes = []
        for name, is_list in self._rows.columns.items():
            attribute = Attribute(name, multivalued=is_list, heading=lower_heading(name), inferred=name not in declared)
            if item := declared.get(name):
                attribute = replace(attribute, type=item.type, aligned=item.aligned, heading="")
            attributes.append(attribute)
        self.schema = Schema(tuple(attributes), sparse=True, headings=frozenset(map(lower_heading, self._rows.columns)))

    def pieces(self, most: int | None) -> Generator[Piece]:
        for rows in self._rows:
            columns = {}
            for item in self.schema:
                converted = convert(rows.columns[item.name], item, Notation(self._step.line.zone))
                for row, reason in converted.errors.items():
                    raise self._step.error(f"{_LABEL}, record {row + 1}, {item.name}: {reason}")
                columns[item.name] = converted.column
            yield Piece(Batch(columns, {POSITION: self._step.run.places.positions(f"{_LABEL}, record", rows.numbers)}))
