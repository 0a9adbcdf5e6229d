"""Replays one run with a draft, in this process, and says what would have been different."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from django.contrib.auth.models import User

from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.sensitive.names import unmasked
from lines.engine.context import RunContext
from lines.engine.definition import LineDefinition
from lines.engine.errors import LineError
from lines.engine.execution import execute
from lines.engine.tables import TableFile
from lines.models import Run
from lines.runs.keeping import witnessed_end
from replays.comparing.parts import Parts, place_name
from replays.comparing.result import Counts, Result, Verdict
from replays.drafts import new_defaults
from replays.past.errors import NotKept
from replays.past.rerun import Rerun

Watching = Callable[[RunContext], AbstractContextManager[object]]
"""Surrounds the work, to follow its progress or cancel it."""


def replay_run(
    run: Run,
    definition: LineDefinition,
    folder: Path,
    key: bytes,
    author: User | None = None,
    variables: Mapping[str, str] | None = None,
    watching: Watching = nullcontext,
    spill: Path | None = None,
) -> Result:
    """The tables that the result names are written into `folder`, and encrypted with `key` if the line is."""
    result = Result(run=run.pk, verdict=Verdict.DIFFERS, run_failed=run.status == Run.Status.FAILED)
    rerun = Rerun(run, definition, author, variables, witnessed=True, spill=spill)
    try:
        with rerun, watching(rerun.context):
            plan = rerun.plan(key)
            execute(plan, witnessed_end(plan))
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _compare(rerun, result, folder)
            result.caveats = list(_caveats(rerun, variables or {}))
    except (LineError, Refused) as error:
        shutil.rmtree(folder, ignore_errors=True)
        verdict = Verdict.UNKNOWN if isinstance(error, NotKept) else Verdict.FAILS
        return Result(run=run.pk, verdict=verdict, error=str(error), run_failed=result.run_failed)
    return result


@unmasked()
def _compare(rerun: Rerun, result: Result, folder: Path) -> None:
    run, context = rerun.run, rerun.context
    outflows = rerun.intake.outflows(context)
    if fault := rerun.intake.recorder.fault:
        raise fault
    tables = RunContext(context.host, folder, context.spill, context.as_of, key=context.key, cancel=context.cancel)
    result.encrypted = context.key is not None
    result.events_before, result.events_after = dict(run.events), dict(context.events.counts)
    result.holds_before = [f"{hold['path']}: {hold['reason']}" for hold in run.holds]
    result.holds_after = [f"{hold.path}: {hold.reason}" for hold in context.holds]
    if not result.run_failed:
        parts = Parts(rerun, tables)
        result.parts = [*parts.of_outflows(outflows), *parts.of_comparisons(), *parts.of_events()]
        if not result.parts and sorted(result.holds_before) == sorted(result.holds_after):
            result.verdict = Verdict.SAME
    counts = {place_name(found.path, found.scopes): found.counts for found in run.change_sets.all()}
    differing = {part.path for part in result.parts if part.kind in ("base", "report")}
    for found in context.change_sets:
        name = place_name(found.key.path, found.key.scopes)
        table = _moved(found.changes, tables) if found.changes and (name in differing or result.run_failed) else ""
        result.comparisons.append(Counts(path=name, before=counts.pop(name, None), after=found.counts, table=table))
    result.comparisons += [Counts(path=name, before=before, after=None) for name, before in counts.items()]


def _moved(table: TableFile, tables: RunContext) -> str:
    return Path(shutil.move(table.path, tables.new_table("report").path)).name


def _caveats(rerun: Rerun, given: Mapping[str, str]) -> Iterator[str]:
    if untried := [name for name in new_defaults(rerun.run, rerun.definition.variables) if name not in given]:
        yield f"The draft's new default for {listed(untried)} was not tried, as a replay takes the run's variables."
    for (line, asked), revision in rerun.host.called.items():
        if not asked and (published := revision.line.published) and published.hash != revision.hash:
            yield f'The called line "{line}" ran as it did then, at {revision}. It is now at {published}.'
