"""PostgreSQL's COPY gives and stores what a cursor and a statement for each row do."""

import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pyarrow as pa
import pytest

from connections.drivers.sql_bulk import BulkWriter
from connections.errors import AccessError, LockedError
from connections.tables import Change, Reading
from lines.engine.schema import Attribute, Type
from lines.engine.tables import TableFile
from lines.engine.zones import Zone
from lines.runs.deliver.table import _StagedRows
from tests.connections.databases.test_random_nights import CASELESS
from tests.connections.databases.test_values import OWN_TYPES, POSTGRESQL
from tests.connections.support import read, write
from tests.operations.processes import eventually
from tests.servers import PASSWORD

pytestmark = pytest.mark.slow

PIECES = ["a", ",", '"', "\n", "\r", "\r\n", "\\", "\\.", "\\N", "\t", " ", "\ufeff", "é", "😀", "NULL", "%s", "-"]


def some_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(4)))


def some_float(chance):
    number = round(chance.uniform(-10, 10), chance.randrange(17)) * 10.0 ** chance.randrange(-9, 23)
    return chance.choice([repr(number), f"{number:.3g}", f"{number:.3g}", "-0", "0", "NaN", "-Infinity"])


def some_moment(chance):
    year = chance.choice([1, 999, 1000, 1883, 1969, 2000, 2024, 2024, 2024, 8999, 9999, 12000])
    day = chance.choice(["01-01", "12-31", "10-27", "03-31"])
    clock = chance.choice(["00:00:00", "23:59:59", "01:30:10", "10:00:00"])
    fraction = chance.choice(["", "", ".1", ".000001", ".001", ".1234", ".12345"])
    moment = f"{year:04}-{day} {clock}{fraction}"
    return chance.choice([*[moment] * 8, "infinity", "-infinity", f"0044-{day} BC"])


RANDOM_VALUES = {
    **dict.fromkeys(("text", "varchar", "char(12)", "name", "words"), some_text),
    **dict.fromkeys(("float4", "float8", "numeric"), some_float),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), some_moment),
    "int8": lambda chance: str(chance.randrange(-(2**63), 2**63)),
    "bool": lambda chance: chance.choice("tf"),
    "bytea": lambda chance: f"\\x{chance.randbytes(chance.randrange(3)).hex()}",
}


def read_whole(connection, **reading):
    """For each column, each value's text and whether it is a real number or date."""
    with closing(connection.read("C_q", Reading(**reading))) as table:
        found = {name: [] for name in table.reader.columns}
        for rows in table.reader:
            for name, texts in rows.columns.items():
                native = rows.native[name].to_pylist() if name in rows.native else [False] * len(texts)
                found[name] += zip(rows.numbers.to_pylist(), texts.to_pylist(), native, strict=True)
        return found, table.reader.corrections


def assert_read_alike(postgres, query):
    """A sample is read with a cursor."""
    assert read_whole(postgres.query(query)) == read_whole(postgres.query(query), sample=10_000)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kolkata", "America/New_York"])
def test_random_values_are_read_as_a_cursor_reads_them(postgres, monkeypatch, zone):
    monkeypatch.setattr("connections.drivers.sql_reading._CHUNK_ROWS", 97)
    chance = random.Random(zone)
    columns = ", ".join(f"c{at} {kind}" for at, kind in enumerate(RANDOM_VALUES))
    postgres(f"CREATE DOMAIN words AS text; CREATE TABLE t ({columns}); ALTER ROLE tester SET timezone = '{zone}'")
    with psycopg.connect(postgres.url) as other, other.cursor().copy("COPY t FROM STDIN") as copy:
        for _ in range(1_000):
            copy.write_row([None if chance.random() < 0.1 else make(chance) for make in RANDOM_VALUES.values()])
    assert_read_alike(postgres, "TABLE t")
    assert_read_alike(postgres, "SELECT c0 FROM t")


