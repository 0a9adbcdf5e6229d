from datetime import date, datetime
from io import BytesIO

import openpyxl
import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import json_lines, line

ROWS = [
    {"text": 'a, "b"', "n": -1.5, "on": True, "day": date(2024, 4, 3), "tags": ["x", "y"]},
    {"text": "=1+1", "n": 2, "day": datetime(2024, 4, 3, 8, 30)},
]


def target(path="out.csv", **settings):
    return {"id": "out", "type": "file_target", "path": path, **settings}


def written(bench, rows, path, **settings):
    return bench.through(rows, target(path, **settings), time_zone="Europe/Paris").files[path]


def test_csv(bench):
    assert written(bench, ROWS, "out.csv").decode().splitlines() == [
        "text,n,on,day,tags",
        '"a, ""b""",-1.5,true,2024-04-03,x|y',
        "'=1+1,2,,2024-04-03T08:30:00+02:00,",
    ]


def test_csv_with_chosen_columns_and_another_format(bench):
    columns = [{"attribute": "day", "column": "Début", "format": "dd/MM/yyyy"}, {"attribute": "text"}]
    content = written(
        bench, ROWS[1:], "out.csv", columns=columns, separator=";", encoding="cp1252", escape_formulas=False
    )
    assert content == b"D\xe9but;text\n03/04/2024;=1+1\n"


def test_json_lines(bench):
    assert json_lines(written(bench, ROWS, "out.jsonl")) == [
        {"text": 'a, "b"', "n": -1.5, "on": True, "day": "2024-04-03T00:00:00+02:00", "tags": ["x", "y"]},
        {"text": "=1+1", "n": 2, "day": "2024-04-03T08:30:00+02:00"},
    ]


def test_in_a_workbook_a_formula_stays_text(bench):
    sheet = openpyxl.load_workbook(BytesIO(written(bench, ROWS, "out.xlsx"))).active
    assert [cell.value for cell in sheet[2]] == ['a, "b"', -1.5, True, datetime(2024, 4, 3), "x|y"]
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")


def test_the_records_pass_on_and_the_folder_is_left_to_the_delivery(bench):
    result = bench.through("a\n=1\n", target("{config.asOf}.csv"))
    assert (result.records, list(result.files)) == ([{"a": "=1"}], ["2024-06-15.csv"])
    assert [path.name for path in bench.files.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("when_empty", "files"), [("nothing", {}), ("header", {"out.csv": b"id\n"}), ("remove", {"out.csv (remove)": None})]
)
def test_a_path_that_does_not_run_writes_no_file_unless_asked(bench, when_empty, files):
    components = [
        bench.source("id\n1\n"),
        {"id": "diff", "type": "data_filter", "unique": ["id"]},
        target(when_empty=when_empty),
    ]
    assert bench.run(line(components, ["in>diff", ("diff>out", {"carries": "deleted"})])).files == files


def test_a_path_that_runs_with_no_records_writes_the_header(bench):
    assert written(bench, "id\n", "out.csv") == b"id\n"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("./in.csv", "also reads"),
        ("../out.csv", "is outside"),
        ("out.txt", r"must end with \.csv"),
        ("first.csv", "also writes"),
    ],
)
def test_refused_paths(bench, path, message):
    with pytest.raises(LineError, match=message):
        bench.through("id\n1\n", target("first.csv", id="first"), target(path))


def test_a_character_that_the_encoding_lacks_fails_the_run(bench):
    with pytest.raises(LineError, match=r"out\.csv, row 3: The encoding cp1252 has no 'Ł'"):
        written(bench, "name\nAnn\nŁukasz\n", "out.csv", encoding="cp1252")
