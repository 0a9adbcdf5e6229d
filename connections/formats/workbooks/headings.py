"""A header that stands on several rows, with headings that are merged over their columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from connections.formats.headers import heading_key
from connections.formats.workbooks.merges import Merges
from connections.formats.workbooks.sheets import Area, SheetRow

MAX_HEADER_ROWS = 4


@dataclass
class Band:
    """A row, or several that would belong together if they were the header."""

    rows: list[SheetRow]
    merges: list[Area]

    @property
    def top(self) -> int:
        return self.rows[0].number

    @property
    def bottom(self) -> int:
        return self.rows[-1].number

    @property
    def is_merged_title(self) -> bool:
        return len(self.rows) == len(_filled(self.rows[0])) == 1 and any(map(_is_wide, self.merges))

    def headings(self, expected: Sequence[str]) -> list[str]:
        """Each column's lowest heading, after those above it if it is repeated or is expected in that form."""
        if len(self.rows) == 1:
            names = self.rows[0].cells
        else:
            wanted = set(map(heading_key, expected))
            stacks = self._stacks()
            lowest = Counter(heading_key(stack[-1][0]) for stack in stacks.values())
            names = {position: _name(stack, lowest, wanted) for position, stack in stacks.items()}
        return [names.get(position, "") for position in range(max(names) + 1)]

    def _stacks(self) -> dict[int, list[tuple[str, bool]]]:
        """The headings over each column from the top, each with whether it is that column's alone."""
        stacks: dict[int, list[tuple[str, bool]]] = {}
        spans = {(area.top, area.left): area.positions for area in self.merges}
        for row in reversed(self.rows):
            for position in sorted(_filled(row)):
                if any(area.top < row.number <= area.bottom and position in area.positions for area in self.merges):
                    continue
                columns = [at for at in spans.get((row.number, position), ()) if at in stacks] or [position]
                for column in columns:
                    stacks.setdefault(column, []).insert(0, (row.cells[position].strip(), len(columns) == 1))
        return stacks


def bands(rows: Sequence[SheetRow], merges: Merges) -> Iterator[Band]:
    band = None
    for at, row in enumerate(rows):
        if band and _continues(band, row, rows[at + 1 :]):
            band.rows.append(row)
            band.merges += merges.starting_in(row)
        else:
            if band:
                yield band
            band = Band([row], merges.starting_in(row))
    if band:
        yield band


def _continues(band: Band, row: SheetRow, later: Sequence[SheetRow]) -> bool:
    """Whether a row holds the lower headings of a band, and not a record or the header under a title."""
    if not band.merges or band.is_merged_title or row.number - band.top >= MAX_HEADER_ROWS:
        return False
    upper, lower = band.rows[-1], _filled(row)
    reaching = [area for area in band.merges if area.bottom >= row.number]
    ending = [area for area in band.merges if upper.number <= area.bottom == row.number - 1]
    has_group = any(len(lower.intersection(area.positions)) > 1 for area in ending)
    single = _filled(upper) - {area.left for area in band.merges if area.top == upper.number}
    if reaching:
        # One tall cell may be a note beside the table.
        return has_group or len(reaching) >= len(single & lower) + sum(bool(lower & {*a.positions}) for a in ending)
    # A cell beside the groups heads a column, unless nothing stands under it, as with a title's date.
    heads_values = not single or not later or any(single & each.cells.keys() for each in later)
    return has_group and not single & lower and heads_values


def _name(stack: list[tuple[str, bool]], lowest: Counter[str], wanted: set[str]) -> str:
    texts = [text for text, _ in stack]
    whole = " ".join(texts)
    own = [text for text, alone in reversed(stack) if alone and lowest[heading_key(text)] <= 1]
    usual = texts[-1] if lowest[heading_key(texts[-1])] == 1 else whole
    return next((name for name in (usual, whole, *own) if heading_key(name) in wanted), usual)


def _filled(row: SheetRow) -> set[int]:
    return {position for position, text in row.cells.items() if text.strip()}


def _is_wide(area: Area) -> bool:
    return area.right > area.left
