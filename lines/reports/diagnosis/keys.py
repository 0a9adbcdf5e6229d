"""Deleted and new records that are the same records under keys written differently."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.keys import as_one_text, key_texts
from lines.reports.changes import ChangeTable
from lines.reports.diagnosis.cause import Cause
from lines.reports.patterns.forms import Texts, without_case, without_spaces, without_zeros
from lines.reports.patterns.pattern import brief
from lines.reports.rows import spread

_SAMPLE = 200
_LONGEST_AFFIX = 60
_EXAMPLES = 3


class _Form(NamedTuple):
    what: str
    old: Callable[[Texts], Texts]
    new: Callable[[Texts], Texts]
    """These two make the keys of both sides equal."""


def respelt_keys(changes: ChangeTable) -> Iterator[Cause]:
    deleted, new = (np.flatnonzero(changes.of_kind(kind)) for kind in ("deleted", "new"))
    if not len(new) or 2 * len(new) < len(deleted) or not len(deleted) or not changes.now.has_key_of(changes.before):
        return
    old_keys, new_keys = _keys(changes, deleted, before=True), _keys(changes, new, before=False)
    for name in changes.now.key:
        for form in _forms(old_keys[name], new_keys[name]):
            old_rows, new_rows = _pair_up(old_keys, new_keys, name, form)
            if 2 * len(old_rows) < len(deleted):
                continue
            same, agreeing = _agreement(changes, old_rows, new_rows)
            if agreeing < 0.5:
                continue  # Numbers that merely run in step, on different people.
            evidence = [
                f"{len(old_rows):,} of the {len(deleted):,} deleted records are among the new ones {form.what}."
            ]
            if changes.units:
                evidence.append(f"{same:,} of these pairs agree in every watched attribute.")
            pairs = zip(old_keys[name][old_rows[:_EXAMPLES]], new_keys[name][new_rows[:_EXAMPLES]], strict=True)
            advice = "Reject this run and mend the export, unless the keys are meant to have this form from now on."
            examples = [[brief(before), brief(after)] for before, after in pairs]
            yield Cause("key form", f"The key {name} changed its form", evidence, advice, examples)
            return


def _keys(changes: ChangeTable, rows: Rows, before: bool) -> pd.DataFrame:
    parts = {name: pd.Series(as_one_text(changes.texts(name, rows, before)), dtype="str") for name in changes.now.key}
    return pd.DataFrame(parts).set_axis(rows)


def _forms(old: Texts, new: Texts) -> Iterator[_Form]:
    had, has = (keys.str.startswith("0").mean() for keys in (old, new))
    if had or has:
        yield _Form("without their leading zeros" if had >= has else "with leading zeros", without_zeros, without_zeros)
    yield _Form("in another letter case", without_case, without_case)
    for end, affix in _affix(new, old):
        yield _Form(f'with the {end} "{affix}"', pd.Series.copy, partial(_without, end, affix))
    for end, affix in _affix(old, new):
        yield _Form(f'without the {end} "{affix}"', partial(_without, end, affix), pd.Series.copy)
    yield _Form("with other spaces", without_spaces, without_spaces)
    yield _Form("with another prefix", _from_the_digits, _from_the_digits)


def _affix(longer: Texts, shorter: Texts) -> list[tuple[str, str]]:
    """The prefix or suffix that most often turns a key of one side into a key of the other, if any does."""
    sample = longer.iloc[spread(len(longer), _SAMPLE)].tolist()
    cuts = [(key, size) for key in sample for size in range(1, min(len(key), _LONGEST_AFFIX))]
    options = [("prefix", key[:size], key[size:]) for key, size in cuts]
    options += [("suffix", key[-size:], key[:-size]) for key, size in cuts]
    keys = _array(shorter)
    known = set(keys.filter(pc.is_in(keys, pa.array([rest for *_, rest in options], pa.string()))).to_pylist())
    return [found for found, _ in Counter((end, affix) for end, affix, rest in options if rest in known).most_common(1)]


def _without(end: str, affix: str, keys: Texts) -> Texts:
    return keys.str.removeprefix(affix) if end == "prefix" else keys.str.removesuffix(affix)


def _from_the_digits(keys: Texts) -> Texts:
    return keys.str.replace(r"^[^1-9]+", "", regex=True)


def _array(keys: Texts) -> pa.Array:
    return pa.table({"keys": keys})["keys"].cast(pa.string()).combine_chunks()


def _pair_up(old: pd.DataFrame, new: pd.DataFrame, name: str, form: _Form) -> tuple[Rows, Rows]:
    left, right = (
        key_texts([_array(plain(keys[part]) if part == name else keys[part]) for part in keys.columns])
        for keys, plain in ((old, form.old), (new, form.new))
    )
    partners = pc.index_in(left, right)
    paired = np.flatnonzero(~columns.absent(partners))
    found = columns.numbers(partners)[paired]
    once = columns.first_occurrences(found)
    return old.index.to_numpy()[paired[once]], new.index.to_numpy()[found[once]]


def _agreement(changes: ChangeTable, old: Rows, new: Rows) -> tuple[int, float]:
    """How many pairs agree throughout, and the share of the filled values that agree."""
    throughout, agreeing, filled = np.ones(len(old), np.bool_), 0, 0
    for name in changes.units:
        before, after = as_one_text(changes.texts(name, old, before=True)), as_one_text(changes.texts(name, new))
        same, either = columns.mask_of(pc.equal(before, after)), ~(columns.empty(before) & columns.empty(after))
        throughout &= same
        agreeing, filled = agreeing + int((same & either).sum()), filled + int(either.sum())
    return int(throughout.sum()), agreeing / filled if filled else 1.0
