"""Compares two CSV files, beside `qsv diff`, which must be on the PATH. The counts of both are checked."""

import csv
import shutil
import statistics
import subprocess
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks import staff
from benchmarks.growth import COMPARE, chain
from benchmarks.processes import run_line


def with_qsv(folder: Path) -> tuple[float, dict[str, int]]:
    start = time.perf_counter()
    subprocess.run(["qsv", "diff", "first.csv", "second.csv", "--output", "diff.csv"], cwd=folder, check=True)
    seconds = time.perf_counter() - start
    signs: dict[str, str] = {}
    with (folder / "diff.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            signs[row["number"]] = signs.get(row["number"], "") + row["diffresult"]
    return seconds, Counter({"+": "new", "-+": "changed", "-": "deleted"}[each] for each in signs.values())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not shutil.which("qsv"):
        parser.error("qsv is not on the PATH.")
    taken: dict[str, list[float]] = {"the first file": [], "the second file": [], "qsv diff": []}
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        staff.write_first_night(folder / "first.csv", options.records)
        staff.write_csv(folder / "second.csv", staff.COLUMNS, staff.second_night(options.records))
        line = chain({"type": "csv_source", "path": "{config.export}"}, COMPARE, variables={"export": "first.csv"})
        (folder / "line.yaml").write_text(yaml.safe_dump(line))
        run_line(folder, "--dry-run")  # Makes the data folder.
        (folder / "home").rename(folder / "empty")
        for _ in range(options.rounds):
            shutil.copytree(folder / "empty", folder / "home")
            first, second = run_line(folder), run_line(folder, "--set", "export=second.csv")
            seconds, counts = with_qsv(folder)
            for found in (second.summary["changes"]["c1"], counts):
                staff.check_changes(found, options.records)
            for times, latest in zip(taken.values(), (first.seconds, second.seconds, seconds), strict=True):
                times.append(latest)
            shutil.rmtree(folder / "home")
    medians = {name: statistics.median(times) for name, times in taken.items()}
    for name, median in medians.items():
        print(f"{name:16} {median:6.2f} s, {median / medians['qsv diff']:.2f} times qsv")
    print(f"The run on the second file took {second.megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
