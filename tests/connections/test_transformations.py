from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from connections.errors import AccessError
from connections.formats.dotnet_dates import DotNetPattern
from connections.formats.records import FormatError
from connections.tables import Reading
from connections.transformations.declarations import TransformDate
from connections.transformations.shifting import Shift
from tests.connections.support import access, read, write


@pytest.fixture
def csv(tmp_path):
    def connection(text, *steps):
        (tmp_path / "t.csv").write_text(text)
        return access("csv", *steps, path=str(tmp_path))

    return connection


def where(operator, value, **more):
    return {"type": "WhereValue", "column": "a", "operator": operator, "value": value, **more}


def shift(days, **more):
    return {"type": "TransformDate", "column": "d", "added_days": days, **more}


@pytest.mark.parametrize(
    ("operator", "value", "kept"),
    [
        ("Equals", "DE_1", "1"),
        ("Equals", "", "4"),
        ("NotEquals", "DE_1", "2345"),
        ("Contains", "E_", "13"),
        ("Contains", ".", "5"),
        ("NotContains", "E_", "245"),
        ("CotContains", "E_", "245"),
        ("StartsWith", "DE_", "1"),
        ("EndsWith", "_2", "2"),
        ("Regex", r"(?<!x)DE", "1"),
        ("Regex", r"^(?<letter>\w)\.$", "5"),
        ("Equals", "nobody", ""),
    ],
)
def test_where_value_keeps_the_matching_rows(csv, operator, value, kept):
    connection = csv("id,a\n1,DE_1\n2,de_2\n3,xDE_3\n4,\n5,é.\n", where(operator, value))
    assert "".join(row["id"] for row in read(connection, "C_t")) == kept


def test_kept_rows_keep_their_line_numbers_and_notes(csv):
    [rows] = csv("a,b\nx,1\ny,2\ny\n", where("Equals", "y")).read("C_t", Reading()).reader
    assert (rows.numbers.to_pylist(), list(rows.short)) == ([3, 4], [1])


@pytest.mark.parametrize(("table", "count"), [("C_t", 0), ("c_t", 0), ("", 0), ("C_other", 1)])
def test_a_transformation_applies_to_its_table(csv, table, count):
    assert len(read(csv("a\nx\n", where("Equals", "y", table=table)), "C_t")) == count


def test_columns_are_case_sensitive(csv):
    with pytest.raises(AccessError, match=r'Transformation 1 needs the column "a".*Did you mean "A"'):
        read(csv("A\nx\n", where("Equals", "x")), "C_t")


@pytest.mark.parametrize(
    ("text", "step", "result"),
    [
        ("2024-02-28", shift(1), "2024-02-29"),
        ("20240228", shift(2), "20240301"),
        ("2024-02-28", shift(-0.5), "2024-02-27T12:00:00"),
        ("2024-02-28 00:00", shift(1), "2024-02-29 00:00"),
        ("2024-02-28T10:00:00.1234567+02:00", shift(1), "2024-02-29T10:00:00.1234567+02:00"),
        ("2024-02-28T10:00:00.500Z", shift(1), "2024-02-29T10:00:00.500Z"),
        ("2100-12-31", shift(1, max_year=2100), "2101-01-01"),
        ("2101-01-01", shift(1, max_year=2100), "2101-01-01"),
        ("1900-01-01", shift(1, min_year=1900), "1900-01-02"),
        ("1899-12-31", shift(1, min_year=1900, date_pattern="dd/MM/yyyy"), "1899-12-31"),
        ("31/01/2024", shift(1, date_pattern="dd/MM/yyyy"), "01/02/2024"),
        ("2024-01-31", shift(1, date_pattern="dd/MM/yyyy"), "01/02/2024"),
        ("2024-31-01", shift(1, date_pattern="yyyy-dd-MM"), "2024-01-02"),
    ],
)
def test_days_are_added(csv, text, step, result):
    assert read(csv(f"id,d\n1,\n2,{text}\n3,{text}\n", step), "C_t") == [
        {"id": "1"},
        {"id": "2", "d": result},
        {"id": "3", "d": result},
    ]


