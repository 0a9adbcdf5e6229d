"""Starts and cancels the replays that workers carry out. A task has only an id, and the table is the truth."""

import json
import secrets
from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from collectorweb.keys import seal
from lines.components.document import Data, data_of, definition_of
from lines.models import Line, Run
from replays.drafts import fingerprint, require_known, require_nothing_hidden
from replays.jobs.states import ACTIVE, enqueue
from replays.models import Replay, ReplayedRun


def queue_replay(line: Line, document: Data, runs: Sequence[Run], user: User, variables: Mapping[str, str]) -> Replay:
    """Asking twice gives the one that is under way. Asking for another ends that one. Raises `InvalidLine`."""
    definition = definition_of(document)
    document = data_of(definition)
    require_nothing_hidden(line, document)
    require_known(definition, variables)
    numbers = sorted(run.pk for run in runs)
    asked = fingerprint(document), dict(variables), numbers
    with transaction.atomic():
        line.lock()
        for other in line.replays.filter(started_by=user, status__in=ACTIVE, cancel_requested=False):
            if (other.fingerprint, other.variables, sorted(other.runs.values_list("run", flat=True))) == asked:
                return other
            _ask_to_stop(other)
        replay = Replay.objects.create(
            line=line,
            text=json.dumps(document, ensure_ascii=False),
            fingerprint=fingerprint(document),
            variables=dict(variables),
            started_by=user,
            key=seal(secrets.token_bytes(32)),
        )
        ReplayedRun.objects.bulk_create(ReplayedRun(replay=replay, run=run) for run in runs)
        record(AuditKind.OPERATION, "replayed the line", line, details=f"Runs: {listed(map(str, numbers))}.")
        enqueue(replay.pk)
    return replay


def cancel(replay: Replay) -> None:
    """A queued one ends at once, and a running one within seconds."""
    if not _ask_to_stop(replay):
        raise Refused(f"Replay {replay.pk} has ended already.", "replay_ended")


def _ask_to_stop(replay: Replay) -> bool:
    own = Replay.objects.filter(pk=replay.pk)
    asked = own.filter(status__in=ACTIVE).update(cancel_requested=True)
    own.filter(status=Replay.Status.QUEUED).update(status=Replay.Status.CANCELLED, finished_at=timezone.now())
    replay.refresh_from_db()
    return bool(asked)
