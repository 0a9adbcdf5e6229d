"""Naming a file that is of another kind than its reader expects."""

import re

from connections.formats.records import FormatError, Opener

GZIP = b"\x1f\x8b\x08"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
_START_BYTES = 4096
_PROLOGUE = rb"[\s\xef\xbb\xbf\xfe\xff]*+(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*+"
_PAGE = re.compile(_PROLOGUE + rb"<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE | re.DOTALL)
# Web applications often "export to Excel" a bare table, or a page in the wrapping of a mail.
_FRAGMENT = re.compile(
    _PROLOGUE + rb"(?:<(?:head|body|meta|style|div|table)(?:\s[^>]*)?>.*<t[rdh][\s>]|MIME-Version:.*text/html)",
    re.IGNORECASE | re.DOTALL,
)


def refuse_html(opener: Opener, *, fragments: bool = True) -> None:
    """Raises `FormatError` for a web page. A fragment, such as a bare `<table>`, may also be XML."""
    # Without its NUL bytes, markup in UTF-16 looks as it does in ASCII.
    start = _start(opener).replace(b"\0", b"")
    if _PAGE.match(start) or (fragments and _FRAGMENT.match(start)):
        raise FormatError(
            "This is an HTML page, whatever its name says. If it shows the table, open it in a spreadsheet and save it "
            "as .xlsx or CSV. If it is a sign-in or error page, download the export again."
        )


def refuse_all_but_text(opener: Opener) -> None:
    """Raises `FormatError` for a workbook, an archive or a web page."""
    start = _start(opener)
    if start.startswith(_WORKBOOKS):
        raise FormatError(
            "This is an Excel workbook or a ZIP archive, not text. Use an `excel_source`, or end its name with .zip."
        )
    if start.startswith(GZIP):
        raise FormatError("The file was packed twice. Pack it once, with gzip or as a ZIP archive.")
    refuse_html(opener)


def _start(opener: Opener) -> bytes:
    with opener() as file:
        return file.read(_START_BYTES)
