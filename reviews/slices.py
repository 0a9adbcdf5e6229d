from collections.abc import Callable, Iterator, Sequence
from typing import Generic, TypeVar, overload

Entry = TypeVar("Entry")

_AT_ONCE = 5_000


class Slices(Sequence[Entry], Generic[Entry]):
    """A long list whose entries are made only when they are asked for. A paginator takes it as it is."""

    def __init__(self, count: int, fetch: Callable[[slice], list[Entry]]) -> None:
        self._count, self._fetch = count, fetch

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> list[Entry]: ...
    def __getitem__(self, index: int | slice) -> Entry | list[Entry]:
        if isinstance(index, int):
            place = range(self._count)[index]
            return self._fetch(slice(place, place + 1))[0]
        places = range(self._count)[index]
        return self._fetch(slice(places.start, places.stop)) if places else []

    def __iter__(self) -> Iterator[Entry]:
        for start in range(0, self._count, _AT_ONCE):
            yield from self[start : start + _AT_ONCE]
