"""Clears the data folder of what removed, killed and finished runs have left behind."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from lines.models import Delivery, Run, Snapshot
from lines.models.stored import in_home, name_in_home
from lines.runs.ending import clear_files

_STRAY_SECONDS = 24 * 3600
"""What no row names may belong to a preview or an import that is under way, until it is this old."""


def sweep_files() -> None:
    """The caller holds the removal lock."""
    # A run's row comes before its files, so the files are listed first.
    folders, spills, locks = (list(in_home("").glob(pattern)) for pattern in ("runs/*", "spill/*", "locks/run-*"))
    statuses = dict(Run.objects.values_list("pk", "status"))
    kept = set(Snapshot.objects.filter(removed_at=None).values_list("file", flat=True))
    active = {str(pk) for pk, status in statuses.items() if status in (Run.Status.QUEUED, Run.Status.RUNNING)}
    newest = max(statuses, default=0)
    for folder in folders:
        # The newest run is never removed, so a higher number is not this database's.
        if folder.name.isdecimal() and int(folder.name) < newest and int(folder.name) not in statuses:
            _empty(folder, kept)
    for folder in filter(_is_stray, in_home("imported").glob("*")):
        _empty(folder, kept)
    for path in spills:
        if path.name not in active and (path.name.isdecimal() or _is_stray(path)):
            _remove(path)
    for path in locks:
        # A run of the command line takes its lock before its row can be seen.
        number = path.name.removeprefix("run-")
        if number not in active and (int(number) in statuses or _is_stray(path)):
            _remove(path)
    _remove_spent_files()


def _remove_spent_files() -> None:
    for run in Run.objects.filter(status__in=[Run.Status.FAILED, Run.Status.CANCELLED]).only("events"):
        clear_files(run)
    done = Delivery.objects.filter(status__in=[Delivery.Status.DELIVERED, Delivery.Status.DISCARDED])
    for rows in (done.exclude(file=""), Snapshot.objects.exclude(removed_at=None)):
        for name in rows.values_list("file", flat=True):
            in_home(name).unlink(missing_ok=True)


def _is_stray(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.lstat().st_mtime < time.time() - _STRAY_SECONDS
    return False


def _empty(folder: Path, kept: set[str]) -> None:
    for path in folder.glob("*"):
        if name_in_home(path) not in kept:
            _remove(path)
    with suppress(OSError):
        folder.rmdir()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
