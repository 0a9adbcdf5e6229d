"""Fills a new data folder and an empty database from a backup, and then upgrades them."""

import os
import shutil
import time
import zipfile
import zlib
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.module_loading import import_string
from pydantic import ValidationError

from collectorweb import registry
from collectorweb.database import UNFINISHED_RESTORE
from collectorweb.errors import Refused
from collectorweb.keys import KEY_FILE, KEY_VARIABLE
from collectorweb.passphrases import decrypted
from lines.models import Run
from lines.models.stored import in_home
from operations.backup.manifest import MANIFEST, Manifest
from operations.backup.rows import continue_numbering, models_to_back_up, read_rows


def restore_backup(source: Path, passphrase: str = "") -> Manifest:
    if connection.introspection.table_names() or any(in_home("").glob("*/*")):
        raise Refused(
            f"The data folder {settings.COLLECTOR_HOME} or its database is in use, and a restore overwrites nothing. "
            "Set COLLECTOR_HOME to a new folder, and any DATABASE_URL to an empty database."
        )
    executor = MigrationExecutor(connection)
    with source.open("rb") as given, decrypted(given, passphrase, settings.COLLECTOR_HOME) as file:
        try:
            archive = zipfile.ZipFile(file)
            manifest = _checked(archive, executor)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError):
            raise Refused(f"{source} is damaged, or is no backup. Try another copy.") from None
        in_home(UNFINISHED_RESTORE).touch()
        _unpack_files(archive)
        _load_rows(archive, manifest, executor)
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    _end_unfinished_runs()
    for duty in registry.restore_duties:
        import_string(duty)()
    os.sync()
    in_home(UNFINISHED_RESTORE).unlink()
    return manifest


def _checked(archive: zipfile.ZipFile, executor: MigrationExecutor) -> Manifest:
    """Finds whatever would stop the restore, before anything is written."""
    if archive.testzip():
        raise zipfile.BadZipFile
    newer = Refused("This backup was made by a newer Collectorweb. Upgrade, then restore it.")
    try:
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    except ValidationError:
        raise newer from None
    if not set(manifest.migrations) <= set(executor.loader.graph.nodes):
        raise newer
    if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(settings.COLLECTOR_HOME).free:
        raise Refused(f"The disk of {settings.COLLECTOR_HOME} has too little room for this backup.")
    _check_key(archive, manifest)
    return manifest


def _check_key(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    places = (zipfile.Path(archive, f"files/{KEY_FILE}"), in_home(KEY_FILE))
    keys = os.environ.get(KEY_VARIABLE) or next((place.read_text() for place in places if place.exists()), "")
    try:
        MultiFernet([Fernet(key) for key in keys.split()]).decrypt(manifest.key_check)
    except (InvalidToken, ValueError):
        raise Refused(
            f"This backup needs the master key that it was made with. Put its file {KEY_FILE} in "
            f"{settings.COLLECTOR_HOME}, or give it as {KEY_VARIABLE}."
        ) from None


def _unpack_files(archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if member.filename.startswith("files/") and not member.is_dir():
            member.filename = member.filename.removeprefix("files/")
            path = Path(archive.extract(member, settings.COLLECTOR_HOME))
            path.chmod(0o600)
            # A source may choose the newest of its files, or refuse an old one.
            repacked = int(time.mktime((*member.date_time, 0, 0, -1))) * 10**9
            modified = int(member.comment or repacked)
            os.utime(path, ns=(modified, modified))


def _load_rows(archive: zipfile.ZipFile, manifest: Manifest, executor: MigrationExecutor) -> None:
    models = models_to_back_up(executor.migrate(manifest.migrations).apps)
    with transaction.atomic():
        for label, model in models.items():
            with archive.open(f"rows/{label}.jsonl") as file:
                read_rows(model, file)
        continue_numbering(models.values())


def _end_unfinished_runs() -> None:
    Run.objects.filter(status__in=[Run.Status.QUEUED, Run.Status.RUNNING]).update(
        status=Run.Status.CANCELLED,
        error="This run had not ended when the backup was made.",
        finished_at=timezone.now(),
    )
