"""What a cell's format, such as `00000` or `dd/mm/yyyy`, makes of its number."""

import operator
import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import lru_cache

_LONGEST_CODE = 255  # Excel's own limit.
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|e[-+]|.', re.IGNORECASE | re.DOTALL)
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]+(?:\.[0-9]+)?)\]")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")


class Shown(Enum):
    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    DURATION = auto()


_BUILT_IN_CODES = {
    **dict.fromkeys([2, 4, 7, 8, 39, 40, 43, 44, 60, 62], "0.00"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 37), *range(50, 59), *range(71, 75), 77, 81], "yyyy-mm-dd"),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 47, 75, 76, 78, 80], "h:mm"),
    **dict.fromkeys([46, 79], "[h]:mm"),
}
"""For the formats that a file gives only by number, a code that is read in the same way."""


class NumberFormat:
    def __init__(self, code: str) -> None:
        sections: list[list[str]] = [[]]
        for token in _TOKEN.findall(code[:_LONGEST_CODE]):
            if token == ";":
                sections.append([])
            else:
                sections[-1].append(token)
        self.shown = _shown_by([token.lower() for token in sections[0]])
        self._sections = [_Section(tokens) for tokens in sections[:3] if "@" not in tokens]
        self.adds_zeros = any(section.decimals or section.has_leading_zeros for section in self._sections)
        self.pads_by_length = not any(section.condition or section.is_for_codes for section in self._sections)
        """Whether positive numbers with as many digits before and after the point get the same zeros."""

    def padded(self, plain: str) -> str:
        """A number with the zeros that this format shows before and after it. It is never rounded."""
        section = self._section_for(float(plain))
        if not section or not plain.lstrip("-").replace(".", "").isdigit():
            return plain
        sign = "-" if plain.startswith("-") else ""
        whole, _, decimals = plain.removeprefix(sign).partition(".")
        whole, decimals = section.with_leading_zeros(whole), decimals.ljust(section.decimals, "0")
        return f"{sign}{whole}.{decimals}" if decimals else f"{sign}{whole}"

    def as_code(self, plain: str) -> str | None:
        """A whole number as a format for codes, such as `000-00-0000`, lays it out. None for any other."""
        section = self._section_for(float(plain))
        return section.laid_out(plain) if section and section.is_for_codes and plain.isdigit() else None

    def _section_for(self, number: float) -> "_Section | None":
        sections = self._sections
        if any(section.condition for section in sections):
            return next((section for section in sections if section.applies_to(number)), None)
        index = 1 if number < 0 else 2 if number == 0 else 0
        return sections[index if index < len(sections) else 0] if sections else None


class _Section:
    """The part of a format for some numbers, such as the negative ones."""

    def __init__(self, tokens: list[str]) -> None:
        self.condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        tokens = [token for token in tokens if token[0] not in "[_*"]
        # These show another number than the stored one: a percentage, an exponent, a fraction, or thousands.
        scaled = re.search(r"%|[eE][-+]|/[?#]|\?/|[0#?],(?![0#?])", "".join(t for t in tokens if t[0] not in '"\\'))
        tokens = [] if scaled else tokens
        point = tokens.index(".") if "." in tokens else len(tokens)
        self._whole = tokens[:point]
        self._places = [token for token in self._whole if token in _DIGITS]
        self.decimals = tokens[point:].count("0")
        has_text = len(self._places) < len(tokens)
        self.has_leading_zeros = "0" in self._places[:-1]
        self.is_for_codes = has_text and self.has_leading_zeros and not {".", ","} & set(tokens)

    def applies_to(self, number: float) -> bool:
        return not self.condition or _COMPARISONS[self.condition[1]](number, float(self.condition[2]))

    def with_leading_zeros(self, digits: str) -> str:
        return "0" * self._places[: -len(digits)].count("0") + digits

    def laid_out(self, digits: str) -> str:
        pieces, places_left = [], len(self._places)
        for token in reversed(self._whole):
            if token in _DIGITS:
                places_left -= 1
                digits, taken = (digits[:-1], digits[-1:]) if places_left else ("", digits)
                pieces.append(taken or token.strip("#?"))
            else:
                pieces.append(token[1:-1] if token[0] == '"' else token[-1])
        return "".join(reversed(pieces)).strip()


@lru_cache(maxsize=1024)
def number_format(code: str) -> NumberFormat:
    return NumberFormat(code)


def format_numbered(number: int, codes: Mapping[int, str]) -> NumberFormat:
    """The format that a style refers to, among a workbook's own codes and the built-in ones."""
    return number_format(codes.get(number) or _BUILT_IN_CODES.get(number, "General"))


def _shown_by(tokens: list[str]) -> Shown:
    if any(map(_ELAPSED.fullmatch, tokens)):
        return Shown.DURATION
    letters = set(tokens)
    if letters & set("#?") or ("0" in letters and "s" not in letters):
        return Shown.NUMBER
    if letters & set("hs") and not letters & set("yd"):
        return Shown.TIME
    return Shown.DATE if letters & set("ymd") else Shown.NUMBER


GENERAL = number_format("General")
