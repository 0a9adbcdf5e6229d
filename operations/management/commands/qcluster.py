from typing import Any

from django.conf import settings

from collectorweb.management.base import HomeCommand
from operations.supervisor import Supervisor


class Command(HomeCommand):
    help = "Starts workers without the web server. They take runs, and see to schedules and retention."

    def handle(self, *args: Any, **options: Any) -> None:
        with Supervisor(workers=True) as supervisor:
            self.stdout.write(f"The workers are started for {settings.COLLECTOR_HOME} (Ctrl-C stops them)")
            self.stdout.flush()
            supervisor.run_until_stopped()
