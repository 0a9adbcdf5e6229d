"""Sample files, which belong to a line's draft. The editor reads them in the place of the live files. No run does."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User

from collectorweb.errors import Refused
from connections.files import FileError, FileStore, Folder, FoundFile
from lines.models import Line
from lines.models.stored import in_home
from lines.runs.host import StoredHost
from lines.runs.uploads import NoSuchUpload, Upload, copy_upload, delete_upload, list_uploads


@dataclass(frozen=True)
class Samples:
    """Those of one line, for the functions of `uploads`."""

    id: str

    @property
    def uploads(self) -> Path:
        return in_home("samples") / self.id


def stamp_of(file: Upload) -> str:
    """Tells a file from a later one of the same name."""
    return f"{file.size} {file.modified.isoformat()}"


def make_live(line: Line, name: str, stamp: str) -> None:
    """Moves a sample to the line's own folder, where runs read it, if it is still the one with this stamp."""
    samples = Samples(line.id)
    if not any((sample.name, stamp_of(sample)) == (name, stamp) for sample in list_uploads(samples)):
        raise Refused(f"The sample {name} has been replaced or removed meanwhile. The live file is as it was.")
    try:
        copy_upload(samples, name, line)
    except FileNotFoundError:
        raise Refused(f"The sample {name} has just been removed. The live file is as it was.") from None
    with suppress(NoSuchUpload):
        delete_upload(samples, name)


def remove_old_samples(now: datetime) -> None:
    """They hold records, so they are kept no longer than a run, counted from the last work on the draft."""
    for folder in in_home("samples").glob("*/"):
        line, samples = Line.objects.filter(pk=folder.name).first(), Samples(folder.name)
        if line is None:
            shutil.rmtree(folder, ignore_errors=True)
            continue
        for sample in list_uploads(samples):
            if max(sample.modified, line.edited_at) < now - settings.KEEP_RUNS_FOR:
                with suppress(NoSuchUpload):
                    delete_upload(samples, sample.name)


@dataclass(frozen=True)
class _WithSamples(Folder):
    samples: Folder
    used: set[str]
    live_first: bool

    def find(self, pattern: str) -> list[FoundFile]:
        """Never a mixture: a path with wildcards that matches a sample gives samples only."""
        if self.live_first:
            with suppress(FileError):
                return super().find(pattern)
        try:
            found = self.samples.find(pattern)
        except FileError:
            return super().find(pattern)
        self.used.update(file.name for file in found)
        return found


class DraftHost(StoredHost):
    """Serves a trial of the draft."""

    def __init__(self, line_id: str, author: User | None, used: set[str], live_first: bool = False) -> None:
        """`used` takes the names of the samples that are read. With `live_first`, they only fill in for no file."""
        super().__init__(line_id, author)
        self._own = _WithSamples(Line(id=line_id).uploads, Folder(Samples(line_id).uploads), used, live_first)

    def folder(self, connection: str, writing: bool) -> FileStore:
        return super().folder(connection, writing) if connection or writing else self._own
