"""Times the report pages of a large held run, through a real server. Every page is checked.

A page's first view is timed in a server that has just started, on the data folder as the run left it.
"""

import html
import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks import staff
from benchmarks.processes import ROOT, product

LINE = """
format: 1
id: reported
variables: {export: first.csv}
start: staff
components:
  - {id: staff, type: csv_source, path: "{config.export}"}
  - {id: rules, type: validation, mandatory: [{attribute: mail, event: no mail}]}
  - {id: compare, type: data_filter, unique: [number], hold_deleted_percent: 0.5}
transitions:
  - {from: staff, to: rules}
  - {from: rules, to: compare}
"""
RUN_AND_SIGN_IN = """
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("reader"))
print(client.cookies.output(attrs=[], header="").strip(), flush=True)
try:
    call_command("run_line", "line.yaml", "--set", "export=second.csv", "--json")
except SystemExit as end:
    assert end.code == 3, "The run was not held."
"""
REPORT, EVENTS = "/runs/2/changes/2/", "/runs/2/events/"


def export(records: int, second: bool) -> Iterator[list[str]]:
    """Of every 100 employees 10 have no mail. By the second night one has left, one has joined and 8 have changed."""
    for number in range(records):
        kind = number % 100
        row = staff.employee(records + number if second and kind == 0 else number)
        row[3] = "" if kind >= 90 else f"e{row[0]}@example.com"
        if kind == 0:
            row[7] = "intern" if second else "seasonal"
        elif second and kind in (1, 2):
            row[3] = row[3].upper()
        elif second and kind in (3, 4):
            started = date(*map(int, reversed(row[6].split("/"))))
            row[6] = f"{started + timedelta(days=1):%d/%m/%Y}"
        elif kind in (5, 6):
            row[5] = "Purchaser" if second else "Buyer"
        elif second and kind in (7, 8):
            row[2], row[4] = staff.employee(3 * records + number)[2] + "a", f"U{number * 7919 % 3989:04}"
        yield row


def pages(records: int) -> dict[str, tuple[str, str]]:
    """Each page's address, and something that it must say."""
    share = records // 100
    return {
        "inbox": ("/", f"It would delete {share:,} of"),
        "held run": ("/runs/2/", "One whole group is missing"),
        "summary": (REPORT, "started moved 1 day later"),
        "new": (f"{REPORT}new/", f"{share:,} records"),
        "deleted": (f"{REPORT}deleted/", f"{share:,} records"),
        "changed": (f"{REPORT}changed/", f"{8 * share:,} records"),
        "changed, last page": (f"{REPORT}changed/?page=999999", f"{records - 92:08}"),
        "changed, one attribute": (f"{REPORT}changed/?attribute=job", f"{2 * share:,} records"),
        "changed, searched": (f"{REPORT}changed/?q=purchaser", f"{2 * share:,} records"),
        "changed, sorted": (f"{REPORT}changed/?sort=family&order=desc", "Ward-"),
        "one record and its history": (f"{REPORT}records/1/", "Run 1"),
        "history of a key": (f"{REPORT}history/?key={records - 99:08}", "Run 1"),
        "the whole report, searched": (f"{REPORT}search/?q=purchaser", f"{2 * share:,} records have"),
        "history of an unknown key": (f"{REPORT}history/?key={records - 99}x", "No record has had"),
        "decisions": ("/runs/2/decisions/", "Nothing has been decided"),
        "events": (EVENTS, f"{10 * share:,} events"),
        "events, searched": (f"{EVENTS}?q={records - 1:08}", "1 event on 1 record"),
    }


@contextmanager
def serving(home: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "collectorweb", "serve", "--no-workers", "--port", str(port)]
    environment = {**os.environ, "COLLECTOR_HOME": str(home), "DATABASE_URL": ""}
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any(f":{port}/" in line for line in server.stdout or ()):
                raise SystemExit("The server did not start.")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.send_signal(signal.SIGINT)


def view(address: str, cookie: str, expected: str) -> float:
    start = time.perf_counter()
    with build_opener(ProxyHandler({})).open(Request(address, headers={"Cookie": cookie})) as response:
        page = response.read().decode()
    seconds = time.perf_counter() - start
    if expected not in " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split()):
        raise SystemExit(f'{address} does not say "{expected}".')
    return seconds


def run_two_nights(folder: Path, records: int) -> str:
    """Gives a reviewer's session cookie."""
    (folder / "line.yaml").write_text(LINE)
    for name in ("first", "second"):
        staff.write_csv(folder / f"{name}.csv", staff.COLUMNS, export(records, name == "second"))
    product(folder, "run_line", "line.yaml", "--json")
    return product(folder, "shell", "--no-imports", "--command", RUN_AND_SIGN_IN).printed.splitlines()[0]


def two_views(folder: Path, path: str, cookie: str, expected: str) -> tuple[float, float]:
    with serving(shutil.copytree(folder / "home", folder / "copy")) as site:
        view(f"{site}/lines/", cookie, "reported")
        taken = view(site + path, cookie, expected), view(site + path, cookie, expected)
    shutil.rmtree(folder / "copy")
    return taken


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000, help="a multiple of 1,000")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        cookie = run_two_nights(folder, options.records)
        print(f"{f'{options.records:,} records':32} first view      later")
        for name, (path, expected) in pages(options.records).items():
            taken = [two_views(folder, path, cookie, expected) for _ in range(options.rounds)]
            first, later = map(statistics.median, zip(*taken, strict=True))
            print(f"{name:32} {first:8.2f} s {later:8.2f} s", flush=True)


if __name__ == "__main__":
    main()
