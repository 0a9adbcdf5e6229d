"""The forms in which keys are matched."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.dn import normal_dn
from connections.formats.dn_columns import normal_dns
from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.equality import any_text_may_contain, with_plain_line_breaks
from lines.engine.schema import Type, type_of
from lines.engine.values import as_text
from lines.engine.zones import Zone

_NAMING_TYPE = r"(?i)(^|[,;+]) *(cn|dc|o|ou|uid|c) *="
_UTC = Zone("UTC")
_BETWEEN_PARTS, _BETWEEN_ITEMS = b"\xff", b"\xfe"
"""No text in UTF-8 has these bytes."""


@lru_cache(4096)
def normal_key(key: str) -> str:
    """A distinguished name in its normal form, and any other text as it is."""
    try:
        return normal_dn(key) if "=" in key else key
    except ValueError:
        return key


def normal_keys(keys: pa.Array) -> pa.Array:
    """`normal_key` of a whole column."""
    rows = np.flatnonzero(columns.mask_of(pc.match_substring(keys, "=")))
    written = keys if len(rows) == len(keys) else keys.take(rows)
    return columns.scatter(keys, rows, pc.coalesce(normal_dns(written), written))


def normal_form(part: pa.Array) -> pa.Array:
    """One attribute of keys, with one spelling for each distinguished name and for line breaks.

    A text such as `ref=aB` has the grammar of a DN too, so one must also have a part such as `cn=` or `dc=`.
    """
    if type_of(part) is not Type.STRING:
        return part
    if columns.is_list(part):
        items, owners = columns.flatten(part)
        return columns.gather(normal_form(items), owners, len(part))
    part = with_plain_line_breaks(part)
    if not any_text_may_contain(part, b"="):
        return part
    rows = np.flatnonzero(columns.mask_of(pc.match_substring_regex(part, _NAMING_TYPE)))
    return columns.scatter(part, rows, normal_keys(part.take(rows)))


def without_zeros_and_case(texts: pa.Array) -> pa.Array:
    """`007` and `E-007-01` become `7` and `e-7-1`. The zero of `1.05` is no leading one."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"(^\D*|[^\d.])0+(\d)", r"\1\2")


def as_one_text(texts: pa.Array) -> pa.Array:
    """One text for each row, and never an absent one."""
    return (pc.binary_join(texts, ", ") if columns.is_list(texts) else texts).fill_null("")


def key_texts(parts: Sequence[pa.Array]) -> pa.Array:
    """One text for each key, by which to look it up among others."""
    return pc.binary_join_element_wise(*(as_one_text(as_text(part, _UTC)) for part in parts), "\x1f")


def comparable_keys(parts: Sequence[pa.Array]) -> pa.Array:
    """One text for each key, which two keys share if a comparison takes them as the same."""
    return key_texts([_as_a_set(part) if columns.is_list(part) else part for part in map(normal_form, parts)])


def exact_keys(parts: Sequence[pa.Array]) -> pa.Array:
    """Bytes for each key, which two keys of the same types share exactly if a comparison takes them as the same."""
    written = [_exact_part(normal_form(part)) for part in parts]
    return pc.binary_join_element_wise(*written, _BETWEEN_PARTS) if len(written) > 1 else written[0]


def _exact_part(part: pa.Array) -> pa.Array:
    """An empty text is no value, and a list is a set."""
    if columns.is_list(part):
        items, owners = columns.flatten(part)
        sets = _as_a_set(columns.gather(_exact_texts(items), owners, len(part)))
        return pc.binary_join(sets.cast(pa.list_(pa.binary())), _BETWEEN_ITEMS)
    return _exact_texts(part).cast(pa.binary())


def _exact_texts(values: pa.Array) -> pa.Array:
    if type_of(values) is Type.DATE:
        values = values.cast(pa.int64())
    elif type_of(values) is Type.NUMBER:
        values = pc.add(values, 0.0)  # -0 and 0 are one value.
    texts = values.cast(pa.string())
    return texts.fill_null("") if texts.null_count else texts


def _as_a_set(lists: pa.Array) -> pa.Array:
    items, owners = columns.flatten(as_text(lists, _UTC))
    pairs = pa.table({"owner": owners, "item": items}).filter(~columns.empty(items))
    pairs = pairs.group_by(["owner", "item"]).aggregate([]).sort_by([("owner", "ascending"), ("item", "ascending")])
    return columns.gather(pairs["item"].combine_chunks(), columns.numbers(pairs["owner"].combine_chunks()), len(lists))


def one_to_one(left: pa.Array, right: pa.Array) -> tuple[Rows, Rows]:
    """The rows of the left and the right that have the same value, where neither side has it twice."""
    codes, count = columns.codes(pa.concat_arrays([left, right]))
    left_codes, right_codes = codes[: len(left)], codes[len(left) :]
    once = (np.bincount(left_codes, minlength=count) == 1) & (np.bincount(right_codes, minlength=count) == 1)
    right_rows = np.zeros(count, np.int64)
    right_rows[right_codes] = np.arange(len(right))
    left_rows = np.flatnonzero(once[left_codes])
    return left_rows, right_rows[left_codes[left_rows]]
