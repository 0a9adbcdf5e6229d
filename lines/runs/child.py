"""The process in which a worker executes one claimed run."""

import os
import sys
import threading

from collectorweb.logs import naming_run
from collectorweb.startup import prepare_for_a_run


def exit_with_parent() -> None:
    """Ends this process when its standard input closes, which it does when the parent dies."""

    def wait() -> None:
        while os.read(0, 1024):
            pass
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def main() -> None:
    exit_with_parent()
    prepare_for_a_run()
    from lines.models import Run
    from lines.runs.execution import Execution

    run = Run.objects.get(pk=sys.argv[1])
    with naming_run(run.pk, run.line_id):
        Execution(run).carry_out()


if __name__ == "__main__":
    main()
