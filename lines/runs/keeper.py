"""Runs `qcluster` for `serve`, and takes all its processes down if `serve` dies."""

import os
import signal
import threading

import django
from django.core.management import call_command


def _end_group_with_parent() -> None:
    while os.read(0, 1024):
        pass
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_group_with_parent, daemon=True).start()
    django.setup()
    call_command("qcluster", skip_checks=True)
