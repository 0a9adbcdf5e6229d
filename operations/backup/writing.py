"""Makes a backup while runs go on: the rows of one moment, and then their files, which never change."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from collectorweb import registry
from collectorweb.errors import Refused
from collectorweb.home import locked
from collectorweb.keys import KEY_FILE, KEY_VARIABLE, seal
from collectorweb.passphrases import encrypting
from lines.models import Run, Snapshot
from lines.models.stored import in_home, lock_file, name_in_home
from operations.backup.manifest import MANIFEST, Manifest
from operations.backup.rows import models_to_back_up, one_moment, write_rows


@dataclass
class Written:
    runs: int
    has_key: bool
    missing: list[str]
    """Snapshots that the database names, and the data folder lacks."""


def write_backup(target: Path, with_key: bool, passphrase: str = "") -> Written:
    """The target appears only when it is whole, and only its owner can read it."""
    if target.resolve().is_relative_to(settings.COLLECTOR_HOME):
        raise Refused("A backup inside the data folder would be lost with it. Name a file elsewhere.")
    if target.exists():
        raise Refused(f"{target} exists already. Name a new file.")
    with_key = with_key and not os.environ.get(KEY_VARIABLE)
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
        partial = Path(folder, target.name)
        partial.touch(0o600)
        with locked(lock_file("removal")), locked(in_home("rotate.lock")), partial.open("r+b") as file:
            with (
                encrypting(file, passphrase) as stream,
                zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
            ):
                written = _fill(archive, with_key)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    return written


def _fill(archive: zipfile.ZipFile, with_key: bool) -> Written:
    migrations = MigrationLoader(connection).graph.leaf_nodes()
    manifest = Manifest(format=1, made_at=timezone.now(), migrations=migrations, key_check=seal(b""))
    archive.writestr(MANIFEST, manifest.model_dump_json())
    with one_moment():
        for label, model in models_to_back_up(apps).items():
            with archive.open(f"rows/{label}.jsonl", "w", force_zip64=True) as file:
                write_rows(model, file)
        ended = Run.objects.exclude(status__in=[Run.Status.QUEUED, Run.Status.RUNNING])
        runs = {f"runs/{pk}" for pk in ended.values_list("pk", flat=True)}
        snapshots = set(Snapshot.objects.filter(removed_at=None).values_list("file", flat=True))
    for path in _files():
        name = name_in_home(path)
        of_no_ended_run = name.startswith("runs/") and "/".join(name.split("/")[:2]) not in runs
        if name in snapshots or not (of_no_ended_run or (name == KEY_FILE and not with_key)):
            with suppress(FileNotFoundError):  # An upload may be deleted meanwhile.
                _add(archive, path, f"files/{name}")
                snapshots.discard(name)
    return Written(len(runs), with_key, sorted(snapshots))


def _add(archive: zipfile.ZipFile, path: Path, name: str) -> None:
    modified = path.stat().st_mtime_ns
    archive.write(path, name, zipfile.ZIP_STORED if path.suffix in (".parquet", ".kept") else None)
    archive.getinfo(name).comment = b"%d" % modified  # ZIP's own times are local, and only good to two seconds.


def _files() -> Iterator[Path]:
    database = Path(settings.DATABASES["default"]["NAME"]).name
    left_out = {*registry.folders_left_out_of_backups, "lost+found", *(database + end for end in ("", "-wal", "-shm"))}
    for top in sorted(in_home("").iterdir()):
        if top.name not in left_out and top.suffix != ".lock" and not top.name.startswith("."):
            yield from (path for path in [top, *sorted(top.rglob("*"))] if path.is_file() and not path.is_symlink())
