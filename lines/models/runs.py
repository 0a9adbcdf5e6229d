"""Runs, and the comparisons that they made."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded
from lines.models.bases import Placed, Snapshot
from lines.models.lines import Line, Revision
from lines.models.masking import MaskedJSON, MaskedText, for_reader
from lines.models.stored import in_home, name_in_home, stored_table

if TYPE_CHECKING:
    from lines.engine.tables import TableFile


class Run(Bounded):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        HELD = "held"
        FAILED = "failed"
        CANCELLED = "cancelled"
        REJECTED = "rejected"
        SUPERSEDED = "superseded"

    class Trigger(models.TextChoices):
        PAGE = "page", "a person"
        COMMAND = "command", "the command line"
        API = "api", "the API"
        SCHEDULE = "schedule", "a schedule"
        LINE = "line", "another line's commit"

    line = models.ForeignKey(Line, models.PROTECT, related_name="runs")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="runs")
    called = models.ManyToManyField(Revision, related_name="calling_runs")
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED, db_index=True)
    trigger = models.CharField(max_length=10, choices=Trigger, default=Trigger.PAGE)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    variables = models.JSONField(default=dict)
    scope = models.TextField(blank=True)
    as_of = models.DateTimeField(null=True)
    dry_run = models.BooleanField(default=False)
    force = models.BooleanField(default=False)

    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    machine = models.CharField(max_length=255, blank=True)
    cancel_requested = models.BooleanField(default=False)
    seen_commit = models.BigIntegerField(default=0)
    """The line's last commit when the run began."""

    error = MaskedText("lines.sensitive.texts.run_error", blank=True)
    records = models.BigIntegerField(default=0)
    """How many the starting source emitted."""
    events = MaskedJSON("lines.sensitive.texts.run_events", default=dict)
    """The logged events, counted by name."""
    components = models.JSONField(default=list)
    """Each with `path`, `type`, `name`, `in`, `out` and `seconds`."""
    schemas = models.JSONField(default=dict)
    """What each source gave, by its path."""
    inputs = models.JSONField(default=list)
    """Each file with `name`, `size` and `sha256`."""
    notes = MaskedJSON("lines.sensitive.texts.run_notes", default=list)
    holds = MaskedJSON("lines.sensitive.texts.run_holds", default=list)
    """Each with the filter's `path`, the `reason` and any `cause`. A dry or forced run keeps them too."""
    retired_paths = models.JSONField(default=list)
    key = SealedField(blank=True)
    """Encrypts the run's tables."""

    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    decision_reason = models.TextField(blank=True)
    committed_at = models.DateTimeField(null=True)

    seen_with = ("line",)
    route_start = "runs/<int:pk>/"

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["line"], condition=models.Q(status="running"), name="one_run_at_a_time")
        ]

    def __str__(self) -> str:
        return f"run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)

    @property
    def gave_its_keys_to_the_base(self) -> bool:
        """A reviewer has said that its new and deleted records are the same ones."""
        return self.status == self.Status.SUPERSEDED and self.decided_at is not None

    @property
    def folder(self) -> Path:
        return in_home(f"runs/{self.pk}")

    @property
    def spill(self) -> Path:
        return in_home(f"spill/{self.pk}")

    @property
    def log_file(self) -> Path:
        return self.folder / "log.txt"

    def events_table(self) -> "TableFile | None":
        if not self.events:
            return None
        return for_reader(
            "lines.sensitive.tables.events", self, stored_table(name_in_home(self.folder / "events.parquet"), self.key)
        )

    def summary(self) -> dict[str, Any]:
        changes: dict[str, dict[str, int]] = {}
        for change_set in self.change_sets.all():
            before = changes.get(change_set.path, {})
            changes[change_set.path] = {kind: before.get(kind, 0) + n for kind, n in change_set.counts.items()}
        outcome = {"run": self.pk, "status": self.status, "error": self.error or None}
        return outcome | {"records": self.records, "events": self.events, "changes": changes}


class ChangeSet(Placed, Bounded):
    """One comparison of a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="change_sets")
    new = models.BigIntegerField()
    changed = models.BigIntegerField()
    deleted = models.BigIntegerField()
    unchanged = models.BigIntegerField()
    changed_attributes = models.JSONField(default=dict)
    file = models.CharField(max_length=200, blank=True)
    """The table of changes. There is none if nothing changed."""
    base = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    """What the records were compared with."""
    next_base = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="change_sets")
    """What the run's commit makes the base, if that moves."""
    disputed_keys = models.BigIntegerField(default=0)
    """How many keys were not compared, as their records disagree."""
    settled_keys = models.BigIntegerField(default=0)
    """How many had records that disagree, and a winner."""
    former_keys_file = models.CharField(max_length=200, blank=True)
    """The table of the records that the base had under another key, if there are any."""
    lookalike_keys = models.BigIntegerField(default=0)
    """How many new records pair up with deleted ones, once leading zeros and letter case are set aside."""
    lookalikes_file = models.CharField(max_length=200, blank=True)

    seen_with = ("run",)

    class Meta:
        ordering = ["pk"]

    @property
    def counts(self) -> dict[str, int]:
        return {"new": self.new, "changed": self.changed, "deleted": self.deleted, "unchanged": self.unchanged}

    def table(self) -> "TableFile | None":
        """Without the values that are hidden from the present sight."""
        return (
            for_reader("lines.sensitive.tables.changes", self, stored_table(self.file, self.run.key))
            if self.file
            else None
        )
