"""The states of the leavers' findings over random nights, against a model that knows no SQL and keeps no history.

The model keeps, for each finding, the loads that last showed it, and works every verdict out from those.
"""

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta

import pytest
from django.utils import timezone

from findings import acting
from findings.evaluation import evaluate
from findings.saving import switch_check
from ledger.reading import Ledger
from lines.models import Line
from lines.runs.bases import clear_bases, roll_back
from tests.findings.support import check, findings, load, only, user

PEOPLE = ["1", "2", "3"]
SILOS = {"ad": ["a1", "a2", "a3"], "erp": ["e1", "e2"]}
STALE_DAYS = 4


@dataclass(frozen=True)
class Load:
    rows: dict
    """Whether each person has left, or each account's `disabled` and the number of its last login."""
    run: object
    day: date
    by_a_run: bool = True
    serial: int = 0


@dataclass
class Expected:
    state: str
    shown_by: dict
    login: int
    fixed_by: object = None
    reopened: int = 0
    doubted: bool = False
    waived: tuple | None = None
    """The waiver's last day, and the last login that it covers."""


def shown(loads):
    """Each enabled account of a leaver, with its last login."""
    left = loads["hr"].rows
    accounts = [row for silo in SILOS if silo in loads for row in loads[silo].rows.items()]
    return {name: login for name, (disabled, login) in accounts if left[name[1]] and not disabled}


class Model:
    def __init__(self):
        self.loads, self.findings, self.is_on, self.serial = {}, {}, True, 0

    def put(self, line, load):
        self.serial += 1
        self.loads = self.loads | {line: replace(load, serial=self.serial)}

    def evaluate(self, today):
        for finding in self.findings.values():
            if finding.waived and finding.waived[0] < today:
                finding.waived = None
                finding.state = "open" if finding.state == "waived" else finding.state
        if not self.is_on or len(self.loads) < 2:
            return
        now = shown(self.loads)
        for name, login in now.items():
            finding = self.findings.setdefault(name, Expected("open", self.loads, login))
            finding.reopened += finding.state == "fixed"
            finding.waived = finding.waived if finding.waived and login <= finding.waived[1] else None
            finding.state = "waived" if finding.waived else "open"
            finding.shown_by, finding.login, finding.fixed_by, finding.doubted = self.loads, login, None, False
        is_stale = any((today - load.day).days > STALE_DAYS for load in self.loads.values())
        for name, finding in self.findings.items():
            if name not in now and finding.state in ("open", "waived"):
                self._judge(name, finding, is_stale)

    def _judge(self, name, finding, is_stale):
        by_runs = {
            line: load for line, load in self.loads.items() if load.by_a_run and load != finding.shown_by.get(line)
        }
        finding.doubted = is_stale or name in shown(finding.shown_by | by_runs)
        if not finding.doubted:
            finding.state, finding.waived, loads = "fixed", None, finding.shown_by
            for line, later in sorted(by_runs.items(), key=lambda item: item[1].serial):
                finding.fixed_by = later.run.pk if name in shown(loads) else finding.fixed_by
                loads = loads | {line: later}

    def switch(self):
        self.is_on = not self.is_on
        for finding in self.findings.values():
            if not self.is_on and finding.state != "fixed":
                finding.state, finding.doubted = "withdrawn", False

    def table(self):
        return {name: (each.state, each.fixed_by, each.reopened) for name, each in self.findings.items()}


class Nights:
    def __init__(self, seed, clock):
        self.chance, self.clock, self.model = random.Random(seed), clock, Model()
        self.earlier = {line: [] for line in ("hr", *SILOS)}
        self.days = {}

    def load(self, line=None):
        line = line or self.chance.choice(list(self.earlier))
        if line == "hr":
            rows = {person: self.chance.random() < 0.7 for person in PEOPLE}
            text = "silo,id,active " + " ".join(f"hr,{person},{not left}" for person, left in rows.items())
        else:
            rows = {name: (self.chance.random() < 0.3, self.chance.choice([1, 1, 2, 3])) for name in SILOS[line]}
            rows = {name: row for name, row in rows.items() if name == SILOS[line][0] or self.chance.random() < 0.8}
            text = "silo,id,identity,disabled,last_login " + " ".join(
                f"{line},{name},{name[1]},{disabled},2020-01-0{login}" for name, (disabled, login) in rows.items()
            )
        is_dry = line in self.model.loads and self.chance.random() < 0.1
        run = load("identity" if line == "hr" else "account", text, line=line, dry_run=is_dry)
        if not is_dry:
            self.earlier[line].append(Load(rows, run, timezone.localdate()))
            self.model.put(line, self.earlier[line][-1])

    def roll_back(self):
        line = self.chance.choice(list(self.earlier))
        present = self.model.loads.get(line)
        if others := [each for each in self.earlier[line][-3:] if not present or each.run != present.run]:
            chosen = self.chance.choice(others)
            roll_back(chosen.run, None)
            self.model.put(line, replace(chosen, by_a_run=False))

    def clear(self):
        clear_bases(Line.objects.get(pk="erp"), None, "ledger/account")
        self.model.loads = {line: each for line, each in self.model.loads.items() if line != "erp"}

    def waive(self):
        names = [name for name, each in self.model.findings.items() if each.state in ("open", "waived")]
        chosen, until = (
            self.chance.sample(names, min(2, len(names))),
            timezone.localdate() + timedelta(self.chance.randrange(4)),
        )
        assert acting.waive(user(), findings(record_id__in=chosen), "Agreed", until) == len(chosen)
        for finding in map(self.model.findings.get, chosen):
            finding.state, finding.waived = "waived", (until, finding.login)

    def switch(self):
        switch_check(None, check("leavers"), on=not self.model.is_on)
        self.model.switch()

    def sleep(self):
        self.days[timezone.localdate()] = self.model.table()
        self.clock.pass_days(self.chance.choice([1, 1, 2]))

    def step(self, action):
        action()
        evaluate()
        self.model.evaluate(timezone.localdate())
        assert {
            each.record_id: (each.state, each.fixed_by_id, each.reopened) for each in findings()
        } == self.model.table()
        doubted = {name for name, each in self.model.findings.items() if each.doubted}
        assert {each.record_id for each in findings() if each.not_checked} == doubted


@pytest.mark.parametrize("seed", [1, 3])
def test_the_states_are_the_models_now_and_as_of_every_day(seed, clock, settings):
    settings.STALE_AFTER_DAYS = STALE_DAYS
    only("leavers")
    nights = Nights(seed, clock)
    for line in nights.earlier:
        nights.step(lambda line=line: nights.load(line))
    actions = {
        nights.load: 10,
        nights.roll_back: 4,
        nights.clear: 1,
        nights.waive: 4,
        nights.sleep: 5,
        nights.switch: 1,
    }
    for _ in range(36):
        is_off = not nights.model.is_on and nights.chance.random() < 0.4
        nights.step(nights.switch if is_off else nights.chance.choices(list(actions), list(actions.values()))[0])
    assert any(finding.reopened for finding in nights.model.findings.values())
    for day, expected in nights.days.items():
        rows = Ledger.at(day).select("SELECT id, state, fixed_by_run, reopened FROM findings").to_pylist()
        assert {row.pop("id"): tuple(row.values()) for row in rows} == expected, day
