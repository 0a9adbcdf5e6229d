"""Gives a column one name, however its heading is spelt from day to day and from file to file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from connections.formats.headers import heading_key, match_headings, plain_heading
from lines.engine.context import LineContext
from lines.engine.schema import Schema
from lines.engine.step import Step

_PROSE = ("description", "label")


def attribute_names(step: Step, tables: Sequence[Iterable[str]], query: str) -> list[dict[str, str]]:
    """For each of the tables that a source reads together, the name of each of its columns."""
    first_spellings: dict[str, None] = {}
    by_table = []
    for table in tables:
        known = match_headings(table, first_spellings)
        by_table.append({column: known.get(column, column) for column in table})
        first_spellings |= dict.fromkeys(by_table[-1].values())
    last = step.run.host.last_schema(step.path) or Schema()
    earlier = match_headings(first_spellings, _earlier_spellings(last, query))
    settings = _Settings(step.line)
    names: dict[str, str] = {}
    taken = set(first_spellings)
    for heading in first_spellings:
        spellings = dict.fromkeys([earlier.get(heading) or plain_heading(heading), plain_heading(heading), heading])
        free = [spelling for spelling in spellings if spelling == heading or spelling not in taken]
        # An editor who has changed the line to today's spelling gets that one.
        names[heading] = next(filter(settings.mention, free), free[0]) if len(free) > 1 else heading
        taken.add(names[heading])
    return [{column: names[first] for column, first in table.items()} for table in by_table]


def _earlier_spellings(last: Schema, query: str) -> list[str]:
    """What the last run called the columns. Those that only its query used are known in lower case, as SQL allows."""
    kept = [item.name for item in last if item.heading and heading_key(item.heading) == heading_key(item.name)]
    keys = set(map(heading_key, kept))
    queried = (re.search(_whole(heading), query, re.IGNORECASE) for heading in sorted(last.headings) if query)
    return [*kept, *(found[0] for found in queried if found and heading_key(found[0]) not in keys)]


class _Settings:
    """All the settings, macros and scripts of a line and of those that call it."""

    def __init__(self, line: LineContext) -> None:
        self._line = line

    def mention(self, name: str) -> bool:
        return name in self._text and bool(re.search(_whole(name), self._text))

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


def _whole(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"
