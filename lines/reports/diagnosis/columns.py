"""A column that went blank, left the header, or came back under another name."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.compare.comparison import base_layout
from lines.engine.compare.keys import as_one_text, key_texts
from lines.engine.compare.layout import ComparedAttributes, Layout
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.reports.changes import ChangeTable
from lines.reports.diagnosis.cause import Cause
from lines.reports.patterns.chance import FEWEST

_SAMPLE = 1_000
_MOSTLY = 0.8
_UTC = Zone("UTC")


def lost_columns(changes: ChangeTable | None, base: TableFile, coming: TableFile | None) -> Iterator[Cause]:
    """`coming` is the base that a commit would leave. A base that does not roll has none."""
    now = changes.now if changes else Layout.of(coming or base)
    before = base_layout(base, now.schema)
    lost = dict(_blank(changes, base)) if changes else {}
    attributes = ComparedAttributes(now, before)
    lost |= {name: f"The earlier input had the column {name}, and this one does not." for name in attributes.vanished}
    heirs = _heirs(list(lost), base, before, coming) if lost and coming and now.has_key_of(before) else {}
    for name, evidence in lost.items():
        if name in heirs:
            heir, agreeing, tried = heirs[name]
            moved = f"In {agreeing:,} of {tried:,} records tried, {heir} now has the value that {name} had."
            advice = f"Reject this run, and give the source's column its old name, {name}, in the export or the line."
            yield Cause("renamed column", f"The column {name} was renamed to {heir}", [evidence, moved], advice)
        else:
            gone = name in attributes.vanished
            added = (
                [f"The header now also has {', '.join(attributes.added[:10])}."] if gone and attributes.added else []
            )
            title = f"The column {name} {'is gone' if gone else 'went blank'}"
            advice = "Unless these values are meant to go, reject this run and mend the export."
            yield Cause("missing column" if gone else "blank column", title, [evidence, *added], advice)


def _blank(changes: ChangeTable, base: TableFile) -> Iterator[tuple[str, str]]:
    for name in changes.units:
        rows = np.flatnonzero(changes.changed_in(name))
        if len(rows) < FEWEST or (blank := columns.empty(changes.values(name, rows))).sum() < FEWEST:
            continue
        gone = blank & ~columns.empty(changes.values(name, rows, before=True))
        if (emptied := int(gone.sum())) >= FEWEST:
            had = int((~columns.empty(base.column(changes.before.schema.slots[name]))).sum())
            if 2 * emptied > had:
                yield name, f"{name} is empty on {emptied:,} of the {had:,} records that had it."


def _heirs(names: list[str], base: TableFile, before: Layout, coming: TableFile) -> dict[str, tuple[str, int, int]]:
    """For each attribute, another that has taken over its values: its name, how often, and out of how many."""
    now = Layout.of(coming)
    sample = coming.take(np.arange(min(_SAMPLE, coming.count())))
    new = {name: sample[slot].combine_chunks() for name, slot in now.schema.slots.items()}
    keys = key_texts([base.column(before.schema.slots[name]) for name in now.key])
    rows = np.flatnonzero(columns.mask_of(pc.is_in(keys, wanted := key_texts([new[name] for name in now.key]))))
    partners, entries = pc.index_in(keys.take(rows), wanted), base.take(rows)
    old = {name: _texts(entries[slot].combine_chunks()) for name, slot in before.schema.slots.items()}
    heirs = {}
    for name in names:
        had = ~columns.empty(old[name])
        for other, values in new.items():
            agreeing, already = (
                int((columns.mask_of(pc.equal(old[name], texts)) & had).sum())
                for texts in (_texts(values.take(partners)), old.get(other, pa.nulls(len(rows), pa.string())))
            )
            if other != name and agreeing - already >= max(1, _MOSTLY * had.sum()):
                heirs[name] = other, agreeing, int(had.sum())
    return heirs


def _texts(column: pa.Array) -> pa.Array:
    return as_one_text(as_text(column, _UTC))
