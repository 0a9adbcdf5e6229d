"""What was done with a round's items, and the access that is to go."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded
from reviews.models.campaigns import Round


class Choice(models.TextChoices):
    UNDECIDED = "undecided"
    KEEP = "keep"
    REVOKE = "revoke"


class Act(Bounded):
    """One decision or handing over, of any number of items. Acts are only added, and an item's last one counts."""

    class Kind(models.TextChoices):
        KEEP = "keep", "Kept"
        REVOKE = "revoke", "Revoked"
        UNDECIDED = "undecided", "Took the decision back"
        PASSED = "passed", "Passed on"
        TAKEN_BACK = "taken back", "Took back what was passed on"
        REASSIGNED = "reassigned", "Reassigned by the campaign's owner"
        ESCALATED = "escalated", "Escalated after the due date"
        LEFT = "left", "Handed over, as the reviewer has left"

    round = models.ForeignKey(Round, models.CASCADE, related_name="acts", db_index=False)
    number = models.PositiveIntegerField()
    """It counts from 1 in its round, without a gap."""
    kind = models.CharField(max_length=10, choices=Kind)
    items = models.TextField()
    """The numbers of its items as ranges, such as "4 7-19"."""
    reviewer = models.PositiveIntegerField()
    """The number of the reviewer who had them."""
    to = models.PositiveIntegerField(null=True)
    """The number of the one who has them afterwards, if they change hands."""
    together = models.BooleanField(default=False)
    """It was a decision on a group."""
    comment = models.TextField(blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    """Who was signed in. A reviewer's act without one came through a personal link."""
    at = models.DateTimeField(default=timezone.now)

    seen_with = ("round",)

    class Meta:
        ordering = ["round_id", "number"]
        constraints = [models.UniqueConstraint(fields=["round", "number"], name="act_number_once")]

    def __str__(self) -> str:
        return self.get_kind_display()


class Revocation(Bounded):
    """An item whose last decision is to revoke it. The check on revoked access looks for these in the ledger."""

    CHECK = "revoked-access"

    round = models.ForeignKey(Round, models.CASCADE, related_name="revocations", db_index=False)
    item = models.PositiveIntegerField()
    account_silo = models.TextField()
    account = models.TextField()
    kind = models.CharField(max_length=10)
    silo = models.TextField()
    record_id = models.TextField()
    finding_key = models.CharField(max_length=32, db_index=True)
    decided_by = models.TextField()
    decided_at = models.DateTimeField()
    kept_too = models.TextField(blank=True)
    """The names of what was kept, and goes with it all the same."""
    overruled_in = models.ForeignKey(Round, models.SET_NULL, null=True, related_name="overruled")
    """The later round in which the same access was kept."""
    gone_at = models.DateTimeField(null=True)
    """When a load first showed it gone."""
    gone_by_run = models.BigIntegerField(null=True)

    seen_with = ("round",)

    class Meta:
        ordering = ["round_id", "item"]
        constraints = [models.UniqueConstraint(fields=["round", "item"], name="item_revoked_once")]

    def __str__(self) -> str:
        return f"revocation of item {self.item}"
