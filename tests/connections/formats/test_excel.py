import io
import zipfile
from datetime import datetime

import pytest
import xlsxwriter

from connections.formats.excel import ExcelReader, sheet_names
from connections.formats.excel_package import MAX_PART_BYTES
from connections.formats.records import BadRecord, FormatError

SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows, edit=lambda book, sheet: None, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Staff")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        edit(book, sheet)
    return file.getvalue()


def with_sheet(xml):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook(["a"]))) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, xml if name == SHEET else old.read(name))
    return file.getvalue()


def with_row(xml):
    """A sheet with the heading "a" and then this row, which claims to hold one cell."""
    rows = f'<row><c t="s"><v>0</v></c></row>{xml}'
    return with_sheet(f'<worksheet><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>')


def read(data, **options):
    source = ExcelReader(lambda: io.BytesIO(data), **options)
    table = [list(source.columns)]
    for item in source:
        if isinstance(item, BadRecord):
            table.append(item)
        else:
            table += zip(item.numbers.to_pylist(), *(cells.to_pylist() for cells in item.columns.values()), strict=True)
    return table


def test_cells_are_text_and_real_numbers_are_marked():
    data = workbook(["a", "b"], [42, " Zoe\u0308 "], ["42"], [], [True], [1.11], [1e21])
    assert read(data)[1:] == [
        (2, "42", "Zoë"),
        (3, "42", None),
        (5, "true", None),
        (6, "1.11", None),
        (7, "1e+21", None),
    ]
    [rows] = ExcelReader(lambda: io.BytesIO(data))
    assert {name: mask.to_pylist() for name, mask in rows.native.items()} == {"a": [True, False, False, True, True]}
    assert not rows.short


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [
        (14, 45382, "2024-03-31"),
        ("[$-40C]d mmmm yyyy;@", 45382.5, "2024-03-31T12:00:00"),
        ("dd/mm/yyyy hh:mm:ss.000", 45382.00000289352, "2024-03-31T00:00:00.250"),
        (14, 45382.9999999999, "2024-04-01"),
        (14, 1, "1900-01-01"),
        (14, 60, "60"),
        (14, 2958465, "9999-12-31"),
        (14, 2958466, "2958466"),
        (14, -1, "-1"),
        ("h:mm AM/PM", 0.75, "18:00:00"),
        ("[h]:mm", 1.5, "36:00:00"),
        ('0.0 "days"', 3, "3"),
        ("[Red]General", 3, "3"),
        ("#,##0 USD", 3, "3"),
        ("0%", 0.25, "0.25"),
    ],
)
def test_the_format_decides_what_a_number_is(number_format, value, text):
    data = workbook(
        ["a"], edit=lambda book, sheet: sheet.write(1, 0, value, book.add_format({"num_format": number_format}))
    )
    assert read(data)[1:] == [(2, text)]


def test_dates_counted_from_1904():
    data = workbook(["a"], [datetime(2021, 1, 1)], date_1904=True, default_date_format="yyyy-mm-dd")
    assert read(data)[1:] == [(2, "2021-01-01")]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="e"><f>B9</f><v>#REF!</v></c>', "#REF!"),
        ("<c><f>1+1</f><v>2</v></c>", "2"),
        ('<c t="str"><f>B9</f><v>a_x000D_b</v></c>', "a\rb"),
        ("<c><v>1.1100000000000001</v></c>", "1.11"),
        ("<c><v>9007199254740993</v></c>", "9007199254740993"),
        ('<c t="d"><v>2024-03-31T00:00:00</v></c>', "2024-03-31"),
        ('<c t="inlineStr"><is><r><t>a </t></r> <r><t>b</t></r><rPh><t>c</t></rPh></is></c>', "a b"),
        ('<x:c xmlns:x="urn:x" r="A2"><x:v>7</x:v></x:c>', "7"),
    ],
)
def test_stored_forms(cell, text):
    assert read(with_row(f"<row>{cell}</row>"))[1:] == [(2, text)]


def test_a_formula_may_give_empty_text():
    assert read(with_row('<row><c t="str"><f>""</f><v></v></c></row>')) == [["a"]]


@pytest.mark.parametrize("data", [with_row("<row><c><f>1+1</f><v/></c></row>"), workbook(["a"], ["=1+1"])], ids="ab")
def test_a_formula_that_was_never_calculated_is_refused(data):
    with pytest.raises(FormatError, match="A2 has a formula with no stored result"):
        read(data)


def test_a_title_is_skipped_or_named():
    data = workbook([], ["Staff", "=TODAY()"], [], [None, "ID", "Dept", "Site"], [None, 1, "Ops", "Oslo"])
    table = [["ID", "Dept", "Site"], (5, "1", "Ops", "Oslo")]
    assert read(data, expected=["id"]) == read(data, header_row=4) == table
    with pytest.raises(FormatError, match=r"title.*`header_row` to 4"):
        read(data)
    with pytest.raises(FormatError, match=r"empty.*`header_row`"):
        read(data, header_row=3)


def test_a_far_off_cell_is_one_bad_record():
    data = workbook(["a"], ["x"], ["y"], edit=lambda book, sheet: sheet.write("XFD1048576", "stray"))
    assert read(data)[1:] == [(2, "x"), (3, "y"), BadRecord(1048576, "Cell XFD1048576 has a value but no heading.")]


def test_the_sheet_is_the_first_visible_one_unless_named():
    def add_sheet(book, first):
        second = book.add_worksheet("Leavers")
        second.write("A1", "b")
        second.activate()
        first.hide()

    data = workbook(["a"], edit=add_sheet)
    assert sheet_names(lambda: io.BytesIO(data)) == ["Leavers"]
    assert read(data) == [["b"]]
    assert read(data, sheet="staff") == [["a"]]
    with pytest.raises(FormatError, match=r'no sheet "Other".*"Staff", "Leavers"'):
        read(data, sheet="Other")


UNREADABLE = {
    "file is empty": b"",
    "not an .xlsx": b"id,dept\n",
    "old .xls workbook, or one protected by a password": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "cut short": workbook(["a"])[:-100],
    '"Staff" is empty': workbook(),
    "repeated": workbook(["a", "a"]),
    "document type": with_sheet('<!DOCTYPE w [<!ENTITY e "x">]><worksheet>&e;</worksheet>'),
}


@pytest.mark.parametrize("message", UNREADABLE)
def test_what_cannot_be_read_is_explained(message):
    with pytest.raises(FormatError, match=message):
        read(UNREADABLE[message])


@pytest.mark.parametrize(
    "row",
    [
        "<row>",
        '<row r="1"/>',
        '<row><c t="s"><v>5</v></c></row>',
        '<row><c r="A2"><v>1</v></c><c r="A2"><v>2</v></c></row>',
        "<row><c><v>abc</v></c></row>",
    ],
)
def test_a_senseless_sheet_is_damaged(row):
    with pytest.raises(FormatError, match="damaged"):
        read(with_row(row))


def test_a_part_that_unpacks_out_of_all_proportion_is_refused():
    with pytest.raises(FormatError, match="limit of 32 MB"):
        read(with_row(" " * MAX_PART_BYTES))
