"""A made-up HR export of any size."""

import csv
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

TEAMS = 4_000
COLUMNS = ["number", "given", "family", "mail", "team", "job", "started", "contract"]
_GIVEN = "Amara Zoë Lars Inès Tomás Mei Kofi Priya Jörg Noor Owen Yuki".split()
_FAMILY = "Dubois Núñez Berg Adeyemi Kowalski D'Arcy Schäfer Tanaka Costa Singh Ward".split()
_JOBS = ["Technician", "Buyer", "Nurse", "Lead, Support", "Accountant"]
_STRIDE = 2_147_483_647  # A prime, so stepping by it visits every number once.

Row = Sequence[str]


def employee(number: int) -> list[str]:
    seed = zlib.crc32(str(number).encode())
    return [
        f"{number:08}",
        _GIVEN[seed % 12],
        f"{_FAMILY[seed % 11]}-{seed % 887}",
        "" if number % 1000 == 7 else f"e{number}@example.com",
        f"T{seed % (TEAMS - 1):04}",
        _JOBS[seed % 5],
        f"{seed % 27 + 1:02}/{seed // 31 % 12 + 1:02}/{1988 + seed % 37}",
        ["permanent", "", "fixed", "agency"][seed // 5 % 4],
    ]


def second_night(count: int) -> Iterator[list[str]]:
    """In another order. Of every 200 employees one has left, one has joined and two have changed."""
    for step in range(count):
        number = step * _STRIDE % count
        row = employee(count + number if number % 200 == 50 else number)
        if number % 200 == 3:
            row[5] = "Head of unit"
        elif number % 200 == 103:
            row[4] = f"T{TEAMS - 1}"
        yield row


def expected_changes(count: int) -> dict[str, int]:
    moved = len(range(50, count, 200))
    return {"new": moved, "changed": len(range(3, count, 100)), "deleted": moved}


def check_changes(counts: Mapping[str, int], count: int) -> None:
    if any(counts.get(kind, 0) != right for kind, right in expected_changes(count).items()):
        raise SystemExit(f"The counts are {dict(counts)}, and should be {expected_changes(count)}.")


def write_large_night(path: Path, count: int, is_second: bool) -> None:
    """A night of the same make as `employee` and `second_night` give, for sizes at which they would take an hour."""
    import duckdb

    duckdb.execute("SET enable_progress_bar = false")
    duckdb.sql(
        f"""WITH places AS (SELECT if({is_second}, range * {_STRIDE} % {count}, range) AS place FROM range({count})),
        people AS (
            SELECT if({is_second}, place % 200, 0) AS fate, if(fate = 50, {count} + place, place) AS n,
                (hash(n) >> 32)::BIGINT AS seed
            FROM places)
        SELECT printf('%08d', n) AS number, $given[seed % 12 + 1] AS given,
            concat($family[seed % 11 + 1], '-', seed % 887) AS family,
            if(n % 1000 = 7, NULL, concat('e', n, '@example.com')) AS mail,
            printf('T%04d', if(fate = 103, {TEAMS - 1}, seed % {TEAMS - 1})) AS team,
            if(fate = 3, 'Head of unit', $jobs[seed % 5 + 1]) AS job,
            printf('%02d/%02d/%d', seed % 27 + 1, seed // 31 % 12 + 1, 1988 + seed % 37) AS started,
            ['permanent', NULL, 'fixed', 'agency'][seed // 5 % 4 + 1] AS contract
        FROM people""",
        params={"given": _GIVEN, "family": _FAMILY, "jobs": _JOBS},
    ).write_csv(str(path))


def write_csv(path: Path, header: Row, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows(rows)


def write_first_night(path: Path, count: int) -> None:
    write_csv(path, COLUMNS, map(employee, range(count)))


def write_teams(path: Path) -> None:
    write_csv(path, ["key", "label"], ((f"T{number:04}", f"Team {number}") for number in range(TEAMS)))
