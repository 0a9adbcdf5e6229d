"""Finding and checking the header of a table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from connections.formats.records import MAX_COLUMNS, FormatError

TOP_ROWS = 100
"""How many rows, not counting blank ones, are searched for the header."""
_TITLE_ROWS = 30
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d .,:/TZ+-]*")
_INVISIBLE = "\u200b\u2060\ufeff"
_SPACING = re.compile(rf"[\s{_INVISIBLE}]+")

Cells = Sequence[str]


class TitleError(FormatError):
    """The first row is not the header."""

    def __init__(self, message: str, number: int, header_number: int) -> None:
        super().__init__(message, number)
        self.header_number = header_number


class Header:
    """A table's headings by position. A nameless column has "", and may hold no values."""

    def __init__(self, cells: Cells, number: int | None = None, *, origin: str = "the header") -> None:
        self._origin = origin
        headings = [_heading(cell) for cell in cells]
        self.positions = {name: position for position, name in enumerate(headings) if name}
        self.width = max(self.positions.values(), default=-1) + 1
        self._gaps = [position for position, name in enumerate(headings[: self.width]) if not name]
        if self.width > MAX_COLUMNS:
            raise FormatError(f"There are {self.width:,} columns, and at most {MAX_COLUMNS:,} can be read.", number)
        seen = set()
        for name in filter(None, headings):
            if name.casefold() in seen:
                raise FormatError(f'The heading "{name}" is repeated. Give each column a name of its own.', number)
            seen.add(name.casefold())

    @property
    def columns(self) -> dict[str, bool]:
        return dict.fromkeys(self.positions, False)

    def wrong_width(self, count: int) -> str:
        return f"{count} {'cell' if count == 1 else 'cells'}, but {self._origin} has {self.width}."

    def surplus(self, cells: Cells) -> str | None:
        """Says so if a row has a value that no heading names."""
        if len(cells) > self.width and not is_blank(cells[self.width :]):
            return self.wrong_width(len(cells))
        for position in self._gaps:
            if position < len(cells) and cells[position].strip():
                return f"Column {position + 1} has a value but no heading."
        return None


def heading_key(heading: str) -> str:
    """What is left of a heading without its letter case, its spaces of any kind and its line breaks."""
    return unicodedata.normalize("NFC", _SPACING.sub("", heading).casefold())


_FORMS: tuple[Callable[[str], str], ...] = (str, lambda heading: _heading(heading).casefold(), heading_key)
"""Ways to compare two headings, the strictest first."""


def plain_heading(heading: str) -> str:
    """A heading as one would type it: with a space for a line break or a no-break space."""
    visible = re.sub(f"[{_INVISIBLE}]", "", heading)
    return re.sub(r"\s+", lambda run: " " if run[0].strip(" ") else run[0], visible).strip() or heading


def heading_finder(present: Iterable[str]) -> Callable[[str], str | None]:
    """Gives a function that finds the closest spelling of a heading among those present."""
    headings = list(present)[::-1]
    indexes = [(form, {form(heading): heading for heading in headings}) for form in _FORMS]
    return lambda wanted: next((index[form(wanted)] for form, index in indexes if form(wanted) in index), None)


def match_headings(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """Gives each wanted heading the present one that is the same column, if there is one.

    The closest spellings pair up first and none is used twice, so a table may have both `a b` and `ab`.
    """
    matches: dict[str, str] = {}
    left, free = list(dict.fromkeys(wanted)), list(dict.fromkeys(present))
    for form in _FORMS:
        by_form = defaultdict(list)
        for heading in free:
            by_form[form(heading)].append(heading)
        for heading in left:
            if candidates := by_form.get(form(heading)):
                matches[heading] = candidates.pop(0)
        taken = set(matches.values())
        left, free = [each for each in left if each not in matches], [each for each in free if each not in taken]
    return matches


def is_blank(cells: Cells) -> bool:
    return not any(map(str.strip, cells))


def count_expected(cells: Cells, expected: Sequence[str]) -> int:
    """How many of the expected column names a row holds."""
    return len(set(map(heading_key, expected)) & set(map(heading_key, cells)))


def fits(cells: Cells, headings: Cells) -> bool:
    """Whether each value of a row stands under a heading."""
    return _filled(cells) <= _filled(headings)


def find_header(rows: Sequence[Cells], expected: Sequence[str]) -> int:
    """Gives the index of the likeliest header among a table's top rows, none of which is blank."""
    counts = [count_expected(row, expected) for row in rows] if expected else [0]
    if most := max(counts):
        # A title may be a column's name too, but the header has more cells.
        return max((at for at, count in enumerate(counts) if count == most), key=lambda at: len(_filled(rows[at])))
    return next((at for at in range(1, min(len(rows), _TITLE_ROWS)) if _heads_a_wider_table(rows, at)), 0)


def title_error(number: int, header_number: int, unit: str, remedy: str) -> TitleError:
    return TitleError(
        f"This {unit} looks like a title, with the header on {unit} {header_number}. "
        f"Declare the columns in `attributes` or `required_columns`, or {remedy}.",
        number,
        header_number,
    )


def _heads_a_wider_table(rows: Sequence[Cells], at: int) -> bool:
    first, candidate, table = rows[0], rows[at], rows[at:]
    lone_title = len(_filled(first)) == 1
    if len(_filled(candidate)) <= len(_filled(first)):
        return False
    if not lone_title and any(_NUMBER_OR_DATE.fullmatch(cell.strip()) for cell in candidate):
        return False
    # One wide row at the end of a table is a bad record.
    if len(table) == 1:
        return lone_title and at == 1
    return 2 * sum(fits(row, candidate) and not fits(row, first) for row in table) > len(table)


def _filled(cells: Cells) -> set[int]:
    return {position for position, cell in enumerate(cells) if cell.strip()}


def _heading(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip())
