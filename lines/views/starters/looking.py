"""Reads a starter's upload in the sandbox."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from lines.components.document import Data
from lines.engine import columns
from lines.starters.about import WantedColumn
from lines.starters.catalogue import find_starter
from lines.starters.headings import guess_columns
from lines.starters.status_words import EMPTY, plain_word
from lines.starters.written_dates import written_dates
from lines.views.from_file import survey
from lines.views.from_file.first_look import first_guess
from lines.views.from_file.keys import Column

if TYPE_CHECKING:
    from lines.editor.trials.trial import Trial

MOST_STATUS_WORDS = 30
_LARGEST_TRIED = 20 << 20
"""In bytes. A larger file could outlast the sandbox, so its faults are left to the run."""
_MOST_DATES = 20_000


def known_layout(trial: "Trial", path: str) -> Data:
    """The `source` settings that this upload needs, or why it is `refused`. The document names the source's type."""
    upload = Path(path)
    with survey.explained(upload.name):
        guessed = first_guess(upload)
    needed = {name: guessed[name] for name in ("member", "files", "encoding") if name in guessed}
    if upload.stat().st_size <= _LARGEST_TRIED:
        survey.first_records(upload, trial.document | needed)
    return {"source": needed}


def any_layout(trial: "Trial", path: str, starter: str) -> Data:
    """The survey, with the `contents` of each column and the columns that are `guessed` for the starter."""
    wanted = find_starter(starter).about.file
    assert wanted
    return survey.in_sandbox(trial, path, [], partial(_examine, wanted.columns))


def _examine(wanted: list[WantedColumn], table: list[Column], source: Data) -> Data:
    in_workbook = source["type"] == "excel_source"
    contents: list[Data] = [
        {
            "words": _words(column),
            "dates": written_dates(column.texts[:_MOST_DATES].to_pylist(), in_workbook=in_workbook),
        }
        for column in table
    ]
    headings = [column.name for column in table]
    keys = guess_columns([each for each in wanted if each.kind == "key"], headings, lambda each, at: True)
    key = table[next(iter(keys.values()))] if keys else None

    def suits(each: WantedColumn, at: int) -> bool:
        if each.kind == "reference":
            return key is not None and _mostly_among(table[at], key)
        if each.kind == "date":
            return contents[at]["dates"] is not None
        return each.kind != "status" or contents[at]["words"] is not None

    has_row_for_each = key is not None and len(key.texts) < len(key.values) - key.empty.sum()
    for column, content in zip(table, contents, strict=True):
        content["separator"] = _separator(column, has_row_for_each)
    return {"contents": contents, "guessed": guess_columns(wanted, headings, suits)}


def _words(column: Column) -> dict[str, list[str | int]] | None:
    """For each word, one of its spellings and how many rows have it. None if there are too many for a status."""
    if len(column.texts) > MOST_STATUS_WORDS:
        return None
    spellings, counts = {EMPTY: ""}, {EMPTY: int(column.empty.sum())}
    for entry in columns.flatten(column.values)[0].value_counts().to_pylist():
        if text := entry["values"]:
            word = plain_word(text)
            spellings.setdefault(word, text)
            counts[word] = counts.get(word, 0) + entry["counts"]
    return {
        word: [spellings[word], count] for word, count in sorted(counts.items(), key=lambda pair: -pair[1]) if count
    }


def _mostly_among(column: Column, key: Column) -> bool:
    return bool(2 * columns.mask_of(pc.is_in(column.texts, key.texts)).sum() >= len(column.texts))


def _separator(column: Column, has_row_for_each: bool) -> str:
    """What seems to stand between several values in one cell. A comma may be part of a name, or of a DN."""

    def holds(mark: str) -> bool:
        return bool(pc.any(pc.match_substring(column.texts, mark)).as_py())

    if column.is_list:
        return ""
    if found := next(filter(holds, ";|\n"), ""):
        return found
    return "" if has_row_for_each else "," if holds(",") and not holds("=") else ";"
