import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.csv import CsvReader
from connections.formats.csv_syntax import Dialect, Scanner
from connections.formats.records import MAX_CELL_CHARACTERS, MAX_COLUMNS, BadRecord, FormatError

BROKEN = "Broken quoting: a quote is not closed, or text follows a closing quote"
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def reader(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return CsvReader(lambda: io.BytesIO(data), **options)


def read(content, **options):
    """The column names, then each record as its line, its values and any complaint."""
    source = reader(content, **options)
    table = [list(source.columns)]
    for item in source:
        if isinstance(item, BadRecord):
            table.append(item)
            continue
        rows = zip(item.numbers.to_pylist(), *(column.to_pylist() for column in item.columns.values()), strict=True)
        table += [(*row, item.short[index]) if index in item.short else row for index, row in enumerate(rows)]
    return table


def test_text_stays_as_written():
    assert read("a,b\n0042,NA\nnull,\n") == [["a", "b"], (2, "0042", "NA"), (3, "null", None)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_separator_and_line_end(separator, end):
    text = "id,dept\n1,Ops\n\n2,Law".replace(",", separator).replace("\n", end)
    assert read(text) == [["id", "dept"], (2, "1", "Ops"), (4, "2", "Law")]


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("name, first;id\nAnn;1\n", [["name, first", "id"], (2, "Ann", "1")]),
        ('id,"a;b"\n1,"x;y"\n', [["id", "a;b"], (2, "1", "x;y")]),
        ('"id";"a"\n"1";"x,y"\n', [["id", "a"], (2, "1", "x,y")]),
        ("id,roles\n1,a|b|c\n2,d|e|f\n", [["id", "roles"], (2, "1", "a|b|c"), (3, "2", "d|e|f")]),
        ("sep=:\r\nid:a\r\n1:x,y\r\n", [["id", "a"], (3, "1", "x,y")]),
        ("id\n1\na;b\n3\n", [["id"], (2, "1"), (3, "a;b"), (4, "3")]),
        ("id;dept", [["id", "dept"]]),
    ],
)
def test_the_separator_is_found(text, table):
    assert read(text) == table


def test_an_ambiguous_separator_is_asked_for():
    text = "id;net, EUR\n1;2,5\n"
    with pytest.raises(FormatError, match="`separator`"):
        read(text)
    assert read(text, separator=";") == read(text, expected=["id"]) == [["id", "net, EUR"], (2, "1", "2,5")]


def test_a_file_as_a_spreadsheet_saves_it():
    text = '\ufeffStaff list;;\r\n;;\r\nID ;Dept;\r\n1; Ops ;\r\n\r\n2;"Risk; North";\r\n;;\r\n'
    assert read(text, expected=["id", "dept"]) == [["ID", "Dept"], (4, "1", "Ops"), (6, "2", "Risk; North")]


@pytest.mark.parametrize("title", ["Staff", "Staff;;", "Staff, March", "Exported;2024-03-31", "Dept"])
def test_a_title_is_skipped_or_named(title):
    text = f"{title}\n\nid;dept;site\n1;Ops;Oslo\n"
    table = [["id", "dept", "site"], (4, "1", "Ops", "Oslo")]
    assert read(text, expected=["dept"]) == read(text, skip_lines=2) == table
    with pytest.raises(FormatError, match=r"title.*`skip_lines` to 2"):
        read(text)


def test_a_title_may_have_broken_quoting():
    assert read('"Staff\nid,dept\n1,Ops\n', expected=["id"]) == [["id", "dept"], (3, "1", "Ops")]


@pytest.mark.parametrize("expected", [["id", "code"], ["code"]])
def test_a_missing_column_is_left_to_the_caller(expected):
    assert list(reader("Staff\nid,dept\n1,Ops\n", expected=expected).columns) == ["id", "dept"]


def test_values_are_trimmed_and_composed_unless_told_not_to():
    text = " Pre\u0301nom ,b\n\u00a0Zoe\u0308 , \n"
    assert read(text) == [["Prénom", "b"], (2, "Zoë", None)]
    assert read(text, trim=False) == [["Prénom", "b"], (2, "\u00a0Zoe\u0308 ", " ")]


def test_a_space_may_come_before_a_quote():
    assert read('a, "b"\n1, "x, y"\n') == [["a", "b"], (2, "1", "x, y")]


def test_another_quote_or_none():
    assert read("a,b\n'x,y',\"\n", quote="'") == [["a", "b"], (2, "x,y", '"')]
    assert read('a,b\n"x,y"\n', quote="") == [["a", "b"], (2, '"x', 'y"')]


def test_quoted_line_ends_are_kept_and_counted():
    assert read('"a\nb",c\n"1\r\n\r\n2",x\n3,y\n') == [["a\nb", "c"], (3, "1\r\n\r\n2", "x"), (6, "3", "y")]


