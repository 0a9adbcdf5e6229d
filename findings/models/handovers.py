"""What has become of the findings that were handed to a line, and the evidence packs that were made."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded
from findings.models.findings import Finding, Fix
from findings.models.withholding import WithheldWithItsCheck
from lines.models.masking import MaskedText


class Progress(models.TextChoices):
    RUNNING = "running", "Its line is running"
    HELD = "held", "Its run is held"
    WAITING = "waiting", "Its plan waits for approval"
    APPLYING = "applying", "Being applied"
    NOT_APPLIED = "not applied", "Not applied"
    APPLIED = "applied", "Applied, and waiting for the next load"
    STILL_THERE = "still there", "Applied, but still there"
    NO_CHANGE = "no change", "Its line changed nothing"
    PASSED_ON = "passed on", "Passed on by its line"
    DROPPED = "dropped", "No longer asked for"


UNDER_WAY = (Progress.RUNNING, Progress.HELD, Progress.WAITING, Progress.APPLYING)
UNFINISHED = (*UNDER_WAY, Progress.NOT_APPLIED)
"""Every run of the line gets these again."""


class Handover(WithheldWithItsCheck, Bounded):
    """One finding of a `Fix`."""

    fix = models.ForeignKey(Fix, models.CASCADE, related_name="handovers")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="handovers")
    is_current = models.BooleanField(default=True)
    """The finding has neither been handed over again nor come back since."""
    reopened = models.PositiveIntegerField()
    """The finding's own count, when it was handed over."""
    progress = models.CharField(max_length=12, choices=Progress, default=Progress.RUNNING, db_index=True)
    words = MaskedText("findings.sensitive.handover_words", blank=True)
    """More about the progress, such as the server's words."""
    run_number = models.BigIntegerField()
    """The last run that got it."""
    plan_number = models.BigIntegerField(null=True)
    applied_at = models.DateTimeField(null=True)

    seen_with = ("finding", "fix")

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["finding"], condition=models.Q(is_current=True), name="one_current_handover"
            )
        ]

    def __str__(self) -> str:
        return self.get_progress_display()

    @property
    def record_key(self) -> str:
        """What the line knows the finding by. One that has come back is new to it, and gets a new ticket."""
        return f"{self.finding_id}.{self.reopened}" if self.reopened else str(self.finding_id)


class Pack(models.Model):
    """An evidence pack was made. Only the hash of its manifest is kept, by which a copy can be shown to be true."""

    first_day = models.DateField()
    last_day = models.DateField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    manifest_sha256 = models.CharField(max_length=64, db_index=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"evidence from {self.first_day} to {self.last_day}"
