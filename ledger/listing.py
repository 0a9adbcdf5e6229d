"""An answer as rows, which are made only when they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypedDict, overload

import pyarrow as pa
from django.utils import timezone

from ledger.reading import Ledger
from ledger.trust import Doubt, doubts

Row = dict[str, Any]
_ROWS_AT_ONCE = 20_000


class Reference(TypedDict):
    """A record, or with `found` false a key that leads to none."""

    concept: str
    silo: str
    id: str
    name: str
    found: bool


class Listing(Sequence[Row]):
    """Each row has all the `names`, and None for an empty value. Django's and the API's paginators take it as it is."""

    unknown = 0
    """How many references that might have added rows lead nowhere."""
    warnings: Sequence[str] = ()
    """What its reader must know, apart from the state of its loads."""

    def __init__(
        self,
        names: Sequence[str],
        count: int,
        fetch: Callable[[int, int], list[Row]],
        references: Sequence[str] = (),
        origin: str = "",
    ) -> None:
        """`references` are the names that hold a `Reference`, and `origin` is the one that holds an `Origin`."""
        self.names = list(names)
        self.references = references
        self.origin = origin
        self._count = count
        self._fetch = fetch

    @staticmethod
    def of(names: Sequence[str], rows: Sequence[Row], references: Sequence[str] = (), origin: str = "") -> "Listing":
        return Listing(names, len(rows), lambda start, stop: list(rows[start:stop]), references, origin)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, int):
            place = range(self._count)[index]
            return self._fetch(place, place + 1)[0]
        places = range(self._count)[index]
        return self._fetch(places.start, places.stop) if places else []

    def __iter__(self) -> Iterator[Row]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self[start : start + _ROWS_AT_ONCE]


def warnings_of(listing: Listing, *days: Ledger) -> list[Doubt]:
    """All that a page, the API and an export must say beside an answer from one day, or from two.

    Ask once some rows have been fetched, since showing them may read further loads.
    """
    found = [Doubt(message) for message in listing.warnings]
    for day in days:
        when = f"On {timezone.localdate(day.moment)}: " * (len(days) > 1)
        found += [replace(doubt, message=when + doubt.message) for doubt in doubts(day, day.used)]
    return found


def in_order(
    ledger: Ledger, found: pa.Table, order: str, describe: Callable[[pa.Table], list[Row]]
) -> Callable[[int, int], list[Row]]:
    """What a `Listing` takes as `fetch`. A first page needs only the top of the order, which is far quicker to find."""
    whole: pa.Table | None = None

    def fetch(start: int, stop: int) -> list[Row]:
        nonlocal whole
        if whole is None and stop < _ROWS_AT_ONCE:
            return describe(ledger.select(f"FROM found ORDER BY {order} LIMIT {stop}", found=found).slice(start))
        if whole is None:
            whole = ledger.select(f"FROM found ORDER BY {order}", found=found)
        return describe(whole.slice(start, stop - start))

    return fetch
