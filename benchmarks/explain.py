"""Times explanations of the nightly job's second night beside that run, and the same for a line with a filter.

The second line drops a tenth of its records before it makes their key, so both its causes and its explanations have
the most to do. Every answer is checked.
"""

import shutil
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from benchmarks import staff
from benchmarks.nightly import show, write_files
from benchmarks.processes import Measured, product

_NUMBERS = {"reached": 3, "not_in_input": 50}
_FILTER = "!dataset.number.get().endsWith('9')"


def _write_filtering_line(folder: Path) -> None:
    line = yaml.safe_load((folder / "macro.yaml").read_text())
    line["transitions"][0]["condition"] = _FILTER
    line["components"][1]["actions"].append({"action": "add", "attribute": "badge", "value": "B{dataset.number}"})
    line["components"][-1]["unique"] = ["badge"]
    (folder / "filtering.yaml").write_text(yaml.safe_dump(line | {"id": "filtering"}))


def race(file: str, keys: dict[str, str], records: int, rounds: int) -> dict[str, list[Measured]]:
    """`keys` has one for each outcome."""
    taken: dict[str, list[Measured]] = defaultdict(list)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, records)
        _write_filtering_line(folder)
        product(folder, "run_line", file, "--json")
        (folder / "home").rename(folder / "after-first")
        for _ in range(rounds):
            shutil.copytree(folder / "after-first", folder / "home")
            taken["run"].append(run := product(folder, "run_line", file, "--json", "--set", "export=second.csv"))
            for outcome, key in keys.items():
                taken[outcome].append(told := product(folder, "explain_record", run.summary["run"], key, "--json"))
                if told.summary["outcome"] != outcome or told.summary["notes"]:
                    raise SystemExit(f"The explanation of {key} is wrong: {told.printed}")
            shutil.rmtree(folder / "home")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", default=["nightly", "filtering"], help="nightly, filtering")
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    numbers = {outcome: staff.employee(number)[0] for outcome, number in _NUMBERS.items()}
    badges = {outcome: f"B{number}" for outcome, number in (numbers | {"dropped": staff.employee(9)[0]}).items()}
    lines = {"nightly": ("macro.yaml", numbers), "filtering": ("filtering.yaml", badges)}
    for name in options.lines:
        for what, taken in race(*lines[name], options.records, options.rounds).items():
            show(f"{name}, {options.records:,} records: {what}", taken)


if __name__ == "__main__":
    main()
