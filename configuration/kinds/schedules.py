"""A line's schedules. They have no names, so one file holds all those of a line."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Self

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import Field, StringConstraints, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Identifier, LineId
from collectorweb.declarations.wording import did_you_mean
from collectorweb.errors import Refused
from configuration.documents import FORMAT, Data, Document, canonical, invalid
from configuration.kinds.base import Kind, Step
from configuration.kinds.lines import line_named, lines_in_use
from lines.engine.zones import zone_names
from lines.runs.queue import MAX_VARIABLE_CHARACTERS
from operations.cron import is_cron
from operations.cron_words import cron_of
from operations.models import Schedule
from operations.scheduling import arm, leads_to


class ScheduleSettings(Declaration, title="Schedule"):
    """Starts the line at set times, or after another line commits."""

    cron: Annotated[str, StringConstraints(max_length=200)] = ""
    """The times, as cron's five fields or in words, such as "weekdays at 06:00"."""
    time_zone: str = "UTC"
    """The zone of those times."""
    after: LineId = ""
    """In place of times: the line that goes first."""
    variables: dict[str, Annotated[str, StringConstraints(max_length=MAX_VARIABLE_CHARACTERS)]] = {}
    """Values that take the place of the line's and the server's."""
    enabled: bool = True
    """With false, the schedule is paused."""

    @field_validator("cron")
    @classmethod
    def _as_cron(cls, times: str) -> str:
        times = " ".join(times.split())
        try:
            return times if not times or is_cron(times) else cron_of(times)
        except Refused as error:
            raise ValueError(str(error)) from None

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name not in zone_names():
            raise ValueError(f'There is no time zone "{name}".{did_you_mean(name, zone_names())}')
        return name

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if bool(self.cron) == bool(self.after):
            raise ValueError("Give either `cron` or `after`.")
        return self


class ScheduleFile(Document, title="Schedules"):
    """When a line runs by itself."""

    line: Identifier
    """The id of the line that they start."""
    schedules: list[ScheduleSettings] = Field([], max_length=200)
    """All that the line has. Their order does not count."""


class Schedules(Kind):
    key = "schedules"
    label = "Schedules"
    noun = "the schedules of"
    folder = "schedules"
    name_setting = "line"
    declaration = ScheduleFile
    models = ("operations.Schedule",)

    def names(self) -> Iterable[str]:
        return set(Schedule.objects.filter(line__in=lines_in_use()).values_list("line", flat=True))

    def stored(self, name: str) -> Data:
        return _document(name, map(_settings_of, self.rows(name)))

    def is_blank(self, document: Data) -> bool:
        return not document["schedules"]

    def read(self, data: Data) -> Data:
        document = super().read(data)
        return _document(document["line"], document.get("schedules", ()))

    def rows(self, name: str) -> QuerySet[Schedule]:
        return Schedule.objects.filter(line=name)

    def editor(self, name: str) -> str:
        last = self.rows(name).filter(edited_by__isnull=False).order_by("edited_at").last()
        return str(last.edited_by) if last else super().editor(name)

    def write(self, step: Step) -> None:
        """A schedule that stays as it is keeps the time that is due, and one that is edited keeps its last run."""
        line = line_named(step.name, "line")
        stored, wanted = list(self.rows(step.name)), list(step.document["schedules"])
        _take_pairs(stored, wanted, lambda settings: settings)
        pairs = _take_pairs(stored, wanted, lambda settings: (settings.get("cron"), settings.get("after")))
        pairs += _take_pairs(stored, wanted, lambda settings: None)
        for schedule, data in [*pairs, *((Schedule(line=line), data) for data in wanted)]:
            settings = ScheduleSettings.model_validate(data)
            schedule.after = line_named(settings.after, "schedules") if settings.after else None
            schedule.cron, schedule.time_zone = settings.cron, settings.time_zone
            schedule.variables, schedule.enabled = settings.variables, settings.enabled
            schedule.edited_by, schedule.edited_at = None, timezone.now()
            arm(schedule)
        for schedule in stored:
            schedule.delete()

    def finish(self, step: Step) -> None:
        for schedule in self.rows(step.name):
            if schedule.after and leads_to(schedule.line, schedule.after):
                circle = f'"{schedule.after_id}" runs after this line, so they would start each other for ever.'
                raise invalid(circle, "schedules")

    def remove(self, step: Step) -> None:
        self.rows(step.name).delete()


def _document(line_id: str, schedules: Iterable[Data]) -> Data:
    return {"format": FORMAT, "line": line_id, "schedules": sorted(schedules, key=json.dumps)}


def _settings_of(schedule: Schedule) -> Data:
    own = {name: getattr(schedule, name) for name in ("cron", "time_zone", "variables", "enabled")}
    return dict(canonical(ScheduleSettings.model_construct(after=schedule.after_id or "", **own)))


def _take_pairs(
    stored: list[Schedule], wanted: list[Data], likeness: Callable[[Data], object]
) -> list[tuple[Schedule, Data]]:
    """Takes from both lists those that are alike in this respect."""
    pairs = []
    for schedule in list(stored):
        own = likeness(_settings_of(schedule))
        if settings := next((each for each in wanted if likeness(each) == own), None):
            stored.remove(schedule)
            wanted.remove(settings)
            pairs.append((schedule, settings))
    return pairs
