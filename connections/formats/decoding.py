"""A text file as blocks of whole, numbered lines."""

import codecs
import io
from collections.abc import Iterator
from typing import NamedTuple

from connections.formats.records import MAX_CELL_CHARACTERS, FormatError, Opener

BLOCK_BYTES = 4 * 2**20
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
_ADVICE = "Set `encoding` to the one it was saved in, such as cp1252 or utf-16, or save it as UTF-8."


class Block(NamedTuple):
    """Lines with their line ends, which only the last line of a file may lack."""

    number: int
    size: int
    text: str

    def lines(self) -> list[str]:
        # str.splitlines would also split at form feeds and U+2028.
        return io.StringIO(self.text, newline="").readlines()


def text_blocks(opener: Opener, encoding: str, *, skip_lines: int = 0, size: int = BLOCK_BYTES) -> Iterator[Block]:
    """Reads a file about `size` bytes at a time, without its byte-order mark. Lines end in LF, CR LF or CR."""
    for block in _blocks(opener, encoding, size):
        skipped = skip_lines + 1 - block.number
        if skipped <= 0:
            yield block
        elif skipped < block.size:
            yield Block(skip_lines + 1, block.size - skipped, "".join(block.lines()[skipped:]))


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise FormatError(f'There is no encoding "{encoding}". Set `encoding` to one such as utf-8.') from None


def _blocks(opener: Opener, encoding: str, size: int) -> Iterator[Block]:
    check_encoding(encoding)
    decoder = codecs.getincrementaldecoder(encoding)()
    number, rest, more = 1, "", True
    with opener() as file:
        _check_start(file.read(8), encoding)
        file.seek(0)
        while more:
            data = file.read(size)
            more = bool(data)
            try:
                text = rest + decoder.decode(data, final=not more)
            except UnicodeError as error:
                at = number + _line_ends(rest + _text_before(error))
                raise FormatError(f"The file is not in the encoding {encoding}. {_ADVICE}", at) from None
            if number == 1:
                text = text.lstrip("\ufeff")
            _check_text(text, number, encoding)
            # A final CR may be the first half of a CR LF.
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1 if more else len(text)
            text, rest = text[:end], text[end:]
            if text:
                lines = _line_ends(text) + (text[-1] not in "\r\n")
                yield Block(number, lines, text)
                number += lines


def _line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _text_before(error: UnicodeError) -> str:
    if isinstance(error, UnicodeDecodeError):
        return error.object[: error.start].decode(error.encoding, "replace")
    return ""


def _check_start(start: bytes, encoding: str) -> None:
    if start.startswith(_WORKBOOK_SIGNATURES):
        raise FormatError("This is an Excel workbook or a ZIP archive, not text. Use an `excel_source`, or unpack it.")
    if start.startswith(codecs.BOM_UTF8) and not codecs.lookup(encoding).name.startswith("utf-8"):
        raise FormatError(f"The file is marked as UTF-8, not {encoding}. Set `encoding` to utf-8.")


def _check_text(text: str, number: int, encoding: str) -> None:
    if (nul := text.find("\0")) >= 0:
        raise FormatError(
            f"The file holds a NUL character, so it is damaged or not in the encoding {encoding}. {_ADVICE}",
            number + _line_ends(text[:nul]),
        )
    limit = MAX_CELL_CHARACTERS + 1
    if len(text) >= limit and text.find("\n", 0, limit) < 0 and text.find("\r", 0, limit) < 0:
        raise FormatError(f"The line is longer than {MAX_CELL_CHARACTERS:,} characters. Check the file.", number)
