"""Marking attributes, and giving people the right to see their values."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.contrib.auth.models import AnonymousUser, Group, User
from django.db import transaction
from django.db.models import QuerySet

from collectorweb.audit import AuditKind, differences, record
from collectorweb.errors import Refused
from collectorweb.models.sensitive import LONGEST_NAME, LONGEST_REASON, SensitiveAttribute
from collectorweb.models.teams import Membership
from collectorweb.roles import is_admin
from collectorweb.sensitive.names import folded, hiding_attributes

RIGHT = "sensitive values"
"""The name of the group of those who have the right."""
MOST_MARKS = 200


def marks() -> QuerySet[SensitiveAttribute]:
    return SensitiveAttribute.objects.all()


def marked_names() -> frozenset[str]:
    return frozenset(marks().values_list("name", flat=True))


@transaction.atomic
def mark(name: str, reason: str = "") -> bool:
    """Marks an attribute, or gives its mark this spelling and reason. Says whether anything changed."""
    name, reason = name.strip(), reason.strip()
    _require_valid(name, reason)
    found, is_new = marks().get_or_create(folded=folded(name), defaults={"name": name, "reason": reason})
    if is_new and marks().count() > MOST_MARKS:
        raise Refused(f"{MOST_MARKS} attributes are marked already, which is the limit. Remove a mark first.")
    if is_new:
        record(AuditKind.SETTING, "marked as sensitive the attribute", name, details=reason)
        return True
    changes = differences({"Name": found.name, "Reason": found.reason}, {"Name": name, "Reason": reason})
    if changes:
        marks().filter(pk=found.pk).update(name=name, reason=reason)
        record(AuditKind.SETTING, "changed the mark of the sensitive attribute", name, changes=changes)
    return bool(changes)


@transaction.atomic
def unmark(name: str) -> bool:
    """Says whether there was such a mark."""
    removed, _ = marks().filter(folded=folded(name)).delete()
    if removed:
        record(AuditKind.SETTING, "removed the mark of the sensitive attribute", name)
    return bool(removed)


def has_right(user: User | AnonymousUser) -> bool:
    """Given to them, or to a team of theirs. An admin of the installation has it, as they could remove the marks."""
    if not isinstance(user, User) or not user.is_active:
        return False
    by_a_team = Membership._base_manager.filter(user=user, team__sees_sensitive=True)
    return user.groups.filter(name=RIGHT).exists() or by_a_team.exists() or is_admin(user)


def holders_of_the_right() -> QuerySet[User]:
    """Those who were given it themselves."""
    return User.objects.filter(groups__name=RIGHT).order_by("username")


@transaction.atomic
def set_right(user: User, held: bool) -> bool:
    """Says whether anything changed."""
    if user.groups.filter(name=RIGHT).exists() == held:
        return False
    group, _ = Group.objects.get_or_create(name=RIGHT)
    (user.groups.add if held else user.groups.remove)(group)
    verb = "gave the right to see sensitive values to" if held else "took the right to see sensitive values from"
    record(AuditKind.ROLE, f"{verb} the user", user)
    return True


def hidden_from(user: User | AnonymousUser) -> frozenset[str]:
    names = marked_names()
    return frozenset() if not names or has_right(user) else names


def hidden_from_author(author: User | None, published_at: datetime) -> frozenset[str]:
    """What a line may not read. A mark stops nothing older than itself, nor the command line's."""
    if author is None:
        return frozenset()
    names = frozenset(marks().filter(marked_at__lte=published_at).values_list("name", flat=True))
    return frozenset() if not names or has_right(author) else names


@contextmanager
def as_an_outsider() -> Iterator[None]:
    """Hides every marked attribute, for what is sent away or stored for people who may lack the right."""
    with hiding_attributes(marked_names()):
        yield


def _require_valid(name: str, reason: str) -> None:
    if not folded(name):
        raise Refused("Give the attribute's name, with at least one letter or digit.", "invalid")
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A name is one line of at most {LONGEST_NAME} characters.", "invalid")
    if len(reason) > LONGEST_REASON or "\0" in reason:
        raise Refused(f"The reason must be text of at most {LONGEST_REASON} characters.", "invalid")
