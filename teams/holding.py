"""Holds a run that sees less of the ledger than the one before it, as it would take what is hidden for deleted."""

from collections.abc import Iterator

from collectorweb.bounding.sights import teams_seen_from
from collectorweb.models import Silo
from lines.models import Commit, Run

REASON = (
    "An admin has changed teams since the last run, and this line may now see less of the ledger. "
    "Records that are missing here may only be hidden from it."
)


def hold_if_it_sees_less(run: Run) -> None:
    """Within the transaction that stores the run."""
    teams = teams_seen_from(run.line.team_id)
    last = run.line.commits.filter(scope=run.scope, kind=Commit.Kind.RUN).select_related("run").last()
    if teams is None or last is None:
        return
    since = last.run.started_at if last.run and last.run.started_at else last.at
    hidden = Silo.beyond(teams)
    if not (run.line.moved_at and run.line.moved_at > since):
        hidden = hidden.filter(moved_at__gt=since)
    if lost := set(hidden.values_list("name", flat=True)):
        run.holds += [{"path": name, "reason": REASON} for name in _readers_of(run, lost)][:1]


def _readers_of(run: Run, silos: set[str]) -> Iterator[str]:
    for revision in [run.revision, *run.called.all()]:
        for item in revision.document["components"]:
            named = item.get("silo", "")
            reads_one = not named or "{" in named or named in silos
            if item["type"] == "ledger_query" or (item["type"] == "ledger_source" and reads_one):
                yield item["id"]
