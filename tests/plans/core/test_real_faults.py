"""Real processes and a real OpenLDAP server, each of which is killed half way."""

import signal

import pytest
from django.core.management import call_command
from django.db import connection

from lines.models import Run
from lines.runs.queue import queue_run
from plans import review
from plans.models import Plan
from plans.reading import operations_table
from plans.storage.journal import Journal
from plans.undo import undo
from tests.connections.directories.site import Site, ldif
from tests.connections.support import stored
from tests.operations.processes import Installation, eventually
from tests.plans.core.support import approve, fresh, give, make_line, night, work
from tests.servers import WritableSlapd

PEOPLE = {f"p{number}": "gone" for number in range(300)}
"""More than one batch."""
LINE = """
format: 1
id: hr
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: diff, type: data_filter, unique: [id], encrypt: true}
  - id: out
    type: ldap_target
    connection: Corp
    entry: "cn={dataset.id},PEOPLE"
    actions: [{action: set, values: {title: "{dataset.title}"}}]
transitions: [{from: hr, to: diff}, {from: diff, to: out, carries: new_or_changed}]
"""
KILLED_AT = """
import os, signal
from plans.applying.worker import apply_due
from plans.storage.journal import Journal
step = Journal.{step}
def dying(journal, items):
    if {after}:
        step(journal, items)
    os.kill(os.getpid(), signal.SIGKILL)
Journal.{step} = dying
apply_due("Corp")
"""


@pytest.fixture(scope="module")
def slapd():
    with WritableSlapd() as server:
        yield server


@pytest.fixture
def site(slapd, transactional_db, home):
    site = Site(slapd)
    entries = (ldif(f"cn={name},{site.people}", objectClass="inetOrgPerson", sn=name, title="clerk") for name in PEOPLE)
    slapd.change("".join(entries))
    stored("Corp", "ldap", **site.settings())
    site.line = make_line(text=LINE.replace("PEOPLE", site.people))
    return site


@pytest.fixture
def installation(transactional_db, home, settings):
    database = f"sqlite:///{connection.settings_dict['NAME']}"
    with Installation(home, DATABASE_URL=database, SECRET_KEY=settings.SECRET_KEY, COLLECTOR_WORKERS="1") as made:
        yield made


def last_writes(site):
    """Of the entries that have been changed. The server gives an entry a new number with each write."""
    found = site.server.tool("ldapsearch", "-LLL", "-b", site.people, "(title=gone)", "entryCSN")
    return {line for line in found.splitlines() if line.startswith("entryCSN")}


def test_after_kills_before_and_after_recording_a_worker_carries_on_by_itself(site, installation):
    first_state, plan = site.state(), night(site.line, **PEOPLE)
    review.approve(plan, None, plan.version)
    seen = []
    for step, after in [("sending", True), ("outcomes", False), ("outcomes", True)]:
        code = KILLED_AT.format(step=step, after=after)
        installation.command("shell", "--verbosity=0", "--command", code, code=-signal.SIGKILL)
        recorded = operations_table(fresh(plan))["status"].to_pylist().count("done")
        seen.append((plan.state, recorded, last_writes(site)))
    assert [(state, recorded, len(written)) for state, recorded, written in seen] == [
        ("applying", 0, 0),
        ("applying", 0, 250),
        ("applying", 250, 250),
    ]
    installation.start("qcluster")
    eventually(lambda: not fresh(plan).is_active)
    assert (plan.state, plan.counts, len(last_writes(site))) == ("applied", {"done": 300}, 300)
    assert seen[1][2] < last_writes(site)

    reverse = undo(plan, None)
    review.approve(reverse, None, reverse.version)
    eventually(lambda: not fresh(reverse).is_active)
    assert site.state() == first_state

    give(site.line, PEOPLE | {"p0": "chief"})
    run = queue_run(site.line, Run.Trigger.PAGE)
    assert eventually(run.plans.first).counts == {"pending": 1}


def test_a_server_that_stops_half_way(site, monkeypatch):
    plan, sending, batches = night(site.line, **PEOPLE), Journal.sending, []

    def stop_before_the_second(journal, positions):
        batches.append(positions)
        sending(journal, positions)
        if len(batches) == 2:
            site.server.stop()

    monkeypatch.setattr(Journal, "sending", stop_before_the_second)
    try:
        assert (approve(plan).state, plan.counts) == ("approved", {"done": 250, "pending": 50})
        assert (work(plan, at_once=True).attempts, 'The connection "Corp"' in plan.error) == (2, True)
    finally:
        site.server.start()
    before = last_writes(site)
    assert (work(plan, at_once=True).state, plan.counts, plan.error) == ("applied", {"done": 300}, "")
    assert before < last_writes(site)


def test_of_two_approvals_at_once_one_counts_and_a_restored_one_stays_stopped(site, installation, tmp_path):
    plan = night(site.line, p0="gone")
    prepare = "from plans import review; from plans.models import Plan; plan = Plan.objects.get()"
    step = "try: review.approve(plan, None, 1)\nexcept review.Refused as error: print(error)"
    said = sorted(installation.together(prepare, step, step))
    assert said == ["", f"Plan {plan.pk} was approved already, by the command line."]
    call_command("backup", tmp_path / "backup.zip")
    assert work(Plan.objects.get()).state == "applied"
    written = last_writes(site)
    with Installation(tmp_path / "elsewhere") as elsewhere:
        elsewhere.command("restore", tmp_path / "backup.zip")
        assert "may have been applied since" in elsewhere.command("show_plan", plan.pk)
        assert "1 already so" in elsewhere.command("apply_plan", plan.pk)
    assert last_writes(site) == written
