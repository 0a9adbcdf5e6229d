"""A campaign, and the rounds in which it is carried out."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded, Silo, Team

if TYPE_CHECKING:
    from reviews.declaration import CampaignDefinition


class Campaign(Bounded):
    """Until it has a round, it is a draft."""

    id = models.CharField(primary_key=True, max_length=64)
    name = models.TextField()
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="campaigns")
    document = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    next_start_on = models.DateField(null=True)
    """When its next round starts by itself."""
    paused = models.TextField(blank=True)
    """Why nothing is sent, escalated, closed or started by itself until a person resumes it."""

    seen_with = ("team",)
    route_start = "reviews/campaigns/<line_id:pk>/"

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])

    @property
    def definition(self) -> "CampaignDefinition":
        """With the names that its owner and its team have now."""
        return _definition_in(self.document | {"owner": self.owner.username, "team": str(self.team or "")})

    @property
    def latest_round(self) -> "Round | None":
        return self.rounds.order_by("number").last()

    def lock(self) -> None:
        """Inside a transaction: waits for others that change it or start a round, and reads it again."""
        self.refresh_from_db(from_queryset=Campaign._base_manager.select_for_update(no_key=True))

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> models.Q:
        """A silo may have gone to another team since a round froze it."""
        beyond = FrozenSilo._base_manager.filter(name__in=Silo.beyond(teams).values("name"))
        return super().seen_by(teams) & ~models.Q(models.Exists(beyond.filter(round__campaign=models.OuterRef("pk"))))


class Round(Bounded):
    """One review of the access of one day. Its items are tables in `folder`, which never change."""

    class State(models.TextChoices):
        STARTING = "starting"
        FAILED = "failed", "Could not start"
        OPEN = "open"
        CLOSED = "closed"

    UNFINISHED = (State.STARTING, State.OPEN)

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.STARTING)
    error = models.TextField(blank=True)
    """Why it could not start."""
    document = models.JSONField()
    """The campaign's definition when it started."""
    started_at = models.DateTimeField(default=timezone.now)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None if it started by itself."""
    due_on = models.DateField()
    escalated_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    through = models.BigIntegerField(default=0)
    """The ledger's last move when it started."""
    loads = models.JSONField(default=list)
    """Those that it rests on, as the view `loads` gives them."""
    warnings = models.JSONField(default=list)
    """Why those loads may have been out of date."""
    folder = models.TextField(blank=True)
    sealed_key = SealedField(blank=True)
    checksums = models.JSONField(default=dict)
    """The SHA-256 of each of its tables."""
    items = models.PositiveIntegerField(default=0)
    questions = models.PositiveIntegerField(default=0)

    last_act = models.PositiveIntegerField(default=0)
    revocations_through = models.PositiveIntegerField(default=0)
    """The last act that its revocations take into account."""
    tended_on = models.DateField(null=True)
    """The last day on which its reminders, escalation and leavers were seen to."""

    seen_with = ("campaign",)

    class Meta:
        ordering = ["campaign_id", "-number"]
        constraints = [models.UniqueConstraint(fields=["campaign", "number"], name="round_number_once")]

    def __str__(self) -> str:
        return f"{self.campaign}, round {self.number}"

    def get_absolute_url(self) -> str:
        return self.campaign.get_absolute_url()

    @property
    def definition(self) -> "CampaignDefinition":
        """As it started. The owner and the settings for mail are those that the campaign has now."""
        return _definition_in(self.document)

    @property
    def is_open(self) -> bool:
        return self.state == Round.State.OPEN

    @property
    def last_day(self) -> date:
        """After it, the round closes whatever is still undecided."""
        return self.due_on + timedelta(days=self.definition.days_of_grace)

    @property
    def previous(self) -> "Round | None":
        return Round._base_manager.filter(campaign=self.campaign_id, number__lt=self.number).order_by("number").last()

    def lock(self) -> None:
        """Inside a transaction: waits for others that decide in it or change it, and reads it again."""
        self.refresh_from_db(from_queryset=Round._base_manager.select_for_update(no_key=True))


class FrozenSilo(Bounded):
    """A silo of which a round's tables have records."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="silos")
    name = models.TextField()

    seen_with = ("round",)

    def __str__(self) -> str:
        return self.name


def _definition_in(document: object) -> "CampaignDefinition":
    from reviews.declaration import CampaignDefinition  # pydantic takes long to import.

    return CampaignDefinition.model_validate(document)
