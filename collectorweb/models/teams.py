"""Teams, the roles that people hold in them, and the silos that belong to them."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse

from collectorweb.models.bounded import Bounded


class Team(Bounded):
    name = models.CharField(max_length=100)
    description = models.CharField(max_length=500, blank=True)
    sees_every_team = models.BooleanField(default=False)
    """Its members may read what any team has, and its lines may too."""
    sees_sensitive = models.BooleanField(default=False)
    """Its members have the right to see sensitive values."""

    route_start = "teams/<int:pk>/"

    class Meta:
        ordering = [Lower("name")]
        constraints = [models.UniqueConstraint(Lower("name"), name="team_name_in_any_case")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.pk])

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> Q:
        return Q(pk__in=teams)

    def owning_team_id(self) -> int:
        return self.pk


class Membership(Bounded):
    """One role that a person holds in a team."""

    class Origin(models.TextChoices):
        HAND = "hand", "Given by hand"
        CLAIM = "claim", "From single sign-on"

    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.HAND)

    seen_with = ("team",)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "team", "role", "origin"], name="role_held_once")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role} in {self.team}"


class Silo(Bounded):
    """A silo of the ledger that belongs to a team. One without a team has no row."""

    name = models.TextField(unique=True)
    team = models.ForeignKey(Team, models.PROTECT, related_name="silos")
    moved_at = models.DateTimeField(null=True)
    """When an admin gave it to this team. None if a line of the team was the first to load it."""
    lines = models.JSONField(default=list)
    """The ids of the lines that have loaded it, which belong to the same team."""

    seen_with = ("team",)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def beyond(cls, teams: frozenset[int]) -> "models.QuerySet[Silo]":
        return cls._base_manager.exclude(team__in=teams)

    @classmethod
    def seen_in(cls, teams: frozenset[int], *fields: str) -> Q:
        """For a `seen_by`: none of these text fields names a silo of another team."""
        hidden = cls.beyond(teams).values("name")
        return Q(*(~Q(**{f"{field}__in": hidden}) for field in fields))

    @classmethod
    def team_id_of(cls, name: str) -> int | None:
        return cls._base_manager.filter(name=name).values_list("team", flat=True).first()
