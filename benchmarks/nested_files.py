"""Times the second night of comparing a JSON or XML export. Every result is checked.

JSON is timed beside the same comparison written by hand in DuckDB. With --against, another checkout is timed too.
"""

import json
import shutil
import statistics
from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import yaml

from benchmarks import staff
from benchmarks.processes import ROOT, Measured, measure, product

Contender = Callable[[Path, str], Measured]

_SOURCES = {
    "json": {"type": "json_source"},
    "jsonl": {"type": "json_source"},
    "xml": {"type": "xml_source", "record_path": "/staff/employee"},
}


def write_export(path: Path, rows: Iterable[staff.Row]) -> None:
    records = (dict(zip(staff.COLUMNS, row, strict=True)) for row in rows)
    with path.open("w", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            file.writelines(f"{json.dumps(record)}\n" for record in records)
        elif path.suffix == ".json":
            file.writelines(f"{',' if at else '['}{json.dumps(record)}\n" for at, record in enumerate(records))
            file.write("]\n")
        else:
            elements = ("".join(f"<{name}>{escape(text)}</{name}>" for name, text in each.items()) for each in records)
            file.write("<staff>\n")
            file.writelines(f"<employee>{inner}</employee>\n" for inner in elements)
            file.write("</staff>\n")


def write_files(folder: Path, kind: str, records: int) -> None:
    write_export(folder / f"first.{kind}", map(staff.employee, range(records)))
    write_export(folder / f"second.{kind}", staff.second_night(records))
    components = [
        {"id": "read", "path": "{config.export}", **_SOURCES[kind]},
        {"id": "compare", "type": "data_filter", "unique": ["number"]},
    ]
    line = {"format": 1, "id": "staff", "variables": {"export": ""}, "start": "read", "components": components}
    (folder / "line.yaml").write_text(yaml.safe_dump(line | {"transitions": [{"from": "read", "to": "compare"}]}))


def _line(checkout: Path) -> Contender:
    arguments = "run_line", "../line.yaml", "--json", "--set"
    return lambda folder, export: product(folder, *arguments, f"export={export}", checkout=checkout)


def contenders(kind: str, against: Path | None) -> dict[str, Contender]:
    found = {"The line": _line(ROOT)}
    if kind != "xml":
        found["DuckDB"] = lambda folder, export: measure(folder, "-m", "benchmarks.json_by_hand", f"../{export}")
    if against:
        found["The other checkout"] = _line(against.resolve())
    return found


def race(kind: str, records: int, rounds: int, against: Path | None) -> dict[str, list[Measured]]:
    running = contenders(kind, against)
    taken: dict[str, list[Measured]] = {name: [] for name in running}
    with TemporaryDirectory() as temporary:
        write_files(Path(temporary), kind, records)
        for name, run in running.items():
            (home := Path(temporary, name, "home")).mkdir(parents=True)
            run(home.parent, f"first.{kind}")
            home.rename(home.with_name("after-first"))
        for name, run in [*running.items()] * rounds:
            home = Path(temporary, name, "home")
            shutil.copytree(home.with_name("after-first"), home)
            taken[name].append(result := run(home.parent, f"second.{kind}"))
            shutil.rmtree(home)
            counts = result.summary["changes"]["compare"]
            if any(counts.get(change, 0) != right for change, right in staff.expected_changes(records).items()):
                raise SystemExit(f"{name} is wrong: {counts}")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(_SOURCES), help=", ".join(_SOURCES))
    parser.add_argument("--records", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout of the product")
    options = parser.parse_args()
    print(f"| {options.records:,} records | Seconds | Of processor | MB | The line against this |")
    for kind in options.formats:
        taken = race(kind, options.records, options.rounds, options.against)
        seconds = {name: statistics.median(each.seconds for each in results) for name, results in taken.items()}
        for name, results in taken.items():
            processor = statistics.median(each.processor_seconds for each in results)
            megabytes = max(each.megabytes for each in results)
            cells = f"{seconds[name]:.2f} | {processor:.2f} | {megabytes:.0f}"
            print(f"| {kind}: {name} | {cells} | {seconds['The line'] / seconds[name]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
