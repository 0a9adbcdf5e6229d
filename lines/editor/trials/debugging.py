"""Runs as much of a draft as can run, on its first records or on all, and tells where each went."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from lines.components.document import Data, definition_of
from lines.editor.findings import findings
from lines.editor.structure import is_source
from lines.editor.trials.breakpoints import Breakpoint
from lines.editor.trials.parts import Part
from lines.editor.trials.recording import Recording
from lines.editor.trials.records import RecordTable
from lines.editor.trials.searching import Search
from lines.editor.trials.trial import Trial
from lines.engine.errors import InvalidLine, LineError, Problem
from lines.engine.execution import execute
from lines.engine.step import Plan
from lines.engine.tracing import Trace

_LOG_LINES = 500
_LOG_CHARACTERS = 1_000
_NOT_RUN: Data = {"crossed": None, "tested": []}
_NO_OUTCOME: Data = {"read": 0, "partial": False, "events": [], "changes": [], "holds": [], "outputs": [], "log": []}


@dataclass
class _Run:
    """A part of the draft, with its sources open."""

    part: Part
    plan: Plan
    trace: Trace
    log: list[str]
    failure: list[Problem] = field(default_factory=list)

    @classmethod
    def of(cls, trial: Trial, part: Part, trace: Trace) -> "_Run":
        """Raises `InvalidLine`."""
        log: list[str] = []

        def write(text: str) -> None:
            if len(log) <= _LOG_LINES:
                log.append(text[:_LOG_CHARACTERS] if len(log) < _LOG_LINES else "The rest of the log is left out.")

        trial = replace(trial, folder=Path(mkdtemp(dir=trial.folder)))
        plan = trial.runnable(definition_of(part.document), trial.context(run_id="debug", log=write), trace)
        return cls(part, plan, trace, log)

    def execute(self) -> None:
        try:
            execute(self.plan, trace=self.trace)
        except LineError as error:
            self.failure = error.problems if isinstance(error, InvalidLine) else [Problem(str(error))]

    def breakpoints(self, conditions: dict[str, str]) -> dict[str, Breakpoint]:
        """Those that records can reach, by their subjects in the draft."""
        running = self.plan.graph.source_of
        subjects = [f"component:{name}" for name in running]
        transitions = enumerate(self.plan.line.definition.transitions)
        subjects += [f"transition:{index}" for index, transition in transitions if transition.origin in running]
        return {
            in_draft: Breakpoint(self.plan, subject, conditions[in_draft])
            for subject in subjects
            if (in_draft := self.part.subject_in_draft(subject)) in conditions
        }


def debug(trial: Trial, limit: int, conditions: dict[str, str], whole: bool, find: str) -> Data:
    """`conditions` are those of the breakpoints, by subject.

    With `whole`, all the input is run, and the records that meet a condition or hold the text `find` are kept too.
    """
    table = RecordTable()
    answer: Data = {"components": [], **_NO_OUTCOME}
    main, problems = _runnable_part(trial, limit)
    if main and whole:
        main, answer["foundTooMany"] = _keeping_the_wanted(trial, main, conditions, find)
    if main:
        main.execute()
        answer |= _recorded(trial, main, table, conditions)
        problems += _findings(main.failure, main.part)
    ran = {component["id"] for component in answer["components"]}
    for item in trial.document["components"]:
        if is_source(trial.document, item) and item["id"] not in ran and item["id"] != trial.document.get("start"):
            answer["components"] += _loose_source(trial, item, limit, table)
    if not answer["components"]:
        return {"problems": problems}
    answer["samples"] = sorted(trial.samples_used)
    transitions = [_NOT_RUN] * len(trial.document["transitions"])
    return {"transitions": transitions, "breakpoints": {}, **answer, "records": table.records, "problems": problems}


def _runnable_part(trial: Trial, limit: int) -> tuple[_Run | None, list[Data]]:
    """And the problems that keep the rest from running."""
    part: Part | None = Part.whole(trial.document)
    problems: list[Data] = []
    while part:
        try:
            return _Run.of(trial, part, Trace(limit)), problems
        except InvalidLine as error:
            problems += [found for found in _findings(error.problems, part) if found not in problems]
            part = part.before(found["subject"] for found in findings(error.problems, part.document))
    return None, problems


def _keeping_the_wanted(trial: Trial, planned: _Run, conditions: dict[str, str], find: str) -> tuple[_Run, bool]:
    """And whether more were wanted than it keeps."""
    planned.plan.dispose()
    search = Search(planned.trace.limit, find, planned.plan.line.zone)
    first = _Run.of(trial, planned.part, search.trace)
    for point in first.breakpoints(conditions).values():
        search.watch(point)
    first.execute()
    return _Run.of(trial, planned.part, search.keeping()), search.found_too_many


def _recorded(trial: Trial, run: _Run, table: RecordTable, conditions: dict[str, str]) -> Data:
    recording, transitions = Recording(run.plan, run.trace, table), [_NOT_RUN] * len(trial.document["transitions"])
    components = [item | {"faulty": item["id"] in run.part.stand_ins} for item in recording.components()]
    for index, in_draft in enumerate(run.part.indexes):
        if run.part.document["transitions"][index]["from"] in run.plan.graph.source_of:
            transitions[in_draft] = recording.transition(index)
    return recording.outcome() | {
        "components": components,
        "transitions": transitions,
        "breakpoints": {subject: recording.hits(point) for subject, point in run.breakpoints(conditions).items()},
        "failed": bool(run.failure),
        "log": run.log,
    }


def _loose_source(trial: Trial, source: Data, limit: int, table: RecordTable) -> list[Data]:
    """The first records of a source that nothing reads yet."""
    try:
        run = _Run.of(trial, Part.of_source(trial.document, source), Trace(limit))
    except LineError:
        return []
    run.execute()
    [component] = Recording(run.plan, run.trace, table).components()
    return [] if run.failure else [component | {"loose": True, "partial": run.plan.line.run.partial}]


def _findings(problems: list[Problem], part: Part) -> list[Data]:
    return [found | {"subject": part.subject_in_draft(found["subject"])} for found in findings(problems, part.document)]
