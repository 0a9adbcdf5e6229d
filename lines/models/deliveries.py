"""The outbox."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded
from lines.models.bases import Commit
from lines.models.masking import MaskedText
from lines.models.runs import Run
from lines.models.stored import in_home


class Delivery(Bounded):
    """An output of a run. Those of one line go out in the order of their commits."""

    class Status(models.TextChoices):
        STAGED = "staged", "Waiting for the commit"
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"
        DISCARDED = "discarded"

    class Wait(models.TextChoices):
        ANSWER = "answer", "It is being delivered"
        TURN = "turn", "Other deliveries to the same system go first"
        LOCK = "lock", "Another program holds a lock"

    run = models.ForeignKey(Run, models.CASCADE, related_name="deliveries")
    commit = models.ForeignKey(Commit, models.PROTECT, null=True, related_name="+")
    component = models.TextField()
    kind = models.CharField(max_length=20)
    label = MaskedText("lines.sensitive.texts.delivery_label")
    records = models.BigIntegerField()
    details = models.JSONField(default=dict)
    file = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.STAGED, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    error = MaskedText("lines.sensitive.texts.delivery_error", blank=True)
    waits_for = models.CharField(max_length=10, choices=Wait, blank=True, default="", db_default="")
    discarded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    seen_with = ("run",)
    route_start = "deliveries/<int:pk>/"

    class Meta:
        ordering = ["commit_id", "pk"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return self.label

    @property
    def system(self) -> str:
        """Where it goes, as words in a sentence. Empty for a line's own files."""
        named = (f'the {kind} "{name}"' for kind in ("connection", "destination") if (name := self.details.get(kind)))
        return next(named, "")

    @property
    def staged(self) -> Path:
        return in_home(self.file)
