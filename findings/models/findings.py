"""Findings, and all that has happened to them."""

from typing import Any, ClassVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone

from collectorweb.models import Bounded, InSight, Silo
from findings.models.checks import Check, CheckRevision, Severity
from findings.models.other_teams import event_values_in_sight, narrowed_by, without_names
from findings.models.withholding import WithheldWithItsCheck
from lines.models import Line, Run


class State(models.TextChoices):
    OPEN = "open"
    WAIVED = "waived"
    FIXED = "fixed"
    WITHDRAWN = "withdrawn"
    """The check no longer asks about it, and no data has shown it fixed."""


UNRESOLVED = (State.OPEN, State.WAIVED)


class FindingQuerySet(models.QuerySet["Finding"]):
    def unresolved(self) -> "FindingQuerySet":
        return self.filter(state__in=UNRESOLVED)

    def overdue(self) -> "FindingQuerySet":
        return self.filter(state=State.OPEN, due_on__lt=timezone.localdate())

    def concerning(self, concept: str, silo: str, record_id: str) -> "FindingQuerySet":
        """Those of a record of the ledger. A person's are those of their accounts too."""
        named = Subject.objects.filter(concept=concept, silo=silo, record_id=record_id).values("finding")
        found = models.Q(concept=concept, silo=silo, record_id=record_id) | models.Q(pk__in=named)
        return self.filter(found | models.Q(identity_silo=silo, identity=record_id) if concept == "identity" else found)


_FindingsInSight = InSight.from_queryset(FindingQuerySet)


class Finding(WithheldWithItsCheck, Bounded):
    """As it is now. Its events say how it was."""

    of_check = models.ForeignKey(Check, models.CASCADE, related_name="findings", db_index=False)
    key = models.CharField(max_length=32)
    """A digest of the columns that identify it."""
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    concept = models.CharField(max_length=20, blank=True)
    """With `silo` and `record_id`, the record that it is about, if it is about one."""
    silo = models.TextField(blank=True)
    record_id = models.TextField(blank=True)
    identity_silo = models.TextField(blank=True)
    identity = models.TextField(blank=True)
    """The id of the person behind it, if there is one."""
    severity = models.PositiveSmallIntegerField(choices=Severity)
    sentence = models.TextField()
    """What is wrong, in plain words."""
    together = models.TextField(blank=True)
    """What a list says after the number of findings that have this text in common."""
    facts = models.JSONField(default=dict)
    """The query's row, when it last gave one."""
    digest = models.CharField(max_length=32, blank=True)
    """Of all that the check said of it then, so that a quiet night need not read the rest."""

    first_opened_at = models.DateTimeField()
    opened_at = models.DateTimeField()
    """When it opened, or last came back after a fix."""
    reopened = models.PositiveIntegerField(default=0)
    """How often it has come back after a fix."""
    due_on = models.DateField()
    closed_at = models.DateTimeField(null=True)
    """While it is fixed or withdrawn."""
    fixed_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    """While it is fixed: the run whose load proved that."""
    waiver = models.ForeignKey("Waiver", models.SET_NULL, null=True, related_name="findings")
    """While it is waived. One that is withdrawn keeps it, in case it is found again."""
    waived_facts = models.JSONField(null=True)

    not_checked = narrowed_by(without_names, models.TextField(blank=True))
    """Why it is still open or waived, though the query no longer gives it."""
    shown_through = models.BigIntegerField(null=True)
    """Meanwhile: the ledger's last move when the query last gave it."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    owner_identity_silo = models.TextField(blank=True)
    owner_identity = models.TextField(blank=True)
    """The owner in the ledger. If a user has their mail address, that user is `owner`."""
    owner_name = models.TextField(blank=True)
    """What to call the owner of either kind. Empty if there is none."""
    assigned = models.BooleanField(default=False)
    """Someone chose the owner, so the check no longer does."""

    route_start = "findings/<int:pk>/"
    way_to_check = "of_check"

    objects: ClassVar = _FindingsInSight()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["of_check", "key"], name="one_finding_per_key")]
        indexes = [
            models.Index(
                fields=["state", "of_check", "severity", "silo", "opened_at", "due_on"], name="finding_counts"
            ),
            models.Index(fields=["state", "-severity", "due_on", "id"], name="finding_urgency"),
            models.Index(fields=["record_id"], name="finding_record"),
            models.Index(fields=["identity"], name="finding_identity"),
        ]

    def __str__(self) -> str:
        return self.sentence

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.pk])

    @property
    def is_overdue(self) -> bool:
        return self.state == State.OPEN and self.due_on < timezone.localdate()

    @property
    def access(self) -> list[dict[str, Any]]:
        """The access at fault: each with `account_silo`, `account`, `kind`, `silo`, `id`, `name` and `path`."""
        return list(filter(None, self.facts.get("access") or []))

    @property
    def paths(self) -> list[str]:
        """How it comes about, each like "ann → Finance → Approve payments"."""
        given = [self.facts.get("path"), *(held.get("path") for held in self.access)]
        return [str(path) for path in given if path]

    @classmethod
    def seen_by(cls, teams: frozenset[int]) -> models.Q:
        """Every silo that it names is in sight. One about no record could quote any, as could an editor's query."""
        hidden = Silo.beyond(teams)
        further = Subject._base_manager.filter(finding=models.OuterRef("pk"), silo__in=hidden.values("name"))
        named = Silo.seen_in(teams, "silo", "identity_silo", "owner_identity_silo") & ~models.Q(models.Exists(further))
        checks = Check.objects.alias(document=Cast("revision__text", models.JSONField()))
        shown = checks.filter(models.Q(builtin=True) | models.Q(document__shown_to_teams=True)).values("pk")
        return ~models.Q(models.Exists(hidden)) | (named & ~models.Q(silo="") & models.Q(of_check__in=shown))

    def owning_team_id(self) -> int | None:
        return Silo.team_id_of(self.silo)


