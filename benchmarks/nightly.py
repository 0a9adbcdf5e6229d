"""Times the second night of `nightly.yaml`, beside the same job written by hand. Every result is checked."""

import shutil
import statistics
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks import staff
from benchmarks.processes import Measured, measure, product

SCRIPT = """
function setLogin() {
  const names = [dataset.given.get(), dataset.family.get()];
  dataset.login = names.map((name) => name.toLowerCase()).join(".");
}
"""
Contender = Callable[[Path, str], Measured]


def _line(name: str) -> Contender:
    return lambda folder, export: product(folder, "run_line", name, "--json", "--set", f"export={export}")


def _by_hand(library: str) -> Contender:
    return lambda folder, export: measure(folder, "-m", "benchmarks.by_hand", library, export)


CONTENDERS = {
    "line": _line("macro.yaml"),
    "script": _line("script.yaml"),
    "duckdb": _by_hand("duckdb"),
    "pandas": _by_hand("pandas"),
}


def write_files(folder: Path, records: int) -> None:
    staff.write_first_night(folder / "first.csv", records)
    staff.write_csv(folder / "second.csv", staff.COLUMNS, staff.second_night(records))
    staff.write_teams(folder / "teams.csv")
    line = yaml.safe_load(Path(shutil.copy(Path(__file__).with_suffix(".yaml"), folder / "macro.yaml")).read_text())
    derive = line["components"][1]
    derive |= {"actions": derive["actions"][1:], "function": "setLogin"}
    (folder / "script.yaml").write_text(yaml.safe_dump(line | {"id": "scripted", "script": SCRIPT}))


def race(names: list[str], records: int, rounds: int) -> dict[str, list[Measured]]:
    taken: dict[str, list[Measured]] = {name: [] for name in names}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, records)
        (folder / "home").mkdir()
        for name in names:
            CONTENDERS[name](folder, "first.csv")
        (folder / "home").rename(folder / "after-first")
        for _ in range(rounds):
            shutil.copytree(folder / "after-first", folder / "home")
            for name in names:
                taken[name].append(result := CONTENDERS[name](folder, "second.csv"))
                staff.check_changes(result.summary["changes"]["compare"], records)
            shutil.rmtree(folder / "home")
    return taken


def show(label: str, taken: list[Measured]) -> None:
    seconds = statistics.median(result.seconds for result in taken)
    processor = statistics.median(result.processor_seconds for result in taken)
    megabytes = max(result.megabytes for result in taken)
    print(f"{label:48} {seconds:8.2f} s {processor:8.2f} s of processor {megabytes:8.0f} MB", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("contenders", nargs="*", default=list(CONTENDERS), help=", ".join(CONTENDERS))
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name, taken in race(options.contenders, options.records, options.rounds).items():
        show(f"{name}, {options.records:,} records", taken)


if __name__ == "__main__":
    main()
