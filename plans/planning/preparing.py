"""Gives a real run, as opposed to a preview, what gathers its wishes. Every run imports this, so it is light."""

from collections.abc import Iterator

from lines.engine.step import Plan as PlannedLine
from lines.engine.step import Step


def prepare(planned: PlannedLine) -> None:
    if targets := list(_targets(planned)):
        from plans.planning.gathering import RunPlans
        from plans.wishes import GATHERER

        planned.line.run.gatherers[GATHERER] = RunPlans(planned.line, targets)


def _targets(planned: PlannedLine) -> Iterator[Step]:
    """Also those that will get no record, as that says something too."""
    for step in planned.steps.values():
        if step.component.makes_plans:
            yield step
        if hasattr(step, "called"):
            yield from _targets(step.called)
