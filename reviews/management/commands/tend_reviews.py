from typing import Any

from collectorweb.management.base import HomeCommand
from reviews.upkeep import tend


class Command(HomeCommand):
    help = "Does what is due in the campaigns: mail, reminders, escalation, closing and repeats. `serve` does too."

    def handle(self, *args: Any, **options: Any) -> None:
        tend()
