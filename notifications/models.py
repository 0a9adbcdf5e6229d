"""Where notifications go, and the messages about the inbox that went or must still go there."""

import json

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.declarations.fields import IDENTIFIER_PATTERN
from collectorweb.keys import SealedField, seal, unseal
from collectorweb.models import Bounded, Team
from lines.models.lines import Line

_name = RegexValidator(IDENTIFIER_PATTERN, 'A name has letters, digits, "_", "-" or ".", and no spaces.')


class Topic(models.TextChoices):
    HELD = "held", "A run is held"
    FAILED = "failed", "A run failed"
    UNDELIVERED = "undelivered", "A delivery failed"
    INPUT = "input", "An input was empty, or its columns changed"
    MISSED = "missed", "A scheduled run did not happen"
    REPORT = "report", "A report waits for sign-off"
    PLAN = "plan", "A plan waits for approval"
    PLAN_TROUBLE = "plan_trouble", "A plan stopped, or ended with trouble"
    FINDINGS = "findings", "Findings are new or overdue"


class Channel(models.TextChoices):
    MAIL = "mail", "Mail"
    SLACK = "slack", "Slack"
    TEAMS = "teams", "Teams"
    WEBHOOK = "webhook", "Webhook"
    APPRISE = "apprise", "Apprise URL"


class Destination(Bounded):
    name = models.CharField(max_length=64, unique=True, validators=[_name])
    kind = models.CharField(max_length=20, choices=Channel, default=Channel.APPRISE)
    settings = models.JSONField(default=dict)
    """Those of its kind that are no secret."""
    address = SealedField()
    """An Apprise URL, or the secrets of another kind as JSON."""
    service = models.CharField(max_length=100)
    """Where messages go, as far as that may be shown."""
    topics = models.JSONField(default=list)
    all_lines = models.BooleanField(default=True)
    lines = models.ManyToManyField(Line, blank=True, related_name="destinations")
    """The lines that it hears of, unless it hears of all."""
    open_to_targets = models.BooleanField(default=True)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="destinations")

    seen_with = ("team",)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("destination", args=[self.pk])

    def opened_secrets(self) -> dict[str, str]:
        """Raises `WrongKey` if they were sealed with a key that is gone."""
        text = unseal(self.address).decode()
        return {"url": text} if self.kind == Channel.APPRISE else dict(json.loads(text))

    def set_secrets(self, secrets: dict[str, str]) -> None:
        self.address = seal((secrets["url"] if self.kind == Channel.APPRISE else json.dumps(secrets)).encode())

    @classmethod
    def following(cls, line_id: str) -> list["Destination"]:
        """Those that hear of some of this line's entries in the inbox. "All lines" are those that its team sees."""
        sees = models.Q(team__sees_every_team=True) | models.Q(team__lines=line_id)
        sees |= models.Q(models.Exists(Line.objects.filter(pk=line_id, team=None)))
        chosen = cls.objects.filter(sees & models.Q(all_lines=True) | models.Q(lines=line_id)).distinct()
        return [destination for destination in chosen if destination.topics]

    @property
    def topic_labels(self) -> list[str]:
        return [topic.label for topic in Topic if topic in self.topics]


class Notice(Bounded):
    class Status(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        FAILED = "failed"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="notices")
    topic = models.CharField(max_length=20, choices=Topic)
    subject = models.TextField()
    body = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)

    seen_with = ("destination",)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.subject
