"""Tells the database how far a run has come, and the run whether it was cancelled."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.db import DatabaseError, connection
from django.utils import timezone

from lines.engine.context import RunContext
from lines.models import Run

_EVERY_SECONDS = 0.5


def progress_of(context: RunContext, start: str) -> dict[str, object]:
    tallies = context.tallies.copy()
    components = [
        {
            "path": path,
            "type": tally.type,
            "name": tally.name,
            "in": tally.records_in,
            "out": tally.records_out,
            "crossed": list(tally.crossed.copy().items()),
            "seconds": round(tally.seconds, 3),
        }
        | ({} if tally.unmatched is None else {"unmatched": tally.unmatched})
        for path, tally in tallies.items()
    ]
    return {"records": tallies[start].records_out if start in tallies else 0, "components": components}


def reporting_progress(
    run: Run, context: RunContext, start: str, show: Callable[[str], None]
) -> AbstractContextManager[None]:
    def report() -> bool:
        progress = progress_of(context, start)
        show(f"{progress['records']:,} records read")
        wanted = Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, cancel_requested=False)
        return bool(wanted.update(heartbeat_at=timezone.now(), **progress))

    return reporting(report, context)


@contextmanager
def reporting(report: Callable[[], bool], context: RunContext) -> Iterator[None]:
    """Calls `report` again and again in a thread, and cancels the run when it says that nobody wants it any more."""
    done = threading.Event()

    def keep_reporting() -> None:
        while not done.wait(_EVERY_SECONDS):
            try:
                if not report():
                    context.cancel.set()
            except DatabaseError:
                connection.close()  # The next report may get through on a new one.
        connection.close()

    thread = threading.Thread(target=keep_reporting, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
