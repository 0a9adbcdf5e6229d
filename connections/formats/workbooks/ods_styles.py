"""The styles of an .ods workbook: which sheets they hide, and their number formats as Excel would write them."""

from dataclasses import dataclass, field

from connections.formats.workbooks.number_formats import NumberFormat, number_format
from connections.formats.workbooks.package import Handler, without_prefixes

_MOST_PARENTS = 50
_MOST_DIGITS = 255
_WHOLE_CODES = {"date-style": "yyyy-mm-dd", "time-style": "h:mm"}
_OTHER_KINDS = ("number-style", "currency-style", "percentage-style", "boolean-style", "text-style")


@dataclass
class _DataStyle:
    pieces: list[str] = field(default_factory=list)
    conditions: list[tuple[str, str]] = field(default_factory=list)
    """Each with the name of the style for the numbers that meet it."""


class Styles(Handler):
    def __init__(self) -> None:
        self.hidden_sheets: set[str] = set()
        """The names of the styles that hide a sheet."""
        self._cell_styles: dict[str, dict[str, str]] = {}
        self._data_styles: dict[str, _DataStyle] = {}
        self._formats: dict[str, NumberFormat] = {}
        self._name = ""
        self._open: _DataStyle | None = None
        self._places: list[str] = []
        self._decimals = ""
        self._text_position = 0

    def number_format(self, cell_style: str) -> NumberFormat:
        if cell_style not in self._formats:
            self._formats[cell_style] = number_format(self._code(cell_style))
        return self._formats[cell_style]

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        found = without_prefixes(attributes)
        if name == "style":
            self._name = found.get("name", "")
            if found.get("family") == "table-cell":
                self._cell_styles[self._name] = found
        elif name == "table-properties" and found.get("display") == "false":
            self.hidden_sheets.add(self._name)
        elif name in _WHOLE_CODES:
            code = "[h]:mm" if found.get("truncate-on-overflow") == "false" else _WHOLE_CODES[name]
            self._data_styles[found["name"]] = _DataStyle([code])
        elif name in _OTHER_KINDS:
            self._open = self._data_styles[found["name"]] = _DataStyle(["%"] if name == "percentage-style" else [])
        elif self._open:
            self._start_piece(self._open, name, found)

    def end(self, name: str, text: str) -> None:
        if name in _OTHER_KINDS:
            self._open = None
        elif self._open and name == "text":
            self._open.pieces.append(_quoted(text))
        elif self._open and name == "embedded-text":
            self._places += ["#"] * (self._text_position + 1 - len(self._places))
            self._places[self._text_position] += _quoted(text)
        elif self._open and name == "number":
            self._open.pieces.append("".join(reversed(self._places)) + self._decimals)

    def _start_piece(self, style: _DataStyle, name: str, found: dict[str, str]) -> None:
        if name == "number":
            self._places = ["0"] * _count(found.get("min-integer-digits")) or ["#"]
            if found.get("grouping") == "true":
                self._places.append("#,")
            # Files older than the least number of decimals mark optional ones with an empty replacement.
            usual = None if found.get("decimal-replacement") == "" else found.get("decimal-places")
            zeros = _count(found.get("min-decimal-places", usual))
            self._decimals = f".{'0' * zeros}#" if _count(found.get("decimal-places")) else ""
            if found.get("display-factor", "1") != "1":
                self._decimals += ","
        elif name == "embedded-text":
            self._text_position = _count(found.get("position"))
        elif name == "text-content":
            style.pieces.append("@")
        elif name == "map":
            condition = found["condition"].removeprefix("value()").replace("!=", "<>")
            style.conditions.append((condition, found["apply-style-name"]))

    def _code(self, cell_style: str) -> str:
        for _ in range(_MOST_PARENTS):
            found = self._cell_styles.get(cell_style, {})
            if style := self._data_styles.get(found.get("data-style-name", "")):
                sections = [(f"[{test}]", self._data_styles.get(name, _DataStyle())) for test, name in style.conditions]
                return ";".join(test + "".join(each.pieces) for test, each in [*sections, ("", style)])
            cell_style = found.get("parent-style-name", "")
        return "General"


def _count(text: str | None) -> int:
    return max(0, min(int(text or 0), _MOST_DIGITS))


def _quoted(text: str) -> str:
    return "".join(f"\\{character}" for character in text)
