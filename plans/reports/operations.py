"""A plan's operations as they stand now: chosen, searched and fetched a page at a time."""

import json
from collections import Counter
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.errors import Refused
from connections.fulfilment import Action
from lines.engine.columns import Rows
from lines.engine.zones import Zone
from lines.reports.changes import Difference
from lines.reports.rows import Selection, Value
from lines.reports.search import having_every_word
from plans.models import SETTLED, Plan, Status
from plans.reading import operations_table, shown, what_is_hidden
from plans.reports.sentences import Sentence, fold
from plans.reports.wording import operation_text
from plans.storage.tables import read_table

OUTSTANDING = "outstanding"
"""Stands for every status but those of what is achieved or dismissed."""
STATUS_FILTERS = [*Status.values, OUTSTANDING]

_SEARCHED = ("name", "member", "entry", "place", "records", "words", "reason")
_AS_JSON = ("before", "after", "read_back")
_REPLACING = (Action.SET, Action.MOVE, Action.DISABLE, Action.ENABLE)


@dataclass(frozen=True)
class ShownOperation:
    """A row of `operations_table`."""

    position: int
    action: str
    entry: str
    name: str
    place: str
    member: str
    before: dict[str, list[str]]
    after: dict[str, list[str]]
    problem: str
    records: list[str]
    needs: list[int]
    origin: str
    earlier_plan: int | None
    earlier: str
    caution: str
    undoes: list[int]
    status: str
    words: str
    read_back: dict[str, list[str]] | None
    at: datetime | None
    reason: str
    decided_by: str
    decided_at: datetime | None

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "ShownOperation":
        parsed = {name: json.loads(row[name] or "null") for name in _AS_JSON}
        return cls(**{name: row[name] for name in _FIELDS} | parsed)

    @property
    def number(self) -> int:
        """People count from 1."""
        return self.position + 1

    @property
    def text(self) -> str:
        return operation_text(self.action, self.name or self.entry, self.member)

    @property
    def differences(self) -> list[Difference]:
        return [self._difference(name) for name in self.before | self.after]

    def _difference(self, name: str) -> Difference:
        before, after = self.before.get(name, []), self.after.get(name, [])
        if self.action not in _REPLACING or len(before) > 1 or len(after) > 1:
            old, new = set(before), set(after)
            added, removed = [item for item in after if item not in old], [item for item in before if item not in new]
            return Difference(name, before, after, added, removed)
        return Difference(name, as_value(before), as_value(after))


_FIELDS = [field.name for field in fields(ShownOperation)]


@dataclass(frozen=True)
class Choice:
    """Which operations somebody means. All of its parts must fit, and an empty one fits all."""

    sentence: str = ""
    status: str = ""
    search: str = ""


class Operations:
    """Raises `UnreadableTable`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._table = operations_table(plan)
        encoded = self._table["status"].combine_chunks().dictionary_encode()
        self._statuses: list[str] = encoded.dictionary.to_pylist()
        self._status_codes = encoded.indices.to_numpy()

    def __len__(self) -> int:
        return len(self._table)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return _folded(self.plan, self.plan.token.hex, what_is_hidden(self.plan))

    def sentence(self, sentence_id: str) -> Sentence:
        for found in self.sentences:
            if found.id == sentence_id:
                return found
        raise Refused(f"Plan {self.plan.pk} has no such sentence. Choose one from its summary.", "not_found")

    def sentence_numbers(self) -> Rows:
        """For each operation, the index of its sentence."""
        numbers = np.zeros(len(self), np.int64)
        for number, sentence in enumerate(self.sentences):
            numbers[sentence.rows] = number
        return numbers

    def counts(self, rows: Rows | None = None) -> Counter[str]:
        """By status."""
        codes = self._status_codes if rows is None else self._status_codes[rows]
        return +Counter(dict(zip(self._statuses, np.bincount(codes).tolist(), strict=False)))

    def with_status(self, rows: Rows, *statuses: str) -> Rows:
        wanted = np.array([status in statuses for status in self._statuses], np.bool_)
        return rows.compress(wanted[self._status_codes[rows]])

    def choose(self, choice: Choice) -> Rows:
        rows = self.sentence(choice.sentence).rows if choice.sentence else np.arange(len(self))
        if choice.status == OUTSTANDING:
            rows = self.with_status(rows, *set(Status) - SETTLED)
        elif choice.status:
            rows = self.with_status(rows, choice.status)
        return self._having(rows, choice.search) if choice.search.strip() and len(rows) else rows

    def needing(self, position: int) -> Rows:
        """Those that must not be tried without this one."""
        needs = self._table["needs"].combine_chunks()
        found: Rows = pc.list_parent_indices(needs).filter(pc.equal(needs.flatten(), position)).to_numpy()
        return found

    def fetch(self, rows: Rows) -> list[ShownOperation]:
        return [ShownOperation.from_row(row) for row in self._table.take(rows).to_pylist()]

    def selection(self, rows: Rows) -> Selection[ShownOperation]:
        return Selection(rows, self.fetch)

    def _having(self, rows: Rows, text: str) -> Rows:
        chosen = self._table.select([*_SEARCHED, *_AS_JSON]).take(rows)
        searched = [chosen[name].combine_chunks() for name in _SEARCHED]
        searched += [_unescaped(chosen[name].combine_chunks()) for name in _AS_JSON]
        return rows[having_every_word(searched, len(rows), text, Zone("UTC"))]


def as_value(items: list[str]) -> Value:
    return items if len(items) > 1 else "".join(items)


@lru_cache(maxsize=16)
def _folded(plan: Plan, token: str, hidden: str) -> list[Sentence]:
    """A plan's operations never change. Its number may come again after a restore, and its token never does."""
    columns = ["action", "entry", "name", "place", "member", "before", "after"]
    return fold(shown(plan, read_table(plan, "operations", columns)), plan.package)


def _unescaped(texts: pa.Array) -> pa.Array:
    """JSON doubles the backslash of `CN=Doe\\, Jo`, which nobody would type."""
    return pc.replace_substring_regex(texts, r'\\([\\"])', r"\1")
