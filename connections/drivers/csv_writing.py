"""Rewriting a CSV file, in the form that it has."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from connections.drivers.rewriting import Merge, replacing, stored_rows
from connections.files import InputFile
from connections.formats.artefacts import formula_text
from connections.formats.csv import CsvReader
from connections.formats.decoding import encoding_in_use
from connections.formats.packed import only_content
from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text
from connections.formats.writers import CsvWriter, without_formula
from connections.settings.csv import CsvSettings
from connections.tables import Change


def write_csv(settings: CsvSettings, path: Path, change: Change) -> None:
    if change.operation == "delete" and not path.exists():
        return
    escape = without_formula if settings.escape_formulas else str
    with replacing(path) as output:
        file = InputFile.at(path) if path.exists() and path.stat().st_size else None
        reader = file and _reader(settings, file)
        encoding = encoding_in_use(file.open, settings.encoding) if file else settings.encoding
        merge = Merge(list(reader.columns) if reader else [], change, lambda key: escape(formula_text(key)))
        top, line_end = _top(path, encoding, reader.header_line) if reader else ("\n" * settings.skip_lines, "\n")

        def filled(row: Sequence[Cell], cells: Mapping[int, Cell]) -> list[Cell]:
            whole = [*row, *[None] * (len(merge.headings) - len(row))]
            for at, cell in cells.items():
                whole[at] = cell if isinstance(cell, float) else escape(cell_text(cell))
            return whole

        def rows() -> Iterator[list[Cell]]:
            if reader and change.operation != "replace":
                for _, row in stored_rows(reader):
                    if (cells := merge.outcome(row)) is not None:
                        yield filled(row, cells)
            yield from (filled((), cells) for cells in merge.additions())

        stored = len(reader.columns) if reader else 0
        headings = [*merge.headings[:stored], *map(escape, merge.headings[stored:])]
        separator = reader.separator if reader else settings.mark or ","
        writer = CsvWriter(output, encoding, headings, separator, escape=False, top=top, line_end=line_end)
        writer.write(rows())
        writer.close()
        if file:
            file.check_unchanged()


def _reader(settings: CsvSettings, file: InputFile) -> CsvReader:
    if only_content(file.name, file.open, settings.member).is_packed:
        raise FormatError("Packed files are only read. Write to a plain .csv file.")
    reader = CsvReader(
        file.open,
        encoding=settings.encoding,
        separator=settings.mark,
        skip_lines=settings.skip_lines,
        trim=False,
        verbatim=True,
    )
    if reader.is_framed:
        raise FormatError("A list that is drawn with bars and rules is only read. Write to a plain .csv file.")
    return reader


def _top(path: Path, encoding: str, header_line: int) -> tuple[str, str]:
    """What stands before the header, a byte-order mark too, and how the header's line ends."""
    with path.open(encoding=encoding, newline="") as file:
        *above, header = islice(file, header_line)
    mark = "\ufeff" if header.startswith("\ufeff") else ""
    return "".join(above) + mark, "\r\n" if header.endswith("\r\n") else "\n"
