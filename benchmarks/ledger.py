"""Times the ledger's second night of loads, and each page's first view in a new process. Every result is checked."""

import re
import statistics
from argparse import ArgumentParser
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from benchmarks.ledger_firm import Firm, account_dn, group_dn
from benchmarks.nightly import show
from benchmarks.processes import ROOT, Measured, measure, product

MOST_SECONDS = 0.95
LINES = ("people", "directory", "rights")
_A_DAY_PASSES = """
from datetime import timedelta
from django.db.models import F
from lines.models import Commit
Commit.objects.update(at=F("at") - timedelta(days=1))
"""


def load(folder: Path, firm: Firm, nights: int, checkout: Path = ROOT) -> Measured:
    """Gives the second night's load of the directory."""
    for line, text in zip(LINES, Path(__file__).with_suffix(".yaml").read_text().split("---\n"), strict=True):
        (folder / f"{line}.yaml").write_text(text)
    of_directory = []
    for night in range(nights):
        if night:
            product(folder, "shell", "-c", _A_DAY_PASSES, checkout=checkout)
        firm.write(folder, night)
        moved = len(firm.movers)
        right = {"new": moved, "deleted": moved} if night else {"new": firm.memberships, "deleted": 0}
        for line in LINES:
            result = product(folder, "run_line", f"{line}.yaml", "--json", checkout=checkout)
            counts = result.summary["changes"].get("ledger/membership", {})
            if result.summary["events"] or (line == "directory" and not right.items() <= counts.items()):
                raise SystemExit(f"{line} is wrong: {result.printed}")
            if line == "directory":
                of_directory.append(result)
            show(f"{line}, night {night + 1}" + f", in {checkout.name}" * (checkout != ROOT), [result])
    return of_directory[1]


def pages(firm: Firm) -> dict[str, tuple[str, dict[str, object], str]]:
    """Each page's path and query, and something that it must say."""
    everybody, memberships = f"of {firm.accounts:,}<", f"of {firm.memberships:,}<"
    root, person = {"silo": "rights", "id": "p0"}, {"silo": "people", "id": "E200"}
    group, holders = {"silo": "directory", "id": group_dn(0)}, "records/permission/holders/"
    account, last = {"account_silo": "directory", "account": account_dn(200)}, f"u{firm.accounts - 1}"
    return {
        "silos": ("", {}, f">{firm.memberships:,}<"),
        "identities": ("records/identity/", {}, everybody),
        "accounts, sorted": ("records/account/", {"sort": "login"}, everybody),
        "accounts, searched": ("records/account/", {"q": last}, f">{last}<"),
        "memberships": ("records/membership/", {}, memberships),
        "memberships, sorted": ("records/membership/", {"sort": "member", "order": "desc"}, memberships),
        "memberships, searched": ("records/membership/", {"q": last}, '"ledger-count">10<'),
        "permissions and groups": ("who-has/", {}, f"of {2 * firm.groups:,}<"),
        "who has a permission": (holders, root, everybody),
        "who has it, on a date": (holders, root | {"date": date.today()}, everybody),
        "who has it, yesterday": (holders, root | {"date": date.today() - timedelta(days=1)}, everybody),
        "who has it, searched": (holders, root | {"q": last}, '"ledger-count">1<'),
        "who has a group": ("records/group/holders/", group, everybody),
        "a group's members": ("records/group/members/", group, "Team 0<"),
        "step by step": ("records/permission/ways/", root | account, '"row">5<'),
        "an identity": ("records/identity/access/", person, "Permission 0<"),
        "an identity's history": ("records/identity/history/", person, ">Lost<"),
        "leavers": ("checks/leavers/", {}, f">{len(firm.leavers):,}</strong>"),
        "accounts with no identity": ("checks/no-identity/", {}, "None found."),
        "references": ("checks/references/", {}, "None found."),
        "log": ("log/", {}, f">{firm.memberships:,}<"),
        "search": ("search/", {"q": f"{last}@"}, f">E{firm.accounts - 1}<"),
        "what changed": ("changes/", {}, "Lost<"),
        "what changed, for a person": ("changes/", {"concept": "identity"} | person, "Lost<"),
        "query page": ("query/", {}, "account_silo"),
        "query on accounts": ("query/", {"sql": "SELECT count(*) || '!' FROM accounts"}, f">{firm.accounts}!<"),
        "query on access": ("query/", {"sql": "FROM access WHERE id = 'p0'"}, f">{firm.accounts:,} rows<"),
    }


def visit(folder: Path, firm: Firm, rounds: int, only: str) -> list[str]:
    """Gives the pages that were too slow."""
    print(f"\n{'page':32} {'first view':>10} {'processor':>10} {'again':>10} {'processor':>10}")
    slow = []
    for name, (path, query, expected) in pages(firm).items():
        if not re.search(only, name):
            continue
        arguments = "-m", "benchmarks.ledger_visit", f"/ledger/{path}?{urlencode(query)}", expected
        taken = [measure(folder, *arguments) for _ in range(rounds)]
        times = [statistics.median(one.summary[part] for one in taken) for part in range(4)]
        megabytes = max(one.megabytes for one in taken)
        print(f"{name:32}", *(f"{seconds:8.2f} s" for seconds in times), f"{megabytes:8.0f} MB", flush=True)
        slow += [name] * (times[0] > MOST_SECONDS)
    return slow


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=["load", "pages"], help="by default, both")
    parser.add_argument("--accounts", type=int, default=200_000, help="each has ten memberships; 4,000 or more")
    parser.add_argument("--nights", type=int, default=3, help="before the pages are asked for; 2 or more")
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="also time the loads of another checkout")
    parser.add_argument("--folder", type=Path, help="keep the firm here; `pages` uses it again if it is there")
    parser.add_argument("--rounds", type=int, default=3, help="of each page")
    parser.add_argument("--pages", default="", help="only those whose names match this regular expression")
    options = parser.parse_args()
    firm = Firm(options.accounts)
    with TemporaryDirectory() as own, TemporaryDirectory() as other:
        folder = (options.folder or Path(own)).resolve()
        if not (folder / "home").exists():
            folder.mkdir(exist_ok=True)
            ours = load(folder, firm, 2 if options.only == "load" else options.nights)
            if options.against:
                theirs = load(Path(other), firm, 2, options.against.resolve())
                print(f"The directory's second night takes {ours.seconds / theirs.seconds:.2f} of the other's time.")
        elif options.only != "pages":
            parser.error(f"{folder} has been loaded. Name a new folder, or ask only for `pages`.")
        if options.only != "load" and (slow := visit(folder, firm, options.rounds, options.pages)):
            raise SystemExit(f"Slower than {MOST_SECONDS} seconds: {'; '.join(slow)}")


if __name__ == "__main__":
    main()
