import time
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from connections.drivers.database import Session, table_clause
from connections.drivers.sql_staging import needs_staging
from connections.errors import AccessError
from connections.tables import Reading
from tests.connections.support import access, read, write
from tests.programs import free_port
from tests.servers import PASSWORD, certificate, relay, silent_server

TABLE = "CREATE TABLE people (id integer, name varchar(20) NOT NULL, note text, ends date, active boolean)"
ROWS = "INSERT INTO people (id, name, note) VALUES (1, 'Ann', 'kept'), (2, 'Bob', 'kept')"


@pytest.fixture
def database(database):
    database(TABLE, ROWS)
    return database


def people(database):
    return database("SELECT id, name, note FROM people ORDER BY id, name")


def test_a_query_is_sent_as_written(database):
    query = "SELECT id, ':x 100%' AS t, '' AS e FROM people WHERE name LIKE 'A%';"
    assert read(database.query(query), "C_q") == [{"id": "1", "t": ":x 100%"}]


def test_a_table_can_be_read_again(database):
    with closing(database.tables("people").read("C_people", Reading())) as table:
        assert [[rows.numbers.to_pylist() for rows in table.reader] for _ in range(2)] == [[[1, 2]], [[1, 2]]]


def test_an_empty_result_has_its_columns(database):
    with closing(database.query("SELECT id FROM people WHERE id < 0").read("C_q", Reading())) as table:
        assert (list(table.reader.columns), list(table.reader)) == (["id"], [])


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM people",
        "DELETE FROM people RETURNING id",
        "SELECT 1; COMMIT; DELETE FROM people",
        "WITH gone AS (DELETE FROM people RETURNING id) SELECT * FROM gone",
    ],
)
def test_a_query_cannot_write(database, query):
    with pytest.raises(AccessError, match=r"The database said|open only for reading"):
        read(database.query(query), "C_q")
    assert len(people(database)) == 2


def test_a_repeated_column_is_refused(database):
    with pytest.raises(AccessError, match='"id" is repeated'):
        read(database.query("SELECT id, id FROM people"), "C_q")


def test_an_endless_query_is_stopped(database):
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    if database.name == "mariadb":
        query = "SELECT sleep(60)"
    with pytest.raises(AccessError, match="did not answer within 1 s"):
        read(database.query(query, timeout=1), "C_q")


@pytest.mark.parametrize(
    ("operation", "after"),
    [
        ("upsert", [(1, "Ann", "kept"), (2, "Bo'; --", "kept"), (3, "Cyd", None)]),
        ("delete", [(1, "Ann", "kept")]),
        ("replace", [(2, "Bo'; --", None), (3, "Cy", None), (3, "Cyd", None)]),
    ],
)
@pytest.mark.parametrize("indexed", [False, True])
def test_writing_twice_is_writing_once(database, operation, after, indexed):
    if indexed:
        database.execute("CREATE INDEX by_id ON people (id)")
    for _ in range(2):
        write(database.tables("people"), "C_people", operation, "id NAME", ("3", "Cy"), (2.0, "Bo'; --"), (3.0, "Cyd"))
        assert people(database) == after


@pytest.mark.parametrize("indexed", [False, True])
def test_a_key_of_two_columns_finds_every_row_that_has_it(database, indexed):
    database.execute("INSERT INTO people (id, name) VALUES (1, 'Ann'), (1, 'Al')")
    if indexed:
        database.execute("CREATE INDEX by_both ON people (name, id)")
    both = {"keys": ("id", "name")}
    rows = [("1", "Ann", "early"), *(("9", "Ida", str(number)) for number in range(1_500)), ("01", "Ann", "late")]
    write(database.tables("people"), "C_people", "upsert", "id name note", *rows, **both)
    write(database.tables("people"), "C_people", "upsert", "id name", ("2", "Bob"), ("2", "Bea"), **both)
    write(database.tables("people"), "C_people", "delete", "name id", ("Al", "1"), ("Ann", "2"), **both)
    assert people(database) == [*[(1, "Ann", "late")] * 2, (2, "Bea", None), (2, "Bob", "kept"), (9, "Ida", "1499")]


