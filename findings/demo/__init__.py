"""The nights of the ledger's demo, with the checks evaluated after each, and what people did on the days between."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User

from collectorweb.roles import Role
from findings import acting, marks, rules
from findings.checks.documents import definition_of, parse_check
from findings.demo.vpn import LINE, Vpn
from findings.evaluation import evaluate, paused
from findings.models import CheckRevision, Finding, Mark, RuleTable
from findings.models.findings import FindingQuerySet
from findings.saving import all_checks, save_check
from ledger.demo import SIGN_OFF, demo_reviewer, nights
from ledger.reading import Ledger
from lines.components.document import LineFile
from lines.demo.nights import run_on
from lines.models import Commit, Revision, Run
from lines.models.review import SignOff
from lines.runs.publishing import import_line

_OWN_CHECK = b"""
format: 1
id: no-second-factor
title: Accounts with no second factor (demo)
why: A password alone is easily stolen. No line of the demo loads this attribute, so this check shows "not checked".
what_to_do: Have the account's owner enrol a second factor.
severity: high
needs: [accounts.second_factor]
sentence: The account {login} in {silo} has no second factor.
together: accounts in {silo} have no second factor.
sql: |
  SELECT silo, id, login, identity_silo, identity
  FROM accounts
  WHERE disabled IS NOT TRUE AND second_factor IS NULL
"""
_RULES = [
    ("Enter and approve payments", "Enter invoices", "Approve payments", "One person could pay their own invoice."),
    ("Payments and servers", "Approve payments", "Administer servers", "One person could pay, and erase the trace."),
]
_TO_THE_MORNING = timedelta(hours=7)


def load() -> None:
    with paused():
        played = nights()
        night, firm = next(played)
        vpn, line = Vpn(firm, night.date()), import_line(LineFile.parse(LINE), None)
        _set_up_checks(night - timedelta(days=1))
        for day in (_first_day, _second_day, _third_day, _fourth_day):
            run = _load_and_evaluate(night, line, vpn)
            morning = night + _TO_THE_MORNING
            SignOff.objects.create(run=run, author=demo_reviewer(), comment=SIGN_OFF, at=morning)
            day(vpn, morning)
            night, _ = next(played)
        _load_and_evaluate(night, line, vpn)
        next(played, None)


def _load_and_evaluate(night: datetime, line: Revision, vpn: Vpn) -> Run:
    run = run_on(night, line, "vpn.csv", vpn.export())
    evaluate(Ledger.after(Commit.objects.get(run=run)))
    return run


def _set_up_checks(at: datetime) -> None:
    """What an editor does once. It is dated back, so that an evidence pack has it in force on every night."""
    leavers, privileged = (all_checks().get(pk=name).current.document for name in ("leavers", "new-privileged"))
    admin = User.objects.filter(groups__name=Role.ADMIN, is_active=True).order_by("pk").first()
    owned = {"owner": "user", "owner_user": admin.username} if admin else {}
    save_check(None, definition_of(leavers | owned))
    save_check(None, definition_of(privileged | owned | {"days_to_fix": 2}))
    save_check(None, parse_check(_OWN_CHECK))
    marks.mark(None, "permission", "applications", "pay-approve", "It releases money.")
    marks.mark(None, "permission", "applications", "srv-root", "It gives full control of every server.")
    rows = [{"rule": name, "access": access, "reason": why} for name, *sides, why in _RULES for access in sides]
    rules.save_rules(None, rows)
    for model in (CheckRevision, Mark, RuleTable):
        model.objects.update(created_at=at)


def _first_day(vpn: Vpn, now: datetime) -> None:
    by, in_a_quarter = demo_reviewer(), now.date() + timedelta(days=90)
    head_of_finance = Finding.objects.filter(of_check="separation-of-duties", record_id="E101")
    reason = "A made-up waiver: the head of Finance stands in for both teams, and the board sees each such payment."
    acting.waive(by, head_of_finance, reason, in_a_quarter, now=now)
    reason = "A made-up waiver: its owner is asked whether they still need it."
    acting.waive(by, _dormant(vpn, 5), reason, now.date() + timedelta(days=1), now=now)
    vpn.lock(0, 1, 2)


def _second_day(vpn: Vpn, now: datetime) -> None:
    gained = Finding.objects.filter(of_check="new-privileged")
    acting.comment(demo_reviewer(), gained, "A made-up comment: I have asked Finance who approved this.", now=now)


def _third_day(vpn: Vpn, now: datetime) -> None:
    vpn.lock(3, 4)


def _fourth_day(vpn: Vpn, now: datetime) -> None:
    """Someone unlocks an account again, and it still is not used."""
    vpn.lock(0, locked=False)
    vpn.lock(6)


def _dormant(vpn: Vpn, place: int) -> FindingQuerySet:
    return Finding.objects.filter(of_check="dormant", silo="vpn", record_id=vpn.dormant[place])
