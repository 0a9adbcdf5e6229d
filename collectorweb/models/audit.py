"""The audit log's entries, which are only ever added."""

import hashlib
import json
from datetime import UTC
from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

_LOOKED_BACK_AT = 20


class AuditKind(models.TextChoices):
    SIGN_IN = "sign_in", "Sign-in"
    ROLE = "role", "Users and roles"
    SETTING = "setting", "Setting"
    PUBLICATION = "publication", "Publication"
    DECISION = "decision", "Decision"
    EXPORT = "export", "Export"
    OPERATION = "operation", "Operation"


class Way(models.TextChoices):
    PAGE = "page", "Page"
    API = "api", "API"
    COMMAND = "command", "Command line"
    SYSTEM = "system", "By itself"


class NotEditable(Exception):
    def __init__(self) -> None:
        super().__init__("An entry of the audit log cannot be changed or deleted.")


class _OnlyRead(models.QuerySet["AuditEntry"]):
    def update(self, *arguments: Any, **names: Any) -> NoReturn:
        raise NotEditable

    delete = bulk_create = bulk_update = update


class AuditEntry(models.Model):
    """It names people and things as text, so that it outlives them and keeps the names that they had."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    kind = models.CharField(max_length=20, choices=AuditKind)
    actor = models.TextField(blank=True)
    actor_number = models.BigIntegerField(null=True)
    """The id of the actor's account, which tells it from a later one of the same name."""
    way = models.CharField(max_length=20, choices=Way)
    source = models.TextField(blank=True)
    action = models.TextField()
    subject = models.TextField(blank=True)
    url = models.TextField(blank=True)
    details = models.TextField(blank=True)
    changes = models.JSONField(default=list)
    """Each as what changed, its text before, and its text after."""
    follows = models.JSONField(default=list)
    """The digests of the entries that were the newest. There are several after transactions that overlapped."""
    digest = models.CharField(max_length=64)

    objects = _OnlyRead.as_manager()

    class Meta:
        ordering = ["-pk"]
        base_manager_name = "objects"

    def __str__(self) -> str:
        return " ".join(filter(None, [self.actor, self.action, self.subject]))

    def save(self, *arguments: Any, **names: Any) -> None:
        if self.pk is not None:
            raise NotEditable
        recent = list(AuditEntry.objects.values_list("digest", "follows")[:_LOOKED_BACK_AT])
        followed = {digest for _, follows in recent for digest in follows}
        self.follows = [digest for digest, _ in recent if digest not in followed]
        self.digest = digest_of(self)
        super().save(*arguments, **names)

    def delete(self, *arguments: Any, **names: Any) -> NoReturn:
        raise NotEditable


def digest_of(entry: AuditEntry) -> str:
    """Stored entries are checked against this, so it must never change."""
    who = [entry.actor, entry.actor_number, entry.way, entry.source]
    what = [entry.kind, entry.action, entry.subject, entry.url, entry.details, entry.changes]
    when = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
    return hashlib.sha256(json.dumps([when, who, what, entry.follows]).encode()).hexdigest()
