import io
import struct
from pathlib import Path

import pytest

from connections.formats.excel import sheet_names
from connections.formats.records import FormatError
from connections.formats.workbooks import xls
from tests.connections.formats.workbooks import (
    STAFF_VALUES,
    archive,
    ods,
    parts_of,
    read,
    reader,
    record,
    staff,
    staff_xlsb,
    wide,
    workbook,
    xlsb,
    xlsb_cell,
)

SAMPLES = Path(__file__).with_name("samples")
STAFF = {
    "xlsx": staff(),
    "xlsb": staff_xlsb(),
    "xls": (SAMPLES / "staff.xls").read_bytes(),
    "ods": (SAMPLES / "staff.ods").read_bytes(),
}
each_format = pytest.mark.parametrize("data", STAFF.values(), ids=STAFF)


def error(text):
    return [f"The cell holds the error {text}. Correct it in the workbook."]


@each_format
def test_a_sheet_reads_the_same_in_every_format(data):
    assert read(data) == [
        ["id", "dept", "value"],
        (4, "0", "Ops", error("#N/A")),
        (5, "1", "Ops", "2"),
        *((row, str(row - 4), None, text) for row, (_, _, text) in enumerate(STAFF_VALUES, 6)),
    ]
    assert [rows.native for rows in reader(data)] == [rows.native for rows in reader(STAFF["xlsx"])]


@each_format
def test_a_hidden_sheet_is_read_only_by_name(data):
    assert sheet_names(lambda: io.BytesIO(data)) == ["Staff"]
    assert read(data, sheet="Lists") == [["site"], (2, "Oslo")]


