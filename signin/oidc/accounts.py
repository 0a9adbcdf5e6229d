"""Finds or makes the user for a person whom the provider has signed in, and brings it up to date."""

from contextlib import suppress
from itertools import count

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from collectorweb.accounts.people import Provided
from collectorweb.audited import USERS
from collectorweb.errors import Refused
from collectorweb.models import Membership
from collectorweb.roles import Role, set_roles, set_team_roles
from signin.models import ProvidedAccount, Provider
from signin.oidc.claims import Person


def known_user(provider: Provider, person: Person) -> User | None:
    return User.objects.filter(
        provided_account__issuer=provider.issuer, provided_account__subject=person.subject
    ).first()


def free_username(wanted: str) -> str:
    """A name that is taken, in any case, gets a number. It never leads to the account that has it."""
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def user_for(provider: Provider, person: Person) -> User:
    """A deactivated user is given as it is."""
    for _ in range(3):
        with suppress(IntegrityError), transaction.atomic():  # Another sign-in has made the user, or taken the name.
            user = known_user(provider, person) or _new_user(provider, person)
            user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
            if user.is_active:
                _update(user, provider, person)
            return user
    raise Refused("Others are signing in under this name at the same moment. Try again.")


def provided_for(user: User) -> Provided | None:
    account = ProvidedAccount.objects.filter(user=user).first()
    return Provided(account.employee_id, Provider.objects.exclude(roles_claim="").exists()) if account else None


def _new_user(provider: Provider, person: Person) -> User:
    user = User.objects.create_user(free_username(person.username))
    ProvidedAccount.objects.create(user=user, issuer=provider.issuer, subject=person.subject)
    return user


def _update(user: User, provider: Provider, person: Person) -> None:
    USERS.expect_change(user)
    user.first_name, user.last_name, user.email = person.first_name, person.last_name, person.mail
    user.save(update_fields=["first_name", "last_name", "email"])
    ProvidedAccount.objects.filter(user=user).update(employee_id=person.employee_id)
    if provider.roles_claim:
        set_roles(user, *{Role(rule.role) for rule in person.rules if rule.team is None})
    in_teams = [(rule.team, Role(rule.role)) for rule in person.rules if rule.team]
    set_team_roles(user, in_teams, Membership.Origin.CLAIM)
