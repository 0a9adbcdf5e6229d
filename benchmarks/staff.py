"""A made-up HR export of any size."""

import csv
import zlib
from collections.abc import Iterable, Iterator, Sequence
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


def write_csv(path: Path, header: Row, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(header)
        table.writerows(rows)


def write_first_night(path: Path, count: int) -> None:
    write_csv(path, COLUMNS, map(employee, range(count)))


def write_teams(path: Path) -> None:
    write_csv(path, ["key", "label"], ((f"T{number:04}", f"Team {number}") for number in range(TEAMS)))
