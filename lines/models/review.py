"""What reviewers decided. No row here holds a record's values in clear, as they may have to stay encrypted."""

from contextlib import suppress

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.keys import SealedField, WrongKey, unseal
from collectorweb.models import Bounded
from lines.models.masking import for_reader
from lines.models.runs import ChangeSet, Run


class Decision(Bounded):
    """On one pattern or one record. Decisions are only ever added, and the last on a subject stands."""

    class Verdict(models.TextChoices):
        ACCEPTED = "accepted"
        FLAGGED = "flagged"

    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="decisions")
    pattern = models.CharField(max_length=60, blank=True)
    row = models.BigIntegerField(null=True)
    """The record's place in the table of changes, from 0."""
    sealed_subject = SealedField(blank=True, default="")
    """What a flag is on, in words, so that the inbox need not open the run's tables."""
    verdict = models.CharField(max_length=10, choices=Verdict)
    comment = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    seen_with = ("change_set",)
    route_start = "flags/<int:pk>/"

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.verdict} by {self.author}"

    @property
    def subject(self) -> str:
        return self.own_subject or ("A group of records" if self.pattern else "A record")

    @property
    def own_subject(self) -> str:
        """Empty if it cannot be read, or may quote a value that is hidden from the present sight."""
        with suppress(WrongKey):
            if self.sealed_subject:
                return for_reader("lines.sensitive.texts.flag_subject", self, unseal(self.sealed_subject).decode())
        return ""


class Clearing(Bounded):
    """Says that a flag has been followed up. The flag itself stays in the report."""

    flag = models.OneToOneField(Decision, models.CASCADE, related_name="clearing")
    comment = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    seen_with = ("flag",)

    def __str__(self) -> str:
        return f"cleared by {self.author}"


class SignOff(Bounded):
    """Closes the review of a committed run, or acknowledges a failed one."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="sign_off")
    comment = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    seen_with = ("run",)

    def __str__(self) -> str:
        return f"sign-off of run {self.run_id}"
