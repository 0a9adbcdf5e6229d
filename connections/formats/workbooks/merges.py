"""Merged cells, whose value is stored only in the first cell that they cover."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from connections.formats.workbooks.sheets import Area, SheetRow


class Merges:
    def __init__(self, areas: Iterable[Area]) -> None:
        self.have_filled = False
        """Whether a covered cell has been given a value."""
        self._by_top: dict[int, list[Area]] = defaultdict(list)
        for area in sorted(areas):
            row = self._by_top[area.top]
            is_one_cell = (area.top, area.left) == (area.bottom, area.right)
            if not is_one_cell and not (row and area.left <= row[-1].right):
                row.append(area)
        self._tops = [top for top, row in self._by_top.items() if row]
        self._lowest = list(accumulate((max(area.bottom for area in row) for row in self._by_top.values() if row), max))

    def reach_into(self, first: int, last: int) -> bool:
        """Whether any covers a cell of these rows."""
        above = bisect_right(self._tops, last)
        return above > 0 and self._lowest[above - 1] >= first

    def starting_in(self, row: SheetRow) -> list[Area]:
        """Those whose first cell is in a row and has a value."""
        return [area for area in self._by_top.get(row.number, ()) if row.cells.get(area.left, "").strip()]

    def spread(self, rows: Iterable[SheetRow], columns: Sequence[int]) -> Iterator[SheetRow]:
        """Gives each covered cell in these columns, which are in order, the value of its merge."""
        covered: dict[int, tuple[int, str, bool]] = {}
        """By position: the merge's last row, its text, and whether that is a real number or date."""
        for row in rows:
            if covered or row.number in self._by_top:
                covered = {position: found for position, found in covered.items() if found[0] >= row.number}
                for area in self.starting_in(row):
                    within = columns[bisect_left(columns, area.left) : bisect_right(columns, area.right)]
                    covered |= dict.fromkeys(within, (area.bottom, row.cells[area.left], area.left in row.native))
                cells = row.cells | {position: text for position, (_, text, _) in covered.items()}
                self.have_filled |= cells != row.cells
                native = [position for position in row.native if position not in covered]
                native += (position for position, (_, _, is_native) in covered.items() if is_native)
                yield replace(row, cells=cells, native=native)
            else:
                yield row
