"""The base of the project's commands."""

from typing import Any

from django.core.management.base import BaseCommand

from collectorweb.audit.commands import audited_command
from collectorweb.database import prepare_database, storage_faults_explained


class HomeCommand(BaseCommand):
    """A command that works on the data folder, which need not exist yet."""

    requires_system_checks = []  # They import every view.

    def execute(self, *args: Any, **options: Any) -> Any:
        with storage_faults_explained():
            prepare_database()
            with audited_command(type(self).__module__.rpartition(".")[2], options):
                return super().execute(*args, **options)
