import io
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from connections.drivers.workbook.moves import RowMoves
from connections.errors import AccessError
from connections.formats.writers import open_writer
from tests.connections.formats import workbooks
from tests.connections.formats.workbooks import SHEET, archive, parts_of, workbook
from tests.connections.support import access, read, write

PEOPLE = [["id", "name"], ["1", "Ann"], ["2", "Bob"], ["3", "Cy"], ["4", "Di"]]
PICTURE = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b") + bytes(20)


class Book:
    """A workbook whose first sheet is written through a connection, and looked at through openpyxl."""

    def __init__(self, path):
        self.path = path
        self.connection = access("excel", path=str(path))

    def make(self, edit=lambda book, sheet: None, rows=PEOPLE, **options):
        self.path.write_bytes(workbook(*rows, edit=edit, **options))

    def delete(self, *ids):
        write(self.connection, "C_Staff", "delete", "id", *([each] for each in ids))

    def upsert(self, *rows, headings="id name"):
        write(self.connection, "C_Staff", "upsert", headings, *rows)

    def records(self):
        return [list(record.values()) for record in read(self.connection, "C_Staff")]

    def sheet(self, name="Staff"):
        return openpyxl.load_workbook(self.path)[name]

    def parts(self):
        return parts_of(self.path.read_bytes())


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path / "b.xlsx")


def test_links_comments_styles_and_heights_follow_their_rows(book):
    def decorate(made, sheet):
        for row, (_, name) in enumerate(PEOPLE[1:], 1):
            sheet.write_url(row, 1, f"https://example.test/{name}/page", made.add_format({"font_size": 20 + row}), name)
            sheet.write_comment(row, 0, f"About {name}")
            sheet.set_row(row, 30 + 3 * row, options={"hidden": name == "Cy"})

    book.make(decorate)
    book.delete("2")
    sheet = book.sheet()
    found = [
        (name.value, name.hyperlink.target, key.comment.text, name.font.size, sheet.row_dimensions[key.row].height)
        for key, name in sheet.iter_rows(min_row=2)
    ]
    assert found == [
        (name, f"https://example.test/{name}/page", f"About {name}", 20 + row, 30 + 3 * row)
        for row, name in [(1, "Ann"), (3, "Cy"), (4, "Di")]
    ]
    assert [number for number, row in sheet.row_dimensions.items() if row.hidden] == [3]
    boxes = book.parts()["xl/drawings/vmlDrawing1.vml"].decode()
    assert [part[0] for part in boxes.split("<x:Row>")[1:]] == ["1", "2", "3"]
    assert not any(b"Bob" in content for content in book.parts().values())


def test_a_link_goes_when_the_address_that_it_spelt_is_overwritten(book):
    def link(_, sheet):
        sheet.write_url("B2", "mailto:ann@example.test", None, "ann@example.test")
        sheet.write_url("B3", "https://example.test/people/2", None, "Bob")

    book.make(link)
    book.upsert(["1", "oak@example.test"], ["2", "Rob"])
    assert book.sheet()["B2"].hyperlink is None
    assert book.sheet()["B3"].hyperlink.target == "https://example.test/people/2"


def add_table(_, sheet, **options):
    sheet.add_table("A1:B5", {"columns": [{"header": "id"}, {"header": "name"}], **options})


