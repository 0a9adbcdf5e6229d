"""The process that carries out one claimed replay. Its argument is the id."""

import sys

from collectorweb.startup import prepare_for_a_run
from lines.runs.child import exit_with_parent


def main() -> None:
    exit_with_parent()
    prepare_for_a_run()
    from replays.jobs.carrying_out import carry_out
    from replays.models import Replay

    carry_out(Replay.objects.get(pk=sys.argv[1]))


if __name__ == "__main__":
    main()
