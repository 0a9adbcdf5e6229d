import io
from datetime import datetime

import pytest

from connections.formats.excel import ExcelReader, sheet_names
from connections.formats.records import BadRecord, FormatError
from connections.formats.workbooks.package import MAX_PART_BYTES
from tests.connections.formats.workbooks import SHEET, archive, parts_of, read, reader, workbook


def with_sheet(xml):
    return archive(parts_of(workbook(["a"])) | {SHEET: xml})


def with_row(xml):
    """A sheet with the heading "a" and then this row, which claims to hold one cell."""
    rows = f'<row><c t="s"><v>0</v></c></row>{xml}'
    return with_sheet(f'<worksheet><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>')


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
        ('0.0 "days"', 3, "3.0"),
        ("[Red]General", 3, "3"),
        ("#,##0 USD", 3, "3"),
        ("0%", 0.25, "0.25"),
        ("0.00%", 0.5, "0.5"),
        ("0.00E+00", 1200, "1200"),
        ("#,##0.0,", 1200, "1200"),
        ("# ??/??", 1.5, "1.5"),
        ("00000", 42, "00042"),
        ("00000", 0, "00000"),
        ("00000", 1234567, "1234567"),
        ("00000", 4.25, "00004.25"),
        ("00000;@", -42, "-00042"),
        ("[Blue]0000_)", 42, "0042"),
        ("00000\\-0000", 21341234, "02134-1234"),
        ("[<=99999]00000;00000-0000", 2134, "02134"),
        ("[<=99999]00000;00000-0000", 21341234, "02134-1234"),
        ('0#" "##" "##" "##" "##', 612345678, "06 12 34 56 78"),
        ('"A;"000', 12345, "A;12345"),
        (2, 3, "3.00"),
        ('"$"#,##0.00;("$"#,##0.00);"-"', -1234.5, "-1234.50"),
        ('"$"#,##0.00;("$"#,##0.00);"-"', 0, "0"),
        ("0", 2.5, "2.5"),
        ("@", 42, "42"),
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
        ('<c t="e"><f>B9</f><v>#REF!</v></c>', ["The cell holds the error #REF!. Correct it in the workbook."]),
        ("<c><v>0.30000000000000004</v></c>", "0.3"),
        ("<c><v>1234.5699999999999</v></c>", "1234.57"),
        ("<c><v>1.2345678901234568E+18</v></c>", "1234567890123460000"),
        ("<c><v>1.7976931348623157E+308</v></c>", "1.7976931348623157e+308"),
        ('<c t="d"><v>0001-01-01T00:00:00</v></c>', "0001-01-01"),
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


def test_a_typed_column_has_the_number_itself():
    def add_codes(book, sheet):
        sheet.write_row("A2", [12345678] * 2, book.add_format({"num_format": "000-00-0000"}))

    [rows] = reader(workbook(["a", "B b"], edit=add_codes), typed=["b\nb"])
    assert [cells.to_pylist() for cells in rows.columns.values()] == [["012-34-5678"], ["12345678"]]
    assert {name: mask.to_pylist() for name, mask in rows.native.items()} == {"B b": [True]}


def test_a_merged_cell_counts_for_each_row_and_column():
    rows = [["id", "a", "b"], [1, 5], [2, "hidden"], [3, "x"], [4], [5, "y"], [6]]
    data = workbook(*rows, merges=["B2:C3", "B4:E4", "B6:B9"])
    assert read(data)[1:] == [
        (2, "1", "5", "5"),
        (3, "2", "5", "5"),
        (4, "3", "x", "x"),
        (5, "4", None, None),
        (6, "5", "y", None),
        (7, "6", "y", None),
    ]
    [found] = reader(data)
    assert found.native["b"].to_pylist() == [True, True, False, False, False, False]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_merges_are_found_however_the_xml_is_written(encoding):
    text = "<![CDATA[</sheetData><mergeCell ref='A1:B1'/>]]>"
    cells = f'<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="str"><x:v>{text}</x:v></x:c></x:row>'
    cells += "<x:row><x:c><x:v>7</x:v></x:c></x:row>"
    xml = f"<x:worksheet xmlns:x='urn:x'><x:sheetData>{cells}</x:sheetData><x:mergeCell\nref = 'A2:B2'/></x:worksheet>"
    assert read(with_sheet(xml.encode(encoding)))[1:] == [(2, "7", "7")]


