"""Patterns as someone without the right sees them. Even that some records changed alike would tell of their values."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lines.engine.columns import Rows
from lines.reports.changes import ChangeTable
from lines.reports.patterns.pattern import Pattern


def without_hidden(
    folded: Sequence[tuple[Pattern, Rows]], stored: ChangeTable, hidden: frozenset[str], rules: Sequence[str]
) -> tuple[list[tuple[Pattern, Rows]], dict[str, Pattern]]:
    """Each pattern on a hidden attribute or of these rules becomes part of its rest. Also gives what each id is."""
    telling = {
        pattern.id
        for pattern, _ in folded
        if hidden.intersection(_attributes_of(pattern, stored)) or pattern.is_rest or pattern.rule in rules
    }
    parts: dict[tuple[str, str], list[tuple[Pattern, Rows]]] = defaultdict(list)
    shown = [item for item in folded if item[0].id not in telling]
    shown_as = {pattern.id: pattern for pattern, _ in shown}
    for pattern, rows in folded:
        if pattern.id in telling:
            parts[pattern.kind, pattern.attribute].append((pattern, rows))
    rests = []
    for (kind, attribute), own in parts.items():
        rows = np.sort(np.concatenate([rows for _, rows in own]))
        has_others = any((pattern.kind, pattern.attribute) == (kind, attribute) for pattern, _ in shown)
        rests.append((_rest(kind, attribute, stored, len(rows), has_others), rows))
        shown_as |= {pattern.id: rests[-1][0] for pattern, _ in own}
    return [*shown, *sorted(rests, key=lambda item: -item[0].count)], shown_as


def _attributes_of(pattern: Pattern, stored: ChangeTable) -> Sequence[str]:
    if pattern.attribute:
        return stored.units.get(pattern.attribute, (pattern.attribute,))
    return pattern.terms[:1] if pattern.terms else ()


def _rest(kind: str, attribute: str, stored: ChangeTable, count: int, has_others: bool) -> Pattern:
    place = f"changed{stored.names().index(attribute)}" if attribute else kind
    return Pattern.rest(place, kind, stored.units.get(attribute, (attribute,)) if attribute else (), count, has_others)
