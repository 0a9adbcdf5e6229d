"""Opens the database, brings it up to date on first use and after an upgrade, and says why it fails."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, OperationalError, connection

from collectorweb.home import locked

UNFINISHED_RESTORE = "restore-unfinished"


def prepare_database() -> None:
    if (settings.COLLECTOR_HOME / UNFINISHED_RESTORE).exists():
        raise CommandError(
            f"The restore into {settings.COLLECTOR_HOME} has not finished. If it was stopped, "
            "restore again into a new folder and an empty database."
        )
    connect()
    shipped, applied = _shipped_migrations(), _applied_migrations()
    if later := sorted(name for app, name in applied - shipped if app in ("collectorweb", *settings.PRODUCT_APPS)):
        raise CommandError(
            f"A newer Collectorweb has upgraded this database ({later[-1]}). "
            "Install that version again, or restore a backup from before the upgrade into a new folder."
        )
    if any("_squashed_" not in name for _, name in shipped - applied):
        with locked(settings.COLLECTOR_HOME / "migrate.lock"):
            if not connection.introspection.table_names() and any(settings.COLLECTOR_HOME.glob("runs/*")):
                raise CommandError(
                    f"The data folder {settings.COLLECTOR_HOME} has runs, but the database is empty, so they do not "
                    "belong together. Set DATABASE_URL as it was, or restore a backup into a new folder."
                )
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def connect() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise CommandError(_full_disk() or f"The database cannot be opened: {error}".strip()) from None


def renew_connection() -> None:
    """A connection that lay idle through a long run may have been cut, by a restart or a firewall."""
    if not connection.is_usable():
        connection.close()


@contextmanager
def storage_faults_explained() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        raise CommandError(_full_disk() or f"The database failed: {error}".strip()) from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise CommandError(_full_disk() or f"A disk is full: {error}") from None


def _full_disk() -> str:
    """SQLite may only say "disk I/O error"."""
    full = shutil.disk_usage(settings.COLLECTOR_HOME).free < 1 << 20
    return f"The disk of the data folder {settings.COLLECTOR_HOME} is full. Make room, and try again." if full else ""


def _shipped_migrations() -> set[tuple[str, str]]:
    """By their file names, as loading them would double the time of a short run."""
    return {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/[0-9]*.py")
    }


def _applied_migrations() -> set[tuple[str, str]]:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return set(cursor.fetchall())
    except DatabaseError:
        return set()
