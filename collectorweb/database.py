"""Brings the database up to date on first use, and after an upgrade."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection

from collectorweb.home import locked

UNFINISHED_RESTORE = "restore-unfinished"


def prepare_database() -> None:
    if (settings.COLLECTOR_HOME / UNFINISHED_RESTORE).exists():
        raise CommandError(
            f"The restore into {settings.COLLECTOR_HOME} has not finished. If it was stopped, "
            "restore again into a new folder and an empty database."
        )
    connect()
    if _is_behind():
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
        raise CommandError(f"The database cannot be opened: {error}".strip()) from None


def _is_behind() -> bool:
    """Compares file names, as loading the migrations would double the time of a short run."""
    shipped = {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/[0-9]*.py")
    }
    squashed = {migration for migration in shipped if "_squashed_" in migration[1]}
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return not shipped - squashed <= set(cursor.fetchall())
    except DatabaseError:
        return True
