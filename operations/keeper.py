"""Runs a django-q2 cluster for `cluster.Cluster`, and takes all its processes down if that one's process dies."""

import fcntl
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import django


def _end_group_with_parent(pulse: Path) -> None:
    while os.read(0, 1024):
        pass
    pulse.unlink(missing_ok=True)
    os.killpg(0, signal.SIGKILL)


class _Pulse:
    """A worker's side of the pulse file."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def spawned(self, **details: Any) -> None:
        self._file = self._path.open()  # Workers that shared an open file would share its lock.
        os.utime(self._file.fileno())

    def begin(self, **details: Any) -> None:
        fcntl.flock(self._file, fcntl.LOCK_SH)

    def end(self, **details: Any) -> None:
        os.utime(self._file.fileno())
        fcntl.flock(self._file, fcntl.LOCK_UN)


def main(own_queue: str, pulse_file: Path) -> None:
    threading.Thread(target=_end_group_with_parent, args=[pulse_file], daemon=True).start()
    django.setup()
    from django_q import signals
    from django_q.brokers.orm import ORM
    from django_q.cluster import Cluster
    from django_q.conf import Conf

    class Broker(ORM):  # type: ignore[misc]
        """Also takes the canary, which the other clusters must not answer for this one."""

        def dequeue(self) -> Any:
            return super().dequeue() or ORM(own_queue).dequeue()

    pulse = _Pulse(pulse_file)
    signals.post_spawn.connect(pulse.spawned)
    signals.pre_execute.connect(pulse.begin)
    signals.post_execute_in_worker.connect(pulse.end)
    cluster = Cluster(Broker(Conf.CLUSTER_NAME))
    cluster.start()
    cluster.sentinel.join()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
