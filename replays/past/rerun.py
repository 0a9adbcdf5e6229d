"""Runs a line as a past run would have run it. Nothing is stored, and no system is contacted."""

import secrets
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from traceback import clear_frames
from types import TracebackType
from typing import Self

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.bounding.sights import teams_seen_from
from collectorweb.sensitive.marks import hidden_from_author
from collectorweb.sensitive.names import hiding_attributes
from collectorweb.sight import Sight, seeing
from ledger.withdrawing import withdraw_dropped_loads
from lines.components.document import content_hash, data_of, definition_of
from lines.engine.context import RunContext
from lines.engine.definition import LineDefinition
from lines.engine.errors import Cancelled, LineError
from lines.engine.plan import plan_line
from lines.engine.step import Plan
from lines.engine.tables import UnreadableTable
from lines.models import Run
from lines.models.stored import in_home
from replays.kept.recording import Recorder
from replays.past.errors import NotKept
from replays.past.host import PastHost
from replays.past.intake import PastIntake
from replays.past.shelf import Shelf


class Rerun:
    """Inside its `with`, `plan` gives what `execute` takes. Whatever was missing leaves the `with` as `NotKept`."""

    def __init__(
        self,
        run: Run,
        definition: LineDefinition | None = None,
        author: User | None = None,
        variables: Mapping[str, str] | None = None,
        witnessed: bool = False,
        spill: Path | None = None,
    ) -> None:
        """The default is the run's own revision, with every connection.

        `variables` take the place of the run's. If it is `witnessed`, `intake.outflows` tells what reached its targets.
        Its scratch folder is made in `spill`. Whoever may kill this process names one that they will clear.
        """
        self.run = run
        self.definition = definition or definition_of(run.revision.document)
        own = {name: value for name, value in run.variables.items() if name in self.definition.variables}
        self.variables = {**own, **(variables or {})}
        self._author = author
        self._witnessed = witnessed
        self._spill = spill or in_home("spill")
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        run = self.run
        if run.is_active or not run.as_of:
            raise NotKept(f"Run {run.pk} has not ended yet." if run.is_active else f"Run {run.pk} never started.")
        with ExitStack() as cleanup:
            cleanup.enter_context(seeing(Sight(teams_seen_from(run.line.team_id))))
            self._spill.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(prefix="replay-", dir=self._spill))
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            self.shelf = Shelf(run, scratch)
            cleanup.enter_context(hiding_attributes(self._hidden()))
            self.host = PastHost(self.shelf, self._author)
            recorder = Recorder(scratch)
            cleanup.callback(recorder.stop)
            self.intake = PastIntake(self.shelf, self.host, recorder, self._witnessed)
            self.context = RunContext(self.host, scratch, scratch, run.as_of, str(run.pk), intake=self.intake)
            self.context.compiles, self.context.dry = settings.COMPILED_MACROS, run.dry_run
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        clear_frames(traceback)  # Readers that an error has left half way close now, while their files are there.
        self._cleanup.close()
        if isinstance(error, Cancelled) or not isinstance(error, Exception | None):
            return
        if self.shelf.missing:
            raise NotKept("\n".join(filter(None, [*self.shelf.missing, self.shelf.why_empty]))) from error
        if isinstance(error, UnreadableTable):
            raise NotKept(str(error)) from error

    def _hidden(self) -> frozenset[str]:
        """The line reads no more than its author may, and the run's own revision no more than it did."""
        is_the_runs = content_hash(data_of(self.definition)) == self.run.revision.hash
        return hidden_from_author(self._author, timezone.now()).union(self.shelf.manifest.hidden if is_the_runs else ())

    def plan(self, key: bytes | None = None) -> Plan:
        """Raises `InvalidLine` if the line could not have run. `key` is for its tables, if they must be encrypted."""
        plan = plan_line(self.context, self.definition, self.variables, self.shelf.manifest.listening)
        try:
            plan.require_valid()
            if self.shelf.why_empty:
                raise NotKept(self.shelf.why_empty)
        except LineError:
            plan.dispose()
            raise
        if plan.encrypts() or self.run.key:
            self.context.key = key or secrets.token_bytes(32)
        withdraw_dropped_loads(plan)
        self.intake.expect(plan)
        return plan