def test_a_table_keeps_all_the_rows_and_columns(book):
    book.make(add_table)
    for change, cells in [
        (lambda: book.delete("1", "4"), "A1:B3"),
        (lambda: book.upsert(["5", "Oslo"], ["6", "Lyon"], headings="id site"), "A1:C5"),
        (lambda: write(book.connection, "C_Staff", "replace", "id"), "A1:C2"),
        (lambda: book.upsert(["7", "Ed"], ["8", "Flo"]), "A1:C3"),
    ]:
        change()
        [table] = book.sheet().tables.values()
        assert table.ref == table.autoFilter.ref == cells
    assert table.column_names == ["id", "name", "site"]
    assert book.records() == [["7", "Ed"], ["8", "Flo"]]


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_filters_rules_and_names_follow_their_rows(book):
    def add_rules(made, sheet):
        sheet.autofilter("A1:B5")
        sheet.print_area("A1:B5")
        sheet.repeat_rows(0)
        sheet.set_h_pagebreaks([4])
        for cells in ["A2:A5", "B2", "B4", "C2:C1000"]:
            sheet.data_validation(cells, {"validate": "list", "source": "=$B$4:$B$5"})
        sheet.conditional_format("A4:B4", {"type": "formula", "criteria": '=$B4&"B4"=$B$5'})
        sheet.conditional_format("C2:C5", {"type": "data_bar", "data_bar_2010": True})
        other = made.add_worksheet("Other")
        other.data_validation("A5", {"validate": "list", "source": "=Staff!$A$2:$A$5"})
        other.write_url("A1", "internal:Staff!A4")
        made.define_name("cy", "=Staff!$B$4")

    book.make(add_rules)
    book.delete("1")
    book.upsert(["5", "Ed"], ["6", "Flo"])
    sheet, other = book.sheet(), book.sheet("Other")
    assert (sheet.auto_filter.ref, sheet.print_area) == ("A1:B6", "'Staff'!$A$1:$B$6")
    assert (sheet.print_title_rows, [each.id for each in sheet.row_breaks.brk]) == ("$1:$1", [3])
    rules = [(str(rule.sqref), rule.formula1) for rule in sheet.data_validations.dataValidation]
    assert rules == [(cells, "$B$3:$B$4") for cells in ["A2:A6", "B3", "C2:C1000"]]
    formats = {str(each.sqref): each.rules[0].formula for each in sheet.conditional_formatting}
    assert formats == {"A3:B3": ['$B3&"B4"=$B$4'], "C2:C6": []}
    assert b"<xm:sqref>C2:C6</xm:sqref>" in book.parts()[SHEET]
    assert other.data_validations.dataValidation[0].formula1 == "Staff!$A$2:$A$6"
    assert other["A1"].hyperlink.location == "Staff!A3"
    assert sheet.parent.defined_names["cy"].value == "Staff!$B$3"


@pytest.mark.parametrize(
    ("formula", "followed"),
    [
        ("$A$3", "#REF!"),
        ("'It''s'!$A$4+Other!$A$4+[1]Other!$A$4", "'It''s'!$A$3+Other!$A$4+[1]Other!$A$4"),
        ("COUNTIF($A$4:$A5,A5)>LOG10(2)", "COUNTIF($A$3:$A4,A4)>LOG10(2)"),
        ("SUM($A:$A,$4:$5,Table1[A4],FY24x,1.5E3)", "SUM($A:$A,$3:$4,Table1[A4],FY24x,1.5E3)"),
    ],
)
def test_references_in_a_rule(formula, followed):
    moves = RowMoves(header=1, old_last=9, removed=[3], new_last=8)
    assert moves.formula(formula, "It's", is_on_sheet=True, origin_moved=-1) == followed


TRICKY_TEXT = st.lists(st.sampled_from(["_x000D_", "_x0041", "_", "x005F", "\r", "\n", "\x01", " ", "<", "=", "😀"]))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(TRICKY_TEXT.map(lambda pieces: f"a{''.join(pieces)}b"))
@example("_x000D_")
@example("_x0041_x0042_")
@example("_x0041\x01")
@example("#N/A")
@example("<r><t>x</t></r>")
def test_text_is_never_altered(tmp_path_factory, text):
    book = Book(tmp_path_factory.mktemp("book") / "b.xlsx")
    book.make(rows=[["id", "name"], ["1", "a_x000D_b"]])
    book.upsert(["2", text])
    assert book.records() == [["1", "a_x000D_b"], ["2", text]]

    file = io.BytesIO()
    writer = open_writer(".xlsx", file, ["name"])
    writer.write([[text]])
    writer.close()
    assert workbooks.read(file.getvalue())[1:] == [(2, text)]


def test_the_other_parts_stay_byte_for_byte(book):
    def add_more(made, sheet):
        sheet.insert_image("D1", "logo.gif", {"image_data": io.BytesIO(PICTURE)})
        made.add_worksheet("Other").write_row("A1", ["Bob", 0.1])

    book.make(add_more)
    book.path.write_bytes(archive(book.parts() | {"xl/vbaProject.bin": b"macros"}))
    before = book.parts()
    book.delete("2")
    after = book.parts()
    assert list(after) == list(before)
    for name in ["xl/worksheets/sheet2.xml", "xl/media/image1.gif", "xl/vbaProject.bin", "docProps/core.xml"]:
        assert after[name] == before[name]
    assert book.sheet("Other")["A1"].value == "Bob"