def test_rows_of_the_wrong_width():
    assert read("id,dept\n1,Ops\n2,Law,extra\n3\n4,Tax,,\n")[1:] == [
        (2, "1", "Ops"),
        BadRecord(3, "3 cells, but the header has 2."),
        (4, "3", None, "1 cell, but the header has 2."),
        (5, "4", "Tax"),
    ]


def test_a_value_under_a_nameless_heading_is_surplus():
    assert read("a,,b\n1,,2\n3,x,4\n")[1:] == [(2, "1", "2"), BadRecord(3, "Column 2 has a value but no heading.")]


@pytest.mark.parametrize("last", ["3,Tax", '3,"Tax"'])
def test_an_unclosed_quote_loses_only_its_line_when_records_follow(last):
    assert read(f'id,dept\n1,"Ops\n2,Law\n{last}\n')[1:] == [
        BadRecord(2, f"{BROKEN}."),
        (3, "2", "Law"),
        (4, "3", "Tax"),
    ]


def test_the_lines_of_a_broken_cell_do_not_become_records():
    assert read('id,note\n1,"a\nb" c,d\n2,x\n')[1:] == [BadRecord(2, f"{BROKEN} (lines 2 to 3)."), (4, "2", "x")]


def test_a_file_cut_inside_a_quote():
    assert read('id,note\n1,x\n2,"cu')[1:] == [(2, "1", "x"), BadRecord(3, f"{BROKEN}.")]


def test_a_file_with_no_header():
    assert read("1\tx,y\n2\tz\n", columns=["id", "a"]) == [["id", "a"], (1, "1", "x,y"), (2, "2", "z")]
    assert read("1;x;y\n", columns=["id", "a"])[1:] == [BadRecord(1, "3 cells, but `columns` has 2.")]
    assert read("", columns=["id"]) == [["id"]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_other_encodings(encoding):
    assert read("id,name\n1,Müller\n".encode(encoding), encoding=encoding)[1:] == [(2, "1", "Müller")]


@pytest.mark.parametrize(
    ("content", "options", "message", "number"),
    [
        ("", {}, "no header", None),
        ("\ufeff\n;;\n", {}, "no header", None),
        ("id,role,Role\n", {}, '"Role" is repeated', 1),
        ('id,"dept\n1,Ops\n2,Law\n', {}, "Broken quoting", 1),
        (b"id\r\n1\r\nM\xfcller\r\n", {}, "`encoding`", 3),
        ("id\n1\n".encode("utf-16-le"), {}, "`encoding`", 1),
        ("id\n1\n", {"encoding": "utf-16"}, "`encoding`", 1),
        ("id\n1\n\0\0", {}, "NUL", 3),
        ("id\n", {"encoding": "hex"}, "no encoding", None),
        (b"PK\x03\x04\x14\x00", {}, "`excel_source`", None),
        ("id\n", {"separator": "||"}, "one character", None),
        ("id\n", {"separator": '"'}, "the same", None),
    ],
)
def test_what_cannot_be_read_is_explained(content, options, message, number):
    with pytest.raises(FormatError, match=message) as caught:
        read(content, **options)
    assert caught.value.number == number


def test_limits():
    with pytest.raises(FormatError, match="at most 2,000"):
        read(",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)))
    with pytest.raises(FormatError, match="line is longer"):
        read("id\n" + "x" * (MAX_CELL_CHARACTERS + 1))
    with pytest.raises(FormatError, match="unclosed quote"):
        read('id\n"' + ("x" * (MAX_CELL_CHARACTERS // 10) + "\n") * 11)


def test_a_regular_file_is_read_in_blocks():
    source = reader("id,name\r\n" + '1,"Müller, ""A""",\r\n\r\n' * 1000)
    with patch.object(Scanner, "records", side_effect=AssertionError):
        assert [len(rows.numbers) for rows in source] == [1000]


PIECES = st.sampled_from([*'a,"\n\r é', "e\u0301", "\r\n", '""', "\ufeff", "\u2028", "\\"])
CELLS = st.sampled_from(["", "a", " é ", "e\u0301", '"x,y"', '"x""y"', '""', " ", ' "x"', '"x\ny"', "\ufeffa", "NA"])
LINES = st.one_of(*[st.lists(CELLS, min_size=2, max_size=3).map(",".join)] * 2, st.lists(PIECES).map("".join))


@SEEDED
@given(st.lists(LINES), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 60), st.booleans())
def test_both_ways_of_reading_agree_at_any_block_size(lines, end, size, trim):
    text = end.join(["a,b", *lines])
    options = {"separator": ",", "expected": ["a", "b"], "trim": trim}
    with patch.object(Dialect, "columns", return_value=None):
        record_by_record = read(text, **options)
    assert read(text, block_bytes=size, **options) == read(text, **options) == record_by_record


@SEEDED
@given(st.lists(st.lists(PIECES).map("".join)), st.integers(1, 60))
def test_what_python_writes_is_read_back(values, size):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "value"), *(("1", value) for value in values)])
    assert [row[2] or "" for row in read(file.getvalue(), trim=False, block_bytes=size)[1:]] == values
