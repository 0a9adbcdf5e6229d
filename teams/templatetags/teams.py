"""What other apps' pages say of teams."""

from django import template
from django.contrib.auth.models import User

from collectorweb.bounding.sights import NARROWED, ledger_is_narrowed
from collectorweb.models import Team
from teams.members import HeldRoles, roles_by_person

register = template.Library()


@register.simple_tag
def narrowed_notice() -> str:
    return NARROWED if ledger_is_narrowed() else ""


@register.simple_tag
def teams_of(person: User) -> list[tuple[Team, HeldRoles]]:
    teams = Team.objects.filter(memberships__user=person).distinct()
    return [(team, roles_by_person(team)[person]) for team in teams]
