"""Makes entries of the lines of LDIF records, a block of them at a time."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from connections.formats import directory, sparse
from connections.formats.dn_columns import are_dns, normal_dns
from connections.formats.ldif_lines import Lines
from connections.formats.ldif_values import BASE64, Values, base64_bytes, text_passes, written_values
from connections.formats.records import MAX_CELL_CHARACTERS
from connections.formats.text_bytes import Mask, Numbers, TextBytes, as_mask, first_of_each, replaced

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,200}(?:;[A-Za-z0-9._=*-]{1,100}){0,20}")
_CHANGES = ("delete", "modify", "modrdn", "moddn")
_NO_ATTRIBUTE = 'A line of the record is neither "name: value" nor a continuation starting with a space.'
_SECOND_DN = 'The record has a second "dn:" line, with no empty line before it.'
_STRAY_ADDITION = 'A change record ("changetype: modify") does not directly follow the entry it adds to.'


@dataclass(frozen=True)
class Entries:
    """Consecutive records, a row for each."""

    numbers: Numbers
    dns: pa.Array
    sizes: Numbers
    """In characters."""
    additions: Mask
    """Which are a `modify` that only adds values."""
    reasons: NDArray[np.object_]
    """Why a record is bad, or else "". It never quotes a line, which may be part of a password."""
    values: Values
    """Faults are among them, since they matter only if their entry is wanted. So are passwords."""

    def __len__(self) -> int:
        return len(self.numbers)

    def __add__(self, later: Self) -> Self:
        return type(self)(
            np.append(self.numbers, later.numbers),
            pa.concat_arrays([self.dns, later.dns]),
            np.append(self.sizes, later.sizes),
            np.append(self.additions, later.additions),
            np.append(self.reasons, later.reasons),
            self.values + replace(later.values, owners=later.values.owners + len(self)),
        )

    @property
    def bad(self) -> Mask:
        return self.reasons.astype(bool)

    def between(self, start: int, end: int) -> Self:
        values = self.values[slice(*np.searchsorted(self.values.owners, [start, end]).tolist())]
        return self._rows(np.arange(start, end), replace(values, owners=values.owners - start))

    def where(self, mask: Mask) -> Self:
        if mask.all():
            return self
        return replace(self, values=self.values.where(mask[self.values.owners])).merged_into(mask)

    def merged_into(self, mask: Mask) -> Self:
        """These entries, each also with the values of those that follow it up to the next."""
        return self._rows(np.flatnonzero(mask), replace(self.values, owners=(np.cumsum(mask) - 1)[self.values.owners]))

    def owning(self, values: Mask) -> Mask:
        """Which entries have one of these values."""
        return np.bincount(self.values.owners[values], minlength=len(self)) > 0

    def refuse(self, reasons: Iterable[tuple[int, str]]) -> None:
        """Makes the records in these rows bad ones. Each keeps its first reason."""
        for row, reason in reasons:
            self.reasons[row] = self.reasons[row] or reason

    def refuse_all(self, rows: Numbers, reason: str) -> None:
        self.refuse(zip(rows.tolist(), repeat(reason)))

    def _rows(self, rows: Numbers, values: Values) -> Self:
        columns = self.numbers[rows], self.dns.take(rows), self.sizes[rows], self.additions[rows], self.reasons[rows]
        return type(self)(*columns, values)


def whole_entries(blocks: Iterable[tuple[Lines, bool]], declared: Collection[str]) -> Iterator[Entries]:
    """Each entry comes with the additions that directly follow it, as ldifde writes a group's members."""
    held: Entries | None = None
    for lines, is_last in blocks:
        if len(lines.texts):
            entries = _entries(lines, declared)
            entries = _with_additions(held + entries if held else entries)
            # The next block may add to the last entry.
            whole = len(entries) - (not is_last)
            held = entries.between(whole, len(entries))
            yield entries.between(0, whole)
        elif is_last and held:
            yield held


