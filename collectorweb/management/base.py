"""The base of the project's commands."""

from typing import Any

from django.core.management.base import BaseCommand

from collectorweb.database import prepare_database, storage_faults_explained


class HomeCommand(BaseCommand):
    """A command that works on the data folder, which need not exist yet."""

    requires_system_checks = []  # They import every view.

    def execute(self, *args: Any, **options: Any) -> Any:
        with storage_faults_explained():
            prepare_database()
            return super().execute(*args, **options)
