"""A reviewer's word that a held run's new and deleted records are the same ones, under keys written otherwise.

The held run has already staged them as new and deleted for its targets, so it cannot be approved as it is. Instead the
base takes the new keys, and the input is compared again.
"""

import uuid
from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from collectorweb.errors import Refused
from lines.models import ChangeSet, Commit, Run, Snapshot
from lines.models.stored import in_home, name_in_home, stored_table
from lines.runs.bases import move_bases
from lines.runs.commit import note_decision_on_held_run, require_current, require_held
from lines.runs.queue import queue_run


def confirm_same_records(run: Run, reviewer: User | None, reason: str, trigger: Run.Trigger) -> Run | None:
    """Gives the run that is queued to compare the input again, if a worker can."""
    require_held(run)
    paired = list(run.change_sets.filter(lookalike_keys__gt=0))
    if not paired:
        raise Refused(f"Run {run.pk} has no new and deleted records that pair up. Approve or reject it.")
    files = {found: name_in_home(run.folder / f"base-{uuid.uuid4().hex}.parquet") for found in paired}
    try:
        snapshots = {found.place: _base_with_new_keys(found, file) for found, file in files.items()}
        with transaction.atomic():
            note_decision_on_held_run(run, reviewer, reason)
            require_current(run)
            run.save()
            Snapshot.objects.bulk_create(snapshots.values())
            kind = Commit.Kind.KEY_CHANGE
            commit = Commit(line=run.line, scope=run.scope, kind=kind, run=run, author=reviewer, reason=reason)
            move_bases(commit, snapshots)
    except BaseException:
        for file in files.values():
            in_home(file).unlink(missing_ok=True)
        raise
    run.refresh_from_db()
    # A worker knows nothing of a command's --files and --output.
    if run.trigger != Run.Trigger.COMMAND:
        with suppress(Refused):  # The line may have been archived since.
            return queue_run(run.line, trigger, reviewer, run.variables, as_of=run.as_of)
    return None


def _base_with_new_keys(change_set: ChangeSet, file: str) -> Snapshot:
    from lines.engine.compare.key_pairs import KeyPairs
    from lines.engine.tables import UnreadableTable

    run, base = change_set.run, change_set.base
    assert base
    key = run.key or base.key
    try:
        table = stored_table(file, key)
        KeyPairs(stored_table(change_set.lookalikes_file, run.key)).rekey(base.verified_table(), table)
    except (UnreadableTable, OSError) as error:
        raise Refused(f"The records cannot take the new keys. {error}") from None
    return Snapshot(file=file, checksum=table.checksum(), key=key, records=base.records)
