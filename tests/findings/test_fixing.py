"""Fix, on a real directory. Runs and plans are carried out in this process, and signals are sent as in a worker."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from collectorweb.errors import Refused
from connections.models import Connection
from findings import acting
from findings.fixing import receivers
from findings.fixing.handing import hand_over, why_not_fix
from findings.models import Handover, Progress
from findings.saving import switch_check
from lines.components.document import LineFile
from lines.models import Line, Run
from lines.runs.claim import claim
from lines.runs.execution import Execution
from lines.runs.outbox import deliver_due
from lines.runs.publishing import import_line
from lines.starters.catalogue import find_starter
from plans import review
from plans.applying.worker import apply_due
from plans.models import Plan
from plans.reading import operations_table
from tests.connections.directories.site import Site
from tests.connections.support import stored
from tests.findings.support import check, findings, only, tune, user
from tests.ledger.directories.support import night, on_connection
from tests.ledger.support import load, publish
from tests.servers import WritableSlapd
from tests.web_servers import WebServer


@pytest.fixture(scope="module")
def slapd():
    with WritableSlapd() as server:
        yield server


class Firm:
    """Ann and Bob have left, and their accounts are enabled."""

    def __init__(self, slapd):
        self.site = site = Site(slapd)
        self.dns = {name: site.person(name) for name in ("Ann", "Bob")}
        for name, dn in self.dns.items():
            site.modify(dn, "replace", "employeeNumber", name)
        only("leavers")
        load("identity", "id,end Ann,2020-01-31 Bob,2020-01-31")
        servers = [{"host": slapd.host, "port": slapd.tls_port, "base_dn": site.top}]
        self.directory = on_connection("ldap", site.settings() | {"servers": servers}, "active-directory")
        night(self.directory)
        import_line(LineFile.parse(find_starter("fix-by-disabling").text_for("fix", "Corp").encode()), None)
        tune("leavers", fix_line="fix")

    def chosen(self, *names):
        return findings(identity__in=names)

    def fix(self, *names):
        [fix] = hand_over(user(), self.chosen(*names))
        return carried_out(fix.run)

    def disabled(self):
        return [name for name, dn in self.dns.items() if self.site.is_disabled(dn)]


@pytest.fixture
def firm(slapd, transactional_db, home):
    return Firm(slapd)


def carried_out(run):
    assert claim(run)
    Execution(run).carry_out()
    deliver_due(run.line_id)
    run.refresh_from_db()
    return run


def approve(run):
    plan = run.plans.get()
    review.approve(plan, user(), plan.version)
    apply_due(plan.connection)


def progress():
    return dict(Handover.objects.filter(is_current=True).values_list("finding__identity", "progress"))


def planned(run):
    return {row["name"]: row["status"] for row in operations_table(run.plans.get()).to_pylist()}


def test_a_finding_stays_open_until_a_load_shows_what_its_plan_did(firm):
    [fix] = hand_over(user(), firm.chosen("Ann"))
    assert progress() == {"Ann": Progress.RUNNING}
    with pytest.raises(Refused, match="on their way already"):
        hand_over(user("other"), firm.chosen("Ann"))

    run = carried_out(fix.run)
    assert (planned(run), progress()) == ({"Ann": "pending"}, {"Ann": Progress.WAITING})

    approve(run)
    load("identity", "id,end Ann,2020-01-31 Bob,2020-01-31 Cy,")
    assert (firm.disabled(), progress()) == (["Ann"], {"Ann": Progress.APPLIED})
    assert firm.chosen("Ann").get().state == "open"

    proof = night(firm.directory)
    ann = firm.chosen("Ann").get()
    assert (ann.state, ann.fixed_by, ann.handovers.get().plan_number) == ("fixed", proof, run.plans.get().pk)

    firm.site.modify(firm.dns["Ann"], "delete", "pwdAccountLockedTime", "000001010000Z")
    night(firm.directory)
    assert (firm.chosen("Ann").get().state, progress()) == ("open", {})


def test_a_change_that_was_taken_back_is_applied_but_still_there_and_can_be_made_again(firm):
    approve(firm.fix("Ann"))
    firm.site.modify(firm.dns["Ann"], "delete", "pwdAccountLockedTime", "000001010000Z")

    later = night(firm.directory)
    assert progress() == {"Ann": Progress.STILL_THERE}
    assert f"Run {later.pk} loaded the ledger afterwards" in Handover.objects.get().words

    assert planned(firm.fix("Bob")) == {"Bob": "pending"}
    approve(firm.fix("Ann"))
    assert (firm.disabled(), progress()) == (["Ann", "Bob"], dict.fromkeys(["Ann", "Bob"], Progress.APPLIED))


def test_a_finding_that_is_waived_leaves_the_plan_that_waits(firm):
    run = firm.fix("Ann", "Bob")

    acting.waive(user(), firm.chosen("Bob"), "He stays on.", timezone.localdate() + timedelta(7))

    assert planned(run) == {"Ann": "pending", "Bob": "dismissed"}
    approve(run)
    assert (firm.disabled(), progress()) == (["Ann"], {"Ann": Progress.APPLIED, "Bob": Progress.DROPPED})


def test_what_failed_or_was_rejected_says_why_and_comes_up_again(firm):
    connection = Connection.objects.get()
    Connection.objects.update(settings=connection.settings | {"allow_changes": False})
    failed = firm.fix("Ann")
    assert progress() == {"Ann": Progress.NOT_APPLIED}
    assert Handover.objects.get().words == f"Run {failed.pk} failed. {failed.error}"
    connection.save()

    run = firm.fix("Bob")
    assert planned(run) == {"Ann": "pending", "Bob": "pending"}

    review.reject(run.plans.get(), user(), "Not today.")
    assert set(progress().values()) == {Progress.NOT_APPLIED}

    switch_check(None, check("leavers"), on=False)
    assert set(progress().values()) == {Progress.DROPPED}
    assert (Plan.objects.get(is_current=True).owed, firm.disabled()) == (0, [])


def test_an_account_that_is_disabled_already_needs_no_operation_and_a_lost_signal_is_made_up_for(firm):
    firm.site.modify(firm.dns["Ann"], "add", "pwdAccountLockedTime", "000001010000Z")
    firm.fix("Ann")
    assert progress() == {"Ann": Progress.NO_CHANGE}

    Handover.objects.update(progress=Progress.RUNNING)
    receivers.catch_up(timezone.now())
    assert progress() == {"Ann": Progress.NO_CHANGE}


@pytest.fixture
def leaver(transactional_db, home):
    only("leavers")
    load("identity", "id,end P1,2020-01-31")
    load("account", "id,login,identity 7,ann,P1")
    return findings()


def test_a_line_that_writes_a_file_gets_each_finding_once(leaver):
    columns = [{"attribute": name} for name in ("finding", "check", "id", "login", "link")]
    publish("list", [{"type": "finding_source"}, {"type": "file_target", "path": "to-do.csv", "columns": columns}])
    tune("leavers", fix_line="list")

    run = carried_out(hand_over(user(), leaver)[0].run)

    number = leaver.get().pk
    assert re.fullmatch(
        rf"{number},leavers,7,ann,http\S+/{number}/", (run.line.uploads / "to-do.csv").read_text().split()[1]
    )
    assert progress() == {"P1": Progress.PASSED_ON}
    assert carried_out(Run.objects.create(line=run.line, revision=run.revision)).records == 0


def test_a_check_whose_line_cannot_fix_says_what_to_do(leaver):
    def why():
        with pytest.raises(Refused) as refusal:
            hand_over(user(), leaver)
        assert why_not_fix(check("leavers")) == str(refusal.value)
        return str(refusal.value)

    assert "names no line" in why()
    tune("leavers", fix_line="account")
    assert "does not start with a Findings source" in why()
    target = {"type": "ldap_target", "connection": "Corp", "entry": "{dataset.id}", "actions": [{"action": "disable"}]}
    publish("account", [{"type": "finding_source"}, target])
    assert 'must be the attribute "finding"' in why()
    Line.objects.filter(pk="account").update(archived=True)
    assert "archived" in why()
    assert not Handover.objects.exists()


def test_the_manual_s_line_opens_one_ticket_for_a_finding_and_another_when_it_comes_back(leaver):
    manual = (Path(__file__).parents[2] / "docs/fixing.md").read_text()
    operation = {"name": "open_ticket", "path": "tickets", "body": '{"subject": "Close {login} of {number}"}'}
    with WebServer(lambda asked: {}) as desk:
        stored("Desk", "http", **desk.settings(allow_changes=True, operations=[operation]))
        import_line(LineFile.parse(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1].encode()), None)
        tune("leavers", fix_line="fix-by-ticket")

        approve(carried_out(hand_over(user(), leaver)[0].run))
        assert progress() == {"P1": Progress.APPLIED}
        carried_out(hand_over(user(), leaver)[0].run)
        assert progress() == {"P1": Progress.NO_CHANGE}
        assert [asked.json for asked in desk.asked] == [{"subject": "Close ann of P1"}]

        for disabled in ("yes", "no"):
            load("account", f"id,login,identity,disabled 7,ann,P1,{disabled}")
        approve(carried_out(hand_over(user(), leaver)[0].run))
        assert len(desk.asked) == 2
