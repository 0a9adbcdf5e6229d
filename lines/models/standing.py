"""Decisions that stand for later runs, and what each has covered."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import ClassVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.keys import SealedField, WrongKey, seal, unseal
from collectorweb.models import Bounded, InSight
from lines.models.bases import Placed
from lines.models.lines import Line
from lines.models.masking import for_reader
from lines.models.runs import ChangeSet, Run


@dataclass(frozen=True)
class Expectation:
    """The changes that a pattern describes, in any run."""

    kind: str
    attributes: list[str]
    """The attribute that changes, or the aligned lists that change together. None for new or deleted records."""
    is_list: bool
    rule: str
    terms: list[str]
    text: str

    def sealed(self) -> str:
        return seal(json.dumps(asdict(self)).encode())


class StandingDecisions(models.QuerySet["StandingDecision"]):
    def in_force(self) -> "StandingDecisions":
        return self.filter(ended_at=None, until__gte=timezone.localdate())


_StandingDecisionsInSight = InSight.from_queryset(StandingDecisions)


class StandingDecision(Placed, Bounded):
    """Says that one kind of change is expected in one comparison of a line. It is never edited, only ended."""

    line = models.ForeignKey(Line, models.CASCADE, related_name="standing_decisions")
    comparison = models.TextField()
    """What the comparison was called when this was decided."""
    origin = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    """The run whose report had the pattern, while that run is kept."""
    sealed_expectation = SealedField()
    """A pattern quotes values, which may have to stay encrypted."""
    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    until = models.DateField()
    """Its last day, in the server's time zone."""
    ended_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    ended_at = models.DateTimeField(null=True)

    seen_with = ("line",)
    route_start = "standing/<int:pk>/"

    objects: ClassVar = _StandingDecisionsInSight()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"standing decision {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("standing_decision", args=[self.pk])

    @cached_property
    def expectation(self) -> Expectation | None:
        """None if the master key does not open it. It then covers nothing."""
        try:
            return Expectation(**json.loads(unseal(self.sealed_expectation)))
        except WrongKey:
            return None

    @property
    def text(self) -> str:
        if self.expectation is None:
            return "A pattern that the master key does not open"
        return for_reader("lines.sensitive.texts.standing_text", self, self.expectation.text)

    @property
    def state(self) -> str:
        return "ended" if self.ended_at else "expired" if self.until < timezone.localdate() else "in force"


class Coverage(Bounded):
    """The changes of one comparison that fit a standing decision. Their rows are in a table of the run."""

    decision = models.ForeignKey(StandingDecision, models.RESTRICT, related_name="coverages")
    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="coverages")
    count = models.BigIntegerField()
    withdrawn = models.BooleanField(default=False)
    """The decision was ended before the run was signed off, so these changes are to be reviewed after all."""

    seen_with = ("decision",)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["decision", "change_set"], name="covered_once")]

    def __str__(self) -> str:
        return f"{self.count} changes covered by standing decision {self.decision_id}"
