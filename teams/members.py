"""Who is in a team, and in which roles."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.audit import AuditKind, record
from collectorweb.errors import Refused
from collectorweb.models import Membership, Team
from collectorweb.roles import Role, Scope, is_admin, roles_in


@dataclass
class HeldRoles:
    by_hand: list[str] = field(default_factory=list)
    by_claim: list[str] = field(default_factory=list)
    """Each single sign-on sets these anew."""

    @property
    def every(self) -> list[str]:
        return [role for role in Role if role in self.by_hand + self.by_claim]


def roles_by_person(team: Team) -> dict[User, HeldRoles]:
    found: dict[User, HeldRoles] = defaultdict(HeldRoles)
    for each in team.memberships.select_related("user").order_by("user__username", "pk"):
        held = found[each.user]
        (held.by_hand if each.origin == Membership.Origin.HAND else held.by_claim).append(each.role)
    return dict(found)


def may_choose_members(user: User, team: Team) -> bool:
    """A team's own admin may not pass on a right that reaches beyond the team."""
    if team.sees_every_team or team.sees_sensitive:
        return is_admin(user)
    return Role.ADMIN in roles_in(user, team.pk)


@transaction.atomic
def set_member(by: User | None, team: Team, username: str, roles: Collection[str]) -> User:
    """Replaces the roles that were given by hand. None takes the person out. Raises `Refused`."""
    if by and not may_choose_members(by, team):
        raise Refused(f"Only an admin of the installation may choose the members of {team}.", "permission_denied")
    person = User.objects.select_for_update().filter(username=username).first()
    # A role in a team also shows what has no team, so it would let a stranger in.
    limited = by is not None and not is_admin(by)
    if person is None or (limited and roles and not roles_in(person, Scope.ANY_TEAM)):
        who = "active user with a role" if limited else "user"
        raise Refused(f'There is no {who} "{username}". An admin of the installation can add one.', "invalid")
    held = team.memberships.filter(user=person, origin=Membership.Origin.HAND)
    before = set(held.values_list("role", flat=True))
    if before != set(roles):
        held.delete()
        Membership.objects.bulk_create(Membership(team=team, user=person, role=role) for role in Role if role in roles)
        change = (f"Roles in {team}", ", ".join(sorted(before)), ", ".join(sorted(set(roles))))
        record(AuditKind.ROLE, "changed the roles of the user", person, changes=[change])
    return person
