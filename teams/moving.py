"""Gives lines, silos, connections and destinations to a team, or to none. Only the installation's admins may."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import astuple, dataclass, field

from django.db import transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.bounding.sights import teams_seen_from
from collectorweb.declarations.wording import counted, did_you_mean, listed
from collectorweb.errors import Refused
from collectorweb.models import Silo, Team
from collectorweb.sight import Sight, seeing_every_team
from connections.models import Connection
from findings.models import Check, Finding
from lines.models import Line, Run
from notifications.models import Destination
from teams.silos import lines_by_silo

KINDS = ("line", "silo", "connection", "destination")
NO_TEAM = "no team"


@dataclass(frozen=True, order=True)
class Thing:
    kind: str
    name: str
    """A line's id, or a connection's identifier."""
    team: Team | None = field(default=None, compare=False)
    title: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f'the {self.kind} "{self.name}"'


class Holdings:
    """Everything that can belong to a team, as it is now."""

    @seeing_every_team()
    def __init__(self) -> None:
        self.lines_by_silo = lines_by_silo()
        teams = {silo.name: silo.team for silo in Silo.objects.select_related("team")}
        # Findings outlast the loads of their silo.
        silos = {*self.lines_by_silo, *Finding.objects.exclude(silo="").values_list("silo", flat=True).distinct()}
        things = [
            *(Thing("line", line.id, line.team, line.name) for line in Line.objects.select_related("team")),
            *(Thing("silo", name, teams.get(name), self._loaded_by(name)) for name in sorted(silos)),
            *(Thing("connection", str(it), it.team, it.name) for it in Connection.objects.select_related("team")),
            *(Thing("destination", it.name, it.team, it.service) for it in Destination.objects.select_related("team")),
        ]
        self.things = {(thing.kind, thing.name): thing for thing in things}

    def find(self, kind: str, name: str) -> Thing:
        if thing := self.things.get((kind, name)):
            return thing
        hint = did_you_mean(name[:200], [known for its_kind, known in self.things if its_kind == kind])
        raise Refused(f'There is no {kind} "{name[:200]}".{hint}', "invalid")

    def with_companions(self, chosen: Iterable[Thing]) -> set[Thing]:
        """With the silos that these lines load, the lines that load those, and so on."""
        found, size = set(chosen), 0
        while len(found) > size:
            size = len(found)
            for silo, lines in self.lines_by_silo.items():
                together = {self.things["silo", silo], *(self.things["line", line] for line in lines)}
                found |= together if found & together else set()
        return found

    def _loaded_by(self, silo: str) -> str:
        lines = self.lines_by_silo.get(silo)
        return f"Loaded by {listed(sorted(lines), 5)}" if lines else "No longer loaded"


class Move:
    """What giving some things to a team comes to. Raises `Refused` for a name that is not known."""

    def __init__(self, team: Team | None, named: Iterable[tuple[str, str]]) -> None:
        self.team = team
        self._holdings = Holdings()
        chosen = {self._holdings.find(kind, name) for kind, name in named}
        self.things = sorted(thing for thing in self._holdings.with_companions(chosen) if thing.team != team)
        self.taken_along = [thing for thing in self.things if thing not in chosen]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr([astuple(thing)[:3] for thing in self.things]).encode()).hexdigest()[:16]

    @seeing_every_team()
    def warnings(self) -> list[str]:
        return list(self._warnings())

    def _warnings(self) -> Iterator[str]:
        lines, silos = self._names("line"), self._names("silo")
        if self.team is None and (lines or silos):
            yield "Everyone with a role will see these, with all their earlier runs, reports and findings."
        if not (self.team and self.team.sees_every_team) and (
            wide := [it.name for it in self.things if it.kind == "line" and it.team and it.team.sees_every_team]
        ):
            yield f"The earlier runs of {listed(wide, 10)} could read every team's data, and their reports go along."
        if self.team and silos:
            yield "A line that reads these silos, and no longer sees them, is held at its next run."
            yield from _warnings_of_checks()
        for destination, count in self._lines_no_longer_heard():
            yield f'The destination "{destination}" will no longer hear of {counted(count, "line")}.'

    def _lines_no_longer_heard(self) -> Iterator[tuple[Destination, int]]:
        lines = [thing for thing in self._holdings.things.values() if thing.kind == "line"]
        moved = set(self.things)
        for destination in Destination.objects.filter(all_lines=True).exclude(topics=[]).select_related("team"):
            itself = self._holdings.things["destination", destination.name]
            before, after = (_sight_from(team) for team in (itself.team, self.team if itself in moved else itself.team))
            count = sum(
                before.covers(_id(line.team)) and not after.covers(_id(self.team if line in moved else line.team))
                for line in lines
            )
            if count:
                yield destination, count

    @seeing_every_team()
    def make(self) -> None:
        """Inside a transaction, in which `lock_lines` came before this move was worked out."""
        lines, now = self._names("line"), timezone.now()
        if run := Run.objects.filter(line__in=lines, status=Run.Status.RUNNING).first():
            raise Refused(f'Run {run.pk} of "{run.line_id}" has not ended. Wait for it or cancel it, then try again.')
        Line.objects.filter(pk__in=lines).update(team=self.team, moved_at=now)
        Connection.objects.filter(identifier__in=self._names("connection")).update(team=self.team)
        Destination.objects.filter(name__in=self._names("destination")).update(team=self.team)
        Silo.objects.filter(name__in=self._names("silo")).delete()
        Silo.objects.bulk_create(
            Silo(name=name, team=self.team, moved_at=now, lines=sorted(self._holdings.lines_by_silo.get(name, ())))
            for name in self._names("silo")
            if self.team
        )
        for thing in self.things:
            change = ("Team", str(thing.team or NO_TEAM), str(self.team or NO_TEAM))
            record(AuditKind.ROLE, f"moved the {thing.kind}", thing.name, changes=[change])

    def _names(self, kind: str) -> list[str]:
        return [thing.name for thing in self.things if thing.kind == kind]


@seeing_every_team()
def lock_lines() -> None:
    """Inside a transaction: no run starts or commits until it ends, so no line gains a silo meanwhile."""
    list(Line.objects.select_for_update(no_key=True).values_list("pk"))


@transaction.atomic
def move(
    team: Team | None,
    *,
    lines: Collection[str] = (),
    silos: Collection[str] = (),
    connections: Collection[Connection | str] = (),
    destinations: Collection[Destination | str] = (),
) -> list[Thing]:
    """Takes along the silos of the lines, and the lines of the silos. Gives all that changed team. Raises `Refused`."""
    lock_lines()
    given = zip(KINDS, (lines, silos, connections, destinations), strict=True)
    planned = Move(team, [(kind, str(each)) for kind, named in given for each in named])
    planned.make()
    return planned.things


def _warnings_of_checks() -> Iterator[str]:
    own = list(Check.objects.filter(builtin=False).select_related("revision"))
    if shown := [f'"{check.pk}"' for check in own if check.definition.shown_to_teams]:
        yield f"These checks are shown to teams, so see that no query copies from these silos: {listed(shown, 10)}."
    if others := [f'"{check.pk}"' for check in own if check.enabled and not check.definition.shown_to_teams]:
        yield f"Only those who see every silo will get the findings of these checks: {listed(others, 10)}."


def _sight_from(team: Team | None) -> Sight:
    return Sight(teams_seen_from(_id(team)))


def _id(team: Team | None) -> int | None:
    return team.pk if team else None
