"""What the audit log notes of users, their tokens, and signing in and out."""

from typing import Any

from django.conf import settings
from django.contrib.auth import signals
from django.contrib.auth.models import User
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils import timezone

from collectorweb.audit import AuditKind, origins, record
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import Watch
from collectorweb.models import AuditEntry, Membership, Token
from collectorweb.roles import Role

ROUTES = {
    **each("sign_out password user_new user user_password user_unlock tokens token_revoke", RECORDS_ITSELF),
    "api:unknown": NOT_LOGGED,
}
COMMANDS = {"changepassword": Noted(AuditKind.ROLE, "set the password of the user", "{username}")}


def _user_settings(user: User) -> dict[str, object]:
    groups = {group.name for group in user.groups.all()} | ({Role.ADMIN.value} if user.is_superuser else set())
    claimed = Membership._base_manager.filter(user=user, origin=Membership.Origin.CLAIM).select_related("team")
    return {
        "Username": user.username,
        "Name": user.get_full_name(),
        "Mail address": user.email,
        "Active": user.is_active,
        "Roles": groups & set(Role),
        "Roles in teams, from single sign-on": {f"{held.role} in {held.team}" for held in claimed},
    }


def _token_settings(token: Token) -> dict[str, object]:
    expires = token.expires_at.date() if token.expires_at else "never"
    return {"Can only read": token.read_only, "Expires": expires, "Revoked": token.revoked_at is not None}


USERS = Watch(User, AuditKind.ROLE, "user", _user_settings).start()
Watch(Token, AuditKind.ROLE, "token", _token_settings, lambda token: f'"{token}" of {token.user}').start()


@receiver(signals.user_logged_in)
def _signed_in(request: HttpRequest | None, user: User, **_: Any) -> None:
    how = vars(request).get("signed_in_with", "a password") if request else "a password"
    record(AuditKind.SIGN_IN, "signed in", by=user, details=f"With {how}.")


@receiver(signals.user_logged_out)
def _signed_out(user: User | None, **_: Any) -> None:
    if user:
        record(AuditKind.SIGN_IN, "signed out", by=user)


@receiver(signals.user_login_failed)
def _failed_to_sign_in(credentials: dict[str, Any], request: HttpRequest | None = None, **_: Any) -> None:
    # A name that is nobody's may be a password in the wrong box.
    user = User.objects.filter(username=str(credentials.get("username") or "").replace("\0", "")).first()
    if getattr(request, "axes_locked_out", False):
        why = "There were too many wrong attempts."
        # Attempts during a lockout cost the sender nothing, and must not fill the disk.
        lately = AuditEntry.objects.filter(at__gt=timezone.now() - settings.AXES_COOLOFF_TIME, details=why)
        if lately.filter(subject=str(user or ""), source=origins.current().source).exists():
            return
    elif user is None:
        why = "No user has the name that was typed."
    else:
        why = "The password is wrong." if user.is_active else "The user is deactivated."
    record(AuditKind.SIGN_IN, "failed to sign in" + " as" * bool(user), user or "", by="", details=why)
