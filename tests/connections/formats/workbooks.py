"""Makes workbooks for tests, and reads them.

`samples/staff.xls` and `samples/staff.ods` are `staff()` as LibreOffice 7.4 converts it (`soffice --convert-to`).
"""

import io
import struct
import zipfile
from datetime import datetime

import xlsxwriter

from connections.formats.excel import ExcelReader
from connections.formats.records import BadRecord

SHEET = "xl/worksheets/sheet1.xml"
STAFF_VALUES = [
    (42, "00000", "00042"),
    (-7, "000", "-007"),
    (12345678, "000-00-0000", "012-34-5678"),
    (42, '"E"00000', "E00042"),
    (1234.5, "#,##0.00", "1234.50"),
    (1.234, "0.00", "1.234"),
    (1.5, "0.0##", "1.5"),
    (0.25, "0.00%", "0.25"),
    (0.1 + 0.2, "General", "0.3"),
    (12345678901, "General", "12345678901"),
    (45382, "dd/mm/yyyy", "2024-03-31"),
    (45382.5, "dd/mm/yyyy hh:mm", "2024-03-31T12:00:00"),
    (2958465, "yyyy-mm-dd", "9999-12-31"),
    (2958465 + 86399 / 86400, "yyyy-mm-dd hh:mm:ss", "9999-12-31T23:59:59"),
    (0.75, "h:mm", "18:00:00"),
    (1.5, "[h]:mm", "36:00:00"),
    ("0042", "@", "0042"),
    ("Zoë  Bérard\nIT", "General", "Zoë  Bérard\nIT"),
    ("#N/A", "General", "#N/A"),
]
"""What is stored, its format, and how it is read."""


