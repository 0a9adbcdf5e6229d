"""Plans, what people decided on them, and the requests that a line has sent. Their rows are in the data folder."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded
from connections.models import MAX_IDENTIFIER
from lines.models import Line, Revision, Run
from lines.models.masking import MaskedText
from lines.models.stored import in_home


class Status(models.TextChoices):
    """Of one operation. Those from `DONE` to `UNKNOWN` are the results that a package gives."""

    PENDING = "pending", "To do"
    LEFT_OUT = "left_out", "Left out"
    DISMISSED = "dismissed"
    SKIPPED = "skipped"
    """It needs one that is not done, and will not be."""
    DONE = "done"
    ALREADY_SO = "already_so", "Already so"
    CONFLICT = "conflict"
    FAILED = "failed"
    REFUSED = "refused"
    UNKNOWN = "unknown", "Outcome unknown"


ACHIEVED = frozenset({Status.DONE, Status.ALREADY_SO})
SETTLED = ACHIEVED | {Status.DISMISSED}
"""Nothing is owed on these."""


class Plan(Bounded):
    """What one run wants changed on one connection, or the reverse of another plan."""

    class State(models.TextChoices):
        DRY = "dry", "Dry run"
        STAGED = "staged", "Waiting for its held run"
        ABANDONED = "abandoned", "Its run did not commit"
        EMPTY = "empty", "Nothing to change"
        WAITING = "waiting", "Waiting for approval"
        APPROVED = "approved"
        """It waits for a worker, or for its next attempt."""
        APPLYING = "applying", "Being applied"
        STOPPED = "stopped"
        APPLIED = "applied"
        TROUBLED = "troubled", "Ended with trouble"
        REJECTED = "rejected"
        SUPERSEDED = "superseded"

    line = models.ForeignKey(Line, models.PROTECT, related_name="plans")
    scope = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="plans")
    """None for an undo, and once the run is past its time."""
    run_number = models.BigIntegerField(null=True)
    revisions = models.ManyToManyField(Revision, related_name="plans")
    """Of its line and the lines that this called."""
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """Whose grant it needs. None is the command line."""
    connection = models.CharField(max_length=MAX_IDENTIFIER)
    """The identifier, as text so that it outlives the connection."""
    package = models.CharField(max_length=20)
    system = models.TextField()
    """Where the connection led when the plan was made."""
    most_operations = models.PositiveIntegerField(default=0)
    """The connection's bound at that time, if it had one."""

    state = models.CharField(max_length=10, choices=State, db_index=True)
    version = models.PositiveIntegerField(default=1)
    """Rises when operations are left out, taken in or dismissed. An approval names the one that it is for."""
    is_current = models.BooleanField(default=False, db_index=True)
    """No newer plan has taken over what it still owes."""
    follows = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    """The plan whose unfinished work it took over."""
    undoes = models.ForeignKey("self", models.PROTECT, null=True, related_name="undos")
    caution = models.TextField(blank=True)
    """Why a person must look at it, however small it is."""

    operations = models.PositiveIntegerField(default=0)
    kinds = models.JSONField(default=dict)
    """Its operations, counted by action."""
    counts = models.JSONField(default=dict)
    """Its operations, counted by `Status`."""
    owed = models.PositiveIntegerField(default=0)
    """How many are neither achieved nor dismissed."""
    lost = models.PositiveIntegerField(default=0)
    """For an undo: how many of the other plan's operations it cannot undo, or not wholly."""

    token = models.UUIDField(default=uuid.uuid4, unique=True)
    """Names its folder, and is part of its operations' keys."""
    key = SealedField(blank=True)
    tables = models.JSONField(default=dict)
    """`operations`, `wishes`, `outcomes` and `lost`, as far as it has them, each with its `file` and `sha256`."""
    rounds = models.PositiveIntegerField(default=0)
    """How many times its journal has become a table of outcomes."""

    created_at = models.DateTimeField(default=timezone.now)
    committed_at = models.DateTimeField(null=True)
    approved_at = models.DateTimeField(null=True)
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    unattended = models.BooleanField(default=False)
    """The connection's settings approved it."""
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    """How many in a row have met a passing fault."""
    stop_requested = models.BooleanField(default=False)
    tried_again_after = models.PositiveIntegerField(default=0)
    """How many rows its outcomes had when someone last asked for the unsuccessful operations to be tried again."""
    error = MaskedText("plans.sensitive.message", blank=True)
    """Why it is stopped or superseded, or waits for another attempt."""

    seen_with = ("line",)
    route_start = "plans/<int:pk>/"

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"plan {self.pk}"

    def get_absolute_url(self) -> str:
        return f"/plans/{self.pk}/"

    @property
    def folder(self) -> Path:
        return in_home(f"plans/{self.token.hex}")

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def pending(self) -> int:
        """How many operations an approval would send, or are still to go."""
        return int(self.counts.get(Status.PENDING, 0))

    def lock(self) -> None:
        """Inside a transaction: waits for others that change this line or its plans, and reads it again."""
        self.line.lock()
        self.refresh_from_db()


ACTIVE = (Plan.State.APPROVED, Plan.State.APPLYING)


class Decision(Bounded):
    """One thing that somebody decided on a plan. They are only ever added."""

    class Kind(models.TextChoices):
        LEFT_OUT = "left_out", "Left out"
        TAKEN_IN = "taken_in", "Taken back in"
        DISMISSED = "dismissed"
        APPROVED = "approved"
        REJECTED = "rejected"
        STOPPED = "stopped"
        RESUMED = "resumed"
        TRIED_AGAIN = "tried_again", "Tried again"
        UNDO_ASKED = "undo_asked", "Asked for"
        RESTORED = "restored", "Restored from a backup"

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=12, choices=Kind)
    positions = models.JSONField(default=list)
    """The operations that were left out, taken in or dismissed."""
    identities = SealedField(blank=True)
    """What finds the same operations in the line's later plans, as a JSON list of digests."""
    reason = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    """None is the command line, unless it is `automatic`."""
    automatic = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)
    first_made_on = models.BigIntegerField(null=True)
    """The number of an earlier plan, if the decision has come along with the operations."""

    seen_with = ("plan",)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} on plan {self.plan_id}"

    @property
    def who(self) -> str:
        return "Collectorweb" if self.automatic else str(self.author or "the command line")


class SentRequests(Bounded):
    """Points to the table of the last requests that a line sent for each record. It holds only digests."""

    line = models.ForeignKey(Line, models.PROTECT, related_name="+")
    connection = models.CharField(max_length=MAX_IDENTIFIER)
    file = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    key = SealedField()

    seen_with = ("line",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["line", "connection"], name="one_table_of_sent_requests")]
        verbose_name = verbose_name_plural = "sent requests"

    def __str__(self) -> str:
        return self.file
