"""Times what a run costs besides its records: the second night of `nightly.yaml` with ten of them.

Beside it stands a process that only imports the libraries which that run needs.
"""

import shutil
import statistics
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import staff
from benchmarks.nightly import write_files
from benchmarks.processes import ROOT, Measured, measure

RECORDS = 10
LIBRARIES = """
import gc, os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.disable()
import django, django.conf, django.core.management
django.conf.settings.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3"}},
    LOGGING_CONFIG=None,
)
django.setup()
import cryptography.fernet, numpy.ma, pyarrow.compute, pyarrow.csv, pyarrow.parquet, quickjs, tree_sitter, yaml
from pydantic import BaseModel, Field
os._exit(0)
"""


def night(checkout: Path, folder: Path, export: str) -> Measured:
    arguments = "run_line", "macro.yaml", "--json", "--force", "--set", f"export={export}"
    return measure(folder, checkout / "manage.py", *arguments)


def race(checkouts: dict[str, Path], scratch: Path, rounds: int) -> dict[str, list[Measured]]:
    folders = {name: scratch / str(number) for number, name in enumerate(checkouts)}
    for name, folder in folders.items():
        folder.mkdir()
        write_files(folder, RECORDS)
        night(checkouts[name], folder, "first.csv")
        (folder / "home").rename(folder / "after-first")
    taken = defaultdict(list)
    for _ in range(rounds):
        taken["the libraries alone"].append(measure(scratch, "-c", LIBRARIES))
        for name, folder in folders.items():
            shutil.copytree(folder / "after-first", folder / "home")
            taken[name].append(result := night(checkouts[name], folder, "second.csv"))
            staff.check_changes(result.summary["changes"]["compare"], RECORDS)
            shutil.rmtree(folder / "home")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, to be timed in turn")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    checkouts = {"this checkout": ROOT}
    if options.against:
        checkouts[str(options.against)] = options.against.resolve()
    with TemporaryDirectory() as scratch:
        taken = race(checkouts, Path(scratch), options.rounds)
    seconds = {name: statistics.median(result.seconds for result in results) for name, results in taken.items()}
    for name, results in taken.items():
        processor = statistics.median(result.processor_seconds for result in results)
        ratio = seconds["this checkout"] / seconds[name]
        print(f"{name:32} {seconds[name]:6.2f} s, {processor:5.2f} s of processor time, ratio {ratio:.2f}")


if __name__ == "__main__":
    main()
