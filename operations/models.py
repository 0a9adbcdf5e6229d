"""When lines run by themselves, and the workers that are there to run them."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded
from lines.models.lines import Line
from lines.models.runs import Run
from operations.cron_words import words_of


class Schedule(Bounded):
    """Starts a line at the times of `cron`, or else `after` another line commits."""

    line = models.ForeignKey(Line, models.CASCADE, related_name="schedules")
    cron = models.CharField(max_length=200, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    after = models.ForeignKey(Line, models.CASCADE, null=True, blank=True, related_name="followers")
    variables = models.JSONField(default=dict)
    enabled = models.BooleanField(default=True)
    edited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    edited_at = models.DateTimeField(default=timezone.now)

    next_at = models.DateTimeField(null=True)
    seen_commit = models.BigIntegerField(default=0)
    """The last commit of `after` that it has acted on."""
    last_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    missed_at = models.DateTimeField(null=True)
    """The last time at which the line should have run and did not."""
    missed_reason = models.TextField(blank=True)
    """Empty once a person has seen it, or the line has started on time again."""

    seen_with = ("line", "after")
    route_start = "schedules/<int:pk>/"

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.cron} ({self.time_zone})" if self.cron else f"after {self.after_id}"

    @property
    def words(self) -> str:
        return words_of(self.cron)

    @property
    def variable_pairs(self) -> list[tuple[str, str]]:
        """For templates, in which a variable named `items` would hide the method."""
        return list(self.variables.items())


class WorkerCluster(models.Model):
    """The workers of one `serve` or `qcluster`, as it last reported them."""

    SILENCE_LIMIT = timedelta(minutes=1)

    id = models.UUIDField(primary_key=True)
    machine = models.CharField(max_length=255)
    process = models.PositiveIntegerField()
    workers = models.PositiveIntegerField()
    started_at = models.DateTimeField()
    answered_at = models.DateTimeField()
    restarts = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["machine", "started_at"]

    def __str__(self) -> str:
        return f"{self.machine}, process {self.process}"

    @property
    def is_alive(self) -> bool:
        return self.answered_at > timezone.now() - self.SILENCE_LIMIT