def test_every_type_is_read_as_a_cursor_reads_it(postgres):
    postgres(OWN_TYPES, "CREATE EXTENSION hstore")
    cases = [*POSTGRESQL, ("hstore", "''", ""), ("hstore", "'a=>b'", ""), ("record", "ROW(1, 2)", "")]
    values = (f"({value})::{kind} AS c{at}" for at, (kind, value, _) in enumerate(cases))
    assert_read_alike(postgres, f"SELECT {', '.join(values)}")


@pytest.mark.parametrize(
    ("query", "way"),
    [
        ("SELECT current_query() AS q -- The end.", "COPY"),
        ("SELECT current_query() AS q; -- The end.", "COPY"),
        ("SELECT current_query() AS q; /* The end. */", "FETCH"),
        ("SELECT current_query() || ';--' AS q", "FETCH"),
    ],
)
def test_a_query_that_may_not_stand_in_brackets_gets_a_cursor(postgres, query, way):
    [row] = read(postgres.query(query), "C_q")
    assert row["q"].startswith(way)


def test_a_query_cannot_leave_its_brackets(postgres):
    postgres("CREATE TABLE t AS SELECT 1 AS id")
    for query in (
        "SELECT 1 AS a) TO STDOUT; COMMIT; DELETE FROM t; COMMIT; COPY (SELECT 1",
        "SELECT 1 AS a) UNION (SELECT 2",
        "DELETE FROM t RETURNING id",
    ):
        connection = postgres.query("SELECT 1 AS a")
        with closing(connection.read("C_q", Reading())) as table:
            # As if it had got past the question about its columns.
            table.reader._table = postgres.query(query).package.tables[0]
            with pytest.raises(AccessError, match="The database said: syntax error"):
                list(table.reader)
    assert postgres.rows("t") == [(1,)]


def test_another_encoding_is_read_and_written(postgres, bulk):
    postgres("CREATE TABLE t (id text PRIMARY KEY)")
    postgres.url += "?client_encoding=LATIN1"
    write(postgres.tables("t"), "C_t", "upsert", "id", ("é",))
    assert (read(postgres.tables("t"), "C_t"), bulk) == ([{"id": "é"}], [True])


@pytest.mark.parametrize("last", [1, 20_001, 30_000])
def test_a_query_that_fails_at_any_row_fails_the_read(postgres, last):
    with pytest.raises(AccessError, match="The database said: division by zero"):
        read(postgres.query(f"SELECT 1 / (n - {last}) AS x FROM generate_series(1, {last}) n"), "C_q")


def test_a_session_that_the_server_ends_fails_the_read(postgres):
    with closing(postgres.query("SELECT generate_series(1, 1000000000) AS n").read("C_q", Reading())) as table:
        next(rest := iter(table.reader))
        postgres("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'COPY%'")
        with pytest.raises(AccessError, match="lost before the end"):
            list(rest)


def test_a_line_may_take_longer_over_its_rows_than_the_timeout(postgres):
    query = "SELECT repeat('x', 400) AS x FROM generate_series(1, 100000)"
    with closing(postgres.query(query, timeout=1).read("C_q", Reading())) as table:
        first = next(rest := iter(table.reader))
        time.sleep(3.2)
        assert sum(len(rows.numbers) for rows in [first, *rest]) == 100_000
    eventually(lambda: not postgres.sessions())


@pytest.fixture
def bulk(monkeypatch):
    """Any number of rows goes in bulk, in small rounds. It lists for each change whether its rounds were completed."""
    monkeypatch.setattr("connections.drivers.sql_table._BULK_ROWS", 1)
    monkeypatch.setattr("lines.runs.deliver.table._PIECE_ROWS", 20)
    for name in ("_FIRST_ROUND_ROWS", "_MOST_ROUND_ROWS"):
        monkeypatch.setattr(f"connections.drivers.sql_bulk.{name}", 40)
    outcomes, write_in_rounds = [], BulkWriter.write_in_rounds

    def noting(writer, batches):
        outcomes.append(False)
        outcomes[-1] = write_in_rounds(writer, batches)
        return outcomes[-1]

    monkeypatch.setattr(BulkWriter, "write_in_rounds", noting)
    return outcomes


