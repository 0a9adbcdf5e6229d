"""Makes, changes and removes teams, for the pages and the API alike. Each function raises `Refused`."""

from typing import Any

from django.db import IntegrityError, models, transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, differences, record
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.models import Team
from teams.members import roles_by_person
from teams.moving import lock_lines, move

MAX_TEAMS = 500
_LABELS = {
    "name": "Name",
    "description": "Description",
    "sees_every_team": "Sees every team",
    "sees_sensitive": "Sees sensitive values",
}


@transaction.atomic
def save_team(team: Team | None, **values: Any) -> Team:
    """None makes a new one. What is left out stays as it is."""
    if team is None and Team.objects.count() >= MAX_TEAMS:
        raise Refused(f"There are {MAX_TEAMS} teams already, which is the limit. Remove one.")
    before = _settings(team) if team else {}
    team = team or Team()
    sees_less = team.sees_every_team and not values.get("sees_every_team", True)
    for name, value in values.items():
        setattr(team, name, value)
    try:
        with transaction.atomic():
            team.save()
    except IntegrityError:
        raise Refused(f'There is already a team "{team}". Choose another name.', "invalid") from None
    if sees_less:
        team.lines.update(moved_at=timezone.now())
    if changes := differences(before, _settings(team)):
        record(AuditKind.ROLE, f"{'changed' if before else 'created'} the team", team, changes=changes)
    return team


def belongings(team: Team) -> list[str]:
    """Such as "2 lines", for all that keeps a team from being removed, whichever app it is of."""
    counts = {str(rows.model._meta.verbose_name): rows.count() for _, rows in _protected(team)}
    return [counted(count, noun) for noun, count in counts.items() if count]


@transaction.atomic
def hand_on(team: Team, heir: Team | None) -> None:
    """Gives all that a team has to another, or else to everyone."""
    if heir == team:
        raise Refused("Choose another team than the one that is removed.", "invalid")
    move(
        heir,
        lines=list(team.lines.values_list("pk", flat=True)),
        silos=list(team.silos.values_list("name", flat=True)),
        connections=list(team.connections.all()),
        destinations=list(team.destinations.all()),
    )
    for field, rows in _protected(team):
        for row in rows:
            record(AuditKind.ROLE, f"moved the {row._meta.verbose_name}", row, details=f"To {heir or 'no team'}")
        rows.update(**{field: heir})


@transaction.atomic
def remove_team(team: Team) -> None:
    lock_lines()
    if left := belongings(team):
        raise Refused(f"{team} still has {', '.join(left)}. Say who is to get them.", "team_not_empty")
    members = {str(person): ", ".join(roles.every) for person, roles in roles_by_person(team).items()}
    record(AuditKind.ROLE, "removed the team", team.name, changes=differences(_settings(team) | members, {}))
    team.delete()


def _protected(team: Team) -> list[tuple[str, models.QuerySet[Any]]]:
    relations: list[Any] = [each for each in Team._meta.get_fields(include_hidden=True) if each.one_to_many]
    return [
        (each.field.name, each.related_model._base_manager.filter(**{each.field.name: team}))
        for each in relations
        if each.on_delete is models.PROTECT
    ]


def _settings(team: Team) -> dict[str, object]:
    return {label: getattr(team, name) for name, label in _LABELS.items()}
