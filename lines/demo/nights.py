"""The demo's runs are real, and are then dated back to the nights that they stand for."""

from datetime import datetime, timedelta

from django.utils import timezone

from lines.models import Commit, Revision, Run
from lines.runs.foreground import run_in_foreground


def last_night() -> datetime:
    """The last two o'clock in the morning that is over."""
    return (timezone.localtime() - timedelta(hours=2, minutes=1)).replace(hour=2, minute=0, second=0, microsecond=0)


def run_on(night: datetime, revision: Revision, name: str, export: str) -> Run:
    """Uploads an export under a name, and runs the line with that as its `input`."""
    line = revision.line
    line.uploads.mkdir(parents=True, exist_ok=True)
    (line.uploads / name).write_text(export, encoding="utf-8")
    run = run_in_foreground(Run(line=line, revision=revision, variables={"input": name}, as_of=night))
    ago = run.queued_at - night
    for field in ("queued_at", "started_at", "finished_at", "committed_at"):
        setattr(run, field, getattr(run, field) and getattr(run, field) - ago)
    run.save()
    Commit.objects.filter(run=run).update(at=run.committed_at)
    return run