def row_by_row(monkeypatch, connection, table, change):
    with monkeypatch.context() as patch:
        patch.setattr("connections.drivers.sql_table._BULK_ROWS", 10**9)
        connection.write(table, change)


def some_instant(chance):
    return datetime(2024, 10, 26, tzinfo=UTC) + timedelta(minutes=30 * chance.randrange(99), milliseconds=7)


# A column's type, and what a line has for it.
WRITTEN = [
    ("text", pa.string(), some_text),
    ("text", pa.float64(), lambda chance: float(some_float(chance))),
    ("text", pa.list_(pa.string()), lambda chance: [some_text(chance) for _ in range(chance.randrange(3))]),
    ("text[]", pa.list_(pa.string()), lambda chance: [some_text(chance) for _ in range(chance.randrange(3))]),
    ("text[]", pa.string(), lambda chance: chance.choice(['["a", null]', "{b}", ""])),
    ("photo", pa.string(), lambda chance: chance.choice(["/wA=", "\\x00", ""])),
    ("numeric", pa.string(), some_float),
    ("timestamptz", pa.string(), some_moment),
    *((kind, pa.bool_(), lambda chance: chance.random() < 0.5) for kind in ("boolean", "integer", "text")),
    *(
        (kind, Attribute("d", Type.DATE).arrow_type, some_instant)
        for kind in ("date", "timestamp", "timestamptz", "text")
    ),
]
KEYS = {
    "integer": lambda chance: "0" * chance.randrange(2) + str(chance.randrange(90)),
    "varchar(9) COLLATE caseless": lambda chance: chance.choice("aA") + str(chance.randrange(90)),
}


@pytest.mark.parametrize(
    ("key", "index"),
    [("integer", "UNIQUE INDEX"), ("varchar(9) COLLATE caseless", "INDEX"), ("integer", "")],
)
def test_random_changes_leave_what_a_statement_for_each_row_does(postgres, bulk, monkeypatch, tmp_path, key, index):
    chance = random.Random(key + index)
    names = ["id", *(f"c {at}%" for at in range(len(WRITTEN)))]
    columns = ", ".join(f'"{name}" {kind}' for name, (kind, _, _) in zip(names[1:], WRITTEN, strict=True))
    postgres(OWN_TYPES, CASELESS, "ALTER ROLE tester SET timezone = 'Asia/Kolkata'")
    for table in ("one", "other"):
        postgres(f"CREATE TABLE {table} (number int GENERATED ALWAYS AS IDENTITY, id {key}, {columns})")
        if index:
            postgres(f"CREATE {index} ON {table} (id)")
    connection, operations = postgres.tables("one", "other"), ["upsert", "upsert", "update", "delete", "upsert"]
    operations += [] if "UNIQUE" in index else ["replace", "upsert"]
    for operation in operations:
        arrays = [pa.array([KEYS[key](chance) for _ in range(70)])]
        arrays += [
            pa.array([None if chance.random() < 0.2 else make(chance) for _ in range(70)], kind)
            for _, kind, make in WRITTEN
        ]
        (staged := TableFile(tmp_path / "staged")).put(pa.record_batch(arrays, names), {})
        rows = _StagedRows(staged, [""] * len(names), Zone("Europe/Paris"))
        change = Change(operation, names, [] if operation == "replace" else ["id"], rows)
        connection.write("C_one", change)
        row_by_row(monkeypatch, connection, "C_other", change)
        assert postgres("SELECT t::text FROM one t ORDER BY number") == postgres(
            "SELECT t::text FROM other t ORDER BY number"
        )
    assert bulk == [True] * (len(operations) if index else 1)


