"""Saved queries, and rules and decisions on owners. The ledger's records are in its loads, never in the database."""

import uuid

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.models import Bounded, Silo
from collectorweb.roles import ACTING_ROLES, Role, roles_of
from ledger.rules import RuleSet


class SavedQuery(models.Model):
    """Everyone who reads the ledger can see and run it."""

    name = models.CharField(max_length=100, unique=True)
    description = models.CharField(max_length=500, blank=True)
    sql = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    version = models.PositiveIntegerField(default=1)
    """Tells a change that was made meanwhile."""
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('ledger_query')}?saved={self.pk}"

    def may_be_changed_by(self, user: User) -> bool:
        roles = roles_of(user)
        return Role.ADMIN in roles or (self.author_id == user.pk and bool(roles & ACTING_ROLES))


class OwnerEntry(Bounded):
    """A silo's matching rules as someone saved them, or one decision on some of its accounts.

    An entry is never changed, so that earlier days keep their answers. A later one takes its place.
    """

    class Kind(models.TextChoices):
        RULES = "rules"
        PERSONAL = "personal"
        SERVICE = "service"
        SHARED = "shared"
        UNKNOWN = "unknown"
        """The accounts are not those of the person whom a rule or the load names, and go to the queue."""
        UNDO = "undo"
        """The load and the rules count again."""

    number = models.PositiveIntegerField(unique=True)
    """One more than the last, so that of two entries that are made at once only one is stored."""
    token = models.UUIDField(default=uuid.uuid4)
    """Names the derived tables that rest on it. After a restore, its number may be given anew."""
    at = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None is the command line."""
    kind = models.CharField(max_length=10, choices=Kind, db_index=True)
    silo = models.TextField()
    rules = models.JSONField(default=dict)
    accounts = models.JSONField(default=dict)
    """The id of each, with the identity that its load named at the time."""
    owner_silo = models.TextField(blank=True)
    owner_id = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"{'Rules' if self.rules else 'Decision'} {self.number}"

    @property
    def rule_set(self) -> RuleSet:
        return RuleSet.from_data(self.rules)

    @property
    def author_name(self) -> str:
        return self.author.username if self.author else "the command line"

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> models.Q:
        return Silo.seen_in(teams, "silo", "owner_silo")

    def owning_team_id(self) -> int | None:
        return Silo.team_id_of(self.silo)
