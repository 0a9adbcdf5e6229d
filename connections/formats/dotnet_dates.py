"""Date patterns in .NET's letters, translated to Java's."""

import re
from datetime import datetime

from connections.formats.dates import date_pattern

_STANDARD = {"s": "yyyy-MM-ddTHH:mm:ss", "u": "yyyy-MM-dd HH:mm:ssZ", "o": "yyyy-MM-ddTHH:mm:ss.fffffffK"}
_LETTERS = {
    **{same: same for same in "yy yyy yyyy M MM MMM MMMM d dd H HH h hh m mm s ss".split()},
    **{"f" * count: "S" * count for count in range(1, 8)},
    "ddd": "EEE",
    "dddd": "EEEE",
    "tt": "a",
    "zz": "x",
    "zzz": "xxx",
    "K": "XXX",
}
_TOKEN = re.compile(r"""\\(?P<escaped>.)|'(?P<single>[^']*)'|"(?P<double>[^"]*)"|([A-Za-z])\4*|.""", re.DOTALL)
_LAST_TWO_DIGIT_YEAR = 2049


class DotNetPattern:
    """Raises `ValueError` for a pattern that it cannot apply strictly."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        if len(pattern) == 1 and pattern not in _STANDARD:
            raise ValueError(f'The date pattern "{pattern}" depends on a language. Spell it out, as in dd/MM/yyyy.')
        self._tokens = list(_TOKEN.finditer(_STANDARD.get(pattern, pattern)))
        self._letters = {token[0] for token in self._tokens}
        zoned, plain = self._java(with_k=True), self._java(with_k=False)
        try:
            self._zoned, self._plain = date_pattern(zoned), date_pattern(plain)
        except ValueError as error:
            reason = str(error).removeprefix(f'In the date pattern "{zoned}", ').replace("add a for", "add tt for")
            raise ValueError(f'In the date pattern "{pattern}", {reason}') from None

    def parse(self, text: str) -> datetime:
        try:
            moment = self._plain.parse(text)
        except ValueError:
            moment = self._zoned.parse(text)
        assert moment
        if "yy" in self._letters and moment.year > _LAST_TWO_DIGIT_YEAR:
            return moment.replace(year=moment.year - 100)
        return moment

    def format(self, moment: datetime) -> str:
        if not moment.tzinfo and self._letters & {"zz", "zzz"}:
            raise ValueError(f'It has no time zone for the pattern "{self._pattern}" to write. Use K there.')
        return (self._zoned if moment.tzinfo else self._plain).format(moment)

    def _java(self, *, with_k: bool) -> str:
        java, literal = "", ""
        for token in self._tokens:
            if token[0] in _LETTERS:
                java += _quoted(literal) + (_LETTERS[token[0]] if with_k or token[0] != "K" else "")
                literal = ""
            elif token.lastgroup:
                literal += token[token.lastgroup]
            elif token[0] in ("T", "Z") or not re.match(r"""[A-Za-z%'"\\]""", token[0]):
                literal += token[0]
            else:
                raise ValueError(
                    f'In the date pattern "{self._pattern}", {token[0]} is not supported. '
                    "The letters are yyyy MM dd HH hh mm ss fff tt zzz K; put other text in quotes."
                )
        return java + _quoted(literal)


def _quoted(text: str) -> str:
    doubled = text.replace("'", "''")
    return f"'{doubled}'" if re.search(r"[A-Za-z%\[\]{}#]", text) else doubled
