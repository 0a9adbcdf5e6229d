"""Replays each run of a claimed replay in this process, and stores the results."""

import logging
from contextlib import AbstractContextManager
from functools import partial

from collectorweb.database import renew_connection
from collectorweb.keys import WrongKey, unseal
from lines.components.document import definition_of
from lines.engine.context import RunContext
from lines.engine.errors import Cancelled, LineError
from lines.models import Run
from lines.runs.progress import reporting
from replays.comparing.replaying import replay_run
from replays.comparing.result import Result, Verdict
from replays.jobs.states import end
from replays.models import Replay, ReplayedRun

logger = logging.getLogger(__name__)


def carry_out(replay: Replay) -> None:
    try:
        for replayed in replay.runs.all():
            result = _result_of(replay, replayed)
            renew_connection()
            ReplayedRun.objects.filter(pk=replayed.pk).update(result=result.model_dump_json())
    except Cancelled:
        end(replay, Replay.Status.CANCELLED)
    except (OSError, LineError, WrongKey) as error:
        end(replay, Replay.Status.FAILED, f"The replay could not go on, so nothing is known: {error}")
    except Exception as error:
        logger.exception("Replay %s met an unexpected error.", replay.pk)
        end(replay, Replay.Status.FAILED, f"Collectorweb met a fault of its own ({type(error).__name__}). See its log.")
    else:
        end(replay, Replay.Status.FINISHED)


def _result_of(replay: Replay, replayed: ReplayedRun) -> Result:
    run = Run.objects.filter(pk=replayed.run_id).first()
    if run is None:
        return Result(run=replayed.run_id, verdict=Verdict.UNKNOWN, error="It was past its time, and has been removed.")
    definition, key = definition_of(replay.document), unseal(replay.key)
    watching = partial(_reporting_progress, replay, definition.start)
    return replay_run(
        run, definition, replayed.folder, key, replay.started_by, replay.variables, watching, replay.spill
    )


def _reporting_progress(replay: Replay, start: str, context: RunContext) -> AbstractContextManager[None]:
    def report() -> bool:
        wanted = Replay.objects.filter(pk=replay.pk, status=Replay.Status.RUNNING, cancel_requested=False)
        tally = context.tallies.get(start)
        return bool(wanted.update(records=tally.records_out if tally else 0))

    return reporting(report, context)
