"""Times the second night of `nightly.yaml` at a size and at ten times that. The default needs 60 GB of disk."""

import shutil
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import staff
from benchmarks.processes import Measured, run_line


def both_nights(records: int) -> list[Measured]:
    with TemporaryDirectory() as temporary:
        folder, taken = Path(temporary), []
        shutil.copy(Path(__file__).with_name("nightly.yaml"), folder / "line.yaml")
        staff.write_teams(folder / "teams.csv")
        for is_second in (False, True):
            with ProcessPoolExecutor(1) as apart:  # The run's peak memory would start at that of the writing.
                apart.submit(staff.write_large_night, folder / "first.csv", records, is_second).result()
            taken.append(run_line(folder))
        staff.check_changes(taken[-1].summary["changes"]["compare"], records)
        return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000_000, help="the larger size")
    records = parser.parse_args().records
    seconds = []
    for size in (records // 10, records):
        for name, night in zip(("first", "second"), both_nights(size), strict=True):
            figures = f"{night.seconds:7.1f} s {night.processor_seconds:7.1f} s of processor {night.megabytes:6.0f} MB"
            print(f"{size:>12,} records, {name:6} night {figures}", flush=True)
        seconds.append(night.seconds)
    print(f"Ten times the records take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
