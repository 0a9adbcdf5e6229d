"""Sends the message of a notification target."""

from collectorweb.declarations.wording import counted
from lines.models import Delivery
from lines.runs.errors import Undeliverable
from notifications.links import link
from notifications.models import Destination


def destinations_for_lines() -> list[str]:
    return list(Destination.objects.filter(open_to_targets=True).values_list("name", flat=True))


def gone(name: str) -> str:
    return f'The destination "{name}" is gone, or closed to lines. Restore it, or discard this.'


def deliver_notification(delivery: Delivery) -> None:
    from notifications.sending import Message, send  # Its libraries take long to import.

    name, run = delivery.details["destination"], delivery.run
    destination = Destination.objects.filter(name=name, open_to_targets=True).first()
    if destination is None:
        raise Undeliverable(gone(name))
    count = counted(delivery.records, "record")
    body = f'{count} reached "{delivery.component}" in run {run.pk} of {run.line}.\n\n{link(run.get_absolute_url())}'
    send(destination, Message(delivery.details["subject"] or f"{run.line}: {count}", body))
