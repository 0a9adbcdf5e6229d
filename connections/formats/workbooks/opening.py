"""Telling a workbook's format from its content, as programs give files any extension."""

import re

from connections.formats.records import FormatError, Opener
from connections.formats.signatures import refuse_html
from connections.formats.workbooks.ods import OdsWorkbook
from connections.formats.workbooks.package import Package, open_package
from connections.formats.workbooks.sheets import Workbook
from connections.formats.workbooks.xls import XlsWorkbook
from connections.formats.workbooks.xlsb import XlsbWorkbook
from connections.formats.workbooks.xlsx import XlsxWorkbook

# The container of Excel 5 to 2003, and the bare first record of Excel 2 to 8.
_XLS = re.compile(
    rb"\xd0\xcf\x11\xe0|\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00\x00[\x00-\x06]|\x09\x00\x04\x00\x02\x00"
)
_ODS_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_START_BYTES = 4096
_RESAVE = "Open it in a spreadsheet and save it as .xlsx"
_OTHER_CONTENT = {
    rb"\A%PDF": "a PDF document, not a workbook. Export the data as .xlsx or CSV.",
    rb"(?i)<(?:\w+:)?workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet": (
        f"an XML Spreadsheet 2003 file, which is not read. {_RESAVE}."
    ),
    rb"<office:document\b": f"a flat OpenDocument (XML) file, which is not read. {_RESAVE}.",
    rb"\A<": "XML, not a workbook. Use an `xml_source`.",
    rb"\A(?:\{|\[\s*[{\]])": "JSON, not a workbook. Use a `json_source`.",
    rb"\A[^\x01-\x08\x0e-\x19]*\Z": "text, such as CSV, and not a workbook. Use a `csv_source`.",
}


def open_workbook(opener: Opener) -> Workbook:
    with opener() as file:
        start = file.read(_START_BYTES)
    if not start:
        raise FormatError("The file is empty. Copy it or save it again.")
    if _XLS.match(start):
        return XlsWorkbook(opener)
    if not start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        refuse_html(opener)
        raise FormatError(f"This is {_other_content(start)}")
    with open_package(opener) as package:
        if _is_ods(package):
            return OdsWorkbook(opener, package)
        main = package.main_part().lower()
        if not main:
            raise FormatError("This is a ZIP archive, not a workbook. Unpack it, or check the file.")
        if main.lstrip("/").startswith(("word/", "ppt/")):
            raise FormatError("This is an Office document, but not a workbook. Check the file.")
        return XlsbWorkbook(opener, package) if main.endswith(".bin") else XlsxWorkbook(opener, package)


def _is_ods(package: Package) -> bool:
    if "mimetype" not in package:
        return "content.xml" in package
    with package.open("mimetype", _START_BYTES) as file:
        if not file.read().startswith(_ODS_TYPE):
            raise FormatError("This is an OpenDocument file, but not a spreadsheet. Check the file.")
    return True


def _other_content(start: bytes) -> str:
    # Without its NULs, UTF-16 looks enough like the other encodings.
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    found = (what for pattern, what in _OTHER_CONTENT.items() if text and re.search(pattern, text))
    return next(found, "not an .xlsx, .xls, .xlsb or .ods workbook. Check the file.")
