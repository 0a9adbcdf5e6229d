"""What editors tell the checks: which access is privileged, and which must not be held together."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.models import Bounded, Silo
from findings.models.other_teams import narrowed_by, rules_in_sight
from lines.models.masking import MaskedText


class Mark(Bounded):
    """A group or permission is privileged, or was until `removed_at`."""

    concept = models.CharField(max_length=20, choices=[("group", "group"), ("permission", "permission")])
    silo = models.TextField()
    record_id = models.TextField()
    name = MaskedText("findings.sensitive.name_of_marked")
    """What the record was called when it was marked."""
    reason = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    removed_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    removed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["concept", "silo", "record_id"], condition=models.Q(removed_at=None), name="marked_once"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> models.Q:
        return Silo.seen_in(teams, "silo")

    def owning_team_id(self) -> int | None:
        return Silo.team_id_of(self.silo)


class RuleTable(models.Model):
    """One version of the rules on separation of duties. The newest holds."""

    rows = narrowed_by(rules_in_sight, models.JSONField(default=list))
    """Each with `rule`, `side`, `access`, `kind`, `silo`, `severity` and `reason`, all of them text."""
    file_name = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"rules {self.pk}"
