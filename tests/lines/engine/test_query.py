"""A source's query: what it gives, and that it reads nothing but `dataset`."""

from datetime import date

import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import chain

ROWS = [
    {"id": "c", "team": "x", "n": 1, "day": date(2024, 6, 1), "tags": ["p", "q"]},
    {"id": "a", "team": "y", "n": 2.5, "day": date(2024, 7, 1)},
    {"id": "b", "team": "x", "n": 4},
]


def queried(bench, query, **settings):
    return bench.run(chain(bench.source(ROWS, query=query), **settings))


@pytest.mark.parametrize(
    ("query", "values"),
    [
        ("SELECT id AS v FROM dataset;", ["c", "a", "b"]),
        ("select ID as v from DATASET order by id -- last", ["a", "b", "c"]),
        ("SELECT id AS v FROM dataset ORDER BY team DESC", ["a", "c", "b"]),
        ("SELECT id + '-' + team AS v FROM dataset", ["c-x", "a-y", "b-x"]),
        ("SELECT n + 1 + n AS v FROM dataset", [3, 6, 9]),
        ("SELECT n / 2 AS v FROM dataset", [0.5, 1.25, 2]),
        ("SELECT 'a+b' AS v FROM dataset LIMIT 1", ["a+b"]),
        ("SELECT concat(upper(id), left(team, 1)) AS v FROM dataset WHERE n > 2", ["Ay", "Bx"]),
        ("SELECT sum(n) AS v FROM dataset GROUP BY team ORDER BY team", [5, 2.5]),
        ("SELECT count(*) AS v FROM dataset", [3]),
        ("SELECT list(id) AS v FROM dataset", [["c", "a", "b"]]),
        ("SELECT unnest(tags) AS v FROM dataset", ["p", "q"]),
        ("SELECT list_contains(tags, 'p') AS v FROM dataset", [True, None, None]),
        ("SELECT id AS v FROM dataset WHERE day < current_date", ["c"]),
        ("SELECT now() AS v", ["2024-06-15T12:00:00Z"]),
        ("SELECT day + INTERVAL 1 DAY AS v FROM dataset LIMIT 1", ["2024-06-02T00:00:00Z"]),
        ("SELECT count(*) OVER (PARTITION BY team) AS v FROM dataset", [2, 1, 2]),
        ("WITH big AS (SELECT * FROM dataset WHERE n > 1) SELECT id AS v FROM big", ["a", "b"]),
        ("SELECT id AS v FROM dataset WHERE team IN (SELECT team FROM dataset WHERE n = 4)", ["c", "b"]),
        ("SELECT a.id + b.id AS v FROM dataset a JOIN dataset b ON a.team = b.team AND a.n < b.n", ["cb"]),
    ],
)
def test_what_a_query_gives(bench, query, values):
    assert queried(bench, query).column("v") == values


def test_dates_are_in_the_lines_zone(bench):
    result = queried(bench, "SELECT day::DATE AS v, hour(day) AS h FROM dataset LIMIT 1", time_zone="Asia/Tokyo")
    assert result.records == [{"v": "2024-05-31T15:00:00Z", "h": 0}]


@pytest.mark.parametrize("number", ["9007199254740993", "1 / 0"])
def test_a_result_that_is_no_exact_number_is_a_conversion_error(bench, number):
    result = queried(bench, f"SELECT id, {number} AS v FROM dataset LIMIT 1")
    assert (result.records, result.raised) == ([{"id": "c"}], [("conversion error", 2)])


def test_an_attribute_that_does_not_occur_in_a_sparse_file_is_empty(bench):
    query = "SELECT id FROM dataset WHERE mail IS NULL"
    assert bench.read("json_source", "in.json", '[{"id": "1"}]', query=query).records == [{"id": "1"}]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM other",
        "SELECT * FROM '{file}'",
        "SELECT * FROM read_csv('{file}')",
        "SELECT (SELECT content FROM read_text('{file}')) AS v FROM dataset",
        "SELECT * FROM dataset, LATERAL read_csv('{file}')",
        "SELECT * FROM information_schema.tables",
        "SELECT * FROM duckdb_settings()",
        "SELECT * FROM dataset; SELECT 1",
        "COPY dataset TO '{file}'",
        "DELETE FROM dataset",
        "WITH a AS (INSERT INTO dataset (id) VALUES ('z') RETURNING *) SELECT * FROM a",
        "SET enable_external_access = true",
    ],
)
def test_only_dataset_can_be_read(bench, query):
    file = bench.root / "private.csv"
    file.write_text("id\nprivate\n")
    with pytest.raises(LineError, match=r"query: .*only the table dataset"):
        queried(bench, query.format(file=file))
    assert file.read_text() == "id\nprivate\n"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM dataset WHERE (n", "not valid SQL"),
        ("SELECT teem FROM dataset", 'teem.*"team"'),
        ("SELECT id, team AS id FROM dataset", "Two of its columns have one name"),
        ("SELECT id::INTEGER AS v FROM dataset", "Could not convert string 'c'"),
        ("SELECT * FROM dataset WHERE id = param.id", "only in the secondary source of a join"),
    ],
)
def test_a_wrong_query_says_why(bench, query, message):
    with pytest.raises(LineError, match=f'"in", query: .*{message}'):
        queried(bench, query)
