"""Times the pages of a large plan that waits and of one that is applied, each at its first view in a new process.

No directory is behind them: a stand-in answers that every operation is done, apart from one in a thousand.
"""

import re
import statistics
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import measure, product

_MAKE = """
from django.contrib.auth.models import User
from collectorweb.roles import Role, set_roles
from connections.fulfilment import Action, Operation, Outcome, Result
from plans import review
from tests.plans.made_up import BASE, applied, directory, disabling, plan_of, removal
set_roles(User.objects.create_user("auditor"), Role.REVIEWER)
directory(most_operations=100_000)
operations = [disabling(f"u{n}") for n in range(quarter)]
operations += [removal(f"u{n // 2}", f"g{n % 2500}") for n in range(2 * quarter)]
for n in range(quarter):
    values = {"before": {"mail": [f"u{n}@example.com"]}, "after": {"mail": [f"u{n}@example.org"]}}
    operations.append(Operation(Action.SET, f"id-u{n}", f"u{n}", f"cn=u{n},{BASE}", **values))
failed = {f"u{n}": Outcome(Result.FAILED, "The server said no.") for n in range(0, quarter, 500)}
applied(plan_of(*operations, scope="applied"), failed)
review.leave_out(plan_of(*operations, scope="waiting"), range(0, quarter, 2), "A benchmark.", None)
"""


def pages(quarter: int) -> dict[str, tuple[str, str]]:
    """Each page's address, and something that it must say."""
    last = f"u{quarter - 1}"
    found = {"inbox": ("/", f"{quarter:,} accounts"), "a record's history": (f"/plans/history/?record={last}", "Done")}
    for name, plan in {"applied": "/plans/1/", "waiting": "/plans/2/"}.items():
        found |= {
            f"{name}: summary": (plan, f"Disable {quarter:,} accounts"),
            f"{name}: last page": (f"{plan}operations/?page=99999", f"{last}@example.org"),
            f"{name}: searched": (f"{plan}operations/?q={last}+example.org", "1 operation<"),
            f"{name}: one operation": (f"{plan}operations/{4 * quarter}/", f"Set mail on {quarter:,} entries"),
        }
    return found | {"applied: export as CSV": ("/plans/1/operations/?export=csv", f"{last}@example.org")}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--operations", type=int, default=100_000, help="a multiple of 4")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the plans here, and use them again if they are there")
    parser.add_argument("--pages", default="", help="only those whose names match this regular expression")
    options = parser.parse_args()
    quarter = options.operations // 4
    with TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        if not (folder / "home").exists():
            folder.mkdir(exist_ok=True)
            product(folder, "migrate")
            product(folder, "shell", "--no-imports", "-c", f"quarter = {quarter}{_MAKE}")
        print(f"{'page':32} {'first view':>10} {'processor':>10} {'again':>10} {'processor':>10}")
        for name, visit in pages(quarter).items():
            if re.search(options.pages, name):
                taken = [measure(folder, "-m", "benchmarks.ledger_visit", *visit) for _ in range(options.rounds)]
                times = [statistics.median(one.summary[part] for one in taken) for part in range(4)]
                print(f"{name:32}", *(f"{seconds:8.2f} s" for seconds in times), flush=True)


if __name__ == "__main__":
    main()