def _entries(lines: Lines, declared: Collection[str]) -> Entries:
    """The first fault of a record is that of its DN, then of its change type, and then of its other lines."""
    values, well_formed = _values(lines)
    firsts = np.flatnonzero(lines.opens)
    sizes = np.add.reduceat(pc.utf8_length(lines.texts).to_numpy() + 1, firsts, dtype=np.int64)
    no_reasons = np.full(len(firsts), "", object)
    entries = Entries(lines.numbers[firsts], pa.nulls(0), sizes, np.zeros(len(firsts), bool), no_reasons, values)
    _check_sizes(entries)
    entries = replace(entries, dns=_dns(entries, values[firsts]))
    kept = ~lines.opens
    if "changetype" in values.names:
        entries, kept = _as_changes(entries, lines, firsts)
    second_dns = well_formed & values.named("dn")
    wrong = np.flatnonzero(first_of_each(values.owners, kept & (second_dns | ~well_formed)))
    entries.refuse((values.owners[row], _SECOND_DN if second_dns[row] else _NO_ATTRIBUTE) for row in wrong)
    secret = values.whose_name(lambda name: directory.is_left_out(name, declared))
    filled = (TextBytes.of(values.texts).lengths > 0) & ~values.faulty
    if "changetype" in values.names:
        kept &= ~_late_change_types(entries, kept & filled)
    if sizes.max() > MAX_CELL_CHARACTERS:
        _check_lengths(entries, kept & filled & ~secret)
    # An empty part still closes a range.
    return replace(entries, values=values.where(kept & (filled | values.faulty | secret | values.whose_name(is_range))))


def is_range(name: str) -> bool:
    return ";range=" in name


def _values(lines: Lines) -> tuple[Values, Mask]:
    """A value for each line, and which lines are indeed "name: value"."""
    found = TextBytes.of(lines.texts)
    colons = pc.find_substring(lines.texts, ":").to_numpy()
    head_ends = np.where(colons < 0, found.lengths, colons)
    encoded = found.cut(0, head_ends).dictionary_encode()
    heads, head_codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    names: dict[str, int] = {}
    codes = np.array([names.setdefault(head.lower(), len(names)) for head in heads]).take(head_codes)
    well_formed = np.array([bool(_NAME.fullmatch(head)) for head in heads]).take(head_codes) & (colons >= 0)
    return Values(list(names), codes, np.cumsum(lines.opens) - 1, *written_values(found, head_ends)), well_formed


def _dns(entries: Entries, firsts: Values) -> pa.Array:
    entries.refuse_all(np.flatnonzero(~firsts.named("dn")), 'The record does not start with a "dn:" line.')
    entries.refuse(firsts.faults())
    rows = np.flatnonzero(firsts.forms == BASE64)
    data = base64_bytes(firsts.texts.take(rows))
    try:
        decoded = data.cast(pa.string())
    except pa.ArrowInvalid:
        decoded = pa.array([value.decode(errors="ignore") for value in data.to_pylist()], pa.string())
        damaged = TextBytes.of(decoded).lengths != TextBytes.of(data).lengths
        entries.refuse_all(rows[damaged], 'The value of "dn" is not UTF-8 text.')
    dns = replaced(firsts.texts, rows, decoded)
    entries.refuse_all(np.flatnonzero(~are_dns(dns)), 'The value of "dn" is not a distinguished name.')
    return dns


def _as_changes(entries: Entries, lines: Lines, firsts: Numbers) -> tuple[Entries, Mask]:
    """Reads the change type that follows a DN and its controls. Also gives which lines are attributes."""
    values = entries.values
    after_controls = first_of_each(values.owners, ~lines.opens & ~values.named("control"))
    rows = np.flatnonzero(after_controls & values.named("changetype"))
    changes = values[rows]
    entries.refuse(changes.faults())
    modifies = text_passes(changes.read("changetype"), lambda text: text.strip().lower() == "modify")
    _refuse_all_but_add(entries, changes.where(~modifies))
    additions = np.zeros(len(entries), bool)
    additions[changes.owners[modifies]] = True
    frame_ends = firsts.copy()
    frame_ends[changes.owners] = rows
    attributes = np.arange(len(values)) > frame_ends[values.owners]
    rows = np.flatnonzero(attributes & additions[values.owners])
    attributes[rows] = _added_values(entries, lines.texts.take(rows), values[rows])
    return replace(entries, additions=additions), attributes


