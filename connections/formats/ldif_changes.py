"""Writing LDIF change records (RFC 2849), for ldapmodify and its like."""

import base64
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import BinaryIO

from collectorweb.declarations.wording import listed
from connections.formats.directory import ATTRIBUTE_NAME, value_as_bytes
from connections.formats.dn import naming_values, normal_dn, split_dn
from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text

_EDITS = {"set": "replace", "add": "add", "remove": "delete"}
CHANGES = ("create", *_EDITS, "move", "delete")
KEYWORDS = ("dn", "changetype", "control")
"""A reader would take an attribute of such a name for a part of the record's frame."""
_PLAIN = re.compile(rb"(?:[!-9;=-~](?:[ -~]*[!-~])?)?")


def heading_problem(heading: str) -> str:
    if ATTRIBUTE_NAME.fullmatch(heading) and heading.lower() not in KEYWORDS:
        return ""
    return f'"{heading}" cannot be the name of an attribute in LDIF. Under `columns`, rename it or leave it out.'


def change_problem(change: str) -> str:
    return "" if change in CHANGES else f'The change "{change[:100]}" is not one of {listed(CHANGES)}.'


class LdifChangeWriter:
    """A row is a change, a DN and a new DN, and then a cell for each heading."""

    def __init__(self, file: BinaryIO, headings: Sequence[str]) -> None:
        for heading in headings:
            if problem := heading_problem(heading):
                raise FormatError(problem)
        self._file = file
        self._headings = headings
        self._rows = 0
        file.write(b"version: 1\n")

    def write(self, rows: Iterable[Sequence[Cell]]) -> None:
        for row in rows:
            self._rows += 1
            change, dn, new_dn = map(cell_text, row[:3])
            try:
                if problem := change_problem(change):
                    raise ValueError(problem)
                if body := b"".join(self._body(change, _checked(dn, "dn"), new_dn, row[3:])):
                    self._file.write(b"\n" + _line("dn", dn.encode()) + body)
            except ValueError as error:
                raise FormatError(str(error), self._rows) from None

    def close(self) -> None:
        self._file.flush()

    def abort(self) -> None:
        pass

    def _body(self, change: str, dn: str, new_dn: str, cells: Sequence[Cell]) -> Iterator[bytes]:
        """Nothing if the record would change nothing."""
        if change == "delete":
            yield b"changetype: delete\n"
            return
        if change == "move":
            yield from _move(dn, _checked(new_dn, "new_dn"))
            return
        lines = {name: _value_lines(name, cell) for name, cell in zip(self._headings, cells, strict=True)}
        if change == "create":
            if not any(values and name.lower() == "objectclass" for name, values in lines.items()):
                raise ValueError("A new entry needs an objectClass. Add that column, and give it a value.")
            yield b"changetype: add\n"
            yield from lines.values()
        # A delete that names no value would remove them all.
        elif edited := {name: values for name, values in lines.items() if values or change == "set"}:
            yield b"changetype: modify\n"
            yield from (f"{_EDITS[change]}: {name}\n".encode() + values + b"-\n" for name, values in edited.items())


def _checked(dn: str, setting: str) -> str:
    if not normal_dn(dn):
        raise ValueError(f"`{setting}` gives no DN for this record. Keep such records out with a condition.")
    return dn


def _move(dn: str, new_dn: str) -> Iterator[bytes]:
    if dn == new_dn:
        return
    rdn, parent = split_dn(new_dn)
    old, new = ({name.lower() for name, _ in naming_values(each)} for each in (dn, new_dn))
    yield b"changetype: modrdn\n" + _line("newrdn", rdn.encode()) + b"deleteoldrdn: %d\n" % (old == new)
    if normal_dn(parent) != normal_dn(split_dn(dn)[1]):
        yield _line("newsuperior", parent.encode())


def _value_lines(name: str, cell: Cell) -> bytes:
    texts = dict.fromkeys(filter(None, map(_text, cell if isinstance(cell, list) else [cell])))
    return b"".join(_line(name, value_as_bytes(name.lower(), text)) for text in texts)


def _text(cell: Cell) -> str:
    if isinstance(cell, datetime):
        moment = cell.astimezone(UTC)
        return f"{moment.year:04}{moment:%m%d%H%M%S}.0Z"  # Active Directory wants the fraction.
    return cell_text(cell).upper() if isinstance(cell, bool) else cell_text(cell)


def _line(name: str, value: bytes) -> bytes:
    written = b": " + value if _PLAIN.fullmatch(value) else b":: " + base64.b64encode(value)
    return name.encode() + written + b"\n"
