"""Which messages of lines wait for a destination that can no longer take them."""

from collections.abc import Iterator

from django.urls import reverse

from collectorweb.dependants import Dependant, Obstacle, Remedy
from collectorweb.roles import Role
from lines.runs.uses import waiting_deliveries
from notifications.delivering import destinations_for_lines, gone


def dependants() -> Iterator[Dependant]:
    known = set(destinations_for_lines())
    mend = Remedy("Open Notifications", reverse("destinations"), Role.ADMIN)
    for delivery in waiting_deliveries().filter(kind="notification"):
        destination, name = delivery.details["destination"], f"{delivery}, of run {delivery.run_id}"
        obstacles = [] if destination in known else [Obstacle(gone(destination), (mend,))]
        yield Dependant("waiting output", str(delivery.pk), name, delivery.run.get_absolute_url(), obstacles)
