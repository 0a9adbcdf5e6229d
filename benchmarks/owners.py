"""Times the matching of a large silo's accounts, and the pages on owners. Every link is checked."""

import json
import os
import time
from argparse import SUPPRESS, ArgumentParser
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import measure, product

MOST_SECONDS = 10
_LINE = """
format: 1
id: {name}
start: file
components:
  - {{id: file, type: csv_source, path: {name}.csv}}
  - {{id: load, type: ledger_target, {settings}}}
transitions: [{{from: file, to: load}}]
"""
_TARGETS = {
    "hr": "concept: identity, fields: {id: id, given_name: given_name, surname: surname, mail: mail}",
    "ad": "concept: account, fields: {id: id, login: login}, extra: [employee_number, mail]",
}
_VANISHING, _LOSING_MAIL, _UNMATCHED = 100, 103, 50
"""One in so many."""


def _letters(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def write(folder: Path, count: int, night: int) -> None:
    """A third of the accounts each have a number, a mail address, or only a login. Every tenth name has an umlaut."""
    people, accounts = ["id,given_name,surname,mail"], ["id,login,employee_number,mail"]
    for n in range(1, count + 1):
        surname, mail = ("Müller" if n % 10 == 1 else "Miller") + _letters(n), f"p{n}@example.com"
        if not night or n % _VANISHING != 1:
            people.append(f"{n},Jo,{surname},{'' if night and n % _LOSING_MAIL == 1 else mail}")
        login = "j" + surname.lower().replace("ü", "ue")
        cells = [login, f"{n:08}" * (n % 3 == 0), mail.upper() * (n % 3 == 1)]
        accounts.append(",".join([f"a{n}", *(cells if n % _UNMATCHED else [f"adm-{login}", "", ""])]))
    for name, rows in (("hr", people), ("ad", accounts)):
        (folder / f"{name}.csv").write_text("\n".join(rows) + "\n", "utf-8")
        (folder / f"{name}.yaml").write_text(_LINE.format(name=name, settings=_TARGETS[name]))


def match(count: int) -> None:
    """In a process of its own: saves three rules and reads every link, and then decides on an account."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "collectorweb.settings"
    import_module("collectorweb.wsgi")
    from django.contrib.auth.models import User

    from ledger.owners.entries import Decision, Named, decide, save_rules
    from ledger.reading import Ledger
    from ledger.rules import Comparison, Rule, RuleSet
    from ledger.signals import ledger_changed

    ledger_changed.receivers.clear()  # The checks that would follow have a benchmark of their own.
    user = User.objects.get_or_create(username="editor")[0]
    rules = Rule(Comparison.NUMBER, "employee_number", "id"), Rule(Comparison.MAIL, "mail", "mail")
    rule_set = RuleSet((*rules, Rule(Comparison.PATTERN, "login", "{given_name:1}{surname}")))
    right = "SELECT count(identity), count(*) FILTER (id = 'a' || identity) FROM accounts"
    matched, taken = count - count // _UNMATCHED, []
    decision = Decision("personal", [Named("ad", f"a{_UNMATCHED}")], Named("hr", str(_UNMATCHED)))
    for change, expected in (
        (lambda: save_rules(user, {"ad": rule_set}), matched),
        (lambda: decide(user, [decision]), matched + 1),
    ):
        start, used = time.perf_counter(), time.process_time()
        change()
        found = list(Ledger.at().select(right).to_pylist()[0].values())
        taken += [time.perf_counter() - start, time.process_time() - used]
        if found != [expected, expected]:
            raise SystemExit(f"{expected:,} accounts should be matched, and rightly. Matched and right: {found}")
    print(json.dumps(taken))


def visit(folder: Path, name: str, address: str, expected: str) -> None:
    taken = measure(folder, "-m", "benchmarks.ledger_visit", f"/ledger/{address}", expected)
    print(f"{name:32}", *(f"{seconds:8.2f} s" for seconds in taken.summary), f"{taken.megabytes:8.0f} MB", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=200_000, help="and as many people; 5,000 or more")
    parser.add_argument("--match", action="store_true", help=SUPPRESS)
    options = parser.parse_args()
    count = options.accounts
    if options.match:
        match(count)
        return
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for night, lines in enumerate((["hr", "ad"], ["hr"])):
            write(folder, count, night)
            for line in lines:
                product(folder, "run_line", f"{line}.yaml", "--json")
        prepared = set((folder / "home" / "derived").iterdir())
        print(f"{'page':32} {'first view':>10} {'processor':>10} {'again':>10} {'processor':>10}")
        visit(folder, "rules on offer", "owners/", f"<strong>{count - count // _UNMATCHED:,}</strong>")
        for path in set((folder / "home" / "derived").iterdir()) - prepared:
            path.unlink()  # The offer has tried the very rules that are timed next.
        result = measure(folder, "-m", "benchmarks.owners", "--match", "--accounts", str(count))
        visit(folder, "silos", "owners/", f">{count // _UNMATCHED - 1:,}<")
        visit(folder, "queue", "owners/queue/", "Its login has their name, with an initial")
        visit(folder, "a leaver's history", "records/identity/history/?silo=hr&id=101", "Became this identity")
    matching, matching_used, deciding, deciding_used = result.summary
    print(f"\n{count:,} accounts, three rules: {matching:.2f} s ({matching_used:.2f} s of processor time)")
    print(f"A decision, until it shows: {deciding:.2f} s ({deciding_used:.2f} s). {result.megabytes:.0f} MB at most")
    if matching >= MOST_SECONDS:
        raise SystemExit(f"Too slow: matching should take under {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
