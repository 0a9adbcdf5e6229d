"""A file as text: in chunks, in lines, or in blocks of whole, numbered lines."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from typing import BinaryIO, Self

import numpy as np
import webencodings
from numpy.typing import NDArray

from connections.formats.records import MAX_CELL_CHARACTERS, FormatError, Opener

BLOCK_BYTES = 4 * 2**20
BYTE_ORDER_MARK = "\ufeff"
END_OF_FILE = "\x1a"
SEAM = BYTE_ORDER_MARK + END_OF_FILE
"""What stays behind, at the start of a line, where files were joined end to end."""
END_MARK = "an end-of-file character"
"""The correction of leaving that character out, where version 0.1.0 took it for a part of the last record."""

_CHUNK_BYTES = 2**16
_LF, _CR = b"\n\r"
_ADVICE = "Set `encoding` to the one it was saved in, such as cp1252 or utf-16-le, or save it as UTF-8."


class Block:
    """Lines in UTF-8 with their line ends, which only the last line of a file may lack. The first has this number."""

    def __init__(self, number: int, data: bytes) -> None:
        self.number = number
        self.data = data
        self.ends = line_ends(data)
        self.size = len(self.ends) + (data[-1] not in b"\r\n")

    @classmethod
    def of_lines(cls, number: int, lines: Iterable[str]) -> Self:
        return cls(number, _as_utf8("".join(lines)))

    @cached_property
    def has_seams(self) -> bool:
        # Looking for one byte is many times quicker than looking for three.
        return any(mark[0] in self.data and mark in self.data for mark in map(_as_utf8, SEAM))

    def first_line(self) -> str:
        return _as_text(self.data[: self.ends[0]] if len(self.ends) else self.data).rstrip("\r")

    def lines(self) -> list[str]:
        # str.splitlines would also split at form feeds and U+2028.
        return io.StringIO(_as_text(self.data), newline="").readlines()


class Text:
    """A file's text, with every line ending as a line feed, and without an end-of-file character."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self.had_end_mark = False
        self._chunks = self._with_line_feeds(chunks)

    def read(self, least: int) -> str:
        """The next `least` characters or more. Only the end of the file gives fewer."""
        parts = []
        while least > 0 and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            least -= len(chunk)
        return "".join(parts)

    def lines(self, longest: int) -> Iterator[str]:
        """Each line with its line feed. One of more than `longest` characters may come in parts."""
        rest = ""
        while chunk := self.read(max(1, len(rest) // 4)):
            *lines, rest = (rest + chunk).split("\n")
            yield from (line + "\n" for line in lines)
            if len(rest) > longest:
                yield rest
                rest = ""
        if rest:
            yield rest

    def _with_line_feeds(self, chunks: Iterator[str]) -> Iterator[str]:
        translator = io.IncrementalNewlineDecoder(None, translate=True)
        last = next(chunks, "").lstrip(BYTE_ORDER_MARK)
        for chunk in chunks:
            yield translator.decode(last)
            last = chunk
        self.had_end_mark = last.endswith(END_OF_FILE)
        yield translator.decode(last.rstrip(END_OF_FILE), final=True)


@contextmanager
def open_text(opener: Opener, encoding: str) -> Iterator[Text]:
    with opener() as file:
        try:
            yield Text(_decoded(file, encoding, _CHUNK_BYTES)[0])
        except UnicodeError as error:
            raise _explained(error, encoding) from None


def text_blocks(opener: Opener, encoding: str, *, skip_lines: int = 0, size: int = BLOCK_BYTES) -> Iterator[Block]:
    """Reads a file about `size` bytes at a time. Lines end in LF, CR LF or CR."""
    for block in _blocks(opener, encoding, size):
        skipped = skip_lines + 1 - block.number
        if skipped <= 0:
            yield block
        elif skipped < block.size:
            yield Block(skip_lines + 1, block.data[block.ends[skipped - 1] + 1 :])


def line_ends(data: bytes) -> NDArray[np.int64]:
    """Where the last byte of each line end is, in UTF-8."""
    codes = np.frombuffer(data, np.uint8)
    controls = np.flatnonzero(codes <= _CR)
    found, following = codes[controls], codes.take(controls + 1, mode="clip")
    return controls.compress((found == _LF) | ((found == _CR) & (following != _LF)))


def without_seams(line: str) -> str:
    """A record's first line, without the marks that began or ended a file."""
    return line.lstrip(SEAM).rstrip(END_OF_FILE)


def encoding_in_use(opener: Opener, encoding: str) -> str:
    """The encoding that the file's byte-order mark names, or else `encoding`."""
    with opener() as file:
        return _decoded(file, encoding, _CHUNK_BYTES)[1]


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise FormatError(f'There is no encoding "{encoding}". Set `encoding` to one such as utf-8.') from None


def wrong_encoding(encoding: str, number: int | None = None) -> FormatError:
    return FormatError(f"The file is not in the encoding {encoding}. {_ADVICE}", number)


def _explained(error: UnicodeError, encoding: str, number: int | None = None) -> FormatError:
    """Where a mark has overruled `encoding`, changing that would not help."""
    tried = getattr(error, "encoding", "").removesuffix("-le").removesuffix("-be")
    if tried in ("utf-8", "utf-16") and not codecs.lookup(encoding).name.startswith(tried):
        return FormatError(
            f"The file is marked as {tried.upper()}, but a part of it is not. "
            "It was cut short or joined to another file. Export it again.",
            number,
        )
    return wrong_encoding(encoding, number)


def _decoded(file: BinaryIO, encoding: str, size: int) -> tuple[Iterator[str], str]:
    """The file's text, `size` bytes at a time, and the encoding that it is read in."""
    check_encoding(encoding)
    # The name is Python's. As a label of the web, latin-1 would mean cp1252, and cp850 nothing.
    codec = codecs.lookup(encoding)
    data = iter(partial(file.read, size), b"")
    if codec.name.startswith("utf-32"):
        # The web has no UTF-32, whose mark starts as that of UTF-16 does.
        return codecs.iterdecode(data, encoding), encoding
    chunks, used = webencodings.iter_decode(data, webencodings.Encoding(encoding, codec), errors="strict")
    return chunks, used.name


def _blocks(opener: Opener, encoding: str, size: int) -> Iterator[Block]:
    """The chunks that it decodes are small enough to stay in the processor's cache."""
    number, parts, chunk_size = 1, [b""], min(size, _CHUNK_BYTES)
    with opener() as file:
        try:
            chunks = map(_as_utf8, _decoded(file, encoding, chunk_size)[0])
            for chunk in chunks:
                parts.append(chunk)
                parts.extend(islice(chunks, size // chunk_size - 1))
                _check_text(data := b"".join(parts), number, encoding)
                # A final CR may be the first half of a CR LF.
                end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
                parts = [data[end:]]
                if end:
                    yield (block := Block(number, data[:end]))
                    number += block.size
        except UnicodeError as error:
            before = b"".join([*parts, _as_utf8(_text_before(error))])
            raise _explained(error, encoding, number + len(line_ends(before))) from None
    if parts[0]:
        yield Block(number, parts[0])


def _as_utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _as_text(data: bytes) -> str:
    return data.decode(errors="surrogatepass")


def _text_before(error: UnicodeError) -> str:
    if isinstance(error, UnicodeDecodeError):
        return error.object[: error.start].decode(error.encoding, "replace")
    return ""


def _check_text(data: bytes, number: int, encoding: str) -> None:
    if (nul := data.find(0)) >= 0:
        raise FormatError(
            f"The file holds a NUL character, so it is damaged or not in the encoding {encoding}. {_ADVICE}",
            number + len(line_ends(data[:nul])),
        )
    first_line = data.partition(b"\n")[0].partition(b"\r")[0] if len(data) > MAX_CELL_CHARACTERS else b""
    if len(_as_text(first_line)) > MAX_CELL_CHARACTERS:
        raise FormatError(f"The line is longer than {MAX_CELL_CHARACTERS:,} characters. Check the file.", number)