@pytest.mark.parametrize("names", ["id", "id name%"])
@pytest.mark.parametrize("late", [[], ["7"], ["again", "again"]])
def test_new_rows_go_straight_in_until_a_key_is_known(postgres, bulk, monkeypatch, tmp_path, names, late):
    keys = [*map(str, range(40)), *(f"{piece}{end}" for piece in PIECES for end in ("", "x")), *late]
    keys += map(str, range(100, 150))
    columns = {"id": keys, "name%": [PIECES[at % 2 * 7] for at in range(len(keys))]}
    (staged := TableFile(tmp_path / "staged")).put(pa.record_batch(columns).select(names.split()), {})
    change = Change("upsert", names.split(), ["id"], _StagedRows(staged, ["", ""], Zone("UTC")))
    for table in ("one", "other"):
        postgres(f'CREATE TABLE {table} (n serial, id text, "name%" text); CREATE INDEX ON {table} (id)')
    monkeypatch.setattr("lines.runs.deliver.table._PIECE_ROWS", 2)
    if not late:
        monkeypatch.delattr(BulkWriter, "_apply")
    postgres.tables("one").write("C_one", change)
    row_by_row(monkeypatch, postgres.tables("other"), "C_other", change)
    assert (sorted(postgres.rows("one")), bulk) == (sorted(postgres.rows("other")), [True])


def test_a_column_that_is_always_generated_is_not_written(postgres, bulk):
    postgres("CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY)")
    with pytest.raises(AccessError, match="non-DEFAULT value"):
        write(postgres.tables("t"), "C_t", "upsert", "id", ("1",))


def test_a_query_that_stalls_in_a_copy_is_stopped_on_the_server_at_the_timeout(postgres):
    query = "SELECT n, CASE WHEN n = 50000 THEN pg_sleep(60) END::text AS wait FROM generate_series(1, 60000) n"
    with closing(postgres.query(query, timeout=1).read("C_q", Reading())) as table:
        next(rest := iter(table.reader))
        assert postgres("SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'COPY%'") == [(1,)]
        with pytest.raises(AccessError, match="did not answer within 1 s"):
            list(rest)
    eventually(lambda: not postgres.sessions())


def test_every_type_is_written_in_bulk(postgres, bulk):
    columns = ", ".join(f"c{at} {kind}" for at, (kind, _, _) in enumerate(POSTGRESQL))
    postgres(OWN_TYPES, *(f"CREATE TABLE {table} (id integer PRIMARY KEY, {columns})" for table in ("one", "other")))
    postgres(f"INSERT INTO one VALUES (1, {', '.join(value for _, value, _ in POSTGRESQL)})")
    [row] = read(postgres.tables("one"), "C_one")
    for _ in ("inserted", "updated"):
        write(postgres.tables("other"), "C_other", "upsert", " ".join(row), list(row.values()))
        assert postgres("SELECT other::text FROM other") == postgres("SELECT one::text FROM one")
    assert bulk == [True, True]


@pytest.mark.parametrize("row", [("x", "a"), ("2", None), ("2", "too long"), ("2", "\0"), ("2", "no")])
def test_a_row_that_is_refused_gets_the_same_message_and_nothing_is_written(postgres, bulk, monkeypatch, row):
    postgres("CREATE TABLE t (id int PRIMARY KEY, name varchar(3) NOT NULL CHECK (name <> 'no'))")
    change = Change("upsert", ["id", "name"], ["id"], [*((str(n), "a") for n in range(10, 1_100)), row])
    with pytest.raises(AccessError) as in_bulk:
        postgres.tables("t").write("C_t", change)
    with pytest.raises(AccessError) as singly:
        row_by_row(monkeypatch, postgres.tables("t"), "C_t", change)
    assert (str(in_bulk.value), bulk, postgres.rows("t")) == (str(singly.value), [False], [])


