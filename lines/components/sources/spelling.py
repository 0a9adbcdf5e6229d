"""Gives a column one name, however its heading is spelt from day to day and from file to file."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from connections.formats.headers import heading_key, match_headings, plain_heading
from lines.components.sources.mentions import LineText, whole_word
from lines.engine.schema import Schema
from lines.engine.step import Step

RESPELT_HEADINGS = "headings that differ in their spelling"
"""The correction of taking as one column what version 0.1.0 took as two."""


def lower_heading(heading: str) -> str:
    """A heading as schemas store it."""
    return unicodedata.normalize("NFC", heading.strip()).casefold()


def attribute_names(step: Step, tables: Sequence[Iterable[str]], query: str, sparse: bool) -> list[dict[str, str]]:
    """For each of the tables that a source reads together, the name of each of its columns."""
    first_spellings: dict[str, None] = {}
    by_table = []
    for table in tables:
        known = match_headings(table, first_spellings)
        respelt = ((column, first) for column, first in known.items() if column != first)
        if any(sparse or lower_heading(column) != lower_heading(first) for column, first in respelt):
            step.run.corrections.add(RESPELT_HEADINGS)
        by_table.append({column: known.get(column, column) for column in table})
        first_spellings |= dict.fromkeys(by_table[-1].values())
    last = step.run.host.last_schema(step.path) or Schema()
    earlier = match_headings(first_spellings, _earlier_spellings(last, query))
    line = LineText(step.line)
    names: dict[str, str] = {}
    taken = set(first_spellings)
    for heading in first_spellings:
        spellings = dict.fromkeys([earlier.get(heading) or plain_heading(heading), plain_heading(heading), heading])
        free = [spelling for spelling in spellings if spelling == heading or spelling not in taken]
        # An editor who has changed the line to today's spelling gets that one.
        names[heading] = next(filter(line.mentions, free), free[0]) if len(free) > 1 else heading
        taken.add(names[heading])
    return [{column: names[first] for column, first in table.items()} for table in by_table]


def _earlier_spellings(last: Schema, query: str) -> list[str]:
    """What the last run called the columns. Those that only its query used are known in lower case, as SQL allows."""
    kept = [item.name for item in last if item.heading and heading_key(item.heading) == heading_key(item.name)]
    keys = set(map(heading_key, kept))
    queried = (re.search(whole_word(heading), query, re.IGNORECASE) for heading in sorted(last.headings) if query)
    return [*kept, *(found[0] for found in queried if found and heading_key(found[0]) not in keys)]
