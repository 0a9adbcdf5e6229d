"""Keeps each silo in one team with the lines that load it, since a line's reports show every record that it loads."""

from collections import defaultdict
from collections.abc import Iterable

from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.models import Silo, Team
from collectorweb.sight import EVERYTHING, seeing
from ledger.concepts import LOAD_PATHS
from ledger.derived.loads import silo_counts
from lines.engine.tables import UnreadableTable
from lines.models import BaseSnapshot, Line, Snapshot


@seeing(EVERYTHING)
def lines_by_silo() -> dict[str, set[str]]:
    """The lines that load each silo now, or have done since it belongs to a team. Raises `Refused`."""
    found = defaultdict(set, {silo.name: set(silo.lines) for silo in Silo.objects.all()})
    for load in BaseSnapshot.objects.filter(path__in=LOAD_PATHS).select_related("snapshot"):
        for name in _silos_in(load.path, load.snapshot):
            found[name].add(load.line_id)
    return dict(found)


@seeing(EVERYTHING)
def admit_loads(line: Line, loads: Iterable[tuple[str, Snapshot]]) -> None:
    """Within a commit: refuses a silo that is not the line's team's, and gives a new one to that team."""
    names = {name for path, snapshot in loads for name in _silos_in(path, snapshot)}
    list(Team.objects.select_for_update(no_key=True).order_by("pk"))  # Two lines may bring one new silo at once.
    owned = {silo.name: silo for silo in Silo.objects.all() if silo.name in names}
    foreign = {name for name, silo in owned.items() if silo.team_id != line.team_id}
    if line.team_id and (new := names - owned.keys()):
        foreign |= {name for name, lines in lines_by_silo().items() if name in new and lines - {line.id}}
    if foreign:
        whose = "is not the team's" if line.team_id else "belongs to a team"
        raise Refused(
            f"The line may not load {listed(sorted(foreign), 5)}: that {whose}, so nothing was changed. "
            "Give the records another silo, or ask an admin to put the line and the silo in one team.",
            "foreign_silo",
        )
    for name in names if line.team_id else ():
        silo = owned.get(name) or Silo(name=name, team=line.team)
        if line.id not in silo.lines:
            silo.lines = sorted([*silo.lines, line.id])
            silo.save()


def _silos_in(path: str, snapshot: Snapshot) -> set[str]:
    try:
        names = {name or "" for name in silo_counts(LOAD_PATHS[path], snapshot)}
    except UnreadableTable as error:
        raise Refused(f"It is not known which silos a line loads. {error}") from None
    return {name.replace("\0", "") for name in names}
