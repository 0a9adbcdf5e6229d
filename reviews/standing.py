"""Who has each item of a round and what was decided on it, as its acts say."""

from dataclasses import dataclass, replace
from datetime import datetime
from threading import Lock

import numpy as np
from cachetools import LRUCache

from collectorweb.sight import seeing_every_team
from reviews.models import Act, Choice, Round
from reviews.tables import Numbers, Tables, tables_of

UNDECIDED, KEPT, REVOKED = range(3)
CHOICES = (Choice.UNDECIDED, Choice.KEEP, Choice.REVOKE)
"""By their numbers."""

_ARRAYS = ("holder", "choice", "together", "decided_in", "handed_in")
_CHOICE_OF_KIND = {choice.value: number for number, choice in enumerate(CHOICES)}
in_memory: LRUCache[str, "Standing"] = LRUCache(16)
_guard = Lock()


@dataclass(frozen=True)
class Standing:
    """Each array has a value for each item."""

    holder: Numbers
    """The number of its reviewer, or 0."""
    choice: Numbers
    together: Numbers
    decided_in: Numbers
    """The number of the act with its last decision, or 0."""
    handed_in: Numbers
    """That of the act by which it last changed hands, or 0."""
    last_act: int = 0
    last_at: datetime | None = None


def at_the_start(tables: Tables) -> Standing:
    count = len(tables.items)
    choice, together, act = (np.zeros(count, kind) for kind in (np.int8, np.bool_, np.int32))
    return Standing(tables.items["reviewer"], choice, together, decided_in=act, handed_in=act)


@seeing_every_team()
def standing_of(round: Round) -> Standing:
    """A process remembers it, and reads only the acts that have come since."""
    with _guard:
        known = in_memory.get(round.folder)
    # The acts that it has seen may have been rolled back with their transaction.
    if not (known and known.last_at and round.acts.filter(number=known.last_act, at=known.last_at).exists()):
        known = at_the_start(tables_of(round))
    later = round.acts.filter(number__gt=known.last_act).order_by("number")
    if not (acts := list(later.values_list("number", "kind", "items", "to", "together"))):
        return known
    found = replace(known, **{name: getattr(known, name).copy() for name in _ARRAYS})
    for number, kind, ranges, to, together in acts:
        items = numbers_in(ranges) if " " in ranges or "-" in ranges else int(ranges)
        if to is None:
            found.choice[items], found.together[items], found.decided_in[items] = (
                _CHOICE_OF_KIND[kind],
                together,
                number,
            )
        else:
            found.holder[items], found.handed_in[items] = to, number
    last = round.acts.get(number=acts[-1][0])
    found = replace(found, last_act=last.number, last_at=last.at)
    with _guard:
        in_memory[round.folder] = found
    return found


def add_acts(round: Round, acts: list[Act]) -> None:
    """The caller has locked the round."""
    for act in acts:
        round.last_act += 1
        act.round, act.number = round, round.last_act
    Act.objects.bulk_create(acts, batch_size=500)
    round.save(update_fields=["last_act"])


def as_ranges(items: Numbers) -> str:
    """[4, 7, 8, 9] gives "4 7-9". They are in ascending order."""
    breaks = np.flatnonzero(np.diff(items) != 1)
    firsts, lasts = items[np.append(0, breaks + 1)].tolist(), items[np.append(breaks, -1)].tolist()
    return " ".join(
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    )


def numbers_in(ranges: str) -> Numbers:
    bounds = (part.partition("-") for part in ranges.split())
    return np.concatenate([np.arange(int(first), int(last or first) + 1) for first, _, last in bounds])
