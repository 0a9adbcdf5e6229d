"""Finds a record in a whole report by any value, and among the unchanged records too."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.sensitive.refusal import Withheld
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare.keys import as_one_text, key_texts
from lines.engine.compare.layout import Layout
from lines.engine.masked import hidden_in
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.models import ChangeSet
from lines.reports.changes import ChangeTable
from lines.reports.rows import Value, shown

_MOST_WORDS = 8


@dataclass(frozen=True)
class Record:
    key: dict[str, Value]
    values: dict[str, Value]


class AllRecords:
    """Every record as a comparison left it. Raises `UnreadableTable` once retention has removed them."""

    def __init__(self, table: TableFile, zone: Zone) -> None:
        self.table, self.layout, self.zone = table, Layout.of(table), zone

    @classmethod
    def of(cls, change_set: ChangeSet) -> "AllRecords | None":
        snapshot = change_set.next_base or change_set.base
        zone = Zone(change_set.run.revision.document.get("time_zone", "UTC"))
        return cls(snapshot.table(), zone) if snapshot else None

    def require_shown_key(self) -> None:
        if hidden := [name for name in self.layout.key if name in hidden_in(self.table)]:
            raise Withheld(f'Records cannot be looked up for you, as their key "{hidden[0]}" is sensitive.')

    def key_parts(self) -> list[pa.Array]:
        return [self.table.column(self.layout.schema.slots[name]) for name in self.layout.key]

    def fetch(self, rows: Rows) -> list[Record]:
        found = self.table.take(rows)
        texts = {
            name: shown(found[slot].combine_chunks(), self.zone) for name, slot in self.layout.schema.slots.items()
        }
        records = [{name: column[at] for name, column in texts.items()} for at in range(len(rows))]
        return [Record({name: values[name] for name in self.layout.key}, values) for values in records]


def changes_with(changes: ChangeTable, text: str) -> Rows:
    """Those that have the text as it was typed come first."""
    rows = np.flatnonzero(_in_table(changes.table, changes.slots(), text, changes.zone))
    return rows[np.argsort(~np.isin(rows, changes.select(search=text).rows), kind="stable")] if len(rows) else rows


def unchanged_with(records: AllRecords, changes: ChangeTable | None, text: str) -> Rows:
    records.require_shown_key()
    slots = list(records.layout.schema.slots.values())
    rows = np.flatnonzero(_in_table(records.table, slots, text, records.zone))
    if changes is None or not len(rows):
        return rows
    keys, every = key_texts([part.take(rows) for part in records.key_parts()]), np.arange(len(changes))
    for before in (False, True):
        reported = key_texts([changes.values(name, every, before) for name in records.layout.key])
        unreported = ~columns.mask_of(pc.is_in(keys, reported))
        keys, rows = keys.filter(unreported), rows[unreported]
    return rows


def plain(texts: pa.Array) -> pa.Array:
    """In lower case, and without accents."""
    texts = pc.utf8_lower(texts)
    accented = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    bare = pc.replace_substring_regex(pc.utf8_normalize(texts.filter(accented), "NFD"), r"\p{Mn}", "")
    return pc.replace_with_mask(texts, accented, bare)


def _in_table(table: TableFile, slots: list[str], text: str, zone: Zone) -> Mask:
    masks = [having_every_word(rows.columns, len(rows), text, zone) for rows in table.read(slots)]
    return np.concatenate([np.zeros(0, np.bool_), *masks])


def having_every_word(searched: Iterable[pa.Array], count: int, text: str, zone: Zone) -> Mask:
    """The words may be in different columns, as a given name and a surname are. Case and accents do not count."""
    words = plain(pa.array([text]))[0].as_py().split(maxsplit=_MOST_WORDS - 1)
    found = np.zeros((len(words), count), np.bool_)
    for column in searched:
        texts = plain(as_one_text(as_text(column, zone)))
        for index, word in enumerate(words):
            found[index] |= columns.mask_of(pc.match_substring(texts, word))
    return np.asarray(found.all(axis=0) & bool(words))
