"""What exporting programs put in a cell in place of its plain value."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import directory
from connections.formats.records import BadRecord, Rows
from connections.formats.tables import joined_bytes, tidy_cells

ERROR_CELLS = "error cells"
FORMULA_CELLS = "formula cells"
FORMULA_HEADINGS = "formulas as headings"
HEXADECIMAL_CELLS = "hexadecimal cells"
TYPE_NAMES = "type names"

_FORMULA = re.compile(r'="((?:[^"]|"")*+)"')
_HEXADECIMAL = re.compile(r"(?<![^;])X'((?:[0-9A-Fa-f]{2})*+)'(?![^;])")
# Names such as Microsoft.Teams or System.String are real values, so this takes only those of lists and objects.
_TYPE_NAME = (
    r"^(?:Deserialized\.)?(?:"
    r"(?:System|Microsoft)\.[\w.+]+(?:\[\]|`\d+(?:\+\w+)*\[.+\]|\.\w+Collection)"
    r"|System\.(?:Collections\.[\w.+]+|__ComObject|Security\.SecureString|DirectoryServices\.[\w.]+)"
    r"|System\.Management\.Automation\.PS\w*Object"
    r"|Microsoft\.Graph\.(?:Beta\.)?PowerShell\.Models\.[\w.]+"
    r")$"
)
# As a spreadsheet saves them in a text file: in English, German, French, Spanish, Italian and Dutch.
_ERROR = (
    r"^\s*#(?:N/A|N/D|N/B|NV|NAME\?|NOM\?|NOME\?|NAAM\?|¿NOMBRE\?|¡?(?:DIV/0|DEEL/0|REF|BEZUG|RIF|VERW"
    r"|VALUE|WERT|VALEUR|VALOR|VALORE|WAARDE|NUM|ZAHL|NOMBRE|GETAL|NULL|NUL|NULO|NULLO|LEEG|SPILL|CALC)!)\s*$"
)
_UNREADABLE = {
    TYPE_NAMES: (
        _TYPE_NAME,
        '"{}" is the name of a type, which PowerShell writes in place of a list or an object. '
        "Join the values in the export, or add the column to ignored_columns.",
    ),
    ERROR_CELLS: (_ERROR, "The cell holds the error {}. Correct it in the workbook that this file was saved from."),
}
_SIGNS = {
    FORMULA_CELLS: (b'="',),
    HEXADECIMAL_CELLS: (b"X'",),
    TYPE_NAMES: (b"System.", b"Microsoft."),
    ERROR_CELLS: (b"#",),
}


def formula_text(cell: str) -> str:
    """The text of `="0042"`, which keeps a spreadsheet from dropping the zeros. Any other cell stays."""
    match = _FORMULA.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def hexadecimal_text(cell: str, heading: str) -> str:
    """Reads csvde's `X'42c3a9'`, alone or between semicolons, as the same value in an LDIF file would be read."""
    return _HEXADECIMAL.sub(lambda match: directory.value_as_text(heading.lower(), bytes.fromhex(match[1])), cell)


def plain_rows(
    batches: Iterable[Rows | BadRecord], kinds: Collection[str], met: set[str], *, trim: bool = False
) -> Iterator[Rows | BadRecord]:
    """Gives cells of these kinds their plain values, or marks them as unreadable. Adds the kinds found to `met`."""
    for rows in batches:
        if kinds and isinstance(rows, Rows):
            columns, unreadable = dict(rows.columns), dict(rows.unreadable)
            for name, column in rows.columns.items():
                possible = _kinds_in(column, kinds)
                for kind in {FORMULA_CELLS, HEXADECIMAL_CELLS}.intersection(possible):
                    if (plain := _plain_column(columns[name], name, kind, trim)) is not None:
                        columns[name] = plain
                        met.add(kind)
                for kind in _UNREADABLE.keys() & possible:
                    if reasons := _unreadable_cells(column, *_UNREADABLE[kind]):
                        lost = pa.array([row in reasons for row in range(len(column))])
                        columns[name] = pc.if_else(lost, None, columns[name])
                        unreadable[name] = {**unreadable.get(name, {}), **reasons}
                        met.add(kind)
            rows = replace(rows, columns=columns, unreadable=unreadable)
        yield rows


def _kinds_in(column: pa.Array, kinds: Collection[str]) -> list[str]:
    """Those of the kinds that a column may hold. It is much quicker than a look at each cell."""
    data = joined_bytes(column.flatten() if pa.types.is_list(column.type) else column)
    # The search for one byte is by far the fastest, and most columns lack one of a sign's.
    return [kind for kind in kinds if any(all(byte in data for byte in sign) and sign in data for sign in _SIGNS[kind])]


def _plain_column(column: pa.Array, heading: str, kind: str, trim: bool) -> pa.Array | None:
    """Gives None if no cell is of that kind."""
    written = column.to_pylist()
    if kind == FORMULA_CELLS:
        plain = [cell and formula_text(cell) for cell in written]
    else:
        plain = [cell and hexadecimal_text(cell, heading) for cell in written]
    return None if plain == written else tidy_cells(pa.array(plain, pa.string()), trim=trim)


def _unreadable_cells(column: pa.Array, pattern: str, reason: str) -> dict[int, str]:
    """The reason, with the text filled in, for each cell that fits the pattern, alone or in its list."""
    is_list = pa.types.is_list(column.type)
    texts = column.flatten() if is_list else column
    found = pc.indices_nonzero(pc.match_substring_regex(texts, pattern))
    rows = pc.list_parent_indices(column).take(found) if is_list else found
    cells = zip(rows.to_pylist(), texts.take(found).to_pylist(), strict=True)
    return {row: reason.format(text.strip()[:200]) for row, text in cells}
