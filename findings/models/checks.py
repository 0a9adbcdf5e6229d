"""A check, its immutable revisions, and the log of its evaluations.

Django keeps the name `check` for itself, so a reference to one is called `of_check`.
"""

import json
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.bounding.sights import ledger_is_narrowed
from findings.models.other_teams import count_in_sight, narrowed_by, runs_in_sight, without_names
from findings.models.withholding import withheld_checks
from lines.models.masking import MaskedText

if TYPE_CHECKING:
    from findings.declaration import CheckDefinition


class Severity(models.IntegerChoices):
    LOW = 1, "low"
    MEDIUM = 2, "medium"
    HIGH = 3, "high"
    CRITICAL = 4, "critical"

    @classmethod
    def named(cls, label: str) -> "Severity":
        return cls[label.upper()]


class Check(models.Model):
    """It is never deleted, as its history is evidence. `title` and `enabled` repeat those of `revision`."""

    id = models.CharField(primary_key=True, max_length=64)
    title = models.TextField()
    enabled = models.BooleanField(default=True)
    builtin = models.BooleanField(default=False)
    tuning = models.JSONField(default=dict)
    """For a built-in check: the settings in which it differs from the one that the release brings."""
    shipped = models.CharField(max_length=64, blank=True)
    """For a built-in check: the SHA-256 of the file that it was last made from."""
    revision = models.ForeignKey("CheckRevision", models.PROTECT, null=True, related_name="+")
    evaluation = models.ForeignKey("Evaluation", models.SET_NULL, null=True, related_name="+")
    """The newest."""
    seen_through = models.BigIntegerField(default=0)
    """The ledger's last move when it was last evaluated, or found to need no evaluation."""
    shown_through = models.BigIntegerField(default=0)
    """The ledger's last move when its query last gave an answer."""

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("check", args=[self.id])

    @property
    def current(self) -> "CheckRevision":
        """`revision`, which is null only inside the transaction that makes the check."""
        assert self.revision
        return self.revision

    @property
    def definition(self) -> "CheckDefinition":
        return self.current.definition

    @property
    def not_checked(self) -> str:
        """Why its findings, or the lack of any, cannot be trusted. Empty if they can."""
        if not self.enabled:
            return "It is switched off."
        if self.pk in withheld_checks():
            return "Its findings are hidden from you, as it may read sensitive attributes."
        if not self.builtin and ledger_is_narrowed() and not self.definition.shown_to_teams:
            return "Its findings are hidden from you, as its query may quote the silos of other teams."
        if self.evaluation is None:
            return "It has not been evaluated yet."
        if self.evaluation.revision_id != self.revision_id:
            return "It has not been evaluated since it was changed."
        if (day := timezone.localdate(self.evaluation.at)) < timezone.localdate() - timedelta(days=1):
            return f"It has not been evaluated since {day}."
        return self.evaluation.not_checked

    def lock(self) -> None:
        """Inside a transaction: waits for others that change this check or its findings, and reads it again."""
        self.refresh_from_db(from_queryset=Check.objects.select_for_update(no_key=True))


class CheckRevision(models.Model):
    """A check as it was from `created_at` until its next revision. Switching it on or off makes one too."""

    class Change(models.TextChoices):
        CREATED = "created"
        EDITED = "edited"
        UPGRADED = "upgraded", "Upgraded by a release"
        SWITCHED_OFF = "switched off"
        SWITCHED_ON = "switched on"
        ENCRYPTED = "encrypted", "Use of encrypted loads changed"

    of_check = models.ForeignKey(Check, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    change = models.CharField(max_length=12, choices=Change)
    hash = models.CharField(max_length=64)
    text = models.TextField()
    """The whole document as JSON. It is text because PostgreSQL would reorder the keys of a JSON column."""
    enabled = models.BooleanField(default=True)
    reads_encrypted = models.BooleanField(default=False)
    """An admin has agreed that what it finds in encrypted loads is stored in the database, in the clear."""
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None is a release, or the command line."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["of_check", "number"], name="check_revision_number_once")]

    def __str__(self) -> str:
        return f"revision {self.number}"

    @property
    def document(self) -> dict[str, Any]:
        return dict(json.loads(self.text))

    @cached_property
    def definition(self) -> "CheckDefinition":
        from findings.declaration import CheckDefinition

        return CheckDefinition.model_validate(self.document)


class Evaluation(models.Model):
    """One time that a check was tried on the ledger. There is one a day at least, while it is on."""

    of_check = models.ForeignKey(Check, models.CASCADE, related_name="evaluations")
    revision = models.ForeignKey(CheckRevision, models.CASCADE, related_name="evaluations")
    at = models.DateTimeField(db_index=True)
    not_checked = narrowed_by(without_names, MaskedText("findings.sensitive.evaluation_doubt", blank=True))
    """Why it could prove no fix. Empty if it was checked."""
    found = narrowed_by(count_in_sight, models.PositiveIntegerField(null=True))
    """The query's rows. None if it gave no answer. On stale loads it gives one, and opens findings."""
    opened = narrowed_by(count_in_sight, models.PositiveIntegerField(default=0))
    """Those that reopened too."""
    fixed = narrowed_by(count_in_sight, models.PositiveIntegerField(default=0))
    withdrawn = narrowed_by(count_in_sight, models.PositiveIntegerField(default=0))
    runs = narrowed_by(runs_in_sight, models.JSONField(default=list))
    """The numbers of the runs whose loads it read."""
    inputs = models.CharField(max_length=64)
    """A digest of all that its outcome rests on."""
    seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"evaluation of {self.of_check_id}"
