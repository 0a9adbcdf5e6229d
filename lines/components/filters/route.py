from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from lines.engine.batch import EVENTS, Batch
from lines.engine.component import Filter, Processor
from lines.engine.step import Step


class Route(Filter, title="Route"):
    """Passes records on unchanged. It is a place for paths to part or meet, for an ending point, or for an event."""

    type: Literal["route"]
    event: str = ""
    """An event to raise on each record."""
    log: bool = True
    """Write that event to the run's event report."""
    forward_events: bool = False
    """Keep the events that each record came with, so that the next transitions can test them."""

    tabs: ClassVar = {"Events": ["event", "log", "forward_events"]}
    icon: ClassVar = "signpost-split"
    keeps_events: ClassVar = True

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset()

    def start(self, step: Step) -> Processor:
        return _Router(self, step)


@dataclass
class _Router(Processor):
    route: Route
    step: Step

    def write(self, batch: Batch) -> Iterable[Batch]:
        batch = batch if self.route.forward_events else batch.drop_hidden(EVENTS)
        every = np.arange(len(batch))
        return [self.step.raise_events(batch, every, self.route.event, "The record passed here.", self.route.log)]
