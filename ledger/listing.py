from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from ledger.references import Row
from lines.engine.columns import Rows
from lines.reports.rows import Selection


class Listing(Selection[Row]):
    """Rows that are made only when they are asked for. Each has all the `names`, and None for an empty value."""

    unknown = 0
    """How many references that might have added rows lead nowhere."""

    def __init__(
        self,
        names: Sequence[str],
        rows: Rows,
        fetch: Callable[[Rows], list[Row]],
        references: Sequence[str] = (),
        origin: str = "",
    ) -> None:
        """`references` are the names that hold a `Reference`, and `origin` is the one that holds an `Origin`."""
        super().__init__(rows, fetch)
        self.names = list(names)
        self.references = references
        self.origin = origin

    @classmethod
    def of(cls, names: Sequence[str], rows: Sequence[Row], references: Sequence[str] = (), origin: str = "") -> Self:
        return cls(names, np.arange(len(rows)), lambda chosen: [rows[index] for index in chosen], references, origin)
