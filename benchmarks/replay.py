"""Times what keeping the inputs adds to the second night of `nightly.yaml`, and replays of that night."""

import shutil
import statistics
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import staff
from benchmarks.nightly import write_files
from benchmarks.processes import Measured, product

DRAFTS = {
    "replay, unchanged": ("", "", "same"),
    "replay, a few records differ": ("value: unknown", "value: none", "differs"),
    "replay, every record differs": ("toLowerCase", "toUpperCase", "differs"),
}
BASELINE = "run, keeping nothing"


def _night(folder: Path, line: str, export: str) -> Measured:
    return product(folder, "run_line", line, "--json", "--set", f"export={export}")


def race(records: int, rounds: int) -> dict[str, list[Measured]]:
    taken: dict[str, list[Measured]] = defaultdict(list)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_files(folder, records)
        line = (folder / "macro.yaml").read_text()
        (folder / "plain.yaml").write_text(line.replace("id: nightly", "id: plain\nkeep_inputs: false"))
        lines = {BASELINE: "plain.yaml", "run": "macro.yaml"}
        (folder / "home").mkdir()
        for name in lines.values():
            _night(folder, name, "first.csv")
        (folder / "home").rename(folder / "after-first")
        for _ in range(rounds):
            shutil.copytree(folder / "after-first", folder / "home")
            for label, name in lines.items():
                taken[label].append(night := _night(folder, name, "second.csv"))
                if night.summary["changes"]["compare"]["changed"] != staff.expected_changes(records)["changed"]:
                    raise SystemExit(f"{label} is wrong: {night.summary}")
            for label, (old, new, verdict) in DRAFTS.items():
                (folder / "draft.yaml").write_text(line.replace(old, new))
                differs = '"verdict": "differs"' if verdict == "differs" else ""
                taken[label].append(product(folder, "replay_line", "draft.yaml", "--json", failure=differs))
            kept = sum(path.stat().st_size for path in folder.glob("home/kept/*"))
            shutil.rmtree(folder / "home")
        read = sum(path.stat().st_size for path in folder.glob("*.csv"))
        print(f"Two nights' inputs: {read / 1e6:,.0f} MB, kept in {kept / 1e6:,.0f} MB")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    taken = race(options.records, options.rounds)
    seconds = {label: statistics.median(result.seconds for result in results) for label, results in taken.items()}
    for label, results in taken.items():
        against = "run" if label in DRAFTS else BASELINE
        processor = statistics.median(result.processor_seconds for result in results)
        figures = f"{seconds[label]:7.2f} s {processor:7.2f} s of CPU {max(r.megabytes for r in results):6.0f} MB"
        print(f"{label:30} {figures} {seconds[label] / seconds[against]:5.2f} of: {against}")


if __name__ == "__main__":
    main()