@pytest.mark.parametrize(("text", "cause"), [("31/01/2024", "is not a date"), ("9999-12-31", "max_year")])
def test_a_date_that_cannot_be_shifted_fails_at_its_line(csv, text, cause):
    with pytest.raises(FormatError, match=cause) as raised:
        read(csv(f"a,d\nx,junk\ny,2024-01-01\ny,{text}\n", where("Equals", "y"), shift(1)), "C_t")
    assert raised.value.number == 4


@pytest.mark.parametrize(
    ("options", "result"),
    [
        ({}, "b/b//b/É"),
        ({"remove_empty": True}, "b/b/b/É"),
        ({"remove_duplicates": True}, "b//b/É"),
        ({"remove_empty": True, "remove_duplicates": True}, "b/É"),
        ({"sort_values": True, "input_columns": ["z", "e", "a"]}, "b/É/f"),
    ],
)
def test_columns_are_merged(csv, options, result):
    step = {"type": "ConcatColumns", "column": "a", "input_columns": list("abcde"), "separator": "/", **options}
    assert read(csv("a,b,c,d,e,z\nb,b,,b,É,f\n", step), "C_t")[0]["a"] == result


def test_writing_takes_the_days_off_again(csv, tmp_path):
    connection = csv("id,d\n", shift(1, max_year=2100), shift(2, max_year=2100))
    rows = [("1", "2024-03-03"), ("2", datetime(2024, 1, 4, tzinfo=UTC)), ("3", "9999-12-31"), ("4", None)]
    write(connection, "C_t", "upsert", "id d", *rows)
    assert (tmp_path / "t.csv").read_text() == "id,d\n1,2024-02-29\n2,2024-01-01\n3,9999-12-31\n4,\n"


def test_a_shifted_date_finds_its_row_in_either_spelling(csv):
    connection = csv("d,n\n2024-01-31,old\n", shift(1, date_pattern="dd/MM/yyyy"))
    write(connection, "C_t", "upsert", "d n", ("01/02/2024", "new"), keys=["d"])
    assert read(connection, "C_t") == [{"d": "01/02/2024", "n": "new"}]


def test_replace_is_refused_where_rows_are_hidden(csv):
    with pytest.raises(AccessError, match="WhereValue"):
        write(csv("a\nx\n", where("Equals", "y")), "C_t", "replace", "a")


@given(st.datetimes(datetime(1895, 1, 1), datetime(2100, 12, 31)), st.integers(0, 800))
def test_what_is_read_is_written_back_as_it_was(moment, halves):
    step = Shift(TransformDate(**shift(halves / 2, min_year=1900, max_year=2100)))
    text = moment.isoformat(timespec="seconds")
    assert step.back(step.forward(text, is_real_date=False)) == text


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-ddTHH:mm:ss.fffZ", "1985-03-04T17:06:00.000Z"),
        ("dddd, d MMMM yyyy h:mm tt", "Monday, 4 March 1985 5:06 PM"),
        ("dd/MM/yy HH\\hmm", "04/03/85 17h06"),
        ("yyyyMMdd 'at' HHmmK", "19850304 at 1706"),
        ("s", "1985-03-04T17:06:00"),
    ],
)
def test_dotnet_patterns(pattern, text):
    moment = datetime(1985, 3, 4, 17, 6)
    assert (DotNetPattern(pattern).format(moment), DotNetPattern(pattern).parse(text)) == (text, moment)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (shift(1, date_pattern="YYYY-MM-DD"), "YYYY is not supported"),
        (shift(1, date_pattern="yyyy-mm-dd"), "mm is the minute"),
        (shift(1, date_pattern="d"), "depends on a language"),
        (shift(1, min_year=2100, max_year=1900), "after the last"),
        (shift("nan"), "added_days"),
        (where("Regex", "("), "not a regular expression"),
    ],
)
def test_bad_settings_are_refused(csv, step, cause):
    with pytest.raises(ValidationError, match=cause):
        csv("", step)
