"""Executes a claimed run in this process, and records how it ended."""

import errno
import logging
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, OperationalError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb import registry
from collectorweb.bounding.sights import seeing_from
from collectorweb.database import renew_connection
from collectorweb.errors import Refused
from collectorweb.keys import WrongKey, seal
from collectorweb.sensitive.marks import hidden_from_author
from collectorweb.sensitive.names import hiding_attributes
from collectorweb.startup import importing
from lines.components.document import definition_of
from lines.engine.context import RunContext
from lines.engine.errors import Cancelled, LineError
from lines.engine.execution import execute
from lines.engine.plan import plan_line
from lines.models import ChangeSet, Delivery, Run, Snapshot
from lines.models.bases import scopes_text
from lines.models.stored import name_in_home
from lines.runs.commit import commit_run, require_current
from lines.runs.ending import abandon_outputs, clear_files, end_run
from lines.runs.host import StoredHost
from lines.runs.keeping import Keeping, witnessed_end
from lines.runs.log import RunLog
from lines.runs.output import output_file
from lines.runs.progress import progress_of, reporting_progress
from lines.runs.signals import announce, run_finished, storing_run

logger = logging.getLogger(__name__)

MAX_ERROR_CHARACTERS = 20_000


class Execution:
    def __init__(
        self,
        run: Run,
        files: Path | None = None,
        output: Path | None = None,
        show: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._run = run
        self._output = output
        self._show = show
        author = None if run.trigger == Run.Trigger.COMMAND else run.revision.author
        self._host = StoredHost(run.line_id, author, files)
        self._hidden = hidden_from_author(run.revision.author, run.revision.created_at)
        self._log = RunLog(run.log_file)
        as_of = run.as_of or timezone.now()
        self._context = RunContext(self._host, run.folder, run.spill, as_of, str(run.pk), log=self._log.write)
        self._context.compiles = settings.COMPILED_MACROS
        self._context.dry = run.dry_run
        self._start = ""
        self._keepers: list[Keeping] = []

    def carry_out(self) -> None:
        try:
            with seeing_from(self._run.line.team_id), hiding_attributes(self._hidden):
                self._execute()
            self._finish()
        except (Cancelled, KeyboardInterrupt):
            self._end(Run.Status.CANCELLED, "")
        except Exception as error:
            self._keep_for_a_replay(error)
            self._end(Run.Status.FAILED, self._explain(error))
        finally:
            for keeper in self._keepers:
                keeper.close()
            self._log.close()
            shutil.rmtree(self._run.spill, ignore_errors=True)

    def _execute(self) -> None:
        run, context = self._run, self._context
        for folder in (run.folder, run.spill):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._log.write(f'Run {run.pk} of "{run.line_id}" started, with {run.revision} ({run.revision.hash}).')
        self._host.verify_bases_ahead()
        with importing():
            definition = definition_of(run.revision.document)
            keepers = [import_string(keeper) for keeper in registry.run_keepers]
        self._start = definition.start
        self._keepers = [keeper(run, self._host, context) for keeper in keepers]
        if self._output:
            context.written[self._output.resolve()] = "--output"
        with reporting_progress(run, context, definition.start, self._show):
            plan = plan_line(context, definition, run.variables, listening=self._output is not None)
            run.scope = plan.line.scope
            try:
                plan.require_valid()
            except LineError:
                plan.dispose()
                raise
            for problem in plan.problems:
                self._log.write(f"Warning: {problem}")
            if plan.encrypts():
                context.key = secrets.token_bytes(32)
                run.key = seal(context.key)
            for preparation in registry.run_preparations:
                import_string(preparation)(plan)
            for keeper in self._keepers:
                keeper.planned(plan, listening=self._output is not None)
            with output_file(self._output, run.spill, plan.outgoing) as sink:
                execute(plan, witnessed_end(plan, sink))
            for keeper in self._keepers:
                keeper.finish()

    def _keep_for_a_replay(self, error: Exception) -> None:
        """A failed run's inputs let an editor try a repair. On a full disk, the room is worth more."""
        with suppress(DatabaseError):
            renew_connection()
            for keeper in self._keepers:
                if _is_full_disk(error):
                    keeper.close()
                    continue
                keeper.finish()
                with transaction.atomic():
                    keeper.store()

    def _results(self) -> dict[str, object]:
        context = self._context
        return {
            **progress_of(context, self._start),
            "scope": self._run.scope,
            "key": self._run.key,
            "notes": context.notes,
            "schemas": {path: tally.schema.to_data() for path, tally in context.tallies.items() if tally.schema},
            "inputs": [{"name": file.name, "size": file.size, "sha256": sum} for file, sum in context.inputs.items()],
        }

    def _finish(self) -> None:
        run, context = self._run, self._context
        change_sets = self._change_sets()
        results = self._results()
        renew_connection()
        with transaction.atomic():
            run.line.lock()
            run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))
            if run.status != Run.Status.RUNNING or run.cancel_requested:
                raise Cancelled
            for name, value in results.items():
                setattr(run, name, value)
            run.events = dict(context.events.counts)
            run.holds = [
                {name: value for name, value in asdict(hold).items() if value is not None} for hold in context.holds
            ]
            run.retired_paths = sorted(context.retired_paths)
            run.finished_at = timezone.now()
            run.called.set(self._host.called.values())
            self._store(change_sets)
            for keeper in self._keepers:
                keeper.store()
            storing_run.send(None, run=run, context=context)
            self._commit_or_hold()
            announce(run_finished, run=run)
        self._log.write("The run is held for a reviewer." if run.status == Run.Status.HELD else "The run succeeded.")

    def _commit_or_hold(self) -> None:
        run = self._run
        if run.dry_run:
            run.status = Run.Status.SUCCEEDED
            run.save()
            abandon_outputs(run)
            return
        require_current(run)
        if run.holds and not run.force:
            run.status = Run.Status.HELD
            run.save()
        else:
            commit_run(run)

    def _change_sets(self) -> list[ChangeSet]:
        """Reads the tables back before the transaction, which must stay short."""
        stored = []
        for found in self._context.change_sets:
            change_set = ChangeSet(
                run=self._run,
                path=found.key.path,
                scopes_text=scopes_text(found.key.scopes),
                changed_attributes=found.changed_attributes,
                file=name_in_home(found.changes.path) if found.changes else "",
                base=self._host.snapshots.get(found.key),
                disputed_keys=found.disputed_keys,
                settled_keys=found.settled_keys,
                former_keys_file=name_in_home(found.former_keys.path) if found.former_keys else "",
                lookalike_keys=found.lookalikes.count() if found.lookalikes else 0,
                lookalikes_file=name_in_home(found.lookalikes.path) if found.lookalikes else "",
                **found.counts,
            )
            if (table := found.next_base) and self._run.dry_run:
                table.path.unlink()
            elif table:
                file = name_in_home(table.path)
                snapshot = Snapshot(file=file, checksum=table.checksum(), key=self._run.key, records=table.count())
                change_set.next_base = snapshot
            stored.append(change_set)
        return stored

    def _store(self, change_sets: list[ChangeSet]) -> None:
        Snapshot.objects.bulk_create(found.next_base for found in change_sets if found.next_base)
        ChangeSet.objects.bulk_create(change_sets)
        Delivery.objects.bulk_create(
            Delivery(
                run=self._run,
                component=output.component,
                kind=output.kind,
                label=output.label,
                records=output.records,
                details=output.details,
                file=name_in_home(output.staged) if output.staged else "",
            )
            for output in self._context.outputs
        )

    def _end(self, status: Run.Status, error: str) -> None:
        run = self._run
        renew_connection()
        run.events = events = dict(self._context.events.counts) if self._context.events.complete else {}
        if Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).exists():
            clear_files(run)  # On a full disk, this makes the room to record the failure.
        if end_run(run, status, error, events=events, **self._results()):
            self._log.write(f"The run failed: {error}" if error else "The run was cancelled.")
        elif run.status in (Run.Status.FAILED, Run.Status.CANCELLED):
            clear_files(run)

    def _explain(self, error: Exception) -> str:
        if _is_full_disk(error):
            return "The disk of the data folder is full, so nothing was changed. Make room, and run the line again."
        if isinstance(error, LineError | Refused | WrongKey):
            return str(error)[:MAX_ERROR_CHARACTERS]
        if isinstance(error, OSError | OperationalError):
            return f"The run could not go on, and nothing was changed: {error}"
        if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryException":
            return "The run needed more memory than it may have, and nothing was changed."
        logger.error("Run %s met an unexpected error.", self._run.pk, exc_info=error)
        return f"Collectorweb met a fault of its own ({type(error).__name__}), and nothing was changed. See its log."


def _is_full_disk(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return not isinstance(error, LineError) and any(text in str(error) for text in ("No space left", "disk is full"))
