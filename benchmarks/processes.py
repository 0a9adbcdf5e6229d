"""Times whole processes."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor_seconds: float
    megabytes: float
    printed: str

    @property
    def summary(self) -> Any:
        return json.loads(self.printed)


def measure(folder: Path, *arguments: object, failure: str = "", checkout: Path = ROOT) -> Measured:
    """Runs Python in a folder, with its data folder inside. A child's peak memory starts at ours, so stay small.

    With `failure`, the process must fail and print those words.
    """
    environment = {
        **os.environ,
        "COLLECTOR_HOME": str(folder / "home"),
        "DATABASE_URL": "",
        "PYTHONPATH": str(checkout),
    }
    # As in an installed copy, the product's modules are compiled once.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        printed = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if bool(status) != bool(failure) or failure not in printed:
        raise SystemExit(f"{' '.join(map(str, arguments))} did not end as it should: {printed}")
    return Measured(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, printed)


def product(folder: Path, *arguments: object, failure: str = "", checkout: Path = ROOT) -> Measured:
    return measure(folder, "-m", "collectorweb", *arguments, failure=failure, checkout=checkout)


def run_line(folder: Path, *options: str, failure: str = "", checkout: Path = ROOT) -> Measured:
    return product(folder, "run_line", "line.yaml", "--json", "--force", *options, failure=failure, checkout=checkout)
