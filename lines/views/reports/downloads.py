"""Any table as a CSV or Excel download, in which text stays text."""

import tempfile
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from django.http import FileResponse, Http404

from collectorweb.errors import Refused
from connections.formats.records import FormatError
from connections.formats.writers import open_writer

FORMATS = ("csv", "xlsx")


def download(name: str, form: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> FileResponse:
    """`form` is one of `FORMATS`. Raises `Refused` for what a sheet cannot hold."""
    if form not in FORMATS:
        raise Http404
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        _write(file, form, headings, rows)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{form}")


def _write(file: BinaryIO, form: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    try:
        # Without the byte-order mark, Excel reads a CSV file in the computer's own code page.
        writer = open_writer(f".{form}", file, _distinct(headings), encoding="utf-8-sig")
        try:
            writer.write(rows)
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