def _refuse_all_but_add(entries: Entries, changes: Values) -> None:
    texts = changes.read("changetype")
    others = ~text_passes(texts, lambda text: text.strip().lower() == "add")
    for owner, text in zip(changes.owners[others], texts.filter(others).to_pylist(), strict=True):
        change = text.strip().lower()
        kind = f'"changetype: {change}"' if change in _CHANGES else 'unknown "changetype"'
        entries.refuse([(owner, f"A change record ({kind}) is not an entry.")])


def _added_values(entries: Entries, lines: pa.Array, values: Values) -> Mask:
    """Which lines of `modify` records are values. Each must follow an "add:" that names it, with no "-" between."""
    dashes, adds = values.whose_name(lambda name: name.rstrip() == "-"), values.named("add")
    dashes[dashes] = text_passes(lines.filter(dashes), lambda line: ":" not in line)
    types: dict[str, int] = {}

    def type_codes(names: Iterable[str]) -> Numbers:
        return np.array([types.setdefault(directory.attribute_type(name), len(types)) for name in names], int)

    announced = lines.filter(adds).dictionary_encode()
    named = type_codes(line.partition(":")[2].strip().lower() for line in announced.dictionary.to_pylist())
    adding = np.full(len(values), -1)
    adding[adds] = named[announced.indices.to_numpy()]
    turns = dashes | adds | (np.diff(values.owners, prepend=-1) > 0)
    adding = adding[turns][np.cumsum(turns) - 1]
    added = ~dashes & ~adds
    others = added & (type_codes(values.names)[values.codes] != adding)
    entries.refuse_all(values.owners[others], 'A change record ("changetype: modify") does more than add values.')
    return added


def _late_change_types(entries: Entries, among: Mask) -> Mask:
    """Reads the change types that stand among the attributes, and gives which values they are."""
    values = entries.values
    # The entries of a directory's own change log have an ordinary attribute of this name.
    logged = entries.owning(among & values.named("targetdn"))
    late = among & values.named("changetype") & ~logged[values.owners]
    _refuse_all_but_add(entries, values.where(late))
    return late


def _check_sizes(entries: Entries) -> None:
    for number in entries.numbers[entries.sizes > sparse.MAX_RECORD_CHARACTERS].tolist():
        raise sparse.record_too_large(number)


def _check_lengths(entries: Entries, among: Mask) -> None:
    # Bytes that are shown as base64 grow by a third.
    long = among & (TextBytes.of(entries.values.texts).lengths > MAX_CELL_CHARACTERS // 2)
    for row in np.flatnonzero((entries.sizes > MAX_CELL_CHARACTERS) & ~entries.bad):
        values = entries.values.where(long & (entries.values.owners == row))
        columns = {"dn": entries.dns[row : row + 1]} | {name: some.read(name) for name, some in values.by_attribute()}
        for name, texts in columns.items():
            if pc.max(pc.utf8_length(texts)).as_py() > MAX_CELL_CHARACTERS:
                raise sparse.value_too_long(name, int(entries.numbers[row]))


def _with_additions(entries: Entries) -> Entries:
    if not entries.additions.any():
        return entries
    bad = entries.bad
    adds = entries.additions & ~bad
    rows = np.flatnonzero(adds[1:] & ~bad[:-1]) + 1
    follows = np.zeros(len(entries), bool)
    follows[rows] = _are_same_dns(entries.dns.take(rows), entries.dns.take(rows - 1))
    # An addition that follows a stray one is stray too.
    stray = adds[~follows][np.cumsum(~follows) - 1]
    entries.refuse_all(np.flatnonzero(stray), _STRAY_ADDITION)
    kept = stray | ~adds
    merged = replace(entries.merged_into(kept), sizes=np.add.reduceat(entries.sizes, np.flatnonzero(kept)))
    _check_sizes(merged)
    return merged


def _are_same_dns(ones: pa.Array, others: pa.Array) -> Mask:
    same = as_mask(pc.equal(ones, others))
    same[~same] = as_mask(pc.equal(normal_dns(ones.filter(~same)), normal_dns(others.filter(~same))))
    return same
