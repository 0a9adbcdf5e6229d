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
from tests.connections.support import access, read, sqlite, write
from tests.programs import free_port
from tests.servers import PASSWORD, certificate, relay

TABLE = "CREATE TABLE people (id integer, name varchar(20) NOT NULL, note text, ends date, active boolean)"
ROWS = "INSERT INTO people (id, name, note) VALUES (1, 'Ann', 'kept'), (2, 'Bob', 'kept')"
PEOPLE = [{"name": "people", "table": "people"}]


class Database:
    def __init__(self, url, execute):
        self.url, self.execute = url, execute

    def query(self, query, **settings):
        return access("sql", url=self.url, tables=[{"name": "q", "query": query}], **settings)

    def people(self, *steps):
        return access("sql", *steps, url=self.url, tables=PEOPLE)

    def rows(self):
        return self.execute("SELECT id, name, note FROM people ORDER BY id, name")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        path = tmp_path / "a b#.db"
        made = Database(f"sqlite:///{path}", lambda statement: sqlite(path, statement))
    else:
        server = request.getfixturevalue("postgresql")
        made = Database(server.url(), server.execute)
    for statement in ("DROP TABLE IF EXISTS people", TABLE, ROWS):
        made.execute(statement)
    return made


def test_a_query_is_sent_as_written(database):
    query = "SELECT id, ':x 100%' AS t, '' AS e FROM people WHERE name LIKE 'A%';"
    assert read(database.query(query), "C_q") == [{"id": "1", "t": ":x 100%"}]


def test_a_table_can_be_read_again(database):
    with closing(database.people().read("C_people", Reading())) as table:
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
    with pytest.raises(AccessError, match="The database said"):
        read(database.query(query), "C_q")
    assert len(database.rows()) == 2


def test_a_repeated_column_is_refused(database):
    with pytest.raises(AccessError, match='"id" is repeated'):
        read(database.query("SELECT id, id FROM people"), "C_q")


def test_an_endless_query_is_stopped(database):
    query = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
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
        write(database.people(), "C_people", operation, "id NAME", ("3", "Cy"), (2.0, "Bo'; --"), (3.0, "Cyd"))
        assert database.rows() == after


@pytest.mark.parametrize("indexed", [False, True])
def test_a_key_of_two_columns_finds_every_row_that_has_it(database, indexed):
    database.execute("INSERT INTO people (id, name) VALUES (1, 'Ann'), (1, 'Al')")
    if indexed:
        database.execute("CREATE INDEX by_both ON people (name, id)")
    both = {"keys": ("id", "name")}
    rows = [("1", "Ann", "early"), *(("9", "Ida", str(number)) for number in range(1_500)), ("01", "Ann", "late")]
    write(database.people(), "C_people", "upsert", "id name note", *rows, **both)
    write(database.people(), "C_people", "upsert", "id name", ("2", "Bob"), ("2", "Bea"), **both)
    write(database.people(), "C_people", "delete", "name id", ("Al", "1"), ("Ann", "2"), **both)
    assert database.rows() == [*[(1, "Ann", "late")] * 2, (2, "Bea", None), (2, "Bob", "kept"), (9, "Ida", "1499")]


@pytest.mark.parametrize(
    ("definition", "staged"),
    [
        ("id integer PRIMARY KEY, name text", False),
        ("id integer, name text, UNIQUE (id, name)", False),
        ("id integer, name text, UNIQUE (name, id)", True),
        ("id integer, name text", True),
    ],
)
def test_only_a_table_with_no_index_on_its_keys_needs_a_temporary_one(database, definition, staged):
    database.execute("DROP TABLE people")
    database.execute(f"CREATE TABLE people ({definition})")
    with Session(database.people().package, writing=True) as session:
        assert needs_staging(session, table_clause("people"), ["id"]) is staged


@pytest.mark.parametrize("operation", ["upsert", "replace"])
def test_a_failure_in_a_late_row_writes_nothing(database, operation):
    before = database.rows()
    rows = [(str(number), "x") for number in range(1_100)]
    with pytest.raises(AccessError, match=r"(?i)not.null"):
        write(database.people(), "C_people", operation, "id name", *rows, ("5000", None))
    assert database.rows() == before


def test_dates_and_flags_arrive_as_such_with_the_days_off(database):
    step = {"type": "TransformDate", "column": "ends", "added_days": 1, "date_pattern": "dd.MM.yyyy"}
    midnight = datetime(2024, 2, 2, tzinfo=ZoneInfo("Europe/Paris"))
    write(
        database.people(step),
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
        write(database.people(), "C_people", "upsert", "id mail", ("1", "x"))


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
def test_values_arrive_as_exact_text(postgresql, value, text):
    assert read(Database(postgresql.url(), None).query(f"SELECT {value} AS v"), "C_q") == [{"v": text}]


def test_rows_are_streamed(postgresql):
    connection = Database(postgresql.url(), None).query("SELECT generate_series(1, 1000000000000) AS n")
    with closing(connection.read("C_q", Reading())) as table:
        assert next(iter(table.reader)).columns["n"][0].as_py() == "1"


def test_a_server_that_falls_silent_in_mid_read_times_out(postgresql):
    with relay(postgresql.port, 50_000, lambda: time.sleep(30)) as port:
        url = postgresql.url().replace(str(postgresql.port), str(port))
        with pytest.raises(AccessError, match="did not answer within 1 s"):
            read(Database(url, None).query("SELECT generate_series(1, 100000) AS n", timeout=1), "C_q")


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


def test_the_test_names_the_cause(postgresql, tmp_path):
    (tmp_path / "ours.crt").write_text(postgresql.certificate)
    (tmp_path / "other.crt").write_text(certificate()[0])
    url, verified = postgresql.url(), f"?sslmode=verify-full&sslrootcert={tmp_path}"
    causes = {
        f"{url}{verified}/ours.crt": "Connected",
        f"{url}{verified}/other.crt": "certificate is not trusted",
        url.replace(PASSWORD, "wrong-Pa55"): "refused the login or password",
        url.replace(str(postgresql.port), str(free_port())): "refused the connection",
        postgresql.url("nothing"): '"nothing" does not exist',
        "nosuch://127.0.0.1/x": "The URL cannot be used",
    }
    for url, cause in causes.items():
        message = str(access("sql", url=url).test()[0])
        assert cause in message
        assert "Pa55" not in message
