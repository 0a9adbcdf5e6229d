"""Which schedules cannot start their line, and why."""

from collections.abc import Iterator

from django.urls import reverse

from collectorweb.dependants import Dependant, Obstacle, Remedy
from collectorweb.errors import Refused
from collectorweb.roles import Role
from lines.models import Line
from lines.runs.queue import run_variables, runnable_revision
from lines.runs.readiness import Readiness
from operations.models import Schedule


def dependants() -> Iterator[Dependant]:
    """A paused schedule is not meant to run, so nothing stops it."""
    schedules = list(Schedule.objects.filter(enabled=True).select_related("line__published__author", "after"))
    readiness = Readiness()
    obstacles = {schedule.pk: list(_own_obstacles(schedule, readiness)) for schedule in schedules}
    while waiting := list(_waiting_in_vain(schedules, obstacles)):
        for schedule in waiting:
            obstacles[schedule.pk].append(Obstacle(f'It follows "{schedule.after}", which no schedule can start.'))
        for schedule in waiting:
            obstacles[schedule.pk].append(
                Obstacle(f'It follows "{schedule.after}", whose own schedules cannot start it.')
            )
    for schedule in schedules:
        url = reverse("line_schedules", args=[schedule.line_id])
        yield Dependant(
            "schedule", str(schedule.pk), f"{schedule.line}, {schedule.words or schedule}", url, obstacles[schedule.pk]
        )


def _own_obstacles(schedule: Schedule, readiness: Readiness) -> Iterator[Obstacle]:
    if _cannot_run(schedule.line, readiness):
        yield Obstacle("Its line is archived." if schedule.line.archived else "Its line cannot run.")
    elif schedule.after and _cannot_run(schedule.after, readiness):
        yield Obstacle(f'It follows "{schedule.after}", which cannot run.')
    else:
        try:
            run_variables(runnable_revision(schedule.line), schedule.variables)
        except Refused as error:
            edit = Remedy("Edit the schedule", reverse("schedule", args=[schedule.line_id, schedule.pk]), Role.EDITOR)
            yield Obstacle(f"{error} Take it out of the schedule.", (edit,))


def _cannot_run(line: Line, readiness: Readiness) -> bool:
    return line.archived or line.published is None or bool(readiness.obstacles(line))


def _waiting_in_vain(schedules: list[Schedule], obstacles: dict[int, list[Obstacle]]) -> Iterator[Schedule]:
    """Those that follow a line whose schedules are all stopped. One without any is started in some other way."""
    sound = [schedule for schedule in schedules if not obstacles[schedule.pk]]
    unstarted = {schedule.line_id for schedule in schedules} - {schedule.line_id for schedule in sound}
    return (schedule for schedule in sound if schedule.after_id in unstarted)
