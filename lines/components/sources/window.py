"""A source's `skip` and `limit`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from collectorweb.declarations.wording import counted
from lines.components.sources.attributes import Piece
from lines.engine.batch import Batch
from lines.engine.step import Step


def between(
    step: Step, pieces: Iterable[Piece], skip: int, limit: int | None, typed: Callable[[Piece], Batch]
) -> Iterator[Piece]:
    """`typed` gives a skipped piece its attributes without raising an event, for a witness who wants to know."""
    to_skip, room = skip, limit
    for piece in pieces if limit != 0 else ():
        skipped = min(to_skip, len(piece.batch))
        count = len(piece.batch) - skipped if room is None else min(room, len(piece.batch) - skipped)
        to_skip -= skipped
        if skipped and step.witness.needs(step) is not None:
            _tell_of_skipped(step, piece.slice(0, skipped), skip, typed)
        if count:
            yield piece if count == len(piece.batch) else piece.slice(skipped, count)
        if room is not None and not (room := room - count):
            break
    if room == 0:
        step.witness.lost_sight(step, f"read no further than its limit of {counted(limit or 0, 'record')}")


def _tell_of_skipped(step: Step, piece: Piece, skip: int, typed: Callable[[Piece], Batch]) -> None:
    batch = step.witness.read(step, piece.batch, typed(piece))
    if getattr(step.component, "query", ""):
        step.witness.lost_sight(step, "skipped records before its query saw them")
    step.witness.dropped(step, batch, np.ones(len(batch), np.bool_), f"it skips the first {counted(skip, 'record')}")
