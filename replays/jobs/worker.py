"""What a worker does with a replay's id: claims it, and watches a child process carry it out."""

from django.db import DatabaseError, connection
from django.utils import timezone

from lines.runs.watching import supervise
from lines.runs.worker import start_module
from replays.jobs.states import STOPPED, end
from replays.models import Replay


def work(number: int) -> None:
    own = Replay.objects.filter(pk=number)
    if not own.filter(status=Replay.Status.QUEUED).update(status=Replay.Status.RUNNING, heartbeat_at=timezone.now()):
        return
    replay, passed = own.get(), ""

    def beat() -> bool:
        try:
            return not own.filter(cancel_requested=False).update(heartbeat_at=timezone.now())
        except DatabaseError:
            connection.close()
            return False

    try:
        with start_module("replays.jobs.child", number) as child:
            passed = supervise(child, beat)
    finally:
        if own.filter(cancel_requested=True).exists():
            end(replay, Replay.Status.CANCELLED)
        else:
            end(
                replay, Replay.Status.FAILED, f"The replay passed {passed}, so nothing is known." if passed else STOPPED
            )
