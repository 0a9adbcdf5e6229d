"""What every trial starts from."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb.bounding.sights import seeing_from
from collectorweb.errors import Refused
from collectorweb.keys import WrongKey
from collectorweb.roles import acting_in
from collectorweb.sensitive.names import hiding_attributes
from lines.components.document import Data
from lines.components.sources.base import RecordSource
from lines.editor.trials import TRIALS
from lines.engine.context import RunContext
from lines.engine.definition import LineDefinition
from lines.engine.errors import LineError
from lines.engine.plan import plan_line
from lines.engine.step import Plan
from lines.engine.tracing import Trace
from lines.models import Line
from lines.runs.samples import DraftHost


@dataclass(frozen=True)
class Trial:
    line: Line
    user: User
    document: Data
    folder: Path
    """Takes every file that the trial writes, and is removed after it."""
    samples_used: set[str] = field(default_factory=set)
    """The names of the draft's sample files that it has read."""
    live_first: bool = False
    """A sample is read only where there is no live file."""

    def context(self, **members: Any) -> RunContext:
        host = DraftHost(self.line.id, self.user, self.samples_used, self.live_first)
        return RunContext(host, self.folder, self.folder, timezone.now(), compiles=settings.COMPILED_MACROS, **members)

    def variables(self, definition: LineDefinition) -> dict[str, str]:
        """This server's own values."""
        return {name: value for name, value in self.line.server_variables.items() if name in definition.variables}

    def plan(self, definition: LineDefinition, run: RunContext) -> Plan:
        return plan_line(run, definition, self.variables(definition), listening=True)

    def runnable(self, definition: LineDefinition, run: RunContext, trace: Trace) -> Plan:
        """Raises `InvalidLine`."""
        plan = self.plan(_reading_no_more(definition, trace.limit + 1), run)
        if plan.errors:
            plan.dispose()
            plan.require_valid()
        if plan.encrypts():
            run.key = secrets.token_bytes(32)
        return plan


def carry_out(request: Data) -> Data:
    # A document may be checked before its line exists.
    line = Line.objects.filter(pk=request["line"]).first() or Line(id=request["line"])
    trial = Trial(line, User.objects.get(pk=request["user"]), request["document"], Path(request["folder"]))
    try:
        with acting_in(request["team"]), seeing_from(request["team"]), hiding_attributes(request["hidden"]):
            return dict(import_string(TRIALS[request["trial"]])(trial, **request["arguments"]))
    except (LineError, Refused, WrongKey) as error:
        return {"refused": str(error)}


def _reading_no_more(definition: LineDefinition, most: int) -> LineDefinition:
    """Limits the starting source, unless it must read everything to know which records come first."""
    start = definition.by_id.get(definition.start)
    if not isinstance(start, RecordSource) or start.query or start.sort:
        return definition
    limited = start.model_copy(update={"limit": most if start.limit is None else min(most, start.limit)})
    return altered(definition, components=[limited if item is start else item for item in definition.components])


def altered(definition: LineDefinition, **settings: Any) -> LineDefinition:
    """A copy with other settings. `model_copy` would keep what the definition has cached."""
    kept = {name: getattr(definition, name) for name in LineDefinition.model_fields}
    return LineDefinition.model_construct(**kept | settings)
