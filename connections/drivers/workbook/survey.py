"""What in a workbook stands against writing one of its sheets."""

from collections.abc import Iterable

from connections.drivers.workbook.moves import RowMoves
from connections.drivers.workbook.parts import Parts, append, children, named
from connections.errors import AccessError
from connections.formats.workbooks.package import MAX_SHEET_BYTES, Handler
from connections.formats.workbooks.sheets import area_named

_ADVICE = "Write to a workbook that holds only data."
_DEPENDENT_PARTS = {
    "xl/charts/": "a chart, which would go on showing the old rows",
    "xl/pivot": "a pivot table, which would go on showing the old rows",
    "xl/slicers/": "a slicer, which would go on showing the old rows",
    "xl/macrosheets/": "a sheet of Excel 4 macros, whose references would not follow the rows",
    "xl/revisions/": "tracked changes, which would no longer fit its rows",
    "_xmlsignatures/": "a digital signature, which writing would break",
}


class SheetSurvey(Handler):
    """One pass over a sheet, which may be too large to hold."""

    def __init__(self, file_name: str, name: str) -> None:
        self.strings: set[int] = set()
        """The shared strings that its cells use."""
        self.has_values = False
        self.has_references = False
        """Whether it has a rule or a link that may refer to another sheet."""
        self._file_name = file_name
        self._name = name
        self._cell: dict[str, str] | None = None

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if name == "c":
            self._cell = attributes
        elif name == "f" and self._cell is not None:
            place = f"{self._name}!{self._cell.get('r', '')}".rstrip("!")
            raise AccessError(f"{self._file_name} has a formula in {place}, whose result may become wrong. {_ADVICE}")
        elif name == "sparkline":
            raise AccessError(f'{self._file_name} has sparklines in "{self._name}", which would be wrong. {_ADVICE}')
        elif name in ("dataValidation", "cfRule") or (name == "hyperlink" and "location" in attributes):
            self.has_references = True

    def end(self, name: str, text: str) -> None:
        if name == "c":
            self._cell = None
        elif self._cell is not None and text.strip():
            self.has_values = True
            if name == "v" and self._cell.get("t") == "s":
                self.strings.add(int(text))


def survey_sheets(parts: Parts, file_name: str) -> dict[str, SheetSurvey]:
    """Refuses a workbook that holds something computed from its rows, as only a spreadsheet could compute it again."""
    for start, cause in _DEPENDENT_PARTS.items():
        if any(part.lower().startswith(start) for part in parts.package.names):
            raise AccessError(f"{file_name} has {cause}. {_ADVICE}")
    surveys = {}
    for name, part in parts.sheets().items():
        surveys[name] = SheetSurvey(file_name, name)
        parts.package.parse_whole(part, surveys[name], MAX_SHEET_BYTES)
    return surveys


def check_sheet(parts: Parts, name: str, moves: RowMoves) -> None:
    """Refuses a sheet that has something which cannot follow its rows."""
    part = parts.sheets()[name]
    sheet = parts.edit(part)

    def refuse(cause: str, advice: str) -> AccessError:
        return AccessError(f'The sheet "{name}" has {cause}. {advice}')

    for merge in named(sheet, "mergeCell"):
        if area_named(merge.get("ref", "")).bottom > moves.header:
            raise refuse(f"merged cells below its header, in {merge.get('ref')}", "Unmerge them.")
    for table in map(parts.edit, parts.related(part, "table")):
        if table.get("totalsRowCount", "0") != "0":
            raise refuse("a table with a total row, which would be taken for a record", "Switch that row off.")
        if table.get("tableType", "worksheet") != "worksheet":
            raise refuse("a table that a query fills, which would undo what is written", "Write to another sheet.")
    if moves.removed:
        drawings = [*map(parts.edit, parts.related(part, "drawing")), *named(sheet, "controls", "oleObjects")]
        rows = (int(row.text or 0) + 1 for each in drawings for row in each.iterfind(".//{*}from/{*}row"))
        if any(moves.row(row) != row for row in rows):
            raise refuse("a picture, shape or control on a row that would move", "Move it above the header.")


def clear_unused_strings(parts: Parts, written_part: str, others: Iterable[SheetSurvey]) -> None:
    """Otherwise the text of a deleted record would stay in the file. Each string keeps its number."""
    cells = parts.edit(written_part).iterfind("{*}sheetData/{*}row/{*}c[@t='s']/{*}v")
    used = {int(value.text) for value in cells if value.text}.union(*(survey.strings for survey in others))
    for part in parts.related(parts.main, "sharedStrings"):
        table = parts.edit(part)
        table.attrib.pop("count", "")
        table.attrib.pop("uniqueCount", "")
        for index, string in enumerate(children(table, "si")):
            if index not in used:
                del string[:]
                append(string, "t")
