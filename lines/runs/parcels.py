"""Deliveries that go out together, and the share of the workers that the system they go to may hold."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.utils.module_loading import import_string

from collectorweb import registry
from lines.models import Delivery
from lines.models.stored import lock_if_free


@dataclass(frozen=True)
class Parcel:
    """Deliveries of one run that succeed, fail and are tried again as one."""

    deliveries: Sequence[Delivery]
    carry: Callable[[], None]
    """Raises `Undeliverable`, and is safe to repeat."""
    place: str = ""
    """Names the database or file, which several connections may lead to."""


def next_parcel(first: Delivery, waiting: Sequence[Delivery]) -> Parcel:
    """`waiting` are those of its run that are still to go, in their order."""
    if first.kind in registry.packers:
        pack: Callable[[list[Delivery]], Parcel] = import_string(registry.packers[first.kind])
        return pack([each for each in waiting if each.kind == first.kind])
    return Parcel([first], partial(import_string(registry.carriers[first.kind]), first))


def workers_per_system() -> int:
    """However slow one system is, it leaves half of the workers to the others."""
    workers: int = settings.WORKERS
    return max(1, workers // 2)


@contextmanager
def taking_a_turn(parcel: Parcel) -> Iterator[bool]:
    """Does not wait: gives false if other deliveries hold as many workers as one of the parcel's systems may."""
    systems = {delivery.system.lower() for delivery in parcel.deliveries} | {parcel.place}
    with ExitStack() as stack:
        yield all(_take_one(stack, system) for system in sorted(systems) if system)


def _take_one(stack: ExitStack, system: str) -> bool:
    digest = hashlib.sha256(system.encode(errors="replace")).hexdigest()[:32]
    return any(stack.enter_context(lock_if_free(f"turn-{digest}-{number}")) for number in range(workers_per_system()))
