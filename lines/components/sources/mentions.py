"""Whether a line names a column anywhere."""

import re
from collections.abc import Iterator
from functools import cached_property

from lines.engine.context import LineContext

_PROSE = ("description", "label")


class LineText:
    """All the settings, macros and scripts of a line and of those that call it."""

    def __init__(self, line: LineContext) -> None:
        self._line = line

    def mentions(self, name: str) -> bool:
        return name in self._text and bool(re.search(whole_word(name), self._text))

    @cached_property
    def _text(self) -> str:
        texts: list[str] = []
        line: LineContext | None = self._line
        while line:
            texts += _texts(line.definition.model_dump(exclude_defaults=True, serialize_as_any=True))
            line = line.caller
        return "\0".join(texts)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([part for name, part in value.items() if name not in _PROSE])
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part)


def whole_word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"
