"""API tokens. Only hashes are stored, so a copy of the database opens nothing."""

import hashlib
import secrets
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

PREFIX = "cw_"


class Token(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    start = models.CharField(max_length=10)
    """Enough of the token to tell it from the others."""
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str, *, read_only: bool = False, expires_at: datetime | None = None) -> str:
        """Gives the token's text, which cannot be had again."""
        text = PREFIX + secrets.token_hex(24)
        cls.objects.create(
            user=user, name=name, digest=_digest(text), start=text[:9], read_only=read_only, expires_at=expires_at
        )
        return text

    @classmethod
    def find(cls, text: str) -> "Token | None":
        return cls.objects.select_related("user").filter(digest=_digest(text)).first()

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


def _digest(text: str) -> str:
    # A slow hash protects secrets that can be guessed, and 192 random bits cannot.
    return hashlib.sha256(text.encode()).hexdigest()
