"""Reading and writing through connections, with real servers on loopback, at one size and at ten times that.

    python -m benchmarks.connections [--rows 100000] [--entries 5000] [--against-copy]

Each figure is a whole `run_line`, its start included. CPU time and memory are without the server's.
Reading and upserting on PostgreSQL are also done by hand with COPY, and the results must be equal.
"""

import argparse
import json
import sqlite3
import tempfile
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks.processes import Measured, measure, product
from tests.servers import PASSWORD, PostgreSQL, Slapd, _postgresql

TRANSFORMATIONS = """
    <Transformation Type="WhereValue" Table="Pg_shaped" Column="site" WhereOperator="NotEquals" WhereValue="site 0"/>
    <Transformation Type="TransformDate" Table="Pg_shaped" Column="last_day" AddedDays="1"/>
    <Transformation Type="ConcatColumns" Table="Pg_shaped" Column="path" InputColumn="site" InputColumn2="team"/>
"""
COPY = "CREATE TABLE copy (id INTEGER PRIMARY KEY, name TEXT, site TEXT, team TEXT, last_day DATE, pay NUMERIC)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="of the database table")
    parser.add_argument("--entries", type=int, default=5_000, help="of the directory")
    parser.add_argument("--against-copy", action="store_true", help="only the jobs that are also done by hand")
    options = parser.parse_args()
    print(f"{'':40}{'records':>10}{'seconds':>9}{'CPU s':>9}{'peak MB':>9}")
    for factor in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            run_jobs(Path(folder), options.rows * factor, options.entries * factor, options.against_copy)


def run_jobs(folder: Path, rows: int, entries: int, only_against_copy: bool) -> None:
    with PostgreSQL() as database, Slapd("".join(map(entry, range(0 if only_against_copy else entries)))) as directory:
        database.execute(
            "CREATE TABLE staff AS SELECT n AS id, md5(n::text) AS name, 'site ' || mod(n, 20) AS site,"
            " 'team ' || mod(n, 500) AS team, DATE '2020-01-01' + mod(n, 3000) AS last_day, n / 100.0 AS pay"
            f" FROM generate_series(1, {rows}) n"
        )
        database.execute("VACUUM ANALYZE staff")
        database.execute(COPY)
        database.execute(COPY.replace("copy", "by_hand"))
        database.execute(COPY.replace("copy", "heap").replace(" PRIMARY KEY", ""))
        with closing(sqlite3.connect(folder / "lite.db")) as lite:
            lite.execute(COPY)
            lite.execute(COPY.replace("copy", "heap").replace(" PRIMARY KEY", ""))
        connect(folder, database, directory)
        read_against_copy(folder, database)
        upsert_against_copy(folder, database, "Upsert into PostgreSQL")
        database.execute("UPDATE staff SET pay = pay + 1")
        database.execute("VACUUM ANALYZE")
        upsert_against_copy(folder, database, "The same keys with other values")
        if only_against_copy:
            return
        run(folder, "Read PostgreSQL, three transformations", "Pg_shaped")
        run(folder, "Read LDAP over TLS", "Dir_entries")
        run(folder, "Upsert into PostgreSQL, no index", "Pg_staff", "Pg_heap")
        run(folder, "The same rows again", "Pg_staff", "Pg_heap")
        run(folder, "Upsert into SQLite", "Pg_staff", "Lite_copy")
        run(folder, "Upsert into SQLite, no index", "Pg_staff", "Lite_heap")
        run(folder, "The same rows again", "Pg_staff", "Lite_heap")
        run(folder, "Read SQLite", "Lite_copy")
        run(folder, "Upsert into CSV", "Pg_staff", "Csv_copy")


def read_against_copy(folder: Path, database: PostgreSQL) -> None:
    """Neither writes its rows when it is timed, so each runs once before that to be checked."""
    saving = {"type": "connection_target", "connection": "Csv", "table": "Csv_ours", "operation": "replace"}
    write_line(folder, "Pg_staff", saving)
    product(folder, "run_line", "line.yaml")
    by_hand(folder, database, "read", "theirs.csv")
    with (folder / "ours.csv").open() as ours, (folder / "theirs.csv").open() as theirs:
        if any(one != other for one, other in zip_longest(ours, theirs)):
            raise SystemExit("The rows that were read differ.")
    print_ratio(run(folder, "Read PostgreSQL", "Pg_staff"), by_hand(folder, database, "read"))


