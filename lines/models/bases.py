"""Base snapshots: immutable tables, the pointers to them, and the log of every move of a pointer."""

import json
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone

from collectorweb.keys import SealedField
from collectorweb.models import Bounded
from lines.models.lines import Line
from lines.models.masking import for_reader
from lines.models.stored import stored_table

if TYPE_CHECKING:
    from lines.engine.tables import TableFile


class Snapshot(models.Model):
    """A table that is, was, or is waiting to be a base."""

    file = models.CharField(max_length=200)
    checksum = models.CharField(max_length=64)
    key = SealedField(blank=True)
    records = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    removed_at = models.DateTimeField(null=True)
    """When its file was removed, as nothing that is kept needed it any more."""

    def __str__(self) -> str:
        return self.file

    def table(self) -> "TableFile":
        """Without the values that are hidden from the present sight."""
        return for_reader("lines.sensitive.tables.base", self, self.unmasked_table())

    def unmasked_table(self) -> "TableFile":
        from lines.engine.tables import UnreadableTable

        if self.removed_at:
            raise UnreadableTable(f"The stored table {self.file} was past its time, and has been removed.")
        return stored_table(self.file, self.key)

    def verified_table(self) -> "TableFile":
        """With every value. Raises `UnreadableTable` unless the file is as it was written."""
        from lines.engine.tables import UnreadableTable

        table = self.unmasked_table()
        if table.checksum() != self.checksum:
            raise UnreadableTable(f"The stored table {self.file} is damaged. Restore it from a backup.")
        return table


class Commit(Bounded):
    """One moment at which the bases of a line and scope moved. Commits are only ever added."""

    class Kind(models.TextChoices):
        RUN = "run"
        ROLLBACK = "rollback"
        CLEAR = "clear"
        IMPORT = "import"
        KEY_CHANGE = "key change"

    line = models.ForeignKey(Line, models.CASCADE, related_name="commits")
    scope = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=Kind)
    run = models.ForeignKey("Run", models.SET_NULL, null=True, related_name="commits")
    """The run that committed, that a rollback went back to, or whose keys the base took, while that run is kept."""
    compared_nothing = models.BooleanField(default=False)
    """Its run had an empty input, so what other runs have found still holds."""
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    reason = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    seen_with = ("line",)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} of {self.line_id}"


class Placed(models.Model):
    """Names a base within its line."""

    path = models.TextField()
    """The filter's path of ids, such as `diff` or `call/diff`."""
    scopes_text = models.TextField()
    """The scope of each line on that path, the top one first, as JSON."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        scopes = " / ".join(filter(None, self.scopes))
        return f"{self.path} ({scopes})" if scopes else self.path

    @property
    def scopes(self) -> tuple[str, ...]:
        return tuple(json.loads(self.scopes_text))

    @property
    def place(self) -> tuple[str, str]:
        return self.path, self.scopes_text


class Move(Placed, Bounded):
    commit = models.ForeignKey(Commit, models.CASCADE, related_name="moves")
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="moves")
    """None if the base was removed."""

    seen_with = ("commit",)


class BaseSnapshot(Placed, Bounded):
    """The base as it is now: where its last `Move` left it."""

    line = models.ForeignKey(Line, models.CASCADE, related_name="bases")
    scope = models.TextField(blank=True)
    """The top line's scope."""
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, related_name="bases")
    commit = models.ForeignKey(Commit, models.PROTECT, related_name="+")

    seen_with = ("line",)

    class Meta:
        ordering = ["path", "scopes_text"]
        constraints = [models.UniqueConstraint(fields=["line", "path", "scopes_text"], name="one_base_per_place")]


def scopes_text(scopes: tuple[str, ...]) -> str:
    return json.dumps(scopes, ensure_ascii=False)
