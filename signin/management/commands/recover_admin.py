import secrets
from argparse import ArgumentParser
from typing import Any

from axes.utils import reset
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management.base import CommandError
from django.db import transaction

from collectorweb.accounts.ending import end_sessions
from collectorweb.audit import AuditKind, record
from collectorweb.management.base import HomeCommand
from collectorweb.roles import Role, is_admin, set_roles
from signin.factors.policy import is_required_of
from signin.models import Policy, ProvidedAccount, SecondFactor


class Command(HomeCommand):
    help = "Gets a local admin back in: active, unlocked, with a new password and no second factor."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", nargs="?", default="admin", help="it is made if it is not there (admin)")
        parser.add_argument("--stop-requiring", action="store_true", help="also require a second factor of nobody")

    def handle(self, *args: Any, **options: Any) -> None:
        user, password = _local_user(options["username"]), secrets.token_urlsafe(12)
        with transaction.atomic():
            user.is_active = True
            user.set_password(password)
            user.save()
            if not is_admin(user):
                set_roles(user, Role.ADMIN)
            SecondFactor.objects.filter(user=user).delete()
            reset(username=user.username)
            end_sessions([user])
            record(AuditKind.ROLE, "recovered the admin", user, details="A new password, and no second factor.")
            if options["stop_requiring"]:
                Policy.require_of(Policy.Required.NOBODY)
        self.stdout.write(f"Sign in as {user} with the password {password}")
        if is_required_of(user):
            self.stdout.write("You will be asked to set up a second factor. If you cannot, add --stop-requiring.")


def _local_user(name: str) -> User:
    name = User.normalize_username(name)
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise CommandError(f"This cannot be a username. {error.messages[0]}") from None
    if ProvidedAccount.objects.filter(user__username=name).exists():
        raise CommandError(f"{name} signs in through single sign-on. Name a local user, or a new one.")
    return User.objects.filter(username=name).first() or User(username=name)
