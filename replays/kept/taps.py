"""Stand-ins for a reader, an input and a feed, which pass everything on and record it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import TypeVar

import pyarrow as pa

from connections.formats.records import BadRecord, Reader, Rows
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input
from lines.engine.batch import Batch
from lines.engine.events import Places
from lines.engine.step import Feed
from replays.kept.frames import frame_of, frame_of_piece, frame_of_rows
from replays.kept.manifest import Take
from replays.kept.recording import Recorder, Recording
from replays.kept.requests import for_lookup

Item = TypeVar("Item")


class Tap:
    """Records the first reading of a take, and whether that came to its end."""

    def __init__(self, take: Take, recorder: Recorder) -> None:
        self.take = take
        self.recording: Recording | None = None
        self._recorder = recorder

    def start(self) -> Recording:
        self.recording = self._recorder.recording()
        return self.recording

    def passing(self, items: Iterable[Item], frame: Callable[[Item], pa.Buffer], whole: bool = True) -> Generator[Item]:
        """`whole` is false if the items may end before the input does."""
        recording = None if self.recording else self.start()
        remaining = iter(items)
        try:
            for item in remaining:
                if recording:
                    recording.add(partial(frame, item))
                yield item
            if recording and whole:
                self.take.about["whole"] = True
        finally:
            if recording:
                recording.close()
            if isinstance(remaining, Generator):
                remaining.close()


class TappedReader:
    def __init__(self, reader: Reader, tap: Tap) -> None:
        self._reader = reader
        self._tap = tap

    @property
    def unit(self) -> str:
        return self._reader.unit

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._reader.columns

    @property
    def corrections(self) -> set[str]:
        found: set[str] = getattr(self._reader, "corrections", set())
        self._tap.take.about["corrections"] = sorted(found)
        return found

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return self._tap.passing(self._reader, frame_of_rows)


class TappedInput(Input):
    def __init__(self, given: Input, tap: Tap, places: Places) -> None:
        self.schema, self.label = given.schema, given.label
        self.lists_by_default, self.trims = given.lists_by_default, given.trims
        self._given = given
        self._tap = tap
        self._frame = partial(frame_of_piece, places=places)

    def pieces(self, most: int | None) -> Generator[Piece]:
        count = 0
        with closing(self._tap.passing(self._given.pieces(most), self._frame, whole=most is None)) as pieces:
            for piece in pieces:
                count += len(piece.batch)
                yield piece
        if most is not None and count < most:
            self._tap.take.about["whole"] = True

    def terminate(self) -> None:
        self._given.terminate()

    def dispose(self) -> None:
        self._given.dispose()


class TappedFeed(Feed):
    """Records every reading under the name of its lookup. A frame with no records closes each that came to its end."""

    def __init__(self, feed: Feed, tap: Tap, places: Places) -> None:
        self.schema = feed.schema
        self._feed = feed
        self._recording = tap.start()
        self._places = places
        self._readings = 0

    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        self._readings += 1
        reading = self._readings
        for batch in self._feed.read(parameters):
            self._recording.add(partial(frame_of_piece, Piece(batch), self._places, reading=reading))
            yield batch
        self._recording.add(partial(frame_of, {"ended": reading, "lookup": for_lookup(parameters)}))

    def terminate(self) -> None:
        self._feed.terminate()

    def dispose(self) -> None:
        self._feed.dispose()
