"""Holds a run that sees less of the ledger than the one before it, as it would take what is hidden for deleted."""

from collections.abc import Iterator
from datetime import UTC, datetime

from lines.models import Commit, Run
from lines.runs.placing import silos_lost_since

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
REASON = (
    "An admin has changed teams since the last run, and this line may now see less of the ledger. "
    "Records that are missing here may only be hidden from it."
)


def hold_if_it_sees_less(run: Run) -> None:
    """Within the transaction that stores the run."""
    kinds = (Commit.Kind.RUN, Commit.Kind.ROLLBACK, Commit.Kind.IMPORT)
    last = run.line.commits.filter(scope=run.scope, kind__in=kinds).select_related("run").last()
    if last and (lost := silos_lost_since(run.line, _read_at(last))):
        run.holds += [{"path": name, "reason": REASON} for name in _readers_of(run, lost)][:1]


def _read_at(commit: Commit) -> datetime:
    """When the records of its bases were read. A rollback names the run that it went back to."""
    if commit.kind == Commit.Kind.IMPORT:
        return _LONG_AGO
    return commit.run.started_at if commit.run and commit.run.started_at else commit.at


def _readers_of(run: Run, silos: set[str]) -> Iterator[str]:
    for revision in [run.revision, *run.called.all()]:
        for item in revision.document["components"]:
            named = item.get("silo", "")
            reads_one = not named or "{" in named or named in silos
            if item["type"] == "ledger_query" or (item["type"] == "ledger_source" and reads_one):
                yield item["id"]
