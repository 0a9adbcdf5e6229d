"""Follows runs. A message's link loads every view of the site, so none is written unless a destination listens."""

from typing import Any

from lines.models import Delivery, Run
from lines.runs import signals
from notifications.models import Destination
from operations.models import Schedule
from operations.signals import run_missed


def connect() -> None:
    signals.run_finished.connect(_on_run_finished)
    signals.delivery_failed.connect(_on_delivery_failed)
    run_missed.connect(_on_run_missed)


def _on_run_finished(run: Run, **_: Any) -> None:
    if listeners := Destination.following(run.line_id):
        from notifications.inbox import tell_of_run

        tell_of_run(listeners, run)


def _on_delivery_failed(delivery: Delivery, **_: Any) -> None:
    if listeners := Destination.following(delivery.run.line_id):
        from notifications.inbox import tell_of_delivery

        tell_of_delivery(listeners, delivery)


def _on_run_missed(schedule: Schedule, **_: Any) -> None:
    if listeners := Destination.following(schedule.line_id):
        from notifications.inbox import tell_of_missed_run

        tell_of_missed_run(listeners, schedule)
