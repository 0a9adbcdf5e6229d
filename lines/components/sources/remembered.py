"""Lets a line that is run for each record parse a small file once, for as long as the file stays as it is."""

from collections.abc import Callable, Generator, Hashable
from contextlib import closing
from functools import partial

from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input
from lines.engine.memory import MOST_BYTES
from lines.engine.step import Step


def remembered_input(step: Step, version: Hashable, open_anew: Callable[[], Input]) -> Input:
    """`version` holds all that the records follow from, apart from the source's settings."""
    if step.line.memory is None:
        return open_anew()
    key = step.path, version
    known: Input | None = step.line.memory.get(key)
    return known or _Remembering(step, partial(step.line.memory.put, key), open_anew())


class _Like(Input):
    def __init__(self, original: Input) -> None:
        self.schema, self.label = original.schema, original.label
        self.lists_by_default, self.trims = original.lists_by_default, original.trims


class _Remembered(_Like):
    def __init__(self, original: Input, pieces: list[Piece]) -> None:
        super().__init__(original)
        self._pieces = pieces

    def pieces(self, most: int | None) -> Generator[Piece]:
        """`most` follows from the settings, so it is what it was."""
        yield from self._pieces


class _Remembering(_Like):
    def __init__(self, step: Step, remember: Callable[[Input, int], None], original: Input) -> None:
        super().__init__(original)
        self._events = step.run.events.counts
        self._remember = remember
        self._original = original

    def pieces(self, most: int | None) -> Generator[Piece]:
        kept: list[Piece] = []
        records = size = 0
        with closing(self._original.pieces(most)) as pieces:
            while True:
                logged = self._events.total()
                piece = next(pieces, None)
                if piece:
                    kept.append(piece)
                    records, size = records + len(piece.batch), size + piece.batch.nbytes
                # Every call must log the bad records that it skips, so it must read them.
                fit = self._events.total() == logged and size <= MOST_BYTES
                complete = piece is None or (most is not None and records >= most)
                if fit and complete:
                    self._remember(_Remembered(self._original, kept), size)
                if piece:
                    yield piece
                if complete or not fit:
                    break
            del kept
            yield from pieces

    def terminate(self) -> None:
        self._original.terminate()

    def dispose(self) -> None:
        self._original.dispose()
