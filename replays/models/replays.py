"""Replays that were asked for in the editor or by the API."""

import json
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded
from lines.models import Line, Run
from lines.models.stored import in_home

REPLAYS_FOLDER = "replays"


class Replay(Bounded):
    """One draft, tried on one or several past runs."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"
        CANCELLED = "cancelled"

    line = models.ForeignKey(Line, models.CASCADE, related_name="replays")
    text = models.TextField()
    """The draft as it was, as JSON."""
    fingerprint = models.CharField(max_length=64)
    """Of the parts of the draft that a run heeds."""
    variables = models.JSONField(default=dict)
    """Values that take the place of the runs' own."""
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    """Why it came to no result. What became of the draft in a run is that run's `result`."""
    cancel_requested = models.BooleanField(default=False)
    records = models.BigIntegerField(default=0)
    """How many have been read of the run that is being replayed."""
    key = SealedField()
    """Encrypts the tables of the runs that are encrypted."""
    queued_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    seen_with = ("line",)
    route_start = "replays/<int:pk>/"

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"replay {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("replay", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.text))

    @property
    def folder(self) -> Path:
        return in_home(f"{REPLAYS_FOLDER}/{self.pk}")

    @property
    def spill(self) -> Path:
        return in_home(f"spill/replay-{self.pk}")


class ReplayedRun(Bounded):
    replay = models.ForeignKey(Replay, models.CASCADE, related_name="runs")
    run = models.ForeignKey(Run, models.DO_NOTHING, db_constraint=False, related_name="+")
    """A result that has lost one of its runs must not pass for that of the others, so retention takes it whole."""
    result = models.TextField(blank=True)
    """A `Result` as JSON, once there is one."""

    seen_with = ("replay",)

    class Meta:
        ordering = ["-run_id"]

    def __str__(self) -> str:
        return f"run {self.run_id} in replay {self.replay_id}"

    @property
    def folder(self) -> Path:
        return in_home(f"{REPLAYS_FOLDER}/{self.replay_id}/{self.run_id}")
