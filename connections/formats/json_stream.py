"""Walks a JSON text of any size, handing one value at a time to the standard decoder.

ijson does not fit: it rewrites numbers (`-0`, `1e5`) and turns a lone surrogate into another character.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from connections.formats import sparse
from connections.formats.decoding import SEAM, Text, wrong_encoding
from connections.formats.records import FormatError

_CHUNK = 1 << 18
_NOT_SPACE = re.compile(f"[^ \t\r\n{SEAM}]")
_CUT_TOKEN = re.compile(r"(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|-|\.|[eE][+-]?|\\?u[0-9A-Fa-f]{0,4})?\Z")
# What is decoded this near the end of the buffer may go on in the next chunk, as "1" does in "1.5e+3".
_MARGIN = 16

ANY_VALUE = json.JSONDecoder(parse_int=str, parse_float=str)


class JsonSyntaxError(FormatError):
    """The text is not JSON."""


class JsonStream:
    def __init__(self, text: Text, encoding: str) -> None:
        self._text = text
        self._encoding = encoding
        self._buffer = ""
        self._position = 0
        self._lines_before = 0
        self._characters_before = 0
        self._is_all_read = False

    @property
    def line(self) -> int:
        return self._lines_before + self._buffer.count("\n", 0, self._position) + 1

    @property
    def offset(self) -> int:
        """How many characters have been read."""
        return self._characters_before + self._position

    def peek(self) -> str:
        """Moves to the next token and gives its first character, or `""` at the end."""
        while not (match := _NOT_SPACE.search(self._buffer, self._position)):
            self._position = len(self._buffer)
            if self._is_all_read:
                return ""
            self._read_more()
        self._position = match.start()
        return match[0]

    def value(self, decoder: json.JSONDecoder = ANY_VALUE) -> Any:
        """Reads the next value whole."""
        self.peek()
        while True:
            safe_end = len(self._buffer) - _MARGIN
            try:
                value, end = decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_cut = is_cut_short(error)
                if self._is_all_read or (error.pos < safe_end and not is_cut):
                    self._position = len(self._buffer) if is_cut else error.pos
                    raise self._syntax_error(cause_of(error)) from None
            except RecursionError:
                raise sparse.nested_too_deeply() from None
            else:
                if self._is_all_read or end < safe_end:
                    self._position = end
                    return value
            self._read_more()

    def objects_ahead(self, most: int) -> str:
        """The text of the next objects that end within `most` characters. It is a guess, by their braces alone."""
        if self.peek() != "{":
            return ""
        while len(self._buffer) - self._position < most and not self._is_all_read:
            self._read_more()
        text, start = self._buffer, self._position
        end = text.rfind("}", start, start + most) + 1
        depth = text.count("{", start, end) - text.count("}", start, end)
        while depth and end:
            before = text.rfind("}", start, end - 1) + 1
            depth -= text.count("{", max(start, before), end) - 1
            end = before
        return text[start:end]

    def skip(self, characters: int) -> None:
        self._position += characters

    def items(self) -> Iterator[None]:
        """Stops before each item of the array that comes next. The caller reads the item."""
        return self._members("[", "]")

    def keys(self) -> Iterator[str]:
        """Stops before each value of the object that comes next. The caller reads the value."""
        for _ in self._members("{", "}"):
            if self.peek() != '"':
                raise self._syntax_error("expecting a name in double quotes")
            key = self.value()
            self._take(":")
            yield key

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def _take(self, allowed: str) -> str:
        token = self.peek()
        if not token or token not in allowed:
            raise self._syntax_error("expecting " + " or ".join(f"'{each}'" for each in allowed))
        self._position += 1
        return token

    def _read_more(self) -> None:
        unread = self._buffer[self._position :]
        if len(unread) > sparse.MAX_RECORD_CHARACTERS:
            raise sparse.record_too_large()
        chunk = self._text.read(max(_CHUNK, min(len(unread), sparse.MAX_RECORD_CHARACTERS - len(unread))))
        if "\0" in chunk:
            raise wrong_encoding(self._encoding)
        self._lines_before, self._characters_before = self.line - 1, self.offset
        self._buffer, self._position, self._is_all_read = unread + chunk, 0, not chunk

    def _syntax_error(self, cause: str) -> JsonSyntaxError:
        if self._is_all_read and _CUT_TOKEN.match(self._buffer, self._position):
            return JsonSyntaxError(f"The file ends early, on line {self.line}. Export it again in full.")
        return JsonSyntaxError(f"Line {self.line} is not valid JSON ({cause}). Fix the file, or export it again.")


def is_cut_short(error: json.JSONDecodeError) -> bool:
    """Whether the text could be the start of valid JSON."""
    return error.msg.startswith("Unterminated string") or bool(_CUT_TOKEN.match(error.doc, error.pos))


def cause_of(error: json.JSONDecodeError) -> str:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return cause[0].lower() + cause[1:]
