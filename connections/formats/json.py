"""JSON documents and JSON Lines, read a block of records at a time."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from connections.formats import nested, sparse
from connections.formats.decoding import SEAM, open_text
from connections.formats.json_blocks import BlockParser
from connections.formats.json_stream import ANY_VALUE, JsonStream, JsonSyntaxError, cause_of, is_cut_short
from connections.formats.nodes import NEXT_LINK, Number, Parts
from connections.formats.pages import Page
from connections.formats.record_blocks import Parsed, RecordBlock, in_blocks
from connections.formats.records import MAX_NESTING, BadRecord, FormatError, Opener
from connections.formats.signatures import refuse_all_but_text

TOP = "."
"""The `record_path` which says that a top-level object is itself a record, whatever it holds."""

_Record: TypeAlias = "tuple[int, Parts] | BadRecord"
_MAX_PATHS = 100
_KINDS = {list: "an array", str: "text", bool: "true or false", type(None): "null"}


class WrappedError(FormatError):
    """The file is one object, which seems to wrap the records."""

    def __init__(self, message: str, paths: list[str]) -> None:
        super().__init__(message)
        self.paths = paths
        """Those of its arrays that may hold the records."""


class JsonReader(nested.NestedReader):
    """Reads the objects of the array at `record_path`; without one, those of the top array or of JSON Lines.

    With `check_pages`, a record is bad if one of its own lists goes on at a next link.
    """

    def __init__(
        self,
        opener: Opener,
        *,
        record_path: str = "",
        encoding: str = "utf-8",
        check_pages: bool = True,
        spill: Path | None = None,
    ) -> None:
        refuse_all_but_text(opener)
        self._opener = opener
        self._encoding = encoding
        self._record_path = record_path
        self._check_pages = check_pages
        self._has_path = record_path not in ("", TOP)
        self.unit = "line" if not self._has_path and self._is_json_lines() else "record"
        super().__init__(".", spill)

    @contextmanager
    def _stream(self) -> Iterator[JsonStream]:
        with open_text(self._opener, self._encoding) as text:
            yield JsonStream(text, self._encoding)

    def _is_json_lines(self) -> bool:
        """Tells by the first value, and refuses a lone object that seems to wrap the records."""
        with self._stream() as stream:
            first = stream.peek()
            if first in ("", "["):
                return not first
            first_line = stream.line
            survey = _Survey(stream)
            try:
                survey.skip_value()
            except JsonSyntaxError:
                if self._only_starts_badly():
                    return True
                raise
            is_one_line = stream.line == first_line
            if first != "{" and not self._only_starts_badly():
                raise FormatError("The file holds no JSON array or object. Check that it is the right file.")
            if not stream.peek() and survey.seems_to_wrap and self._record_path != TOP:
                raise WrappedError(
                    f"The file is one object, not an array of records or JSON Lines. {survey.advice()} "
                    f'If the object is itself the only record, set `record_path` to "{TOP}".',
                    survey.record_paths,
                )
            return is_one_line

    def _only_starts_badly(self) -> bool:
        """Whether the second line is an object, and no item of an array that the first line opens."""
        with open_text(self._opener, self._encoding) as text:
            lines = [line for _, line in islice(_filled(text.lines(sparse.MAX_RECORD_CHARACTERS), 1), 2)]
        if len(lines) < 2 or lines[0].rstrip().endswith("[") or not lines[1].startswith("{"):
            return False
        try:
            ANY_VALUE.decode(lines[1])
        except (ValueError, RecursionError):
            return False
        return True

    def _blocks(self) -> Iterator[RecordBlock]:
        return in_blocks(self._in_lines() if self.unit == "line" else self._in_document())

    def _in_lines(self) -> Iterator[Parsed | RecordBlock]:
        parser = BlockParser(_RECORD)
        number, rest = 1, ""
        with open_text(self._opener, self._encoding) as text:
            while more := text.read(max(parser.next_size(), len(rest) // 4)):
                lines, line_feed, rest = (rest + more).rpartition("\n")
                if block := parser.lines(lines, number) if len(lines) < sparse.MAX_RECORD_CHARACTERS else None:
                    yield block
                    number += len(block.numbers)
                elif line_feed:
                    yield from _line_records((line + "\n" for line in lines.split("\n")), number)
                    number += lines.count("\n") + 1
                if len(rest) > sparse.MAX_RECORD_CHARACTERS:
                    raise sparse.record_too_large(number)
        yield from _line_records([rest], number)

    def _in_document(self) -> Iterator[Parsed | RecordBlock]:
        parser = BlockParser(_RECORD)
        number, singly_until = 1, 0
        with self._stream() as stream:
            is_in_array = self._has_path or stream.peek() == "["
            for page in self._items_at_path(stream) if self._has_path else _top_items(stream):
                block = None
                if is_in_array and stream.offset >= singly_until:
                    size = parser.next_size()
                    if (text := stream.objects_ahead(size)) and (block := parser.items(text, number)):
                        stream.skip(len(text))
                    else:
                        singly_until = stream.offset + size
                yield block or _next_record(stream, number)
                count = len(block.numbers) if block else 1
                number += count
                if page:
                    page.records += count

    def _items_at_path(self, stream: JsonStream) -> Iterator[Page]:
        """Stops before each record. The file may hold several pages, one after another or in an array."""
        if not stream.peek():
            raise FormatError(f'The file is empty, so it has no array at "{self._record_path}". Export it again.')
        self.pages = []
        for _ in _top_items(stream):
            survey = _Survey(stream, self._record_path)
            for _ in survey.walk():
                yield survey.page
            if not survey.found:
                raise self._no_array(survey)
            self.pages.append(survey.page)
        if not self.pages:
            raise self._no_array(_Survey(stream))

    def _no_array(self, survey: "_Survey") -> FormatError:
        with self._stream() as stream:
            is_array = stream.peek() == "[" and not self.pages
        advice = "It is itself an array: remove `record_path` to read that." if is_array else survey.advice()
        return FormatError(f'The file has no array at "{self._record_path}". {advice}')

    def _record(self, number: int, value: Any) -> _Record:
        return as_record(number, value, check_pages=self._check_pages)


def as_record(number: int, value: Any, *, check_pages: bool) -> _Record:
    if not isinstance(value, dict):
        return BadRecord(number, f"The record is {_KINDS.get(type(value), 'a number')}, not an object.")
    for name in value if check_pages else ():
        if name.endswith(NEXT_LINK) and value[name]:
            return BadRecord(
                number,
                f'A list in the record is only its first page, as "{name[:200]}" shows. '
                "If the record is a page, set `record_path`.",
            )
    return number, value


def _filled(lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, first):
        if len(line) > sparse.MAX_RECORD_CHARACTERS:
            raise sparse.record_too_large(number)
        if (line := line.lstrip(SEAM)).strip():
            yield number, line


def _line_records(lines: Iterable[str], first: int) -> Iterator[Parsed]:
    for number, line in _filled(lines, first):
        try:
            value = _RECORD.decode(line)
        except json.JSONDecodeError as error:
            if not line.endswith("\n") and is_cut_short(error):
                raise FormatError("The file ends early, inside a record. Export it again in full.", number) from None
            value = BadRecord(number, f"The line is not valid JSON ({cause_of(error)} at column {error.pos + 1}).")
        except RecursionError:
            raise sparse.nested_too_deeply(number) from None
        except FormatError as error:
            raise FormatError(str(error), number) from None
        yield number, value, len(line)


def _next_record(stream: JsonStream, number: int) -> Parsed:
    start = stream.offset
    try:
        return number, stream.value(_RECORD), stream.offset - start
    except FormatError as error:
        raise FormatError(str(error), number) from None


def _top_items(stream: JsonStream) -> Iterator[None]:
    """Stops before each item of the top array, or before each of the objects that follow one another."""
    if stream.peek() == "[":
        yield from stream.items()
        if stream.peek():
            raise FormatError(f"More follows the top array, on line {stream.line}. Export one array, or JSON Lines.")
    while stream.peek():
        yield


class _Survey:
    """Goes through one top-level value, noting where its arrays are."""

    def __init__(self, stream: JsonStream, wanted: str | None = None) -> None:
        self._stream = stream
        self._wanted = wanted
        self._arrays: list[str] = []
        self.record_paths: list[str] = []
        self._top_kinds: set[str] = set()
        self.found = False
        self.page = Page()

    @property
    def seems_to_wrap(self) -> bool:
        return bool(self.record_paths) or self._top_kinds in (set(), {"{"})

    def advice(self) -> str:
        if self._arrays:
            return f"Set `record_path` to one of the arrays found: {sparse.some_of(self._arrays)}."
        return "No array was found for `record_path` to name."

    def skip_value(self) -> None:
        for _ in self.walk():
            self._stream.value()

    def walk(self, path: tuple[str, ...] = ()) -> Iterator[None]:
        """Stops before each item of the wanted array."""
        kind = self._stream.peek()
        if len(path) > MAX_NESTING:
            raise sparse.nested_too_deeply()
        if len(path) == 1:
            self._top_kinds.add(kind)
        if kind == "{":
            for key in self._stream.keys():  # noqa: SIM118
                yield from self.walk((*path, key))
        elif kind != "[":
            self.page.note(path, self._stream.value())
        elif (dotted := ".".join(path)) != self._wanted:
            self._skip_array(path, dotted)
        elif self.found:
            raise _repeated(dotted)
        else:
            self.found = True
            self.page.list_path = path
            yield from self._stream.items()

    def _skip_array(self, path: tuple[str, ...], dotted: str) -> None:
        shown = dotted.encode(errors="backslashreplace").decode()
        if len(self._arrays) < _MAX_PATHS:
            self._arrays.append(shown)
        kinds = set()
        for _ in self._stream.items():
            kinds.add(type(item := self._stream.value()))
            if path and isinstance(item, dict):
                self.page.note_link(path, item)
        if (not kinds or dict in kinds or list in kinds) and len(self.record_paths) < _MAX_PATHS:
            self.record_paths.append(shown)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    parts = dict(pairs)
    if len(parts) < len(pairs):
        raise _repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return parts


def _repeated(key: str) -> FormatError:
    shown = key[:200].encode(errors="backslashreplace").decode()
    return FormatError(f'The name "{shown}" is repeated in one object. Remove or rename one of them in the export.')


_RECORD = json.JSONDecoder(object_pairs_hook=_object, parse_int=Number, parse_float=Number)
