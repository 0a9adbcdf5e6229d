"""Ends sessions and tokens for good."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models.signals import pre_save
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb.models import Token

deactivation_duties: list[str] = []
"""Functions that end an app's own ways in. They take a user who is about to be deactivated, as they are stored."""


def end_sessions(users: Iterable[User], but: str | None = None) -> None:
    """`but` is the key of a session that stays. A session names its user only inside its data."""
    numbers = {str(user.pk) for user in users}
    live = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=but).iterator() if numbers else ()
    for key in [session.pk for session in live if session.get_decoded().get(SESSION_KEY) in numbers]:
        Session.objects.filter(pk=key).delete()


def revoke_tokens(user: User) -> None:
    for token in Token._base_manager.filter(user=user, revoked_at=None):
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])


def end_access_on_deactivation() -> None:
    pre_save.connect(_user_saved, User)


def _user_saved(instance: User, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if raw or instance.pk is None or (update_fields is not None and "is_active" not in update_fields):
        return
    # On the way back too, for someone whom an earlier release deactivated, or who signed in at that very moment.
    if stored := User.objects.filter(pk=instance.pk).exclude(is_active=instance.is_active).first():
        end_sessions([instance])
        revoke_tokens(instance)
        for path in deactivation_duties if stored.is_active else ():
            import_string(path)(stored)