def test_a_unique_value_passes_from_one_row_to_a_later_one(postgres, bulk):
    postgres("CREATE TABLE t (id int PRIMARY KEY, desk int UNIQUE)", "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
    write(postgres.tables("t"), "C_t", "upsert", "id desk", ("2", "4"), ("3", "2"), ("1", "3"))
    assert postgres.rows("t") == [(1, 3), (2, 4), (3, 2)]


@pytest.mark.parametrize(("kind", "stored", "other"), [("numeric(3, 1)", "1.3", "1.25"), ("varchar(1)", "a", "a ")])
@pytest.mark.parametrize("domain", [False, True])
def test_a_key_is_not_rounded_or_cut_to_find_a_row(postgres, bulk, kind, stored, other, domain):
    postgres(f"CREATE DOMAIN own AS {kind}; CREATE TABLE t (id {'own' if domain else kind} PRIMARY KEY)")
    postgres(f"INSERT INTO t VALUES ('{stored}')")
    write(postgres.tables("t"), "C_t", "delete", "id", (other,))
    assert (len(postgres.rows("t")), bulk) == (1, [not domain])


def test_a_trigger_sees_every_row(postgres, bulk):
    postgres(
        "CREATE TABLE t (id int PRIMARY KEY, name text); CREATE TABLE seen (name text); INSERT INTO t VALUES (1, '')",
        "CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN INSERT INTO seen VALUES (NEW.name); RETURN NEW; END'",
        "CREATE TRIGGER see AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION see()",
    )
    write(postgres.tables("t"), "C_t", "upsert", "id name", ("1", "a"), ("1", "b"))
    assert postgres.rows("seen") == [("a",), ("b",)]


def test_a_view_is_written(postgres, bulk):
    postgres("CREATE TABLE t (id int PRIMARY KEY, name text); CREATE VIEW v AS TABLE t")
    write(postgres.tables("v"), "C_v", "replace", "id name", ("1", "a"))
    write(postgres.tables("v"), "C_v", "upsert", "id name", ("1", "b"), ("2", "c"))
    assert postgres.rows("t") == [(1, "b"), (2, "c")]


def test_a_login_that_may_not_create_a_temporary_table_writes_row_by_row(postgres, bulk):
    postgres("CREATE TABLE t (id int PRIMARY KEY)", "DROP ROLE IF EXISTS plain")
    postgres(f"CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}'; GRANT USAGE ON SCHEMA public TO plain")
    postgres("GRANT ALL ON t TO plain; REVOKE TEMP ON DATABASE postgres FROM public")
    postgres.url = postgres.url.replace("tester", "plain")
    try:
        write(postgres.tables("t"), "C_t", "upsert", "id", ("1",))
    finally:
        postgres("GRANT TEMP ON DATABASE postgres TO public")
    assert (postgres.rows("t"), bulk) == ([(1,)], [False])


def test_a_lock_is_waited_for_only_once(postgres, bulk, monkeypatch):
    monkeypatch.delattr("connections.drivers.sql_table.TableChange.apply")
    postgres("CREATE TABLE t (id int PRIMARY KEY, name text)", "INSERT INTO t VALUES (1, 'a')")
    with postgres.holding("UPDATE t SET name = 'theirs'"), pytest.raises(LockedError):
        write(postgres.tables("t", lock_timeout=1), "C_t", "upsert", "id name", ("1", "b"))


def test_a_session_that_the_server_ends_in_a_copy_writes_nothing(postgres, bulk):
    postgres("CREATE TABLE t (id int PRIMARY KEY)")

    class Rows:
        def __iter__(self):
            for number in range(5_000):
                if number == 3_000:
                    postgres("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE xact_start < now()")
                yield (str(number),)

    with pytest.raises(AccessError, match="lost before the end"):
        postgres.tables("t").write("C_t", Change("upsert", ["id"], ["id"], Rows()))
    assert postgres.rows("t") == []