@pytest.mark.parametrize(
    ("definition", "staged"),
    [
        ("id integer PRIMARY KEY, name varchar(9)", False),
        ("id integer, name varchar(9), UNIQUE (id, name)", False),
        ("id integer, name varchar(9), UNIQUE (name, id)", True),
        ("id integer, name varchar(9)", True),
    ],
)
def test_only_a_table_with_no_index_on_its_keys_needs_a_temporary_one(database, definition, staged):
    database.execute("DROP TABLE people")
    database.execute(f"CREATE TABLE people ({definition})")
    with Session(database.tables("people").package, writing=True) as session:
        assert needs_staging(session, table_clause("people"), ["id"]) is (staged and database.name != "mariadb")


@pytest.mark.parametrize("operation", ["upsert", "replace"])
def test_a_failure_in_a_late_row_writes_nothing(database, operation):
    before = people(database)
    rows = [(str(number), "x") for number in range(1_100)]
    with pytest.raises(AccessError, match="A column that must have a value"):
        write(database.tables("people"), "C_people", operation, "id name", *rows, ("5000", None))
    assert people(database) == before


def test_dates_and_flags_arrive_as_such_with_the_days_off(database):
    step = {"type": "TransformDate", "column": "ends", "added_days": 1, "date_pattern": "dd.MM.yyyy"}
    midnight = datetime(2024, 2, 2, tzinfo=ZoneInfo("Europe/Paris"))
    write(
        database.tables("people", steps=[step]),
        "C_people",
        "replace",
        "name ends active",
        ("a", "02.02.2024", True),
        ("b", midnight, False),
    )
    stored = database.execute("SELECT ends, active FROM people ORDER BY name")
    assert [(str(ends), active) for ends, active in stored] == [("2024-02-01", True), ("2024-02-01", False)]


def test_a_missing_column_is_named(database):
    with pytest.raises(AccessError, match="has no column mail; it has id, name"):
        write(database.tables("people"), "C_people", "upsert", "id mail", ("1", "x"))


def test_only_listed_tables_are_written(database):
    with pytest.raises(AccessError, match="not one of the tables that lines may write"):
        write(database.query("SELECT * FROM people"), "C_q", "delete", "id", ("1",))


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    [finding] = access("sql", url=f"sqlite:///{tmp_path}/typo.db").test()
    assert (finding.good, list(tmp_path.iterdir())) == (False, [])


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("9007199254740993", "9007199254740993"),
        ("0.00000010::numeric", "0.00000010"),
        ("0::float", "0"),
        ("false", "false"),
        ("'2024-01-02'::date", "2024-01-02"),
        ("'2024-01-02 02:00+02'::timestamptz", "2024-01-02T00:00:00Z"),
        ("'1 month'::interval", "1 mon"),
        ("'[0.12345678901234567890]'::jsonb", "[0.12345678901234567890]"),
        ("'\\xff00'::bytea", "/wA="),
        ("ARRAY['a', 'é']", '["a", "é"]'),
    ],
)
def test_values_arrive_as_exact_text(postgres, value, text):
    assert read(postgres.query(f"SELECT {value} AS v"), "C_q") == [{"v": text}]


def test_rows_are_streamed(postgres):
    connection = postgres.query("SELECT generate_series(1, 1000000000000) AS n")
    with closing(connection.read("C_q", Reading())) as table:
        assert next(iter(table.reader)).columns["n"][0].as_py() == "1"


def test_a_server_that_falls_silent_in_mid_read_times_out(server):
    numbers = "generate_series(1, 100000) AS n" if server.name == "postgresql" else "seq FROM seq_1_to_100000"
    with relay(server.server.port, 50_000, lambda: time.sleep(30)) as port:
        server.url = server.url.replace(str(server.server.port), str(port))
        with pytest.raises(AccessError, match="did not answer within 1 s"):
            read(server.query(f"SELECT {numbers}", timeout=1), "C_q")


