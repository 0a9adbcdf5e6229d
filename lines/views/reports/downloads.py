"""Any table as a CSV or Excel download, in which text stays text."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from django.http import FileResponse, Http404

from collectorweb.errors import Refused
from connections.formats.excel_writer import ExcelWriter
from connections.formats.records import FormatError
from connections.formats.writers import open_writer

FORMATS = ("csv", "xlsx")


About = Mapping[str, Sequence[str]]


def download(
    name: str, form: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], about: About | None = None
) -> FileResponse:
    """`form` is one of `FORMATS`. Raises `Refused` for what a sheet cannot hold.

    `about` tells of the table as a whole. A workbook has it on a second sheet. A CSV file has it in the headings of
    further, empty columns, where it needs no row to be there and is never mistaken for one.
    """
    if form not in FORMATS:
        raise Http404
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        _write(file, form, headings, rows, about or {})
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{form}")


def _write(file: BinaryIO, form: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], about: About) -> None:
    if form == "csv" and about:
        headings = [*headings, *(f"# {label}: {' | '.join(texts)}" for label, texts in about.items())]
        rows = ([*row, *[None] * len(about)] for row in rows)
    try:
        # Without the byte-order mark, Excel reads a CSV file in the computer's own code page.
        writer = open_writer(f".{form}", file, _distinct(headings), encoding="utf-8-sig")
        try:
            writer.write(rows)
            if about and isinstance(writer, ExcelWriter):
                writer.start_sheet(["About", "This export"], "About")
                writer.write([label, text] for label, texts in about.items() for text in texts)
            writer.close()
        finally:
            writer.abort()
    except FormatError as error:
        raise Refused(f"This cannot be exported to Excel. {error}") from None


def _distinct(headings: Sequence[str]) -> list[str]:
    """An attribute may be named like one of the export's own columns."""
    found: dict[str, None] = {}
    for heading in headings:
        while heading in found:
            heading += "_"
        found[heading] = None
    return list(found)
