"""Brings the database up to date on first use, and after an upgrade."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection

from collectorweb.home import locked


def prepare_database() -> None:
    if _is_behind():
        with locked(settings.COLLECTOR_HOME / "migrate.lock"):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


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
