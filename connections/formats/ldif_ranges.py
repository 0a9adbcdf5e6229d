"""The parts, such as `member;range=0-1499`, in which an export from Active Directory may hold a long list."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa

from connections.formats import directory
from connections.formats.ldif_entries import Entries, is_range
from connections.formats.ldif_values import READ, Values


def with_whole_ranges(entries: Entries) -> Entries:
    """Joins the parts of each long list, and refuses the entries in which one is missing."""
    ranged = entries.owning(entries.values.whose_name(is_range))
    if not ranged.any():
        return entries
    parts = entries.values.where(ranged[entries.values.owners])
    merged: list[tuple[int, str, list[str]]] = []
    for owner, attributes in _as_lists(parts).items():
        try:
            merged += [(owner, name, texts) for name, texts in directory.merge_ranges(attributes).items()]
        except directory.IncompleteRangeError as error:
            entries.refuse([(owner, str(error))])
    names: dict[str, int] = {}
    counts = np.array([len(texts) for _, _, texts in merged], int)
    codes = np.array([names.setdefault(name, len(names)) for _, name, _ in merged], int).repeat(counts)
    owners = np.array([owner for owner, _, _ in merged], int).repeat(counts)
    texts = pa.array([texts for _, _, texts in merged], pa.list_(pa.string())).flatten()
    values = entries.values.where(~ranged[entries.values.owners])
    values += Values(list(names), codes, owners, np.full(len(texts), READ, np.uint8), texts)
    # "dn;range=0-*" must not take the place of the entry's name.
    values = values.where(~values.named("dn"))
    return replace(entries, values=values[np.argsort(values.owners, kind="stable")])


def _as_lists(values: Values) -> dict[int, dict[str, list[str]]]:
    """By owner, the texts of each attribute."""
    read = {name: iter(some.read(name).to_pylist()) for name, some in values.by_attribute()}
    lists: dict[int, dict[str, list[str]]] = {}
    starts = np.flatnonzero(np.diff(values.owners, prepend=-1) | np.diff(values.codes, prepend=-1))
    for start, count in zip(starts, np.diff(starts, append=len(values)), strict=True):
        name = values.names[values.codes[start]]
        attributes = lists.setdefault(int(values.owners[start]), {})
        attributes.setdefault(name, []).extend(filter(None, islice(read[name], count)))
    return lists