class Subject(WithheldWithItsCheck, Bounded):
    """A further record that a finding concerns: an account, a group or a permission of its `access`."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="subjects")
    concept = models.CharField(max_length=20)
    silo = models.TextField()
    record_id = models.TextField()

    seen_with = ("finding",)

    class Meta:
        indexes = [models.Index(fields=["record_id"], name="subject_record")]

    def __str__(self) -> str:
        return f"{self.concept} {self.record_id}"


class Waiver(models.Model):
    """One decision, on any number of findings."""

    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    until = models.DateField()
    """Its last day."""

    def __str__(self) -> str:
        return f"waiver until {self.until}"


class Fix(Bounded):
    """Some findings of one check were handed to its line."""

    of_check = models.ForeignKey(Check, models.CASCADE, related_name="fixes")
    line = models.ForeignKey(Line, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="fixes")
    run_number = models.BigIntegerField()
    """It outlasts the run."""
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    seen_with = ("line",)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"fix {self.pk}"


class Event(WithheldWithItsCheck, Bounded):
    """A line of a finding's history. Events are only ever added."""

    class Kind(models.TextChoices):
        OPENED = "opened"
        REOPENED = "reopened", "Came back after its fix"
        RESTORED = "restored", "Found again"
        CHANGED = "changed", "Its facts changed"
        NOT_CHECKED = "not checked"
        FIXED = "fixed"
        WITHDRAWN = "withdrawn"
        WAIVED = "waived"
        WAIVER_ENDED = "waiver ended"
        ASSIGNED = "assigned", "New owner"
        DUE = "due", "New due date"
        COMMENT = "comment"
        HANDED = "handed", "Handed to a line"

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=12, choices=Kind)
    at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, blank=True)
    """The state that it led to, if it led to one."""
    text = narrowed_by(without_names, models.TextField(blank=True))
    """The comment, or the reason as a sentence."""
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    """The run whose load showed it, or proved the fix."""
    waiver = models.ForeignKey(Waiver, models.PROTECT, null=True, related_name="events")
    fix = models.ForeignKey(Fix, models.SET_NULL, null=True, related_name="events")
    revision = models.ForeignKey(CheckRevision, models.PROTECT, null=True, related_name="+", db_index=False)
    """That of the check, if an evaluation made the event."""
    values = narrowed_by(event_values_in_sight, models.JSONField(default=dict))
    """The finding's new `facts`, `sentence`, `severity`, `owner_name`, `due_on` and so on, where it changed them."""

    seen_with = ("finding",)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["kind", "at"], name="finding_event_kind")]

    def __str__(self) -> str:
        return self.get_kind_display()


class Digest(models.Model):
    """A day's message about new and overdue findings was made."""

    day = models.DateField(unique=True)
    last_event = models.BigIntegerField()

    class Meta:
        ordering = ["day"]

    def __str__(self) -> str:
        return f"digest of {self.day}"
