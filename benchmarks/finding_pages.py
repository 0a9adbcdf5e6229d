"""Times each page of the findings, at its first view in a new process. Real runs make the findings."""

import json
import re
import statistics
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import measure, product

MOST_SECONDS = 1
SILOS = 20

_ACT = """
import time
from datetime import date, timedelta
from django.contrib.auth.models import User
from collectorweb.roles import Role, set_roles
from findings import acting
from findings.models import Finding
user = User.objects.create_user("auditor")
set_roles(user, Role.REVIEWER)
start = time.perf_counter()
count = acting.assign(user, Finding.objects.filter(of_check="leavers"), user)
print(f"Assigning {count:,} findings: {time.perf_counter() - start:.1f} s")
start, dormant = time.perf_counter(), Finding.objects.filter(of_check="dormant", silo="silo1")
count = acting.waive(user, dormant, "A benchmark.", date.today() + timedelta(days=30))
print(f"Waiving {count:,} findings: {time.perf_counter() - start:.1f} s")
"""


def run(folder: Path, concept: str, rows: list[str]) -> None:
    (folder / "in.csv").write_text("\n".join([*rows, ""]))
    fields = {name: name for name in rows[0].split(",") if name != "silo"}
    components = [
        {"id": "in", "type": "csv_source", "path": "in.csv"},
        {"id": "silo", "type": "update", "actions": [{"action": "set_silo", "value": "{dataset.silo.get()}"}]},
        {"id": "out", "type": "ledger_target", "concept": concept, "fields": fields},
    ]
    transitions = [{"from": "in", "to": "silo"}, {"from": "silo", "to": "out"}]
    line = {"format": 1, "id": concept, "start": "in", "components": components, "transitions": transitions}
    (folder / "line.yaml").write_text(json.dumps(line))
    product(folder, "run_line", "line.yaml", "--force")


def load(folder: Path, tenth: int) -> None:
    """Of six tenths of people, four have left and are the others' managers. Every account is dormant.

    The second night disables a tenth. That leaves ten tenths of findings unresolved, and two fixed.
    """
    people = [f"hr,E{n},Ashdown {n},{'2020-03-31,' if n < 4 * tenth else f',E{n // 4}'}" for n in range(6 * tenth)]
    run(folder, "identity", ["silo,id,surname,end,manager", *people])
    for disabled in (0, tenth):
        accounts = [f"silo{n % SILOS},u{n},E{n},2020-01-01,{n < disabled}" for n in range(6 * tenth)]
        run(folder, "account", ["silo,id,identity,last_login,disabled", *accounts])
    print(product(folder, "shell", "--no-imports", "-c", _ACT).printed)


def pages(tenth: int) -> dict[str, tuple[str, str]]:
    """Each page's address, and something that it must say."""
    waived, last = 5 * tenth // SILOS, f"u{6 * tenth - 1}"
    still_open = f"{10 * tenth - waived:,}"
    return {
        "overview": ("/findings/", f">{still_open}<"),
        "overview of a year": ("/findings/?days=364", f"{2 * tenth:,} fixed"),
        "list, folded": ("/findings/list/", f"{still_open} findings"),
        "list, folded, last page": ("/findings/list/?page=9999", "still report to"),
        "list, folded, any state": ("/findings/list/?state=all", f"{12 * tenth:,} findings"),
        "list, one by one": ("/findings/list/?view=each", f"of {still_open}<"),
        "list, one by one, last page": ("/findings/list/?view=each&order=oldest&page=9999", f"of {still_open}<"),
        "list, searched": (f"/findings/list/?q={last}", f"account {last} in"),
        "list, searched with an accent": ("/findings/list/?q=%C3%B6zil", "No finding matches"),
        "list, mine": ("/findings/list/?owner=me", f"{3 * tenth:,} findings"),
        "list, fixed": ("/findings/list/?state=fixed", f"{2 * tenth:,} findings"),
        "waiving all": ("/findings/waive/?all=on", f"Waive: {still_open} findings"),
        "a finding": ("/findings/1/", "Opened"),
        "checks": ("/findings/checks/", f">{3 * tenth:,}<"),
        "a check": ("/findings/checks/leavers/", f"{3 * tenth:,} findings"),
        "inbox": ("/", f">{3 * tenth:,}<"),
        "a person in the ledger": (f"/ledger/records/identity/accounts/?silo=hr&id=E{2 * tenth}", "is enabled, though"),
        "API, a page of findings": ("/api/findings/", f'"count":{10 * tenth - waived}'),
        "API, overview": ("/api/findings/overview/", f'"waived":{waived}'),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--findings", type=int, default=100_000, help="open or waived; a multiple of 2,000")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the findings here, and use them again if they are there")
    parser.add_argument("--pages", default="", help="only those whose names match this regular expression")
    options, slow = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        if not (folder / "home").exists():
            folder.mkdir(exist_ok=True)
            load(folder, options.findings // 10)
        print(f"{'page':32} {'first view':>10} {'processor':>10} {'again':>10} {'processor':>10}")
        for name, visit in pages(options.findings // 10).items():
            if re.search(options.pages, name):
                taken = [measure(folder, "-m", "benchmarks.ledger_visit", *visit) for _ in range(options.rounds)]
                times = [statistics.median(one.summary[part] for one in taken) for part in range(4)]
                print(f"{name:32}", *(f"{seconds:8.2f} s" for seconds in times), flush=True)
                slow += [name] * (times[0] >= MOST_SECONDS)
    if slow:
        raise SystemExit(f"Too slow: {'; '.join(slow)}")


if __name__ == "__main__":
    main()
