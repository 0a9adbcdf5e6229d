from typing import Any

from collectorweb.management.base import HomeCommand
from operations.retention import apply_retention


class Command(HomeCommand):
    help = "Removes the runs and snapshots that are past their time. The workers do this every hour."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(str(apply_retention()))
