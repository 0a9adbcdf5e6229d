"""Compares with a base that version 0.1.0 stored, so that what is now read better does not count as changed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from collectorweb.declarations.wording import listed
from connections.formats.artefacts import (
    ERROR_CELLS,
    FORMULA_CELLS,
    HEXADECIMAL_CELLS,
    TYPE_NAMES,
    formula_text,
    hexadecimal_text,
)
from connections.formats.directory import is_left_out
from connections.formats.headers import heading_key
from connections.formats.listings import NO_RECORDS
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare.equality import Unit, count_values, differing_rows
from lines.engine.compare.key_pairs import Keys
from lines.engine.compare.keys import as_one_text, key_texts, normal_form, one_to_one
from lines.engine.compare.layout import Layout
from lines.engine.schema import Schema
from lines.engine.values import as_text
from lines.engine.zones import Zone

_ZEROS, _DIGITS = "zeros from number formats", "numbers of more than 15 digits"
_INNER_LISTS, _PASSWORDS = "lists within lists", "passwords"
_KNOWN_BY_THEIR_FORM = {
    *(FORMULA_CELLS, HEXADECIMAL_CELLS, TYPE_NAMES, NO_RECORDS),
    *(_ZEROS, _DIGITS, ERROR_CELLS, _INNER_LISTS, _PASSWORDS),
}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")
_NO_KEY = re.compile(r"[-=+| ]*|\(\d+ rows?( affected)?\)|\d+ rows? selected\.|#TYPE .*|sep=.?")
_MARKS = "\ufeff\x1a"
_UTC = Zone("UTC")


def base_as_read_today(before: Layout, incoming: Schema) -> Layout:
    """The layout of such a base, with the alignment that its lists had all along, and its passwords not watched."""
    aligned = (
        replace(item, aligned=incoming[item.name].aligned)
        for item in before.schema
        if item.multivalued and not item.aligned and item.inferred == incoming[item.name].inferred
    )
    watched = tuple(name for name in before.watched if not _is_password(name, incoming))
    return replace(before, schema=before.schema.put(*aligned), watched=watched)


class Upgrade:
    """Allows only for the corrections that the run's readers have really made."""

    def __init__(self, corrections: set[str], before: Layout, incoming: Schema) -> None:
        self._corrections = corrections
        self._schema = before.schema
        self._passwords = [at for at, name in enumerate(before.schema.names) if _is_password(name, incoming)]

    @property
    def has_corrections(self) -> bool:
        return bool(self._corrections)

    def without_passwords(self, entries: pa.RecordBatch) -> pa.RecordBatch:
        for index in self._passwords:
            field = entries.schema.field(index)
            entries = entries.set_column(index, field, pa.nulls(len(entries), field.type))
        return entries

    def differ_only_in_reading(self, names: Sequence[str], now: Unit, before: Unit) -> Mask:
        """The rows that differ only because they are read in another way."""
        same: Mask = np.all(list(map(self._same_values, names, now, before)), axis=0)
        if len(names) > 1 and _INNER_LISTS in self._corrections:
            return same | _only_laid_out_anew(now, before)
        return same

    def pair(self, now: Keys, before: Keys) -> tuple[Rows, Rows]:
        """The rows of today's keys, and those of the base's keys that are the same but for the way they were read."""
        new_parts = [_texts(part) for part in now.values()]
        old_parts = [_map(_texts(part), partial(self._as_read_today, name)) for name, part in before.items()]
        rough = (
            [_map(normal_form(part), self._significant_digits) for part in parts] for parts in (new_parts, old_parts)
        )
        new_rows, old_rows = one_to_one(*map(key_texts, rough))
        same = np.ones(len(new_rows), np.bool_)
        for new, old in zip(new_parts, old_parts, strict=True):
            pairs = (normal_form(new.take(new_rows)).to_pylist(), normal_form(old.take(old_rows)).to_pylist())
            same &= np.array(list(map(self._same_text, *pairs)), np.bool_)
        return new_rows[same], old_rows[same]

    def is_junk(self, keys: Keys) -> Mask:
        """The entries whose key is a heading, a rule or a count of rows."""
        junk = np.full(len(next(iter(keys.values()))), NO_RECORDS in self._corrections)
        for name, part in keys.items() if junk.any() else ():
            headings = {heading_key(name), heading_key(self._schema[name].heading)}
            texts = (text.strip(_MARKS) for text in _texts(part).to_pylist())
            junk &= np.array([heading_key(text) in headings or bool(_NO_KEY.fullmatch(text)) for text in texts])
        return junk

    def reason_to_hold(self, fed_directly: bool, rolling: bool) -> str:
        """Why the changes that remain may still be none, if they may.

        A filter on the way can make anything of a value, so only one that is `fed_directly` is known by its form.
        """
        causes = self._corrections - (_KNOWN_BY_THEIR_FORM if fed_directly else set())
        if not causes:
            return ""
        return (
            f"Its base was stored by version 0.1.0, which read this input in another way: {listed(sorted(causes))}. "
            "Some of its changes may come from that alone."
        ) + ("" if rolling else " The base does not roll, so this lasts until it is cleared.")

    def _same_values(self, name: str, now: pa.Array, before: pa.Array) -> Mask:
        if not self._corrections:
            return np.zeros(len(now), np.bool_)
        lists = (columns.as_list(as_text(side, _UTC)).to_pylist() for side in (now, before))
        return np.array(
            [self._same_items(name, new or [], old or []) for new, old in zip(*lists, strict=True)], np.bool_
        )

    def _same_items(self, name: str, now: list[str], before: list[str]) -> bool:
        if not any(now):
            return all(self._is_no_value(item) or not self._as_read_today(name, item) for item in before)
        return len(now) == len(before) and all(
            map(self._same_text, now, (self._as_read_today(name, old) for old in before))
        )

    def _is_no_value(self, old: str) -> bool:
        is_type = TYPE_NAMES in self._corrections and old.startswith(("System.", "Microsoft.", "Deserialized."))
        return is_type or (ERROR_CELLS in self._corrections and old.startswith("#"))

    def _as_read_today(self, name: str, old: str) -> str:
        old = old.strip(_MARKS)
        if FORMULA_CELLS in self._corrections:
            old = formula_text(old)
        if HEXADECIMAL_CELLS in self._corrections:
            old = hexadecimal_text(old, self._schema[name].heading or name)
        return old

    def _same_text(self, new: str, old: str) -> bool:
        """A number keeps its value, though a format may give it zeros, or put text such as `E00042` around it."""
        if new in (old, old.strip()) or not _NUMBER.fullmatch(old):
            return new in (old, old.strip())
        has_format = _ZEROS in self._corrections and (old.isdecimal() or bool(_NUMBER.fullmatch(new)))
        is_rounded = _DIGITS in self._corrections and bool(_NUMBER.fullmatch(new)) and not old.isdecimal()
        return (has_format or is_rounded) and self._significant_digits(new) == self._significant_digits(old)

    def _significant_digits(self, text: str) -> str:
        """What a text and the same cell as 0.1.0 read it have in common."""
        digits = re.sub("[^0-9]", "", text)
        if not digits or not self._corrections & {_ZEROS, _DIGITS}:
            return text
        if _NUMBER.fullmatch(text) and not text.isdecimal():
            return f"{float(text):.15g}"
        return digits.lstrip("0") or "0"


def _only_laid_out_anew(now: Unit, before: Unit) -> Mask:
    """Where each list has the same values, in more or fewer places. Values that were swapped fill as many."""
    every, same_values = np.ones(len(now[0]), np.bool_), np.ones(len(now[0]), np.bool_)
    for new, old in zip(now, before, strict=True):
        same_values[differing_rows([new], [old], every)] = False
    new_size, old_size = (columns.lengths(columns.as_list(side[0])) for side in (now, before))
    resized: Mask = (new_size != old_size) | (count_values(now) != count_values(before))
    return same_values & resized


def _is_password(name: str, incoming: Schema) -> bool:
    return name not in incoming and is_left_out(name.lower(), ())


def _texts(part: pa.Array) -> pa.Array:
    return as_one_text(as_text(part, _UTC))


def _map(texts: pa.Array, function: Callable[[str], str]) -> pa.Array:
    return pa.array(list(map(function, texts.to_pylist())), pa.string())
