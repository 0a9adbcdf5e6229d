"""The lines of an LDIF file's records: unfolded, and without the comments and notes around them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import sparse
from connections.formats.decoding import SEAM, Text, wrong_encoding
from connections.formats.ldapsearch import TELLING_COMMENT, ExportCheck, is_note
from connections.formats.text_bytes import Mask, Numbers, TextBytes, as_mask, first_of_each

_BLOCK_CHARACTERS = 1 << 21
_LINE_FEED = ord("\n")
_FIRST_BYTES_OF_SEAMS = bytes(mark.encode()[0] for mark in SEAM)


@dataclass(frozen=True)
class Lines:
    """The lines of some whole paragraphs."""

    texts: pa.Array
    numbers: Numbers
    opens: Mask
    """Which are the first of their paragraph."""


def record_lines(text: Text, encoding: str) -> Iterator[tuple[Lines, bool]]:
    """A block at a time, each with whether it is the last. Each of its paragraphs is a record."""
    export = ExportCheck()
    number = 1
    for block, is_last in _blocks(text):
        if block is None:
            raise sparse.record_too_large(number)
        if (nul := block.find(0)) >= 0:
            raise wrong_encoding(encoding, number + block.count(_LINE_FEED, 0, _paragraph_start(block, nul)))
        line_ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _LINE_FEED)
        yield _of_records(_unfolded(TextBytes(block, np.append(0, line_ends + 1)), number), export), is_last
        number += len(line_ends)
    export.finish()


def _blocks(text: Text) -> Iterator[tuple[bytearray | None, bool]]:
    """Whole paragraphs in UTF-8, each with an empty line after it. None stands for one that is too large."""
    block = bytearray()
    characters = lines = 0
    while True:
        chunk = text.read(_BLOCK_CHARACTERS)
        searched = max(0, len(block) - 1)
        block += chunk.encode()
        if len(chunk) < _BLOCK_CHARACTERS:
            block += b"\n\n"
            yield block, True
            return
        if (end := block.rfind(b"\n\n", searched)) >= 0:
            rest = block[end + 2 :]
            del block[end + 2 :]
            yield block, False
            block, chunk, characters, lines = rest, rest.decode(), 0, 0
        characters += len(chunk)
        lines += chunk.count("\n")
        if characters > sparse.MAX_RECORD_CHARACTERS or lines > sparse.MAX_RECORD_VALUES:
            yield None, True
            return


def _paragraph_start(block: bytearray, place: int) -> int:
    return place - len(block[:place].rpartition(b"\n\n")[2].lstrip(b"\n"))


def _unfolded(written: TextBytes, number: int) -> Lines:
    """`written` are lines with their line feeds, and the last is empty."""
    ends = written.lengths - 1
    starts = _seam_lengths(written)
    empty = starts == ends
    opens = np.append(True, empty[:-1])
    empty |= _padding(written, starts, empty) & ~opens
    continues = written.has(b" ") & ~opens & ~empty
    firsts = np.flatnonzero(~empty & ~continues)
    parts = written.cut(np.where(empty, ends, starts + continues), ends)
    return Lines(TextBytes.of(parts).joined(firsts), firsts + number, opens[firsts])


def _seam_lengths(written: TextBytes) -> Numbers:
    """Files that were joined end to end keep their byte-order marks, at the start of a paragraph."""
    lengths = np.zeros_like(written.lengths)
    for row in np.flatnonzero(written.has(_FIRST_BYTES_OF_SEAMS)):
        if not row or lengths[row - 1] == written.lengths[row - 1] - 1:
            line = written.data[written.offsets[row] : written.offsets[row + 1]].tobytes()
            lengths[row] = len(line) - len(line.decode().lstrip(SEAM).encode())
    return lengths


def _padding(written: TextBytes, starts: Numbers, empty: Mask) -> Mask:
    """Lines of spaces after a record look blank, and are not meant to continue its last value."""
    padding = written.has(b" \t") & written.has(b" \t", written.lengths - 2)
    if padding.any():
        trimmed = pc.ascii_ltrim(written.cut(starts, written.lengths - 1).filter(padding), " \t")
        padding[padding] = TextBytes.of(trimmed).lengths == 0
        others = np.flatnonzero(~padding)
        padding[padding] = empty[others[np.searchsorted(others, np.flatnonzero(padding))]]
    return padding


def _of_records(lines: Lines, export: ExportCheck) -> Lines:
    found = TextBytes.of(lines.texts)
    paragraphs = lines.opens.cumsum(dtype=np.intp)
    comments = found.has(b"#")
    is_dn = found.has(b"dD") & found.has(b"nN", 1) & found.has(b":", 2)
    notes = _notes(lines, np.flatnonzero(first_of_each(paragraphs, ~comments) & ~is_dn))
    kept = ~comments & ~notes
    opens = first_of_each(paragraphs, kept)
    comments[comments] = as_mask(pc.match_substring_regex(lines.texts.filter(comments), TELLING_COMMENT))
    _follow(export, lines.texts, opens & is_dn, comments | notes, kept & found.has(b")", found.lengths - 1))
    return lines if kept.all() else Lines(lines.texts.filter(kept), lines.numbers[kept], opens[kept])


def _notes(lines: Lines, firsts: Numbers) -> Mask:
    """The lines, from each of `firsts` on, that stand before their paragraph's record."""
    notes = np.zeros(len(lines.texts), bool)
    for first in firsts.tolist():
        for row in range(first, len(notes)):
            if (row > first and lines.opens[row]) or not _precedes_record(lines.texts[row].as_py()):
                break
            notes[row] = True
    return notes


def _precedes_record(line: str) -> bool:
    return line[:1] == "#" or not line.strip() or line[:8].lower() == "version:" or is_note(line)


def _follow(export: ExportCheck, texts: pa.Array, entries: Mask, notes: Mask, possible_errors: Mask) -> None:
    rows = np.flatnonzero(notes | possible_errors)
    entry_rows = np.flatnonzero(entries)
    *counts, remaining = np.diff(np.searchsorted(entry_rows, rows), prepend=0, append=len(entry_rows)).tolist()
    for line, count, is_outside in zip(texts.take(rows).to_pylist(), counts, notes[rows].tolist(), strict=True):
        export.count_entries(count)
        if is_outside:
            export.read(line)
        else:
            export.refuse_error_output(line)
    export.count_entries(remaining)