def test_a_password_in_the_url_becomes_the_secret():
    package = access("sql", url="postgresql://ann:p%40ss/w@rd@127.0.0.1/hr").package
    assert (package.url, package.password) == ("postgresql://ann@127.0.0.1/hr", "p@ss/w@rd")
    assert "p@ss" not in repr(package)


@pytest.mark.parametrize("url", ["postgresql://127.0.0.1/d?password=x", "sqlite:///relative.db", "Server=x;Database=y"])
def test_unusable_urls_are_refused(url):
    with pytest.raises(ValidationError):
        access("sql", url=url)


def test_the_password_may_come_from_the_environment(postgresql, monkeypatch):
    connection = access("sql", url=postgresql.url().replace(f":{PASSWORD}", ""), password="env:HR_PASSWORD")
    assert "HR_PASSWORD, which `password` names, is not set" in connection.test()[0].message
    monkeypatch.setenv("HR_PASSWORD", PASSWORD)
    assert connection.test()[0].message.startswith("Connected to PostgreSQL")


def test_the_master_key_cannot_be_sent_as_a_password(postgresql):
    connection = access("sql", url=postgresql.url().replace(f":{PASSWORD}", ""), password="env:COLLECTOR_MASTER_KEY")
    assert "own secret" in connection.test()[0].message


def test_the_test_names_the_cause_of_a_tls_failure(postgresql, tmp_path):
    (tmp_path / "ours.crt").write_text(postgresql.certificate)
    (tmp_path / "other.crt").write_text(certificate()[0])
    verified = f"{postgresql.url()}?sslmode=verify-full&sslrootcert={tmp_path}"
    for name, cause in {"ours": "Connected", "other": "is not trusted", "none": "certificate cannot be read"}.items():
        assert cause in access("sql", url=f"{verified}/{name}.crt").test()[0].message


def test_a_failed_connection_says_what_to_do_and_keeps_the_drivers_words_apart(server):
    url, port = server.url, str(server.server.port)
    with silent_server() as silent:
        causes = {
            url.replace(PASSWORD, "wrong-Pa55"): "The server refused the login or password. Correct them.",
            url.replace(port, str(free_port())): "The server refused the connection. Check the host and port",
            url.replace(port, str(silent)): "The server did not answer in time.",
            server.server.url("nothing"): "The server has no database of this name.",
            f"{url}?colour=red": "The URL has an option that",
            url.replace(port, "port"): "The URL cannot be used. Give one such as",
            "nosuch://127.0.0.1/x": "The URL cannot be used. Give one such as",
        }
        for wrong, advice in causes.items():
            [finding] = access("sql", url=wrong, connect_timeout=1).test()
            assert finding.message.startswith(advice), finding
            assert finding.details
            assert "Pa55" not in str(finding)


def test_a_file_that_is_no_database_is_named_as_such(tmp_path):
    (tmp_path / "a.db").write_text("id,name\n" * 100)
    assert "no SQLite database" in access("sql", url=f"sqlite:///{tmp_path}/a.db").test()[0].message


def test_tables_and_views_are_listed(database):
    database("CREATE VIEW names AS SELECT name FROM people")
    assert [choice.value for choice in database.tables().package.choices("table").found[:2]] == ["names", "people"]


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_of_new_rows_whose_keys_are_equal_to_the_database_the_last_counts(database, key):
    kind = {"sqlite": "text COLLATE NOCASE", "postgresql": "numeric", "mariadb": "varchar(9)"}[database.name]
    database(f"CREATE TABLE t (id {kind} {key}, name text)")
    write(database.tables("t"), "C_t", "upsert", "id name", ("1e1", "first"), ("1E1", "last"))
    assert database("SELECT name FROM t") == [("last",)]
