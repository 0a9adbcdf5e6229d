"""Gives a source's columns their declared names and types."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.declarations.fields import DateFormat
from collectorweb.declarations.wording import did_you_mean, listed
from connections.formats.headers import heading_finder
from connections.formats.records import Unreadable, unreadable_between
from lines.components.declared import DeclaredAttribute
from lines.components.sources.spelling import RESPELT_HEADINGS, lower_heading
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.conversion import Notation, convert
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Step
from lines.engine.values import as_text


class SourceAttribute(DeclaredAttribute, title="Attribute"):
    column: str = ""
    """The column that it is read from, if that has another name. Letter case and spaces do not count."""
    format: DateFormat = ""
    """For a Date: a Java pattern such as `dd/MM/yyyy`, or `filetime` or `generalized`. The default is ISO 8601."""
    separator: str = ""
    """For a multivalued attribute: the text between the values in one cell."""
    empty_words: list[str] = []
    """Texts that stand for no value, such as `N/A` or `Never`. Letter case does not count."""

    def problems(self, *path: str | int) -> Iterator[Problem]:
        if self.format and self.type is not Type.DATE:
            yield Problem("Only a Date has a format. Set type to Date, or remove this.", (*path, "format"))
        if self.separator and not self.multivalued:
            yield Problem("Only a list is split. Set multivalued, or remove this.", (*path, "separator"))


@dataclass(frozen=True)
class Piece:
    """Some records as they were read."""

    batch: Batch
    short: Mapping[int, str] = field(default_factory=dict)
    """The rows that lacked cells, each with a sentence that says so."""
    native: Mapping[str, pa.Array] = field(default_factory=dict)
    """Per column, the cells that were real numbers or dates."""
    unreadable: Unreadable = field(default_factory=dict)

    def slice(self, start: int, count: int) -> "Piece":
        short = {row - start: text for row, text in self.short.items() if start <= row < start + count}
        native = {name: mask.slice(start, count) for name, mask in self.native.items()}
        return Piece(
            self.batch.slice(start, count), short, native, unreadable_between(self.unreadable, start, start + count)
        )


def no_column(label: str, wanted: str, names: Sequence[str]) -> str:
    return f'{label} has no column "{wanted}".{did_you_mean(wanted, names)} The columns found are {listed(names, 100)}.'


class Mapper:
    def __init__(
        self, step: Step, declared: Sequence[SourceAttribute], raw: Schema, label: str, notation: Notation, trims: bool
    ) -> None:
        self._step = step
        self._notation = notation
        self._trims = trims
        self._rules: dict[str, tuple[str, SourceAttribute | None]] = {}
        """For each attribute, its column and its declaration."""
        by_column: dict[str, list[SourceAttribute]] = defaultdict(list)
        find_column = heading_finder(raw.names)
        for index, item in enumerate(declared):
            wanted = item.column or item.name
            column = find_column(wanted)
            if column is None and not (raw.sparse or raw.open):
                raise step.error(no_column(label, wanted, raw.names), "attributes", index)
            if column and raw.sparse and lower_heading(column) != lower_heading(wanted):
                step.run.corrections.add(RESPELT_HEADINGS)
            by_column[column or wanted].append(item)
        for index, item in enumerate(declared):
            if item.name in raw and item.name not in by_column:
                message = f'{label} also has a column "{item.name}". Declare that one under another name.'
                raise step.error(message, "attributes", index, "name")
        attributes = []
        for column in dict.fromkeys([*raw.names, *by_column]):
            for rule in (*by_column.get(column, ()),) or (None,):
                attributes.append(_declared(rule, raw[column]) if rule else raw[column])
                self._rules[attributes[-1].name] = column, rule
        self.schema = raw.having(attributes)

    def apply(self, piece: Piece) -> Batch:
        converted, errors = {}, {}
        for name, (column, rule) in self._rules.items():
            converted[name] = piece.batch[column]
            if rule:
                values = self._split(converted[name], rule.separator) if rule.separator else converted[name]
                values = self._without(values, rule.empty_words) if rule.empty_words else values
                native = columns.mask_of(piece.native[column]) if column in piece.native else None
                result = convert(values, self.schema[name], replace(self._notation, date_format=rule.format), native)
                converted[name], errors[name] = result.column, result.errors
                self._step.run.corrections |= result.corrections
            if column in piece.unreadable:
                errors[name] = dict(sorted({**errors.get(name, {}), **piece.unreadable[column]}.items()))
        batch = Batch(converted, piece.batch.hidden)
        if piece.short:
            rows = np.fromiter(piece.short, np.int64)
            batch = self._step.raise_events(batch, rows, "short record", list(piece.short.values()))
        for name, found in errors.items():
            batch = self._step.raise_conversion_errors(batch, name, found)
        return batch

    def _without(self, column: pa.Array, words: Sequence[str]) -> pa.Array:
        def plain(texts: pa.Array) -> pa.Array:
            return pc.utf8_lower(pc.utf8_trim_whitespace(texts))

        items, owners = columns.flatten(column) if columns.is_list(column) else (column, None)
        meant = pc.is_in(plain(as_text(items, self._notation.zone)), plain(pa.array(words, pa.string())))
        items = columns.leave_out(items, columns.mask_of(meant))
        return items if owners is None else columns.gather(items, owners, len(column), columns.absent(column))

    def _split(self, column: pa.Array, separator: str) -> pa.Array:
        cells, rows = columns.flatten(as_text(column, self._notation.zone))
        items, owners = columns.flatten(pc.split_pattern(cells, separator))
        items = pc.utf8_trim_whitespace(items) if self._trims else items
        return columns.gather(items, rows[owners], len(column), columns.absent(column))


def _declared(rule: SourceAttribute, column: Attribute) -> Attribute:
    # A declared attribute is in the schema every day, so only a table's heading can go missing.
    heading = "" if column.inferred else column.heading
    keeps_places = rule.multivalued and not rule.separator
    return replace(rule.attribute(), heading=heading, aligned=column.aligned if keeps_places else "")
