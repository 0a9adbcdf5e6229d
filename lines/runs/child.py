"""The process that executes one claimed run. Its arguments are the id, and optionally `files` and `output`."""

import fcntl
import os
import sys
import threading
from pathlib import Path

from collectorweb.logs import naming_run
from collectorweb.startup import exit_after, prepare_for_a_run


def exit_with_parent(pipe: int = 0) -> None:
    """Ends this process when a pipe from its parent closes, which it does when the parent dies."""

    def wait() -> None:
        while os.read(pipe, 1024):
            pass
        os._exit(1)

    # On Linux this has the system end it, by SIGIO, even while native code keeps the thread below from running.
    fcntl.fcntl(pipe, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(pipe, fcntl.F_SETFL, fcntl.fcntl(pipe, fcntl.F_GETFL) | os.O_ASYNC)
    threading.Thread(target=wait, daemon=True).start()


def main() -> None:
    exit_with_parent()
    prepare_for_a_run()
    from lines.models import Run
    from lines.runs.execution import Execution

    run = Run.objects.get(pk=sys.argv[1])
    files, output = (Path(name) if name else None for name in sys.argv[2:] or ("", ""))
    with naming_run(run.pk, run.line_id):
        Execution(run, files, output).carry_out()


if __name__ == "__main__":
    exit_after(main)