@pytest.mark.parametrize("key", ["00042", "42", 42.0])
def test_a_key_finds_a_number_as_it_is_shown_or_stored(book, key):
    book.make(lambda made, sheet: sheet.write("A2", 42, made.add_format({"num_format": "00000"})), PEOPLE[:2])
    for _ in range(2):
        book.upsert([key, "Al"], [43.0, "Bo"], [0.1 + 0.2, "Cy"])
    assert book.records() == [["00042", "Al"], ["00043", "Bo"], ["00000.3", "Cy"]]


@pytest.mark.parametrize("from_1904", [False, True])
def test_a_cell_gets_a_format_that_suits_its_value(book, from_1904):
    rows = [["id", "name"], ["1", datetime(2024, 1, 1)], ["2", 5]]
    book.make(rows=rows, date_1904=from_1904, default_date_format="dd/mm/yy")
    moments = [datetime(year, 12, 31, 23, 59, 59, tzinfo=UTC) for year in (2024, 9999, 1902, 1)]
    book.upsert(["1", 7.0], *([str(key), moment] for key, moment in enumerate(moments, 2)), ["6", True])
    assert [name for _, name in book.records()] == [
        "7",
        "2024-12-31T23:59:59",
        "9999-12-31T23:59:59",
        "1902-12-31T23:59:59" + "Z" * from_1904,
        "0001-12-31T23:59:59Z",
        "true",
    ]


def test_a_title_merged_headings_and_error_cells_stay(book):
    book.make(
        rows=[["Staff"], ["id", "Name"], [None, "first", "last"], ["1", "Al"], ["2", 0]],
        merges=["A1:C1", "A2:A3", "B2:C2"],
    )
    parts = book.parts()
    book.path.write_bytes(archive(parts | {SHEET: parts[SHEET].replace(b'"B5"><v>0', b'"B5" t="e"><v>#N/A')}))
    book.delete("1")
    book.upsert(["2", "Oak", "Oslo"], headings="id last site")
    assert list(book.sheet().values)[2:] == [(None, "first", "last", "site"), ("2", "#N/A", "Oak", "Oslo")]
    assert read(book.connection, "C_Staff") == [{"id": "2", "last": "Oak", "site": "Oslo"}]


def test_a_bare_workbook_with_unnumbered_cells_is_written(book):
    rows = "".join(f'<row><c t="inlineStr"><is><t>{text}</t></is></c></row>' for text in ["id", "1", "2"])
    parts = parts_of(workbook()) | {SHEET: f"<worksheet><sheetData>{rows}</sheetData></worksheet>"}
    links = "xl/_rels/workbook.xml.rels"
    book.path.write_bytes(archive(parts | {links: parts[links].replace(b"relationships/styles", b"other")}))
    book.delete("1")
    book.upsert(["2", datetime(2024, 5, 6, tzinfo=UTC)])
    assert book.records() == [["2", "2024-05-06"]]


def add_chart(made, sheet):
    chart = made.add_chart({"type": "line"})
    chart.add_series({"values": "=Staff!$A$2:$A$5"})
    sheet.insert_chart("D1", chart)


REFUSED = {
    "merged cells below its header, in B3:B4": lambda _, sheet: sheet.merge_range("B3:B4", "Bob"),
    "formula in Staff!B3": lambda _, sheet: sheet.write_formula("B3", "=A3", None, "2"),
    "a chart": add_chart,
    "sparklines": lambda _, sheet: sheet.add_sparkline("C2", {"range": "A2:B2"}),
    "total row": lambda made, sheet: add_table(made, sheet, total_row=True),
    "does not start at the header": lambda _, sheet: sheet.add_table("A4:B6"),
    "picture": lambda _, sheet: sheet.insert_image("C4", "cy.gif", {"image_data": io.BytesIO(PICTURE)}),
    "E3 has a value but no heading": lambda _, sheet: sheet.write("E3", "stray"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_kept_right_is_refused(book, cause):
    book.make(REFUSED[cause])
    before = book.path.read_bytes()
    with pytest.raises(AccessError, match=cause):
        book.delete("1")
    assert book.path.read_bytes() == before


@pytest.mark.parametrize("name", ["b.ods", "b.xlsx"])
def test_other_formats_are_read_but_not_written(tmp_path, name):
    book = Book(tmp_path / name)
    book.path.write_bytes(workbooks.ods(""))
    assert book.connection.tables() == ["C_Staff"]
    with pytest.raises(AccessError, match=r"Only \.xlsx and \.xlsm workbooks can be written"):
        book.upsert(["1", "Al"])
