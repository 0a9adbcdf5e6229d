"""Every type is read as text that says what it holds, and that text is written back as the same value."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from connections.errors import AccessError
from tests.connections.support import chain, read, run, source, target, write

# The type, a value in SQL, and the text that a line gets.
POSTGRESQL = [
    ("smallint", "-32768", "-32768"),
    ("bigint", "9007199254740993", "9007199254740993"),
    ("numeric", "0.00000010", "0.00000010"),
    ("numeric", "'NaN'", "NaN"),
    ("numeric", "'-Infinity'", "-Infinity"),
    ("real", "0.1", "0.1"),
    ("float8", "0.30000000000000004", "0.30000000000000004"),
    ("float8", "'Infinity'", "Infinity"),
    ("money", "12.5", "$12.50"),
    ("boolean", "false", "false"),
    ("text", "E' é😀\\\\ %s\\n'", " é😀\\ %s\n"),
    ("char(3)", "'a'", "a  "),
    ("bytea", "'\\xff00'", "/wA="),
    ("photo", "'\\x74657374'", "dGVzdA=="),
    ("date", "'0001-01-01'", "0001-01-01"),
    ("date", "'infinity'", "infinity"),
    ("date", "'0044-03-15 BC'", "0044-03-15 BC"),
    ("timestamp", "'2024-01-02 03:04:05.000006'", "2024-01-02T03:04:05.000006"),
    ("timestamp", "'-infinity'", "-infinity"),
    ("timestamptz", "'2024-10-27 02:30+01'", "2024-10-27T01:30:00Z"),
    ("timestamptz", "'9999-12-31 23:59:59-05'", "9999-12-31T23:59:59-05:00"),
    ("timestamptz", "'9999-12-31 23:59:59Z'", "9999-12-31T23:59:59Z"),
    ("timestamptz", "'0001-01-01 00:00+09'", "0001-01-01T00:00:00+09:00"),
    ("timestamptz", "'0001-01-01 00:00+02'", "0001-01-01T00:00:00+02:00"),
    ("timestamptz", "'infinity'", "infinity"),
    ("time", "'01:02:03.5'", "01:02:03.500000"),
    ("time", "'24:00'", "24:00:00"),
    ("timetz", "'01:02+03'", "01:02:00+03:00"),
    ("interval", "'1 month -2 hours'", "1 mon -02:00:00"),
    ("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("json", "'{\"a\":  1.10}'", '{"a":  1.10}'),
    ("jsonb", "'[0.12345678901234567890]'", "[0.12345678901234567890]"),
    ("xml", "'<a>b</a>'", "<a>b</a>"),
    ("inet", "'192.0.2.1/24'", "192.0.2.1/24"),
    ("cidr", "'2001:db8::/32'", "2001:db8::/32"),
    ("macaddr", "'08:00:2b:01:02:03'", "08:00:2b:01:02:03"),
    ("bit(4)", "B'0101'", "0101"),
    ("varbit", "B'001'", "001"),
    ("point", "'(1,2)'", "(1,2)"),
    ("tsvector", "'a b'", "'a' 'b'"),
    ("mood", "'calm'", "calm"),
    ("pair", "ROW(1, 'a b')", '(1,"a b")'),
    ("int4range", "'[1,)'", "[1,)"),
    ("daterange", "'[2024-01-01,infinity)'", "[2024-01-01,infinity)"),
    ("int4multirange", "'{[1,3),[5,)}'", "{[1,3),[5,)}"),
    ("text[]", "ARRAY['a\"\\', NULL, 'NULL', '', 'é,']", '["a\\"\\\\", null, "NULL", "", "é,"]'),
    ("int8[]", "'{{1,2},{3,9007199254740993}}'", "[[1, 2], [3, 9007199254740993]]"),
    ("int[]", "'{}'", "[]"),
    ("boolean[]", "'{t,f}'", "[true, false]"),
    ("float8[]", "'{NaN,0.1}'", "[NaN, 0.1]"),
    ("date[]", "'{2024-01-02,infinity}'", '["2024-01-02", "infinity"]'),
    ("bytea[]", "ARRAY['\\xff00'::bytea]", '["/wA="]'),
    ("jsonb[]", "ARRAY['[1]'::jsonb]", '["[1]"]'),
    ("mood[]", "'{calm}'", "{calm}"),
]
MARIADB = [
    ("tinyint", "-128", "-128"),
    ("boolean", "true", "1"),
    ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
    ("decimal(40, 10)", "12345678901234567890.0000000010", "12345678901234567890.0000000010"),
    ("float", "0.1", "0.1"),
    ("double", "0.30000000000000004", "0.30000000000000004"),
    ("double", "1e-300", "1e-300"),
    ("double", "1.5e300", "1.5e+300"),
    ("bit(1)", "b'0'", "0"),
    ("bit(1)", "b'1'", "1"),
    ("bit(8)", "49", "49"),
    ("bit(64)", "18446744073709551615", "18446744073709551615"),
    ("varchar(20)", "' é😀\\\\ %s\\n'", " é😀\\ %s\n"),
    ("varchar(5) COLLATE utf8mb4_bin", "'test'", "test"),
    ("longtext", "'a'", "a"),
    ("binary(3)", "x'ff00'", "/wAA"),
    ("varbinary(9)", "'test'", "dGVzdA=="),
    ("tinyblob", "x'00'", "AA=="),
    ("longblob", "x'ff00'", "/wA="),
    ("date", "'9999-12-31'", "9999-12-31"),
    ("date", "'0000-00-00'", "0000-00-00"),
    ("datetime(6)", "'2024-01-02 03:04:05.000006'", "2024-01-02T03:04:05.000006"),
    ("timestamp(3) NULL", "'2024-01-02 05:30:00.25'", "2024-01-02T00:00:00.250Z"),
    ("timestamp NULL", "'0000-00-00'", "0000-00-00 00:00:00"),
    ("time", "'01:02:03'", "01:02:03"),
    ("time", "'838:59:59'", "838:59:59"),
    ("time(3)", "'-00:00:01.5'", "-00:00:01.500000"),
    ("time(6)", "'10:00'", "10:00:00"),
    ("year", "2024", "2024"),
    ("year", "0", "0"),
    ("enum('2', '1')", "'1'", "1"),
    ("set('a', 'b')", "'b,a'", "a,b"),
    ("json", "'{\"a\":  1.10}'", '{"a":  1.10}'),
    ("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
    ("inet6", "'2001:db8::1'", "2001:db8::1"),
    ("point", "Point(1, 2)", "AAAAAAEBAAAAAAAAAAAA8D8AAAAAAAAAQA=="),
]
SQLITE = [
    ("integer", "-9223372036854775808", "-9223372036854775808"),
    ("integer", "'n/a'", "n/a"),
    ("real", "0.1 + 0.2", "0.30000000000000004"),
    ("real", "1e999", "Infinity"),
    ("numeric", "1.5", "1.5"),
    ("boolean", "true", "1"),
    ("text", "' é😀\\ %s'", " é😀\\ %s"),
    ("text", "'007'", "007"),
    ("blob", "x'ff00'", "/wA="),
    ("date", "'2024-01-02'", "2024-01-02"),
    ("datetime", "'2024-01-02 03:04:05'", "2024-01-02 03:04:05"),
    ("json", "'{\"a\":  1.10}'", '{"a":  1.10}'),
]
OWN_TYPES = "CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (a int, b text); CREATE DOMAIN photo AS bytea"


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""])
def test_every_type_survives_a_line_that_copies_it(database, installed, key):
    cases = {"postgresql": POSTGRESQL, "mariadb": MARIADB, "sqlite": SQLITE}[database.name]
    names = [f"c{at}_{''.join(filter(str.isalpha, kind)).lower()}" for at, (kind, _, _) in enumerate(cases)]
    columns = ", ".join(f"{name} {kind}" for name, (kind, _, _) in zip(names, cases, strict=True))
    if database.name == "postgresql":
        database(OWN_TYPES, "ALTER ROLE tester SET timezone = 'Asia/Kolkata'")
    database(*(f"CREATE TABLE {table} (id integer {key}, {columns})" for table in ("one", "other")))
    database(
        f"INSERT INTO one VALUES (1, {', '.join(value for _, value, _ in cases)})", "INSERT INTO one (id) VALUES (2)"
    )
    database.stored("D", "one", "other")
    shown = "SELECT other::text FROM {} other ORDER BY id" if database.name == "postgresql" else "SELECT * FROM {}"
    for _ in ("inserted", "updated"):
        done = run(chain(source("D_one"), target("D_other", keys=["id"])))
        assert (done.error, [delivery.error for delivery in done.deliveries.all()]) == ("", [""])
        assert done.output == [
            {"id": "1"} | {n: text for n, (_, _, text) in zip(names, cases, strict=True)},
            {"id": "2"},
        ]
        assert database(shown.format("other")) == database(shown.format("one"))


def test_a_servers_way_of_writing_dates_changes_nothing(postgres):
    postgres("ALTER ROLE tester SET datestyle = 'German'", "ALTER ROLE tester SET extra_float_digits = -3")
    query = "SELECT '2024-01-02 00:00Z'::timestamptz AS at, 0.1::float8 + 0.2 AS n"
    assert read(postgres.query(query), "C_q") == [{"at": "2024-01-02T00:00:00Z", "n": "0.30000000000000004"}]


def test_a_date_is_an_instant_in_a_timestamp_and_the_lines_clock_in_a_datetime(maria):
    maria("CREATE TABLE t (id int, instant timestamp NULL, clock datetime, day date)")
    moment = datetime(2024, 7, 1, 1, tzinfo=ZoneInfo("Europe/Paris"))
    rows = [("1", *[moment] * 3), ("2", *["2024-07-01T01:00:00+02:00"] * 3)]
    write(maria.tables("t"), "C_t", "upsert", "id instant clock day", *rows)
    stored = maria("SELECT DISTINCT unix_timestamp(instant), clock, day FROM t")
    assert stored == [(moment.timestamp(), datetime(2024, 7, 1, 1), moment.date())]


def test_bits_are_numbers_however_they_are_selected(maria):
    maria("CREATE TABLE t (b bit(8))", "INSERT INTO t VALUES (5)")
    for query in ("max(b) AS b FROM t", "b FROM t UNION SELECT b FROM t", "coalesce(b, b) AS b FROM t"):
        assert read(maria.query(f"SELECT {query}"), "C_q") == [{"b": "5"}], query


def test_flags_from_another_database_fit_numbers_and_bits(maria):
    maria("CREATE TABLE t (id int, a boolean, b bit(1))")
    write(maria.tables("t"), "C_t", "upsert", "id a b", ("1", "true", "false"), ("2", False, True))
    assert maria("SELECT a, b + 0 FROM t") == [(1, 0), (0, 1)]


def test_a_table_with_an_identity_column_is_written(postgres):
    postgres("CREATE TABLE t (number int GENERATED ALWAYS AS IDENTITY, id text)")
    write(postgres.tables("t"), "C_t", "upsert", "id", ("a",))
    assert postgres.rows("t") == [(1, "a")]


def test_a_list_fills_an_array(postgres):
    postgres("CREATE TABLE t (id int, roles text[])")
    write(postgres.tables("t"), "C_t", "upsert", "id roles", ("1", ["a|b", 'c"']), ("2", "{d,e}"))
    assert postgres.rows("t") == [(1, ["a|b", 'c"']), (2, ["d", "e"])]


@pytest.mark.parametrize(
    ("operation", "row"),
    [("upsert", ("1", "too long")), ("upsert", ("1.5", "a")), ("delete", ("x", "")), ("delete", ("7x", ""))],
)
def test_a_value_that_does_not_fit_is_refused_and_not_bent(server, operation, row):
    server("CREATE TABLE t (id int PRIMARY KEY, name varchar(3))", "INSERT INTO t VALUES (0, 'a'), (7, 'b')")
    with pytest.raises(AccessError):
        write(server.tables("t"), "C_t", operation, "id name", row)
    assert server.rows("t") == [(0, "a"), (7, "b")]


def test_the_key_zero_is_not_replaced_by_the_next_number(maria):
    maria("CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY)")
    write(maria.tables("t"), "C_t", "upsert", "id", ("0",))
    assert maria.rows("t") == [(0,)]


def test_a_binary_column_takes_only_base64(database):
    database(f"CREATE TABLE t (id int, photo {'bytea' if database.name == 'postgresql' else 'blob'})")
    with pytest.raises(AccessError, match='The column "photo" is binary, and a value for it is not base64'):
        write(database.tables("t"), "C_t", "upsert", "id photo", ("1", "not this!"))
