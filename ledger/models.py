"""Queries that people have saved. The ledger's records are in its loads, and never in the database."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone

from collectorweb.roles import ACTING_ROLES, Role, roles_of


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
