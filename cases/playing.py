"""Runs a line through the nights of a case. It reads no live input, contacts no system and stores nothing."""

import sys
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import mkdtemp
from typing import NoReturn
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import User

from cases.declaration import Case, Given
from cases.outcomes import Outcome, outcome_of
from cases.stand_ins import with_stand_ins
from collectorweb.declarations.wording import did_you_mean, listed
from connections.files import FileStore, Folder
from lines.components.document import content_hash, data_of
from lines.engine.component import Source
from lines.engine.context import BaseKey, RunContext
from lines.engine.definition import LineDefinition
from lines.engine.errors import LineError
from lines.engine.execution import execute
from lines.engine.plan import plan_line
from lines.engine.schema import Schema
from lines.engine.step import Plan, Step
from lines.engine.tables import TableFile
from lines.engine.tracing import Trace
from lines.runs.host import StoredHost

_FIRST_NIGHT = datetime(2024, 1, 1)


class Unplayable(LineError):
    """The case does not fit the line, so it says nothing about it."""


class Player:
    def __init__(
        self, definition: LineDefinition, folder: Path, user: User | None, called: Mapping[str, LineDefinition]
    ) -> None:
        """`called` has lines that take the place of the published ones with their ids, or of `ID@HASH`."""
        self._definition, self._folder, self._user, self._called = definition, folder, user, called

    def play(self, case: Case) -> Iterator[Outcome]:
        """Gives each night's outcome. Raises `Unplayable`."""
        host = _CaseHost(self._definition.id, self._user, Path(mkdtemp(dir=self._folder)), self._called)
        moment = _FIRST_NIGHT - timedelta(days=1)
        for number, night in enumerate(case.nights, 1):
            moment = datetime.fromisoformat(night.as_of) if night.as_of else moment + timedelta(days=1)
            host.inputs |= night.inputs
            yield self._night(host, case, moment, number)

    def _night(self, host: "_CaseHost", case: Case, moment: datetime, number: int) -> Outcome:
        folder = Path(mkdtemp(dir=host.root))
        definition = with_stand_ins(self._definition, host.given, host.root / "inputs", host.inputs)
        as_of = moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(definition.time_zone))
        run = RunContext(host, folder, folder, as_of, str(number), compiles=settings.COMPILED_MACROS)
        try:
            plan = plan_line(run, definition, case.variables, listening=True)
        except LineError as error:
            raise Unplayable(str(error)) from None
        trace = Trace(sys.maxsize)
        try:
            host.require_fitting(plan)
            plan.require_valid()
        except LineError as error:
            plan.dispose()
            if isinstance(error, Unplayable):
                raise
            return Outcome(error=str(error))
        try:
            execute(plan, trace=trace)
        except LineError as error:
            return Outcome(error=str(error))
        host.remember(run)
        return outcome_of(plan, trace)


class _CaseHost(StoredHost):
    def __init__(self, line_id: str, user: User | None, root: Path, called: Mapping[str, LineDefinition]) -> None:
        super().__init__(line_id, user)
        self.root = root
        self.inputs: dict[str, Given] = {}
        self._beside = called
        self._missing: list[str] = []
        self._committed: dict[BaseKey, TableFile] = {}
        self._schemas: dict[str, Schema] = {}

    def given(self, step: Step) -> Given:
        if step.path not in self.inputs:
            self._missing.append(step.path)
            raise step.error("The case gives it no input.")
        return self.inputs[step.path]

    def require_fitting(self, plan: Plan) -> None:
        sources = list(_sources(plan))
        for path in self.inputs:
            # What follows a fault is not planned, so its sources are not known.
            if path not in sources and (path.partition("/")[0] not in plan.line.definition.by_id or not plan.errors):
                hint = did_you_mean(path, sources) or f" Its sources are {listed(sources)}."
                raise Unplayable(f'The case has an input for "{path}", and the line has no such source.{hint}')
        if plan.line.definition.takes_input:
            self._missing.append(plan.line.definition.start)
        if self._missing:
            raise Unplayable(f"The case has no input for {listed(dict.fromkeys(self._missing))}. Add it under inputs.")

    def remember(self, run: RunContext) -> None:
        self._schemas |= {path: tally.schema for path, tally in run.tallies.items() if tally.schema}
        if not run.holds:
            self._committed |= {found.key: found.next_base for found in run.change_sets if found.next_base}

    def folder(self, connection: str, writing: bool) -> FileStore:
        return Folder(self.root / ("outputs" if writing else "inputs"))

    def connection(self, identifier: str) -> NoReturn:
        raise LineError("A case contacts no system.")

    def service(self, name: str) -> NoReturn:
        raise LineError("A case reads only its own inputs.")

    def line(self, line_id: str, revision: str) -> LineDefinition:
        found = self._beside.get(f"{line_id}@{revision}") or self._beside.get(line_id)
        if found is None or (revision and revision != content_hash(data_of(found))):
            found = super().line(line_id, revision)
        named = {path.rpartition("/")[2] for path in self.inputs if "/" in path}
        replaced = named - {found.start} if found.takes_input else named
        return with_stand_ins(found, self.given, self.root / "inputs", replaced)

    def base(self, key: BaseKey) -> TableFile | None:
        return self._committed.get(key)

    def base_paths(self, scope: str) -> set[str]:
        return {key.path for key in self._committed if key.scopes[0] == scope}

    def last_schema(self, path: str) -> Schema | None:
        return self._schemas.get(path)


def _sources(plan: Plan) -> Iterator[str]:
    """Those that can be given an input. A called line's input source gets its caller's records."""
    for step in plan.steps.values():
        if isinstance(step.component, Source) and not (step.component.takes_input and step.line.caller):
            yield step.path
        if hasattr(step, "called"):
            yield from _sources(step.called)
