"""The values on LDIF lines. They stay as they are written until their text is needed."""

import base64
import binascii
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import directory
from connections.formats.text_bytes import Mask, Numbers, TextBytes, as_mask, replaced

# The forms of a value. `READ` is one that has become text already, and the last two are faults.
PLAIN, BASE64, READ, REFERENCE, BAD_BASE64 = range(5)

_DIGIT = "[A-Za-z0-9+/]"
_USUAL_BASE64 = f"^({_DIGIT}{{4}})*({_DIGIT}[AQgw]==|{_DIGIT}{{2}}[AEIMQUYcgkosw048]=)?$"


@dataclass(frozen=True)
class Values:
    """A row for each value, in the file's order."""

    names: Sequence[str]
    """The attributes in lower case, each once. Some may have no value here."""
    codes: Numbers
    """The place of each value's attribute in `names`."""
    owners: Numbers
    """The row of each value's entry."""
    forms: Numbers
    texts: pa.Array

    def __len__(self) -> int:
        return len(self.codes)

    def __add__(self, later: Self) -> Self:
        used = np.flatnonzero(np.bincount(self.codes)).tolist()
        places = {name: code for code, name in enumerate(later.names)}
        recoded = np.zeros(len(self.names), later.codes.dtype)
        recoded[used] = [places.setdefault(self.names[code], len(places)) for code in used]
        return type(self)(
            list(places),
            np.append(recoded[self.codes], later.codes),
            np.append(self.owners, later.owners),
            np.append(self.forms, later.forms),
            pa.concat_arrays([self.texts, later.texts]),
        )

    def __getitem__(self, rows: Numbers | slice) -> Self:
        texts = self.texts[rows] if isinstance(rows, slice) else self.texts.take(rows)
        return type(self)(self.names, self.codes[rows], self.owners[rows], self.forms[rows], texts)

    def where(self, mask: Mask) -> Self:
        if mask.all():
            return self
        return type(self)(self.names, self.codes[mask], self.owners[mask], self.forms[mask], self.texts.filter(mask))

    def named(self, name: str) -> Mask:
        return self.whose_name(lambda each: each == name)

    def whose_name(self, test: Callable[[str], bool]) -> Mask:
        """Which values belong to an attribute whose name passes the test."""
        passes = np.array([test(name) for name in self.names], bool)
        return passes.take(self.codes) if passes.any() else np.zeros(len(self), bool)

    @property
    def faulty(self) -> Mask:
        return self.forms >= REFERENCE

    def faults(self) -> Iterator[tuple[int, str]]:
        """For each value that cannot be read, its owner and the reason, which never quotes it."""
        for row in np.flatnonzero(self.faulty):
            name = self.names[self.codes[row]]
            if self.forms[row] == REFERENCE:
                reason = f'"{name}" refers to another file with ":<", and such references are never opened.'
            else:
                reason = f'A value of "{name}" is not valid base64.'
            yield int(self.owners[row]), reason

    def by_attribute(self) -> Iterator[tuple[str, Self]]:
        # Numpy sorts small numbers in linear time.
        order = np.argsort(self.codes.astype(np.min_scalar_type(len(self.names))), kind="stable")
        counts = np.bincount(self.codes)
        ends = np.cumsum(counts)
        for code in np.flatnonzero(counts).tolist():
            yield self.names[code], self[order[ends[code] - counts[code] : ends[code]]]

    def read(self, name: str) -> pa.Array:
        """The values as text, if all are of this attribute. That of a faulty one means nothing."""
        texts = self.texts
        if directory.is_binary(name):
            rows = np.flatnonzero(self.forms == PLAIN)
            texts = replaced(texts, rows, _each_as_text(name, texts.take(rows).cast(pa.binary())))
        rows = np.flatnonzero(self.forms == BASE64)
        return replaced(texts, rows, _base64_as_text(name, texts.take(rows))) if len(rows) else texts


def written_values(lines: TextBytes, colons: Numbers) -> tuple[Numbers, pa.Array]:
    """The form and the text of what follows each line's colon. Base64 comes in its one usual spelling."""
    forms = np.full(len(colons), PLAIN, np.uint8)
    forms[lines.has(b":", colons + 1)] = BASE64
    forms[lines.has(b"<", colons + 1)] = REFERENCE
    starts = np.minimum(colons + 1 + (forms == BASE64), lines.lengths)
    starts += lines.has(b" ", starts)
    texts = lines.cut(starts, lines.lengths)
    if lines.has(b" ", starts).any():
        texts = pc.ascii_ltrim(texts, " ")
    rows = np.flatnonzero(forms == BASE64)
    unusual = rows[~as_mask(pc.match_substring_regex(texts.take(rows), _USUAL_BASE64))]
    respelt = [_respelt(text) for text in texts.take(unusual).to_pylist()]
    forms[unusual] = [BAD_BASE64 if text is None else BASE64 for text in respelt]
    return forms, replaced(texts, unusual, [text or "" for text in respelt])


def _respelt(text: str) -> str | None:
    try:
        return base64.b64encode(binascii.a2b_base64(text.strip(), strict_mode=True)).decode()
    except ValueError:
        return None


def base64_bytes(texts: pa.Array) -> pa.Array:
    """Decodes them all in one call: with digits for padding, every four characters give three bytes."""
    written = TextBytes.of(texts)
    digits = written.data[written.offsets[0] : written.offsets[-1]].tobytes().replace(b"=", b"A")
    padded = TextBytes(binascii.a2b_base64(digits), (written.offsets - written.offsets[0]) // 4 * 3)
    ends = padded.lengths - written.has(b"=", written.lengths - 1) - written.has(b"=", written.lengths - 2)
    return padded.cut(0, ends, pa.binary())


def _base64_as_text(name: str, written: pa.Array) -> pa.Array:
    """`directory.value_as_text` for a column. What that would write as base64 is so already."""
    if directory.is_binary(name):
        return _each_as_text(name, base64_bytes(written)) if directory.is_identifier(name) else written
    data = base64_bytes(written)
    try:
        texts = data.cast(pa.string())
    except pa.ArrowInvalid:
        return _each_as_text(name, data)
    return pc.if_else(pc.match_substring_regex(texts, directory.NOT_TEXT.pattern), written, texts)


def _each_as_text(name: str, data: pa.Array) -> pa.Array:
    return pa.array([directory.value_as_text(name, value) for value in data.to_pylist()], pa.string())


def text_passes(texts: pa.Array, test: Callable[[str], bool]) -> Mask:
    """Tests each different text once."""
    distinct = texts.dictionary_encode()
    passes: Mask = np.array([test(text) for text in distinct.dictionary.to_pylist()], bool)
    return passes.take(np.asarray(distinct.indices))
