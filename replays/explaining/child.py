"""The process that works out one explanation. It reads a line of JSON, and prints one."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from collectorweb.startup import prepare_for_a_run
from lines.runs.child import exit_with_parent


@dataclass(frozen=True)
class Request:
    job: str
    """The name of a function in `answering`."""
    run: int
    key: list[str]
    comparison: str
    spill: str


def write_answer(request: Request, file: IO[bytes]) -> None:
    from collectorweb.errors import Explained
    from collectorweb.keys import WrongKey
    from lines.models import Run
    from replays.explaining import answering

    try:
        run = Run.objects.select_related("line", "revision").get(pk=request.run)
        told = getattr(answering, request.job)(run, request.key, request.comparison, Path(request.spill))
        answer = {"answer": told.model_dump(mode="json")}
    except (Explained, WrongKey) as error:
        answer = {"refused": str(error), "code": getattr(error, "code", "")}
    file.write(json.dumps(answer).encode() + b"\n")
    file.flush()


def main() -> None:
    request = Request(**json.loads(sys.stdin.buffer.readline()))
    exit_with_parent()
    # Whatever a library prints goes to the log, and not into the answer.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    prepare_for_a_run()
    write_answer(request, answers)


if __name__ == "__main__":
    main()
