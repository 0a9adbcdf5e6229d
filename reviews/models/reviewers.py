"""The people who are asked in a round, their personal links, and the mail that they get."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded
from reviews.models.campaigns import Round


class Reviewer(Bounded):
    """A person of the ledger, a user, or both, in one round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="reviewers")
    number = models.PositiveIntegerField()
    """What the round's tables and acts call them. It counts from 1, and 0 stands for nobody."""
    name = models.TextField()
    mail = models.TextField(blank=True)
    """In lower case. Empty if they have no address that can be used."""
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """If they were named as a user. They then sign in, and get no personal link."""
    person = models.IntegerField(null=True)
    """Their `node` in the round's table of people."""
    identity_silo = models.TextField(blank=True)
    identity = models.TextField(blank=True)
    has_unique_id = models.BooleanField(default=False)
    """No other silo has a person with their id, so a user with that employee id is them."""
    has_left = models.BooleanField(default=False)
    """They left, or were deactivated, while the round was open."""
    links_withdrawn = models.BooleanField(default=False)
    """Their reminders have no personal link until one is sent on purpose."""

    seen_with = ("round",)

    class Meta:
        ordering = ["round_id", "number"]
        constraints = [models.UniqueConstraint(fields=["round", "number"], name="reviewer_number_once")]
        indexes = [
            models.Index(fields=["mail"], name="reviewer_mail"),
            models.Index(fields=["identity"], name="reviewer_identity"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def address(self) -> str:
        """Where their mail goes today."""
        return self.user.email if self.user else self.mail


class Link(Bounded):
    """Opens one reviewer's questions without a sign-in. Only the mail has its token."""

    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    withdrawn_at = models.DateTimeField(null=True)
    opened_at = models.DateTimeField(null=True)

    seen_with = ("reviewer",)

    def __str__(self) -> str:
        return f"link of {self.reviewer}"

    @property
    def works(self) -> bool:
        reviewer = self.reviewer
        is_wanted = reviewer.round.is_open and reviewer.round.campaign.definition.personal_links
        is_withdrawn = self.withdrawn_at is not None or reviewer.links_withdrawn or reviewer.has_left
        return is_wanted and not is_withdrawn and timezone.now() < self.expires_at


class Mail(Bounded):
    """Its text is written when it is sent, so that no link is stored."""

    class Kind(models.TextChoices):
        INVITATION = "invitation"
        AGAIN = "again", "Invitation, sent again"
        REMINDER = "reminder"
        MORE = "more", "Further questions"
        ESCALATION = "escalation"
        STARTED = "started", "To the owner: it has started"
        FAILED = "failed", "To the owner: it could not start"
        OVERDUE = "overdue", "To the owner: it is overdue"
        CLOSED = "closed", "To the owner: it has closed"

    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"
        DROPPED = "dropped", "No longer needed"

    round = models.ForeignKey(Round, models.CASCADE, related_name="mails")
    reviewer = models.ForeignKey(Reviewer, models.CASCADE, null=True, related_name="mails")
    """None is the campaign's owner."""
    kind = models.CharField(max_length=10, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    seen_with = ("round",)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display()