def workbook(*rows, merges=(), edit=lambda book, sheet: None, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Staff")
        for name in merges:
            sheet.merge_range(name, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        edit(book, sheet)
    return file.getvalue()


def staff():
    """A hidden sheet, then one with a title, two rows of headings, merged cells, an error and each of the values."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.set_properties({"created": datetime(2024, 1, 1)})
        hidden, sheet = book.add_worksheet("Lists"), book.add_worksheet("Staff")
        hidden.write_column("A1", ["site", "Oslo"])
        sheet.activate()
        hidden.hide()
        for name, text in [("A1:C1", "Staff list"), ("A2:A3", "id"), ("B2:C2", "Job"), ("B4:B5", "Ops")]:
            sheet.merge_range(name, text)
        sheet.write_row("B3", ["dept", "value"])
        sheet.write_column("A4", range(len(STAFF_VALUES) + 2))
        sheet.write_formula("C4", "=NA()", None, "#N/A")
        sheet.write_formula("C5", "=1+1", None, 2)
        sheet.write_comment("A4", "A comment is no part of the value")
        for row, (stored, code, _) in enumerate(STAFF_VALUES, 5):
            sheet.write(row, 2, stored, book.add_format({"num_format": code}))
    return file.getvalue()


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as made:
        for name, content in parts.items():
            made.writestr(name, content)
    return file.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def ods(rows, styles="", **parts):
    """A sheet with the heading "a" and then these rows."""
    names = ["office", "table", "text", "style"]
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    heading = "<table:table-row><table:table-cell><text:p>a</text:p></table:table-cell></table:table-row>"
    content = (
        f"<office:document-content {spaces}>{styles}<office:body><office:spreadsheet>"
        f'<table:table table:name="Staff">{heading}{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return archive({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content, **parts})


def record(kind, data=b""):
    """A record of an .xlsb part. Its kind and size take seven bits to a byte."""
    head = b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in (kind, len(data)))
    return head + data


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb_cell(position, value, style=0):
    kind, data = (6, wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
    return record(kind, struct.pack("<II", position, style) + data)


def xlsb(rows, merges=(), codes=(), strings=(), from_1904=False):
    """Each row is its cells' records. Style 0 is General, and the others have `codes`. "Lists" is hidden."""

    def relations(*targets):
        kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        links = (f'<Relationship Id="r{n}" Type="{kinds}/{k}" Target="{t}"/>' for n, (k, t) in enumerate(targets))
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(links)}</Relationships>'

    def listed(start, items):
        return record(start, struct.pack("<I", len(items))) + b"".join(items) + record(start + 1)

    def sheet(rows, merges=()):
        cells = (record(0, struct.pack("<IIH3xI", at, 0, 300, 0)) + b"".join(row) for at, row in enumerate(rows))
        merged = listed(177, [record(176, struct.pack("<4I", *edges)) for edges in merges]) if merges else b""
        size = record(148, struct.pack("<4I", 0, len(rows), 0, 9))
        return record(129) + size + record(145) + b"".join(cells) + record(146) + merged + record(130)

    def style(number):
        return record(47, struct.pack("<HH12x", 0, number))

    tabs = [
        record(156, struct.pack("<II", 1 - at, at + 1) + wide(f"r{at}") + wide(name))
        for at, name in enumerate(["Lists", "Staff"])
    ]
    options = record(153, struct.pack("<II", from_1904, 0) + wide(""))
    formats = listed(615, [record(44, struct.pack("<H", n) + wide(code)) for n, code in enumerate(codes, 164)])
    styles = listed(626, [style(0)]) + listed(617, [style(n) for n in [0, *range(164, 164 + len(codes))]])
    texts = b"".join(record(19, b"\0" + wide(text)) for text in strings)
    parts = {
        ("worksheet", "worksheets/sheet1.bin"): sheet([[xlsb_cell(0, "site")], [xlsb_cell(0, "Oslo")]]),
        ("worksheet", "worksheets/sheet2.bin"): sheet(rows, merges),
        ("styles", "styles.bin"): record(278) + formats + styles + record(279),
        ("sharedStrings", "sharedStrings.bin"): record(159, struct.pack("<II", *[len(strings)] * 2))
        + texts
        + record(160),
    }
    return archive(
        {
            "_rels/.rels": relations(("officeDocument", "xl/workbook.bin")),
            "xl/_rels/workbook.bin.rels": relations(*parts),
            "xl/workbook.bin": record(131) + options + record(143) + b"".join(tabs) + record(144) + record(132),
            **{f"xl/{name}": content for (_, name), content in parts.items()},
        }
    )


def staff_xlsb():
    """The same as `staff()`."""
    error = record(11, struct.pack("<IIBH8x", 2, 0, 42, 0))
    rows = [
        [xlsb_cell(0, "Staff list")],
        [xlsb_cell(0, "id"), xlsb_cell(1, "Job")],
        [xlsb_cell(1, "dept"), xlsb_cell(2, "value")],
        [xlsb_cell(0, 0), xlsb_cell(1, "Ops"), error],
        [xlsb_cell(0, 1), record(9, struct.pack("<IIdH8x", 2, 0, 2, 0))],
        *([xlsb_cell(0, n + 1), xlsb_cell(2, stored, n)] for n, (stored, _, _) in enumerate(STAFF_VALUES, 1)),
    ]
    merges = [(0, 0, 0, 2), (1, 2, 0, 0), (1, 1, 1, 2), (3, 4, 1, 1)]
    return xlsb(rows, merges, [code for _, code, _ in STAFF_VALUES])


def reader(data, **options):
    return ExcelReader(lambda: io.BytesIO(data), **options)


def read(data, **options):
    """The headings, then each record after its row's number. An unreadable cell is its reason in a list."""
    source = reader(data, **options)
    table = [list(source.columns)]
    for item in source:
        if isinstance(item, BadRecord):
            table.append(item)
            continue
        columns = {name: cells.to_pylist() for name, cells in item.columns.items()}
        for name, reasons in item.unreadable.items():
            for index, reason in reasons.items():
                columns[name][index] = [reason]
        table += zip(item.numbers.to_pylist(), *columns.values(), strict=True)
    return table
