"""Times the second night of `nightly.yaml` at a size and at ten times that. The default needs 70 GB of disk."""

import shutil
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import staff
from benchmarks.processes import Measured, run_line


def export(folder: Path, records: int, night: str) -> Path:
    if not (path := folder / f"{night}-{records}.csv").exists():
        with ProcessPoolExecutor(1) as apart:  # The run's peak memory would start at that of the writing.
            apart.submit(staff.write_large_night, path.with_suffix(".part"), records, night == "second").result()
        path.with_suffix(".part").rename(path)
    return path


def both_nights(exports: Path, records: int) -> dict[str, Measured]:
    with TemporaryDirectory(dir=exports) as temporary:
        folder, taken = Path(temporary), {}
        shutil.copy(Path(__file__).with_name("nightly.yaml"), folder / "line.yaml")
        staff.write_teams(folder / "teams.csv")
        for night in ("first", "second"):
            (folder / f"{night}.csv").hardlink_to(export(exports, records, night))
            taken[night] = run_line(folder, "--set", f"export={night}.csv")
        staff.check_changes(taken["second"].summary["changes"]["compare"], records)
        return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000_000, help="the larger size")
    parser.add_argument("--exports", type=Path, metavar="FOLDER", help="keeps the made-up files for the next time")
    options, seconds = parser.parse_args(), []
    with TemporaryDirectory() as temporary:
        for size in (options.records // 10, options.records):
            for name, night in both_nights((options.exports or Path(temporary)).resolve(), size).items():
                times = f"{night.seconds:.1f} s, {night.processor_seconds:.1f} s of processor"
                print(f"{size:,} records, {name} night: {times}, {night.megabytes:.0f} MB", flush=True)
            seconds.append(night.seconds)
    print(f"Ten times the records take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
