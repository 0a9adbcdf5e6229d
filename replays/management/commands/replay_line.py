import json
import secrets
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.management.base import CommandError
from django.db import connection

from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from lines.components.document import definition_of
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine
from lines.management.lookup import find_line, names_a_file, read_line_file
from lines.models import Run
from lines.models.stored import in_home
from lines.runs.fork import Fork
from lines.runs.watching import supervise
from replays import choosing
from replays.comparing.replaying import replay_run
from replays.comparing.result import Result, Verdict
from replays.comparing.wording import sentence_of, verdict_of
from replays.drafts import require_known

ERROR, DIFFERS = 1, 3


class Command(HomeCommand):
    help = (
        "Runs a line file on the kept inputs of a past run, and says what would have been different. It changes "
        "nothing. Exits with 0 (nothing differs), 3 (something does) or 1 (the line would have failed, an input was "
        "not kept, or another error)."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="FILE.yaml|ID", help="a line file, or the id of a line for its draft")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--run", type=int, action="append", metavar="N", help="replay this run")
        which.add_argument("--last", type=int, default=1, metavar="N", help="replay the last N committed runs")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="try another value")
        parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        parser.add_argument("--no-limits", action="store_true", help="lift the limits on time and memory")

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            super().execute(*args, **options)
        except (CommandError, InvalidLine, Refused) as error:
            if not options["json"]:
                raise CommandError(str(error)) from None
            self.stdout.write(json.dumps({"verdict": Verdict.UNKNOWN, "sentence": str(error), "runs": []}))
            sys.exit(ERROR)

    def handle(self, *args: Any, **options: Any) -> None:
        definition = _definition(options["line"])
        line = find_line(definition.id)
        runs = (
            choosing.numbered(line, options["run"])
            if options["run"]
            else choosing.last_committed(line, options["last"])
        )
        variables = dict(map(_assignment, options["set"]))
        require_known(definition, variables)
        in_home("spill").mkdir(exist_ok=True)
        results = []
        for run in runs:
            with TemporaryDirectory(prefix="replay-", dir=in_home("spill")) as name:
                folder, key = Path(name), secrets.token_bytes(32)
                results.append(result := _replay(run, definition, variables, folder, key, not options["no_limits"]))
                if not options["json"]:
                    self._print(result, folder, key)
        if options["json"]:
            summary = {"verdict": verdict_of(results), "sentence": sentence_of(results)}
            self.stdout.write(json.dumps(summary | {"runs": [result.summary() for result in results]}))
        verdicts = {result.verdict for result in results}
        if verdicts != {Verdict.SAME}:
            sys.exit(ERROR if verdicts & {Verdict.FAILS, Verdict.UNKNOWN} else DIFFERS)

    def _print(self, result: Result, folder: Path, key: bytes) -> None:
        if result.error:
            self.stderr.write("\n".join([sentence_of([result]), *result.error.splitlines()[1:]]))
            return
        self.stdout.write(sentence_of([result]))
        if result.verdict is not Verdict.SAME or result.caveats:
            from replays.printing import lines_of

            for line in lines_of(result, folder / "tables", key):
                self.stdout.write(line)


def _definition(argument: str) -> LineDefinition:
    if names_a_file(argument):
        return read_line_file(Path(argument).absolute()).definition()
    return definition_of(find_line(argument).draft())


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise CommandError(f'--set takes NAME=VALUE, and "{text}" has no "=".')
    return name, value


def _replay(
    run: Run, definition: LineDefinition, variables: dict[str, str], folder: Path, key: bytes, limited: bool
) -> Result:
    """A child cannot see the rows of a transaction, and only Linux forks safely."""
    answer = folder / "result.json"

    def job() -> None:
        result = replay_run(run, definition, folder / "tables", key, variables=variables, spill=folder)
        answer.write_text(result.model_dump_json())

    if limited and sys.platform == "linux" and not connection.in_atomic_block:
        _in_a_child(job)
    else:
        job()
    return Result.model_validate_json(answer.read_text())


def _in_a_child(job: Callable[[], None]) -> None:
    with Fork(job) as child:
        try:
            passed = supervise(child)
        finally:
            child.send_signal(signal.SIGKILL)
        if passed:
            raise CommandError(f"The replay passed {passed}. Add --no-limits to go on.")
        if child.wait():
            raise CommandError("The process of the replay stopped before it finished, so nothing is known.")
