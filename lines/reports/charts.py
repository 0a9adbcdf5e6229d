"""Where the marks of the summary's two small charts go. A template draws them as SVG."""

from dataclasses import dataclass, field

from lines.models import ChangeSet
from lines.reports.trends import base_size

LEFT, RIGHT, TOP, BOTTOM = 56, 392, 10, 104
_FEWEST_SLOTS = 6
_THINNEST = 1.5
_LEAST_SPAN = 0.05
"""The base's axis spans at least this share of it, so that a few leavers do not look like a collapse."""


@dataclass(frozen=True)
class Mark:
    kind: str
    y: float
    height: float = 0


@dataclass(frozen=True)
class Slot:
    change_set: ChangeSet
    x: float
    width: float
    marks: list[Mark] = field(default_factory=list)
    size: int = 0

    @property
    def middle(self) -> float:
        return round(self.x + self.width / 2, 1)


@dataclass(frozen=True)
class Chart:
    low: int
    high: int
    slots: list[Slot]


def changes_chart(history: list[ChangeSet]) -> Chart:
    """A run with no base gets no bar, since its records would dwarf every real change."""
    shown = [found for found in history if found.base_id]
    high = max([1, *(found.new + found.changed + found.deleted for found in shown)])
    slots = _slots(shown)
    for slot in slots:
        top = float(BOTTOM)
        for kind in ("new", "changed", "deleted"):
            if count := slot.change_set.counts[kind]:
                height = max(_THINNEST, (BOTTOM - TOP) * count / high)
                top -= height
                slot.marks.append(Mark(kind, round(top, 1), round(height, 1)))
    return Chart(0, high, slots)


def base_chart(history: list[ChangeSet]) -> Chart:
    sizes = [base_size(found) for found in history]
    high = max(1, *sizes)
    low = min(*sizes, int(high * (1 - _LEAST_SPAN)))
    slots = _slots(history)
    for slot in slots:
        y = BOTTOM - (BOTTOM - TOP) * (slot.size - low) / (high - low)
        slot.marks.append(Mark("committed" if slot.change_set.run.committed_at else "proposed", round(y, 1)))
    return Chart(low, high, slots)


def _slots(history: list[ChangeSet]) -> list[Slot]:
    step = (RIGHT - LEFT) / max(len(history), _FEWEST_SLOTS)
    return [
        Slot(found, round(LEFT + step * (index + 0.2), 1), round(step * 0.6, 1), size=base_size(found))
        for index, found in enumerate(history)
    ]
