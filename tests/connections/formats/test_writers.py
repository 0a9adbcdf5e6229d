import csv
import io
import tempfile
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from connections.formats import excel_writer
from connections.formats.excel import ExcelReader
from connections.formats.records import FormatError
from connections.formats.writers import open_writer
from tests.connections.formats.workbooks import SHEET, parts_of

PARIS = ZoneInfo("Europe/Paris")
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=30)
TEXTS = st.lists(st.sampled_from([*'a,"\r\n <&é😀\x01', "_x000D_", "<r>", "</r>"]), min_size=1).map("".join)


def written(suffix, headings, rows, **options):
    file = io.BytesIO()
    writer = open_writer(suffix, file, headings, **options)
    try:
        writer.write(rows)
        writer.close()
    finally:
        writer.abort()
    return file.getvalue()


def through_excel(cells):
    """Each cell as it reads back: its text, and whether it is a real number or date."""
    data = written(".xlsx", ["id", "value"], [["x", cell] for cell in cells])
    [rows] = ExcelReader(lambda: io.BytesIO(data), trim=False)
    native = rows.native["value"].to_pylist() if "value" in rows.native else [False] * len(cells)
    return list(zip(rows.columns["value"].to_pylist(), native, strict=True))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (None, ""),
        ("a b", "a b"),
        ('a,"b"', '"a,""b"""'),
        ("a\rb", '"a\rb"'),
        (-12.5, "-12.5"),
        (3.0, "3"),
        (False, "false"),
        (["a", "", 1.0], "a||1"),
        (datetime(2024, 3, 31, tzinfo=PARIS), "2024-03-31"),
        (datetime(2024, 3, 31, 10, tzinfo=PARIS), "2024-03-31T10:00:00+02:00"),
        ("-12.5", "-12.5"),
        ("-", "-"),
    ],
)
def test_csv_cells(cell, text):
    assert written(".csv", ["id", "v"], [["1", cell]]).decode() == f"id,v\n1,{text}\n"


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_csv_formulas_are_escaped_unless_told_not_to(text):
    assert written(".csv", [text], [[text], [[text]]]).decode() == f"'{text}\n" * 3
    assert written(".csv", [text], [[text]], escape_formulas=False).decode() == f"{text}\n" * 2


def test_an_empty_csv_record_is_not_a_blank_line():
    assert written(".csv", ["a"], [[None]]) == b'a\n""\n'


def test_csv_separator_and_encoding():
    data = written(".CSV", ["a", "b"], [["é,", "x;y"]], separator=";", encoding="utf-16")
    assert data == 'a;b\né,;"x;y"\n'.encode("utf-16")


@SEEDED
@given(st.lists(st.lists(TEXTS, min_size=2, max_size=2)))
def test_python_reads_the_csv_back(rows):
    text = written(".csv", ["a", "b"], rows, escape_formulas=False).decode()
    assert list(csv.reader(io.StringIO(text, newline=""), strict=True))[1:] == rows


def test_a_character_that_the_encoding_lacks_is_named():
    with pytest.raises(FormatError, match=r"cp1252 has no 'Ł'.*`encoding`") as caught:
        written(".csv", ["name"], [["Zoë"], ["Łukasz"]], encoding="cp1252")
    assert caught.value.number == 3


def test_json_lines():
    rows = [
        ["é\n", 0.0, False],
        [None, "", [""]],
        [[1.5, ""], datetime(2024, 4, 3, tzinfo=UTC), float("nan")],
    ]
    assert written(".jsonl", ["a", "b", "c"], rows).decode().splitlines() == [
        '{"a": "é\\n", "b": 0, "c": false}',
        "{}",
        '{"a": [1.5, ""], "b": "2024-04-03T00:00:00Z", "c": "NaN"}',
    ]


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("=1+1", ("=1+1", False)),
        ("0042", ("0042", False)),
        (None, (None, False)),
        (0.1 + 0.2, ("0.3", True)),
        (1e21, ("1e+21", True)),
        (float("inf"), ("Infinity", False)),
        (True, ("true", False)),
        (["a", "b"], ("a|b", False)),
        (datetime(2024, 3, 31, tzinfo=PARIS), ("2024-03-31", True)),
        (datetime(2024, 3, 31, 10, 30, tzinfo=PARIS), ("2024-03-31T10:30:00", True)),
        (datetime(1601, 1, 1, tzinfo=UTC), ("1601-01-01", False)),
    ],
)
def test_excel_cells(cell, read):
    assert through_excel([cell]) == [read]


@SEEDED
@example(["<r><t>&</t></r>"])
@given(st.lists(TEXTS, min_size=1))
def test_any_text_survives_excel(texts):
    assert through_excel(texts) == [(text, False) for text in texts]


def test_a_workbook_stores_every_digit():
    assert b"<v>0.30000000000000004</v>" in parts_of(written(".xlsx", ["a"], [[0.1 + 0.2]]))[SHEET]


def test_a_workbook_does_not_record_when_it_was_written():
    data = written(".xlsx", ["a"], [["x"]])
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert data == written(".xlsx", ["a"], [["x"]])
    assert {info.date_time[0] for info in archive.infolist()} == {1980}
    assert archive.read("docProps/core.xml").count(b"2000-01-01T00:00:00Z") == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["x"]] * 3, "at most 3 rows"), ([["😀" * 16_384]], '"a" has 32,768 characters'), ([["\ud83d"]], "D83D")],
)
def test_excel_overflow_is_refused_and_leaves_no_files(rows, message, monkeypatch, tmp_path):
    monkeypatch.setattr(excel_writer, "MAX_ROWS", 3)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(FormatError, match=message):
        written(".xlsx", ["a"], rows)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("suffix", "headings", "options", "message"),
    [
        (".xls", ["a"], {}, "`path`"),
        (".jsonl", ["a", "a"], {}, "repeated"),
        (".csv", ["a"], {"separator": ""}, "`separator`"),
        (".csv", ["a"], {"encoding": "nope"}, "`encoding`"),
        (".xlsx", [str(n) for n in range(16_385)], {}, "16,384 columns"),
    ],
)
def test_bad_settings_are_named(suffix, headings, options, message):
    with pytest.raises(FormatError, match=message):
        written(suffix, headings, [], **options)