@each_format
def test_a_workbook_that_was_cut_short_is_refused(data):
    with pytest.raises(FormatError, match="cut short"):
        read(data[: len(data) // 2])


def test_what_an_earlier_version_read_otherwise_is_told():
    plain, corrected = reader(workbook(["a"], [1.5])), reader(STAFF["xlsx"])
    assert list(plain)
    assert list(corrected)
    assert not plain.corrections
    assert corrected.corrections == {
        "merged cells",
        "zeros from number formats",
        "error cells",
        "headings on several rows",
    }


OTHER_CONTENT = [
    ("an HTML page", b"<html><body><table><tr><td>1</td></tr></table>"),
    ("an HTML page", "\r\n<TABLE border=1><TR>".encode("utf-16")),
    ("an HTML page", b'\xef\xbb\xbf<?xml version="1.0"?><!DOCTYPE html>'),
    ("an HTML page", b"MIME-Version: 1.0\r\nContent-Type: text/html\r\n\r\n<html>"),
    ("XML Spreadsheet 2003", b'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Table>'),
    ("flat OpenDocument", b"<office:document><table:table>"),
    ("xml_source", b"<staff><id>1</id></staff>"),
    ("json_source", b'[{"id": 1}]'),
    ("csv_source", b"id,dept\n"),
    ("csv_source", "id\tdept\n".encode("utf-16")),
    ("PDF", b"%PDF-1.7"),
    ("not an .xlsx, .xls, .xlsb or .ods", b"\x89PNG\r\n\x1a\n\x01"),
    ("ZIP archive", archive({"a.csv": "id"})),
    ("not a spreadsheet", archive({"mimetype": "application/vnd.oasis.opendocument.text"})),
    ("password", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le")),
    ("password", ods("", **{"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"})),
]


@pytest.mark.parametrize(("message", "data"), OTHER_CONTENT, ids=[message for message, _ in OTHER_CONTENT])
def test_what_is_no_readable_workbook_is_named(message, data):
    with pytest.raises(FormatError, match=message):
        read(data)


def test_a_large_xls_is_refused(monkeypatch):
    monkeypatch.setattr(xls, "MAX_XLS_BYTES", 1000)
    with pytest.raises(FormatError, match="may have up to"):
        read(STAFF["xls"])


def ods_cell(attributes="", content="", repeated=1):
    cell = f"<table:table-cell {attributes}>{content}</table:table-cell>"
    return f'<table:table-row table:number-rows-repeated="{repeated}">{cell}</table:table-row>'


def typed(kind, value, name=None):
    return f'office:value-type="{kind}" office:{name or f"{kind}-value"}="{value}"'


@pytest.mark.parametrize(
    ("attributes", "content", "text"),
    [
        (typed("date", "0001-01-01"), "", "0001-01-01"),
        (typed("date", "9999-12-31T23:59:59.999999999"), "", "9999-12-31T23:59:59.999"),
        (typed("date", "2024-03-31T11:59:59.999999791"), "", "2024-03-31T12:00:00"),
        (typed("boolean", "true"), "<text:p>WAHR</text:p>", "true"),
        (typed("time", "PT36H00M01.5S"), "", "36:00:01.500"),
        (typed("currency", "1.5", "value"), "<text:p>1,50 €</text:p>", "1.5"),
        (typed("float", 0, "value") + ' table:formula="of:=1/0"', "<text:p>#DIV/0!</text:p>", error("#DIV/0!")),
        (typed("string", "#N/A") + ' table:formula="of:=B1"', "<text:p>#N/A</text:p>", "#N/A"),
        ("", '<text:p>a<text:s text:c="2"/><text:span>b<text:tab/></text:span>c</text:p>', "a  b\tc"),
        ("", "<text:p>a</text:p>\n<text:p/><text:p><text:a>b</text:a><text:line-break/>c</text:p>", "a\n\nb\nc"),
        ("", "<office:annotation><text:p>note</text:p></office:annotation><text:p>_x000D_</text:p>", "_x000D_"),
    ],
)
def test_ods_cells(attributes, content, text):
    assert read(ods(ods_cell(attributes, content)))[1:] == [(2, text)]


def test_ods_rows_are_repeated_and_empty_ones_cost_nothing():
    empty = ods_cell('table:number-columns-repeated="16384"', repeated=1_000_000)
    assert read(ods(empty + ods_cell("", "<text:p>x</text:p>", 2) + empty))[1:] == [(1000002, "x"), (1000003, "x")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ods_cell('table:number-columns-repeated="99"', "<text:p>x</text:p>", 10**6), "repeats more than"),
        (ods_cell('table:number-columns-spanned="2"', repeated=10**6), "repeats more than"),
        (ods_cell("", '<text:p>a<text:s text:c="9999999999"/></text:p>'), "longer than"),
        (ods_cell('table:formula="of:=1+1"'), "A2 has a formula with no stored result"),
        (ods_cell('office:value-type="float"'), "damaged"),
    ],
    ids=range(5),
)
def test_ods_that_cannot_be_read(row, message):
    with pytest.raises(FormatError, match=message):
        read(ods(row))


FIRST = struct.pack("<II", 0, 0)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (record(2, FIRST + struct.pack("<i", -42 << 2 | 2)), "-42"),
        (record(2, FIRST + struct.pack("<i", 1234 << 2 | 3)), "12.34"),
        (record(3, FIRST + b"\x07"), error("#DIV/0!")),
        (record(4, FIRST + b"\x01"), "true"),
        (record(7, FIRST + struct.pack("<I", 0)), "shared"),
        (record(8, FIRST + wide("result") + bytes(10)), "result"),
        (record(62, FIRST + b"\0" + wide("rich")), "rich"),
        (record(17, FIRST[4:] + wide("short")), "short"),
        (xlsb_cell(0, 1, style=1), "1904-01-02"),
    ],
    ids=range(9),
)
def test_xlsb_cells(cell, text):
    data = xlsb([[xlsb_cell(0, "a")], [cell]], codes=["yyyy-mm-dd"], strings=["shared"], from_1904=True)
    assert read(data)[1:] == [(2, text)]


def test_an_xlsb_sheet_that_ends_early_is_refused():
    parts = parts_of(STAFF["xlsb"])
    parts["xl/worksheets/sheet2.bin"] = parts["xl/worksheets/sheet2.bin"].partition(xlsb_cell(0, 5))[0]
    with pytest.raises(FormatError, match="cut short"):
        read(archive(parts))
