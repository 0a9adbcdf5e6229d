"""Times all built-in checks on a large firm, in a new process each time. Every check's count is checked."""

import json
import sys
from argparse import ArgumentParser
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ledger import LINES
from benchmarks.ledger_firm import Firm, account_dn, group_dn
from benchmarks.processes import product

MOST_SECONDS = 15
MOST_MEGABYTES = 1_500
ORGANISATIONS = 200

_LOAD = """
import json
from datetime import timedelta
from django.core.management import call_command
from django.db.models import F
from findings.evaluation import paused
from lines.models import Commit
Commit.objects.update(at=F("at") - timedelta(days=1))
with paused():
    for line in {lines}:
        call_command("run_line", line + ".yaml")
"""
_SET_POLICY = """
from findings import marks, rules
from findings.evaluation import paused
with paused():
    for group in {groups}:
        marks.mark(None, "group", "directory", group)
    rules.save_rules(None, [dict(rule=f"Rule {{pair}}", access=f"p{{each}}") for pair in {pairs} for each in pair])
"""
_EVALUATE = """
import json
from findings.evaluation import evaluate
from findings.models import Check
evaluate(again=True)
last = {check.pk: check.evaluation for check in Check.objects.select_related("evaluation")}
print(json.dumps({name: [each.found, each.fixed, each.seconds, each.not_checked] for name, each in last.items()}))
"""


class TroubledFirm(Firm):
    """Something is wrong for every check. Each night, more people move, and more leavers' accounts are disabled."""

    def write(self, folder: Path, night: int) -> None:
        super().write(folder, night)
        with (folder / "people.csv").open("w", encoding="utf-8") as file:
            file.write("id,given,family,mail,end,manager,organisation\n")
            for person in range(self.accounts):
                end = "2020-03-31" if person in self.leavers else ""
                organisation = (person // 7 + (night > 0 and person in self.movers)) % ORGANISATIONS
                file.write(
                    f"E{person},Alma,Ashdown {person},u{person}@example.com,{end},E{person // 10},O{organisation}\n"
                )
        with (folder / "organisations.csv").open("w", encoding="utf-8") as file:
            file.writelines(["id\n", *(f"O{number}\n" for number in range(ORGANISATIONS))])
        entries = (folder / "directory.ldif").read_text("utf-8").split("\n\n")
        for person in range(self.accounts):
            entries[person] = self._account(person, night)
        (folder / "directory.ldif").write_text("\n\n".join(entries), "utf-8")

    def pairs(self) -> list[tuple[int, int]]:
        """A hundred rules on the permissions of small teams, and one on a fifth of the firm against one team."""
        band = self.groups // 10
        return [(1, 9 * band), *((5 * band + rule % band, 7 * band + rule % band) for rule in range(min(100, band)))]

    def _account(self, person: int, night: int) -> str:
        owner = {3: "", 4: f"employeeID: E{person + 1}\n", 6: "employeeID: X\n"}.get(
            person % 200, f"employeeID: E{person}\n"
        )
        used = {11: "", 12: "lastLogin: 2020-01-01\n", 13: "lastLogin: 2020-01-01\n"}.get(person % 100)
        used = f"lastLogin: {date.today() - timedelta(days=2)}\n" if used is None else used
        is_disabled = person in self.leavers[::10][: night * 5]
        return (
            f"dn: {account_dn(person)}\nobjectClass: user\nsAMAccountName: u{person}\n{owner}{used}"
            f"userAccountControl: {514 if is_disabled else 512}"
        )

    def expected(self, night: int) -> dict[str, int]:
        """The counts that follow from the firm's plan. The other checks must find something."""
        return {
            "leavers": len(self.leavers) - len(self.leavers[::10][: night * 5]),
            "used-after-leaving": len(self.leavers),
            "no-owner": self.accounts // 100,
            "dormant": self.accounts // 50,
            "never-used": self.accounts // 100,
            "several-accounts": self.accounts // 200,
            "references": self.accounts // 200,
            "owners-left": 0,
        }


def write_lines(folder: Path) -> list[str]:
    texts = Path(__file__).with_name("ledger.yaml").read_text()
    texts = texts.replace("manager: manager}", "manager: manager, organisation: organisation}")
    texts = texts.replace("identity: employeeid}", "identity: employeeid, last_login: lastlogin}")
    for line, text in zip(LINES, texts.split("---\n"), strict=True):
        (folder / f"{line}.yaml").write_text(text)
    source = {"id": "in", "type": "csv_source", "path": "organisations.csv"}
    target = {"id": "out", "type": "ledger_target", "concept": "organisation", "fields": {"id": "id"}}
    line = {"format": 1, "id": "units", "start": "in", "components": [source, target]}
    (folder / "units.yaml").write_text(json.dumps(line | {"transitions": [{"from": "in", "to": "out"}]}))
    return [*LINES, "units"]


def evaluate(folder: Path, firm: TroubledFirm, night: int, label: str) -> bool:
    """Whether it kept to the limits."""
    result = product(folder, "shell", "--no-imports", "-c", _EVALUATE)
    outcomes = result.summary
    found = sum(count or 0 for count, *_ in outcomes.values())
    cost = f"{result.seconds:.1f} s, {result.processor_seconds:.1f} s of processor, {result.megabytes:.0f} MB"
    print(f"\n{label}: {found:,} findings, {cost}")
    for name, (count, fixed, seconds, not_checked) in outcomes.items():
        print(f"  {name:22} {count or 0:8,} found {fixed:6,} fixed {seconds:6.2f} s", flush=True)
        expected = firm.expected(night).get(name)
        is_right = count == expected if expected is not None else count or not night
        if (not_checked and night) or not is_right:
            raise SystemExit(f"{name} is wrong: {count} found, {expected} expected. {not_checked}")
    return result.seconds < MOST_SECONDS and result.megabytes < MOST_MEGABYTES


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--accounts", type=int, default=200_000, help="each has ten memberships; 4,000 or more")
    parser.add_argument("--folder", type=Path, help="keep the firm here; if it is there, only evaluate it again")
    options = parser.parse_args()
    firm, within = TroubledFirm(options.accounts), []
    with TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        if not (folder / "home").exists():
            lines = write_lines(folder)
            product(folder, "migrate")
            for night, label in enumerate(["First night", "Night with movers", "Night with fixes"]):
                firm.write(folder, night)
                product(folder, "shell", "-c", _LOAD.format(lines=lines))
                if not night:
                    privileged = [group_dn(firm.groups // 10 + group) for group in range(20)]
                    product(folder, "shell", "-c", _SET_POLICY.format(groups=privileged, pairs=firm.pairs()))
                within.append(evaluate(folder, firm, night, label))
        within.append(evaluate(folder, firm, 2, "Nothing new"))
    if not all(within):
        sys.exit(f"Over {MOST_SECONDS} s or {MOST_MEGABYTES:,} MB")


if __name__ == "__main__":
    main()
