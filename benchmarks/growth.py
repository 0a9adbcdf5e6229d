"""Times lines of many kinds at one size and at ten times that. Each is run twice, and the second night counts."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from benchmarks import exports, staff
from benchmarks.processes import Measured, product, run_line

Settings = dict[str, Any]
COMPARE = {"type": "data_filter", "unique": ["number"]}
BY_TEAM = {"keys": [{"main": "team", "secondary": "key"}], "attributes": [{"from": "label", "to": "team_label"}]}


@dataclass(frozen=True)
class Case:
    size: int
    """The larger of the two."""
    write: Callable[[Path, int], Settings]
    """Writes the inputs, and gives the line."""
    failure: str = ""
    """Words of the error, for a case that measures how soon a run is refused."""


def chain(*components: Settings, secondary: Settings | None = None, **settings: object) -> Settings:
    """One component after another. `secondary` feeds the second."""
    named = [{"id": f"c{index}", **component} for index, component in enumerate(components)]
    transitions = [{"from": first["id"], "to": second["id"]} for first, second in pairwise(named)]
    if secondary:
        named.append({"id": "other", **secondary})
        transitions.append({"from": "other", "to": "c1"})
    return {"format": 1, "id": "case", "start": "c0", "components": named, "transitions": transitions, **settings}


def through(*filters: Settings, **settings: Any) -> Callable[[Path, int], Settings]:
    def write(folder: Path, size: int) -> Settings:
        staff.write_first_night(folder / "staff.csv", size)
        staff.write_teams(folder / "teams.csv")
        return chain({"type": "csv_source", "path": "staff.csv"}, *filters, **settings)

    return write


def from_file(name: str, write: Callable[[Path, int], None], folder: Path, size: int, **source: str) -> Settings:
    write(folder / name, size)
    return chain({"path": name, **source}, COMPARE)


def update(attribute: str, value: str, **settings: object) -> Settings:
    return {"type": "update", "actions": [{"action": "add", "attribute": attribute, "value": value, **settings}]}


def enumeration(folder: Path, size: int) -> Settings:
    rows = ((str(number), "|".join(f"role{(number + at) % 97}" for at in range(5))) for number in range(size))
    staff.write_csv(folder / "roles.csv", ["number", "roles"], rows)
    roles = [{"name": "roles", "multivalued": True, "separator": "|"}]
    source = {"type": "csv_source", "path": "roles.csv", "separator": ",", "attributes": roles}
    return chain(source, {"type": "enumeration", "enumerate": [{"attribute": "roles"}]})


def windowed_join(folder: Path, size: int) -> Settings:
    years = (2015, 2020, 2090)
    rows = ((f"{at // 3:08}", f"{years[at % 3]}-01-01", f"{years[at % 3] + 5}-01-01", str(at)) for at in range(size))
    staff.write_csv(folder / "posts.csv", ["key", "from", "until", "label"], rows)
    dates = [{"name": name, "type": "Date"} for name in ("from", "until")]
    join = {**BY_TEAM, "type": "join", "secondary": "other", "keys": [{"main": "number", "secondary": "key"}]}
    join["window"] = {"type": "relevant", "start": "from", "end": "until"}
    return through(join, secondary={"type": "csv_source", "path": "posts.csv", "attributes": dates})(folder, size)


def one_group_of_all(folder: Path, size: int) -> Settings:
    names = [f"uid=user{number},ou=People,dc=example,dc=org" for number in range(size)]
    staff.write_csv(folder / "users.csv", ["dn"], ([name] for name in names))
    staff.write_csv(folder / "groups.csv", ["name", "member"], [["everyone", "|".join(names)]])
    members = [{"name": "member", "multivalued": True, "separator": "|"}]
    join = {"type": "join", "secondary": "other", "keys": [{"main": "dn", "secondary": "member"}], "on_many": "collect"}
    return chain(
        {"type": "csv_source", "path": "users.csv", "separator": ","},
        {**join, "attributes": [{"from": "name", "to": "groups"}]},
        secondary={"type": "csv_source", "path": "groups.csv", "separator": ",", "attributes": members},
    )


def many_to_many(folder: Path, size: int, secondary_size: int) -> Settings:
    """Every record has the same key."""
    staff.write_csv(folder / "people.csv", ["number", "team"], ((str(number), "A") for number in range(size)))
    staff.write_csv(folder / "desks.csv", ["key", "label"], (("A", str(number)) for number in range(secondary_size)))
    return chain(
        {"type": "csv_source", "path": "people.csv"},
        {**BY_TEAM, "type": "join", "secondary": "other", "on_many": "each"},
        secondary={"type": "csv_source", "path": "desks.csv"},
    )


def line_per_record(folder: Path, size: int) -> Settings:
    source = {"type": "csv_source", "path": "teams.csv", "limit": 5}
    called = chain(source, update("for", "{config.who}"), id="called", variables={"who": ""})
    (folder / "called.yaml").write_text(yaml.safe_dump(called))
    product(folder, "import_line", "called.yaml")
    return through({"type": "line_call", "line": "called", "variables": {"who": "{dataset.number}"}})(folder, size)


def wide(*filters: Settings, columns: int = 300, cell: int = 4, **source: object) -> Callable[[Path, int], Settings]:
    def write(folder: Path, size: int) -> Settings:
        rows = ([str(row), *(f"{row * at % 1009:0{cell}}" for at in range(1, columns))] for row in range(size))
        staff.write_csv(folder / "wide.csv", ["number", *(f"column{at}" for at in range(1, columns))], rows)
        return chain({"type": "csv_source", "path": "wide.csv", **source}, *filters, COMPARE)

    return write


def very_wide(*filters: Settings, **source: object) -> Callable[[Path, int], Settings]:
    """Four rows. The size is the number of columns."""
    return lambda folder, size: wide(*filters, columns=size, **source)(folder, 4)


_TWO_CALLS = update("first", "{look()}"), update("second", "{look()}")
CASES = {
    "LDIF": Case(200_000, partial(from_file, "in.ldif", exports.write_ldif, type="ldif_source")),
    "LDIF, one group": Case(100_000, partial(from_file, "in.ldif", exports.write_one_group, type="ldif_source")),
    "Excel": Case(200_000, partial(from_file, "in.xlsx", exports.write_workbook, type="excel_source")),
    "XML": Case(
        200_000, partial(from_file, "in.xml", exports.write_xml, type="xml_source", record_path="/staff/employee")
    ),
    "JSON": Case(200_000, partial(from_file, "in.json", exports.write_json, type="json_source")),
    "enumeration": Case(1_000_000, enumeration),
    "group": Case(
        1_000_000,
        through({"type": "group", "criterion": "{dataset.team}", "sorted": False, "aggregate": ["number", "job"]}),
    ),
    "windowed join": Case(1_000_000, windowed_join),
    "join to as many records": Case(
        1_000_000,
        through(
            {
                "type": "join",
                "secondary": "other",
                "keys": [{"main": "number", "secondary": "number"}],
                "attributes": [{"from": "mail", "to": "address"}],
            },
            secondary={"type": "csv_source", "path": "staff.csv"},
        ),
    ),
    "join to one group of all": Case(70_000, one_group_of_all),
    "many-to-many join, 1,000 matches each": Case(10_000, partial(many_to_many, secondary_size=1_000)),
    "many-to-many join, refused": Case(
        200_000, lambda folder, size: many_to_many(folder, size, size), failure="multiplies the records"
    ),
    "uncached join": Case(
        2_000,
        through(
            {"type": "join", "secondary": "other", "cache": False, "attributes": BY_TEAM["attributes"]},
            secondary={"type": "csv_source", "path": "teams.csv", "query": "FROM dataset WHERE key = param.team"},
        ),
    ),
    "line call per record": Case(1_000, line_per_record),
    "an event on every record": Case(1_000_000, through({"type": "route", "event": "seen"})),
    "every record changed": Case(1_000_000, through(update("night", "{config.runId}"), COMPARE)),
    "300 columns": Case(100_000, wide()),
    "300 columns, sorted, all changed": Case(
        100_000, wide(update("night", "{config.runId}"), sort=[{"attribute": "column7"}])
    ),
    "300 columns through a query": Case(100_000, wide(query="FROM dataset WHERE column1 <> '0001'")),
    "4 rows, by their columns": Case(2_000, very_wide()),
    "4 rows, by their columns, all changed": Case(2_000, very_wide(update("night", "{config.runId}"))),
    "cells of 10,000 characters": Case(50_000, wide(columns=2, cell=10_000)),
    "plain base": Case(1_000_000, through(COMPARE)),
    "encrypted base": Case(1_000_000, through({**COMPARE, "encrypt": True})),
    "lookup table in a script": Case(
        200_000,
        through(*_TWO_CALLS, script="const SHORT = {Nurse: 'N'}; function look() { return SHORT[dataset.job.get()]; }"),
    ),
    "one record at a time": Case(
        20_000, through(*_TWO_CALLS, COMPARE, script="let calls = 0; function look() { return ++calls; }")
    ),
}


def second_night(case: Case, size: int) -> Measured:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "line.yaml").write_text(yaml.safe_dump(case.write(folder, size)))
        run_line(folder, failure=case.failure)
        return run_line(folder, failure=case.failure)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help="; ".join(CASES))
    print("| Case | Size | Seconds | MB | Ten times the size | Seconds | MB |")
    for name in parser.parse_args().cases:
        sizes = CASES[name].size // 10, CASES[name].size
        cells = (
            f"{size:,} | {m.seconds:.1f} | {m.megabytes:.0f}"
            for size in sizes
            for m in [second_night(CASES[name], size)]
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