TWO_ROWS = [["id", "Name"], [None, "first", "last"], ["x1", "Al", "Oak"]]
PLACES = [["id", "Home", None, "Work"], [None, "city", "zip", "city", "floor"], [1, "a", "b", "c", "d"]]


@pytest.mark.parametrize(
    ("rows", "merges", "options", "headings"),
    [
        (TWO_ROWS, "A1:A2 B1:C1", {}, "id,first,last"),
        (TWO_ROWS, "A1:A2 B1:C1", {"header_row": 1}, "id,first,last"),
        (TWO_ROWS, "A1:A2 B1:C1", {"header_row": 2}, "id,first,last"),
        (TWO_ROWS, "A1:A2 B1:C1", {"expected": ["name first"]}, "id,Name first,last"),
        (TWO_ROWS, "B1:C1", {}, "id,first,last"),
        ([[None, "Name"], ["id", "first", "last"], TWO_ROWS[2]], "B1:C1", {}, "id,first,last"),
        ([["Staff"], *TWO_ROWS], "A1:C1 A2:A3 B2:C2", {}, "id,first,last"),
        ([["Staff"], ["id", "dept"], [1, "Ops"]], "A1:B1", {}, "id,dept"),
        ([["Staff"], [], ["id", "dept"], [1, "Ops"]], "A1:F2", {"expected": ["id"]}, "id,dept"),
        ([["Staff", None, "1 May"], ["id", "dept"], [1, "Ops"]], "A1:B1", {"expected": ["id"]}, "id,dept"),
        (PLACES, "A1:A2 B1:C1 D1:E1", {}, "id,Home city,zip,Work city,floor"),
        ([["id", "Pay"], [None, "EUR"], [1, 5]], "A1:A2", {"expected": ["pay"]}, "id,Pay"),
        ([["id", "dept"], [], [1, "Ops"]], "A1:A2 B1:B2", {}, "id,dept"),
        ([["id", None, "dept"], [1, None, "Ops"]], "A1:B1 A2:B2", {}, "id,dept"),
        ([["id", "dept", None, "A note"], [1, "Ops"]], "D1:E3", {}, "id,dept,A note"),
    ],
)
def test_merged_headings(rows, merges, options, headings):
    [found, record] = read(workbook(*rows, merges=merges.split()), **options)
    assert found == headings.split(",")
    assert [cell for cell in record if cell] == [len(rows), *(str(cell) for cell in rows[-1] if cell)]


def test_a_header_that_comes_again_is_no_record():
    data = workbook(["id", "name"], ["--", "----"], ["1", "Ann"], ["ID", "name\n"], ["2", "name"])
    assert read(data) == [["id", "name"], (3, "1", "Ann"), (5, "2", "name")]
    assert read(data, skip=1)[1:3] == [(2, "--", "----"), (3, "1", "Ann")]
    with pytest.raises(FormatError, match="second header"):
        read(workbook(["id", "name"], ["1", "Ann"], ["name", "id"], ["Bob", "2"]))


def test_a_header_on_two_rows_may_come_again():
    header = [["id", "name", "site", "Job"], [None, None, None, "dept", "title"]]
    merges = [name.format(top, top + 1) for top in (1, 4) for name in ("A{}:A{}", "B{}:B{}", "C{}:C{}", "D{0}:E{0}")]
    assert read(workbook(*header, "1abcd", *header, "2efgh", merges=merges))[1:] == [(3, *"1abcd"), (6, *"2efgh")]


def test_a_type_name_and_an_error_in_one_column_are_both_unreadable():
    def add_error(book, sheet):
        sheet.write_formula("A3", "=NA()", None, "#N/A")

    [rows] = reader(workbook(["groups"], ["System.Object[]"], edit=add_error))
    assert rows.columns["groups"].to_pylist() == [None, None]
    assert "name of a type" in rows.unreadable["groups"][0]
    assert "#N/A" in rows.unreadable["groups"][1]


def test_two_values_under_one_merged_heading_are_a_bad_record():
    [_, record] = read(workbook(["id", "Name"], [1, "Al", "Oak"], merges=["B1:C1"]), header_row=1)
    assert record == BadRecord(2, "Cell C2 has a value but shares a merged heading with another column.")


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
