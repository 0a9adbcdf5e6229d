"""Whether there are plans to show. Menus ask on every page."""

from lines.models import Line
from plans.models import Plan


def any_plans() -> bool:
    return Plan.objects.exists()


def line_has_plans(line: Line) -> bool:
    return line.plans.exists()
