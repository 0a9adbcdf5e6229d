"""LDIF exports (RFC 2849), as ldapsearch, slapcat and ldifde write them.

A block of the file is read as columns: first its lines (`ldif_lines`), then their entries (`ldif_entries`) and values
(`ldif_values`). This module chooses the wanted entries, and gives each attribute a column of lists.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import directory, sparse
from connections.formats.decoding import END_MARK, open_text
from connections.formats.dn import normal_dn
from connections.formats.dn_columns import are_within
from connections.formats.kept import Kept
from connections.formats.ldif_entries import Entries, whole_entries
from connections.formats.ldif_lines import record_lines
from connections.formats.ldif_ranges import with_whole_ranges
from connections.formats.ldif_values import text_passes
from connections.formats.records import MAX_COLUMNS, BadRecord, FormatError, Opener, Rows
from connections.formats.signatures import refuse_all_but_text
from connections.formats.text_bytes import Mask


class LdifReader:
    """Reads each entry as its `dn` and a list for each attribute, named in lower case."""

    unit = "line"

    def __init__(
        self,
        opener: Opener,
        *,
        encoding: str = "utf-8",
        base_dn: str = "",
        object_classes: Iterable[str] = (),
        declared: Iterable[str] = (),
        spill: Path | None = None,
    ) -> None:
        """With a `spill` folder, the file is parsed only once."""
        refuse_all_but_text(opener)
        self._opener = opener
        self._encoding = encoding
        self._base_dn = base_dn
        try:
            self._base = normal_dn(base_dn)
        except ValueError as error:
            raise FormatError(f"{error} Correct `base_dn`.") from None
        self._classes = frozenset(name.lower() for name in object_classes)
        self._declared = frozenset(name.lower() for name in declared)
        self.corrections: set[str] = set()
        self._kept = Kept[Entries](spill) if spill else None
        self.columns: Mapping[str, bool] = self._scan()

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        for entries in self._kept or self._records():
            start, ends = 0, np.cumsum(entries.sizes + len(self.columns))
            while start < len(entries):
                full = int(np.searchsorted(ends, (ends[start - 1] if start else 0) + sparse.BATCH_CHARACTERS))
                end = min(full + 1, start + sparse.BATCH_RECORDS, len(entries))
                yield from self._batch(entries.between(start, end))
                start = end

    def _scan(self) -> dict[str, bool]:
        columns = {"dn": False}
        for entries in self._records():
            values = entries.values
            for code in pc.unique(values.codes).to_pylist():
                columns[values.names[code]] = True
                if len(columns) > MAX_COLUMNS:
                    raise sparse.too_many_names(int(entries.numbers[values.owners[np.argmax(values.codes == code)]]))
            if self._kept:
                self._kept.add(entries)
        return columns

    def _records(self) -> Iterator[Entries]:
        """The wanted entries and the bad records. Only the former have values."""
        outside = ""
        found_base = False
        with open_text(self._opener, self._encoding) as text:
            for entries in whole_entries(record_lines(text, self._encoding), self._declared):
                bad = entries.bad
                within = ~bad & are_within(entries.dns, self._base)
                found_base |= bool(within.any())
                if not (found_base or outside):
                    outside = next(filter(None, entries.dns.filter(~bad).to_pylist()), "")
                entries = entries.where(bad | (within & self._have_wanted_class(entries)))
                yield with_whole_ranges(self._readable(entries))
            if text.had_end_mark:
                self.corrections.add(END_MARK)
        if outside and not found_base:
            raise FormatError(
                f'No entry is at or below "{self._base_dn}"; the first is "{outside[:200]}". Correct `base_dn`.'
            )

    def _have_wanted_class(self, entries: Entries) -> Mask:
        if not self._classes:
            return np.ones(len(entries), bool)
        wanted = entries.values.named("objectclass")
        classes = entries.values.where(wanted)
        listed = text_passes(classes.read("objectclass"), lambda name: name.rstrip().lower() in self._classes)
        wanted[wanted] = listed | classes.faulty
        return entries.owning(wanted)

    def _readable(self, entries: Entries) -> Entries:
        """Leaves out passwords, and refuses the entries that have another value which cannot be read."""
        values = entries.values
        secret = values.whose_name(lambda name: directory.is_left_out(name, self._declared))
        left_out = np.unique(values.codes[secret & ~entries.bad[values.owners]])
        self.corrections |= directory.corrections_for(values.names[code] for code in left_out)
        entries.refuse(values.where(values.faulty & ~secret).faults())
        return replace(entries, values=values.where(~secret & ~entries.bad[values.owners]))

    def _batch(self, entries: Entries) -> Iterator[Rows | BadRecord]:
        columns = dict.fromkeys(self.columns, pa.nulls(len(entries), pa.list_(pa.string()))) | {"dn": entries.dns}
        for name, values in entries.values.by_attribute():
            if name not in columns:
                raise sparse.file_changed()
            counts = np.bincount(values.owners, minlength=len(entries))
            offsets = np.append(0, np.cumsum(counts)).astype(np.int32)
            columns[name] = pa.ListArray.from_arrays(offsets, values.read(name), mask=pa.array(counts == 0))
        start = 0
        for end in [*np.flatnonzero(entries.bad).tolist(), len(entries)]:
            if start < end:
                numbers = pa.array(entries.numbers[start:end], pa.int64())
                yield Rows({name: column[start:end] for name, column in columns.items()}, numbers)
            if end < len(entries):
                yield BadRecord(int(entries.numbers[end]), entries.reasons[end])
            start = end + 1
