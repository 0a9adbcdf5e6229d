from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import DestinationName, Filled, Kind, LineMacro
from collectorweb.declarations.wording import did_you_mean
from lines.engine.batch import Batch
from lines.engine.component import Processor, Target
from lines.engine.context import LineContext, Output
from lines.engine.errors import Problem
from lines.engine.macros import expand
from lines.engine.step import Step


class NotifyTarget(Target, title="Notification target"):
    """Sends one message after the run commits, with the number of records that came here and a link to the run."""

    type: Literal["notify_target"]
    destination: Annotated[DestinationName, Filled]
    """The mail address, chat or webhook, by the name that an admin gave it."""
    subject: LineMacro = ""
    """The message's subject. The default is the line's name and the count."""
    min_records: int = Field(1, ge=0)
    """Send nothing if fewer records came. With 0, every run sends a message."""

    tabs: ClassVar = {"Message": ["destination", "subject", "min_records"]}
    icon: ClassVar = "bell"

    def problems(self, step: Step) -> Iterator[Problem]:
        known = step.run.host.choices(Kind.DESTINATION)
        if self.destination not in known:
            hint = did_you_mean(self.destination, known) or " Ask an admin to set it up."
            message = f'There is no destination "{self.destination}" that lines may use.{hint}'
            yield Problem(message, ("destination",), warning=step.run.checking)
        if "{" in self.subject and _runs_for_each_record(step.line):
            message = "This line is called for each record, so its variables may hold a record's values."
            yield Problem(f"{message} A message never carries those: write the subject as plain text.", ("subject",))

    def start(self, step: Step) -> Processor:
        return _Counter(self, step)


def _runs_for_each_record(line: LineContext) -> bool:
    if line.caller is None:
        return False
    call = line.caller.definition.by_id[line.prefix.removeprefix(line.caller.prefix).rstrip("/")]
    return (call.family != "source" and not line.definition.takes_input) or _runs_for_each_record(line.caller)


class _Counter(Processor):
    def __init__(self, target: NotifyTarget, step: Step) -> None:
        self._target = target
        self._step = step
        self._subject = expand(step.line, target.subject, step.path, "subject")

    def flush(self) -> Iterable[Batch]:
        """A line that is called again and again shares one tally, so each call replaces the message of the last."""
        step, target = self._step, self._target
        if (count := step.tally.records_in) >= target.min_records:
            details = {"destination": target.destination, "subject": self._subject}
            output = Output(step.path, "notification", f"Message to {target.destination}", count, details)
            step.run.outputs[:] = [*(other for other in step.run.outputs if other.component != step.path), output]
        return []

    def skip(self) -> None:
        self.flush()
