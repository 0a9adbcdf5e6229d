"""Macros that give DNs. A record's value never adds to or changes the rest of a DN."""

import re

from connections.formats.dn import escape_dn_value, normal_dn
from lines.components.targets.macros import ValuesMacro
from lines.engine.batch import Batch
from lines.engine.javascript.syntax import split_macro
from lines.engine.step import Step

_ESCAPED = re.compile(r"\\.")


class DnMacro(ValuesMacro):
    """An expression after an `=` is a value, and is escaped. One that starts the DN, or follows a comma, is a DN."""

    def __init__(self, step: Step, text: str, *path: str | int) -> None:
        super().__init__(step, text, *path)
        self._in_value = [stands_in_value(text, at) for at in range(len(self._parts))]

    def _pieces(self, part: int, items: list[str | None], record: tuple[Batch, int]) -> list[str]:
        pieces = super()._pieces(part, items, record)
        if self._in_value[part]:
            # Active Directory, unlike the standard, also wants an equals sign escaped.
            return [escape_dn_value(piece).replace("=", r"\3D") for piece in pieces]
        for piece in pieces if len(self._parts) > 1 else ():
            try:
                normal_dn(piece)
            except ValueError as error:
                raise self._step.error(str(error), *self._path, at=record) from None
        return pieces


def stands_in_value(macro: str, part: int) -> bool:
    before = "".join(each for each in split_macro(macro)[:part] if isinstance(each, str))
    return "=" in re.split(r"[,+;]", _ESCAPED.sub("", before))[-1]


def dn_problem(macro: str, *, may_be_guid: bool = False) -> str:
    """What is wrong with a DN's macro whatever the records are. Empty if nothing is."""
    try:
        parts = split_macro(macro)
    except ValueError:
        return ""  # The check of every macro says so.
    example = "".join(
        part if isinstance(part, str) else "x" if stands_in_value(macro, at) else 'dc="x"'
        for at, part in enumerate(parts)
    )
    try:
        normal_dn(example)
    except ValueError:
        if not (may_be_guid and re.fullmatch(r"[0-9A-Fa-f-]{36}", macro)):
            return f"{macro} does not make a DN such as uid={{dataset.uid}},ou=people,dc=example,dc=com."
    return ""
