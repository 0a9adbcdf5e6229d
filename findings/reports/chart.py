"""Where the bars of the chart of opened against fixed go. A template draws them as SVG."""

from dataclasses import dataclass

from findings.reports.trend import Step
from lines.reports.charts import BOTTOM, LEFT, RIGHT, TOP

_THINNEST, _WIDEST = 1.5, 20


@dataclass(frozen=True)
class Bar:
    kind: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    high: int
    bars: list[tuple[Step, list[Bar]]]


def chart_of(steps: list[Step]) -> Chart:
    high = max(1, *(max(step.opened, step.fixed) for step in steps))
    room = (RIGHT - LEFT) / len(steps)
    width = min(room * 0.4, _WIDEST)

    def bar(kind: str, count: int, x: float) -> Bar:
        height = max(_THINNEST, (BOTTOM - TOP) * count / high)
        return Bar(kind, *(round(size, 1) for size in (x, BOTTOM - height, width, height)))

    bars = []
    for index, step in enumerate(steps):
        middle = LEFT + room * (index + 0.5)
        pair = [("opened", step.opened, middle - width), ("fixed", step.fixed, middle)]
        bars.append((step, [bar(kind, count, x) for kind, count, x in pair if count]))
    return Chart(high, bars)
