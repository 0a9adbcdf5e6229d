"""The sandbox's process: answers each line of JSON with another, until its input closes."""

import json
import os
import signal
import sys

from django.db import connections

from collectorweb.startup import prepare_for_a_run


def main() -> None:
    # Whatever a library prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    prepare_for_a_run()
    from lines.editor.sandbox import TIME_LIMIT_SECONDS
    from lines.editor.trials.trial import carry_out

    for request in sys.stdin:
        # If the web server is gone, nothing else would stop a trial that never ends.
        signal.alarm(2 * TIME_LIMIT_SECONDS)
        answer = carry_out(json.loads(request))
        connections.close_all()
        print(json.dumps(answer), file=answers, flush=True)
        signal.alarm(0)


main()
