import json
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, cast

from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from lines.engine.errors import InvalidLine
from lines.engine.zones import Zone
from lines.management.lookup import find_line, names_a_file, read_line_file
from lines.models import Revision, Run
from lines.runs.foreground import run_in_foreground
from lines.runs.outbox import undelivered
from lines.runs.publishing import revision_to_run
from lines.runs.queue import run_variables, runnable_revision
from lines.runs.signals import Addendum, reporting_run

FAILED, HELD, UNDELIVERED = 1, 3, 4


class Command(HomeCommand):
    help = (
        "Runs a line in the foreground. Exits with 0 (succeeded), 1 (failed, or the line is invalid), 3 (held) "
        "or 4 (committed, but a delivery failed or a plan that goes by itself was not wholly applied)."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="FILE.yaml|ID", help="a line file, which is imported first, or a line's id")
        parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="give a variable a value")
        parser.add_argument("--as-of", metavar="DATE", help="the run's now, such as 2024-04-03 or 2024-04-03T22:00")
        parser.add_argument("--dry-run", action="store_true", help="report, but change and deliver nothing")
        parser.add_argument("--force", action="store_true", help="commit a run that would be held")
        parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        parser.add_argument("--output", type=Path, metavar="FILE", help="the ending point's records, as JSON Lines")
        parser.add_argument("--no-limits", action="store_true", help="lift the limits on the run's time and memory")

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            super().execute(*args, **options)
        except (CommandError, InvalidLine, Refused) as error:
            if not options["json"]:
                raise CommandError(str(error)) from None
            outcome = {"run": None, "status": "failed", "error": str(error)}
            self.stdout.write(json.dumps(outcome | {"records": 0, "events": {}, "changes": {}}))
            sys.exit(FAILED)

    def handle(self, *args: Any, **options: Any) -> None:
        run = self._run(options)
        summary, code = run.summary(), _exit_code(run)
        if code == UNDELIVERED:
            summary["error"] = _delivery_failure(run)
        addenda = [cast(Addendum, given) for _, given in reporting_run.send(None, run=run) if given]
        for addendum in addenda:
            summary |= addendum.summary
            if addendum.failure and not code:
                summary["error"], code = addendum.failure, UNDELIVERED
        if options["json"]:
            self.stdout.write(json.dumps(summary))
        else:
            self._report(run, summary, addenda)
        if code:
            sys.exit(code)

    def _run(self, options: dict[str, Any]) -> Run:
        given = dict(map(_assignment, options["set"]))
        if names_a_file(options["line"]):
            path = Path(options["line"]).absolute()
            revision, files = revision_to_run(read_line_file(path), given, options["dry_run"]), path.parent
        else:
            revision, files = runnable_revision(find_line(options["line"])), None
        if options["output"] and not options["json"] and not revision.document.get("end"):
            self.stderr.write('The line has no ending point ("end"), so --output gets no records.')
        run = Run(
            line=revision.line,
            revision=revision,
            variables=run_variables(revision, given),
            as_of=_moment(options["as_of"], revision) if options["as_of"] else None,
            dry_run=options["dry_run"],
            force=options["force"],
        )
        with _progress_bar(run.line_id) as show:
            return run_in_foreground(run, files, options["output"], show, limited=not options["no_limits"])

    def _report(self, run: Run, summary: dict[str, Any], addenda: list[Addendum]) -> None:
        kind = "Dry run" if run.dry_run else "Run"
        status = run.status if run.status in (Run.Status.SUCCEEDED, Run.Status.FAILED) else f"is {run.status}"
        self.stdout.write(f'{kind} {run.pk} of "{run.line_id}" {status}: {counted(run.records, "record")} read.')
        for path, counts in summary["changes"].items():
            self.stdout.write(f"  {path}: " + ", ".join(f"{count:,} {kind}" for kind, count in counts.items()))
        for name, count in run.events.items():
            self.stdout.write(f"  {counted(count, 'event')}: {name}")
        for note in run.notes:
            self.stdout.write(f"  Note: {note}")
        for hold in run.holds:
            self.stdout.write(f"  Brake of {hold['path']}: {hold['reason']}")
        for line in (line for addendum in addenda for line in addendum.lines):
            self.stdout.write(f"  {line}")
        if run.status == Run.Status.HELD:
            self.stdout.write("Approve or reject it on its page, or run the line again with --force.")
        if summary["error"]:
            self.stderr.write(summary["error"])


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise CommandError(f'--set takes NAME=VALUE, and "{text}" has no "=".')
    return name, value


def _moment(text: str, revision: Revision) -> datetime:
    zone = Zone(revision.document.get("time_zone", "UTC"))
    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=zone.instant(datetime.fromisoformat(text)))
    except (ValueError, OverflowError):
        raise CommandError(f'--as-of takes a date such as 2024-04-03, and "{text}" is none.') from None


def _exit_code(run: Run) -> int:
    if run.status == Run.Status.SUCCEEDED:
        return UNDELIVERED if undelivered(run.line_id).filter(run=run).exists() else 0
    return HELD if run.status == Run.Status.HELD else FAILED


def _delivery_failure(run: Run) -> str:
    first = undelivered(run.line_id)[0]
    whose = "" if first.run_id == run.pk else f" of run {first.run_id}, which must go first,"
    return f"The run committed, but {first.label}{whose} was not delivered. {first.error}"


@contextmanager
def _progress_bar(line_id: str) -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn(line_id), BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    # With no thread to refresh it, no lock can be held when the run's process is forked.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task = progress.add_task("Starting", total=None)
        yield lambda text: progress.update(task, description=text, refresh=True)