def upsert_against_copy(folder: Path, database: PostgreSQL, title: str) -> None:
    database.execute("CHECKPOINT")
    ours = run(folder, title, "Pg_staff", "Pg_copy")
    database.execute("CHECKPOINT")
    theirs = by_hand(folder, database, "upsert")
    differing = "SELECT count(*) FROM copy c FULL JOIN by_hand h USING (id) WHERE c::text IS DISTINCT FROM h::text"
    if database.execute(differing) != [(0,)]:
        raise SystemExit("The tables that were written differ.")
    print_ratio(ours, theirs)


def by_hand(folder: Path, database: PostgreSQL, job: str, *arguments: str) -> Measured:
    return measure(folder, "-m", "benchmarks.postgresql_by_hand", job, database.url(), _postgresql("psql"), *arguments)


def print_ratio(ours: Measured, theirs: Measured) -> None:
    print(
        f"{'  by hand, with COPY':50}{figures(theirs)}   ours takes {ours.seconds / theirs.seconds:.1f} times as long"
    )


def entry(number: int) -> str:
    return (
        f"dn: uid=u{number},{Slapd.BASE}\nobjectClass: inetOrgPerson\nuid: u{number}\ncn: User {number}\n"
        f"sn: S{number}\nmail: u{number}@example.com\nmail: user.{number}@example.com\ntitle: Title {number % 50}\n\n"
    )


def connect(folder: Path, database: PostgreSQL, directory: Slapd) -> None:
    written = [{"name": name, "table": name} for name in ("copy", "heap")]
    read = [{"name": name, "table": "staff"} for name in ("staff", "shaped")]
    search = {
        "servers": [{"host": "127.0.0.1", "port": directory.tls_port, "base_dn": Slapd.BASE}],
        "login": Slapd.LOGIN,
        "password": PASSWORD,
        "ca_certificate": directory.certificate,
    }
    connections: dict[str, tuple[str, dict[str, Any]]] = {
        "Pg": ("SQL", {"url": database.url(), "tables": read + written}),
        "Lite": ("SQL", {"url": f"sqlite:///{folder}/lite.db", "tables": written}),
        "Dir": ("LDAP", search),
        "Csv": ("CSV", {"path": str(folder)}),
    }
    elements = (
        f'<Connection Identifier="{name}" DisplayName_L1="{name}" Connector="Made-up" Package="Usercube.{package}">'
        f"{TRANSFORMATIONS if name == 'Pg' else ''}</Connection>"
        for name, (package, _) in connections.items()
    )
    (folder / "c.xml").write_text("".join(elements))
    sections = {name: {"Collectorweb": settings} for name, (_, settings) in connections.items()}
    (folder / "c.json").write_text(json.dumps({"Connections": sections}))
    product(folder, "import_connections", "c.xml", "--settings", "c.json")


def write_line(folder: Path, source: str, target: dict[str, Any] | None) -> None:
    components = [{"id": "in", "type": "connection_source", "connection": source.partition("_")[0], "table": source}]
    line: dict[str, Any] = {"format": 1, "id": "benchmark", "start": "in", "components": components}
    if target:
        line |= {"components": [*components, {"id": "out", **target}], "transitions": [{"from": "in", "to": "out"}]}
    (folder / "line.yaml").write_text(json.dumps(line))


def run(folder: Path, title: str, source: str, target: str = "") -> Measured:
    writing = {"type": "connection_target", "connection": target.partition("_")[0], "table": target, "keys": ["id"]}
    write_line(folder, source, writing if target else None)
    taken = product(folder, "run_line", "line.yaml", "--json")
    print(f"{title:40}{taken.summary['records']:10,}{figures(taken)}", flush=True)
    return taken


def figures(taken: Measured) -> str:
    return f"{taken.seconds:9.1f}{taken.processor_seconds:9.1f}{taken.megabytes:9,.0f}"


if __name__ == "__main__":
    main()
