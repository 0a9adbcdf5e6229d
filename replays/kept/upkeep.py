"""Removes the inputs that are past their time."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, Min, OuterRef

from collectorweb.home import locked
from collectorweb.sight import seeing_every_team
from lines.models import Revision, Run
from lines.models.stored import in_home, lock_file
from replays.models import FOLDER, KeptContent, KeptRun

_AT_ONCE = 200
_FILE_CLOCK_LAG = timedelta(seconds=2)
"""A file's time may be coarser than the database's."""


@seeing_every_team()
def remove_old(now: datetime) -> None:
    """Rows go first and files after them, under the lock that a backup holds."""
    with locked(lock_file("removal")):
        KeptRun.objects.filter(run__finished_at__lt=now - settings.KEEP_INPUTS_FOR).delete()
        if opted_out := _lines_that_opted_out():
            KeptRun.objects.filter(run__line__in=opted_out).delete()
            KeptRun.objects.filter(run__called__line__in=opted_out).delete()
        # A run that is no longer running when this is asked has named its contents.
        oldest = Run.objects.filter(status=Run.Status.RUNNING).aggregate(oldest=Min("started_at"))["oldest"]
        before = min(now, oldest or now)
        while removed := _remove_unused(before):
            for content in removed:
                content.path.unlink(missing_ok=True)
        _remove_files(before - _FILE_CLOCK_LAG)


def _lines_that_opted_out() -> list[str]:
    published = Revision.objects.filter(line__published=F("pk"), text__contains='"keep_inputs"')
    return [revision.line_id for revision in published if not revision.document.get("keep_inputs", True)]


@transaction.atomic
def _remove_unused(before: datetime) -> list[KeptContent]:
    links = KeptRun.contents.through.objects.filter(keptcontent=OuterRef("pk"))
    unused = list(KeptContent.objects.filter(~Exists(links), used_at__lt=before).select_for_update()[:_AT_ONCE])
    KeptContent.objects.filter(pk__in=[content.pk for content in unused]).delete()
    return unused


def _remove_files(before: datetime) -> None:
    """Those that no row names, such as a killed run leaves."""
    files = list(in_home(FOLDER).glob("*"))
    named = set(KeptContent.objects.values_list("name", flat=True))
    for path in files:
        with suppress(FileNotFoundError):
            if path.name not in named and path.stat().st_mtime < before.timestamp():
                path.unlink()
