"""Teams: the roles that were given by hand, and what belongs to each."""

from collections.abc import Collection, Iterable
from typing import Annotated

from django.contrib.auth.models import User
from django.db.models import QuerySet
from pydantic import StringConstraints

from collectorweb.audit import AuditKind, record
from collectorweb.declarations.fields import ConnectionId, DestinationName, Filled, LineId
from collectorweb.models import Membership, Silo, Team
from collectorweb.roles import Role
from configuration.documents import FORMAT, Data, Document, canonical, validated
from configuration.kinds.base import Kind, Step, rows_named, users_named
from configuration.kinds.lines import lines_in_use
from connections.models import Connection
from lines.models import Line
from notifications.models import Destination
from signin.models import ClaimRule
from teams.keeping import belongings, remove_team, save_team
from teams.members import roles_by_person, set_member
from teams.moving import Holdings, Move, lock_lines

_SETTINGS = {"name", "description", "sees_every_team", "sees_sensitive"}
_WITH_FILES = {"lines": "line", "connections": "connection", "destinations": "destination"}
"""The lists of things that have files of their own, each with the key of that kind."""


class TeamFile(Document, title="Team"):
    """People, and the things that only they see."""

    name: Annotated[str, Filled, StringConstraints(max_length=100)]
    """Letter case does not tell two apart. Another name is another team."""
    description: Annotated[str, StringConstraints(max_length=500)] = ""
    """What the team is for."""
    sees_every_team: bool = False
    """Its members may read what any team has, and its lines may too."""
    sees_sensitive: bool = False
    """Its members have the right to see sensitive values."""
    members: dict[str, list[Role]] = {}
    """Each user's roles in it, apart from those that single sign-on gives."""
    lines: list[LineId] = []
    """The lines that belong to it."""
    silos: list[Annotated[str, Filled]] = []
    """The silos that belong to it. Those that its lines load do anyway."""
    connections: list[ConnectionId] = []
    """The connections that belong to it."""
    destinations: list[DestinationName] = []
    """The destinations that belong to it."""


class Teams(Kind):
    key = "team"
    label = "Teams"
    noun = "team"
    folder = "teams"
    declaration = TeamFile
    models = ("collectorweb.Team", "collectorweb.Membership", "collectorweb.Silo")
    conflict = "A thing belongs to one team, and a silo to the team of every line that loads it."

    def names(self) -> Iterable[str]:
        return Team.objects.values_list("name", flat=True)

    def rows(self, name: str) -> QuerySet[Team]:
        return Team.objects.filter(name=name)

    def stored(self, name: str) -> Data | None:
        if (team := self.rows(name).first()) is None:
            return None
        members = {person.username: held.by_hand for person, held in roles_by_person(team).items()}
        settings = {setting: getattr(team, setting) for setting in _SETTINGS}
        return self.read({"format": FORMAT, **settings, "members": members, **_things_of(team)})

    def compared(self, stored: Data, wanted: Data, described: Collection[str]) -> Data:
        """What the files know nothing of stays in its team, or everyone would see it. So does a silo with its lines."""
        loaded = {silo.name for silo in Silo.objects.filter(team__name=stored["name"]) if silo.lines}
        counted = {"silos": [name for name in stored.get("silos", ()) if name not in loaded]}
        for setting, kind in _WITH_FILES.items():
            counted[setting] = [name for name in stored.get(setting, ()) if f"{kind}/{name}" in described]
        for setting, names in counted.items():
            names += set(stored.get(setting, ())) & set(wanted.get(setting, ()))
        return self.read(stored | counted)

    def digest(self, document: Data) -> str:
        """A run adds a silo, which is no edit."""
        return super().digest(document | {"silos": []})

    def users(self) -> Iterable[User]:
        return User.objects.filter(memberships__origin=Membership.Origin.HAND)

    def read(self, data: Data) -> Data:
        file = validated(TeamFile, data)
        members = {name: [role for role in Role if role in roles] for name, roles in file.members.items() if roles}
        lists = {setting: sorted(set(getattr(file, setting))) for setting in ("silos", *_WITH_FILES)}
        return dict(canonical(file.model_copy(update={"members": members, **lists})))

    def write(self, step: Step) -> None:
        file = TeamFile.model_validate(step.document)
        users_named(list(file.members), "members")
        rows_named(Line.objects.all(), "id", file.lines, "line", "lines")
        rows_named(Connection.objects.all(), "identifier", file.connections, "connection", "connections")
        rows_named(Destination.objects.all(), "name", file.destinations, "destination", "destinations")
        team = save_team(self.rows(step.name).first(), **file.model_dump(include=_SETTINGS))
        for username in sorted({*file.members, *(person.username for person in roles_by_person(team))}):
            set_member(None, team, username, file.members.get(username, []))
        lock_lines()
        known = Holdings().things
        for name in [name for name in file.silos if ("silo", name) not in known]:
            Silo.objects.create(name=name, team=team)
            record(AuditKind.ROLE, "reserved the silo", name, details=f"For {team}, before its first load.")
        _move(team, _named_in(step.document), step)

    def finish(self, step: Step) -> None:
        """Gives up what is no longer its own. That waits for the other teams, which may take it."""
        team = self.rows(step.name).get()
        still_held = _named_in(_things_of(team))
        _move(None, (_named_in(step.before or {}) - _named_in(step.document)) & still_held, step)

    def why_kept(self, name: str) -> str:
        team = self.rows(name).get()
        if left := belongings(team):
            return f"It still has {', '.join(left)}, which everyone would see. Say on its page who is to get them."
        return "A rule of single sign-on gives roles in it." if ClaimRule.objects.filter(team=team).exists() else ""

    def remove(self, step: Step) -> None:
        remove_team(self.rows(step.name).get())


def _things_of(team: Team) -> dict[str, list[str]]:
    return {
        "lines": list(lines_in_use().filter(team=team).values_list("pk", flat=True)),
        "silos": list(team.silos.values_list("name", flat=True)),
        "connections": list(team.connections.values_list("identifier", flat=True)),
        "destinations": list(team.destinations.values_list("name", flat=True)),
    }


def _named_in(document: Data) -> set[tuple[str, str]]:
    kinds = _WITH_FILES | {"silos": "silo"}
    return {(kind, name) for setting, kind in kinds.items() for name in document.get(setting, ())}


def _move(team: Team | None, named: set[tuple[str, str]], step: Step) -> None:
    if named and (move := Move(team, sorted(named))).things:
        step.warnings += move.warnings()
        step.warnings += [f"With that goes {thing}." for thing in move.taken_along]
        move.make()
