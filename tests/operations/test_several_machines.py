"""Clusters that share a real PostgreSQL and one data folder."""

import os
import re
import signal
import uuid
from itertools import groupby, pairwise

import pytest

from tests.operations.processes import Installation, descendants, eventually, is_gone, run_child
from tests.operations.support import Gate, line_text, people

PRELUDE = """
from collectorweb.database import prepare_database
from lines.runs.queue import enqueue, queue_run
from tests.operations.support import *
prepare_database()
"""
RETITLING = """
format: 1
id: {id}
variables: {{title: ""}}
start: hr
components:
  - {{id: hr, type: csv_source, path: hr.csv}}
  - {{id: mark, type: update, actions: [{{action: add, attribute: mark, value: "{{config.title}}"}}]}}
  - {{id: diff, type: data_filter, unique: [id]}}
  - {{id: out, type: file_target, path: out.csv}}
transitions: [{{from: hr, to: mark}}, {{from: mark, to: diff}}, {{from: diff, to: out}}]
"""


class Shared(Installation):
    def __init__(self, home, server):
        self._server, self._database = server, f"test_{uuid.uuid4().hex}"
        server.execute(f"CREATE DATABASE {self._database}")
        super().__init__(home, DATABASE_URL=server.url(self._database))

    def sql(self, statement):
        return self._server.execute(statement, database=self._database)

    def cluster(self, machine, **options):
        return self.start("qcluster", variables={"COLLECTOR_MACHINE": machine}, **options)

    def outcome(self, number):
        ended = f"SELECT status, error FROM lines_run WHERE id = {number} AND finished_at IS NOT NULL"
        return eventually(lambda: self.sql(ended))[0]


@pytest.fixture
def shared(postgresql, home):
    with Shared(home, postgresql) as shared:
        yield shared


def test_two_clusters_run_each_run_once_and_one_of_a_line_at_a_time(shared, tmp_path):
    log, left_over = tmp_path / "log", shared.home / "spill/999"
    left_over.mkdir(parents=True)
    with log.open("a") as file:
        # Both find the database empty.
        for cluster in [shared.cluster(machine, stderr=file) for machine in ("north", "south")]:
            assert "started" in cluster.stdout.readline()
    eventually(lambda: len(shared.sql("SELECT id FROM operations_workercluster")) == 2)
    shared.shell(
        f"""{PRELUDE}
for number in range(10):
    line = make_line(text={RETITLING!r}.format(id=f"line-{{number}}"))
    for turn in range(5):
        enqueue(queue_run(line, "api", variables={{"title": f"turn-{{turn}}"}}))  # So each task comes twice.
"""
    )
    eventually(lambda: shared.sql("SELECT count(*) FROM lines_run WHERE finished_at IS NULL") == [(0,)], 1200)
    eventually(lambda: shared.sql("SELECT count(*) FROM lines_delivery WHERE status <> 'delivered'") == [(0,)])

    assert shared.sql("SELECT status, error, count(*) FROM lines_run GROUP BY 1, 2") == [("succeeded", "", 50)]
    assert sorted(shared.sql("SELECT DISTINCT machine FROM lines_run")) == [("north",), ("south",)]
    assert shared.sql("SELECT count(*), count(DISTINCT run_id) FROM lines_commit") == [(50, 50)]
    assert shared.sql("SELECT attempts, count(*) FROM lines_delivery GROUP BY 1") == [(1, 50)]
    assert sorted(map(int, re.findall(r"\[run (\d+) of line-\d\]: Started", log.read_text()))) == list(range(1, 51))
    assert [path.read_text().count(" started, with ") for path in shared.home.glob("runs/*/log.txt")] == [1] * 50
    assert "Traceback" not in log.read_text()
    runs = shared.sql(
        "SELECT line_id, started_at, finished_at, base_id, next_base_id, changed"
        " FROM lines_run run JOIN lines_changeset ON run_id = run.id ORDER BY line_id, run.id"
    )
    for line, of_the_line in groupby(runs, key=lambda run: run[0]):
        for (_, _, finished, _, left, _), (_, started, _, found, _, changed) in pairwise(of_the_line):
            assert (finished <= started, found, changed) == (True, left, 20)
        assert (shared.home / "uploads" / line / "out.csv").read_text().count("turn-4") == 20
    eventually(lambda: not left_over.exists())  # The clusters apply the retention by themselves.


def halted_on(shared, machine):
    """Starts a cluster, and holds its run 2, which has new titles, before the commit."""
    shared.shell(
        f"{PRELUDE}line = make_line(); run_here(line); give(line, 'new')\n"
        "queue_run(line, 'api', variables={'chatter': 'writing'})"
    )
    gate, cluster = Gate(2), shared.cluster(machine)
    gate.wait()
    return cluster, gate


def assert_the_next_run_finds_the_old_base(shared):
    assert shared.run_line("hr")["changes"]["diff"]["changed"] == 20
    assert shared.sql("SELECT run_id FROM lines_commit ORDER BY id") == [(1,), (3,)]


def test_a_machine_that_was_given_up_cannot_commit_when_it_comes_back(shared):
    north, gate = halted_on(shared, "north")
    child, frozen = run_child(north), [north.pid, *descendants(north.pid)]
    for pid in frozen:
        os.kill(pid, signal.SIGSTOP)
    shared.cluster("south")
    eventually(lambda: shared.sql("SELECT id FROM operations_workercluster WHERE machine = 'south'"))
    assert shared.sql("SELECT status FROM lines_run WHERE id = 2") == [("running",)]
    shared.sql("UPDATE lines_run SET heartbeat_at = now() - interval '3 minutes'")
    assert shared.outcome(2)[0] == "failed"
    for pid in frozen:
        os.kill(pid, signal.SIGCONT)
    gate.release()
    eventually(lambda: is_gone(child))
    assert shared.outcome(2)[0] == "failed"
    assert_the_next_run_finds_the_old_base(shared)


def test_a_run_and_its_cluster_outlive_a_restart_of_the_database(shared, postgresql):
    _north, gate = halted_on(shared, "north")
    postgresql.stop()
    postgresql.start()
    gate.release()
    assert shared.outcome(2) == ("succeeded", "")
    following = shared.shell(f"{PRELUDE}print(queue_run(Line.objects.get(), 'api').pk)")
    assert shared.outcome(int(following)) == ("succeeded", "")
    eventually(lambda: shared.sql("SELECT count(*) FROM lines_delivery WHERE status = 'delivered'") == [(3,)])


def test_two_machines_approve_or_start_a_schedule_only_once(shared):
    shared.shell(
        f"{PRELUDE}line = make_line(); run_here(line); run_here(line, 'new', count=5)\n"
        "Schedule.objects.create(line=line, cron='0 0 1 1 *', next_at=ago(minutes=1))"
    )
    prepare = "from lines.runs.commit import approve, Refused\nfrom operations.scheduling import start_due\n"
    prepare += "import lines.engine.tables\nrun = Run.objects.get(pk=2)"
    step = "try: approve(run, None, 'ok'); print('approved')\nexcept Refused as error: print(error)\nstart_due()"
    assert sorted(shared.together(prepare, step, step)) == ["Run 2 is not held: its status is succeeded.", "approved"]
    assert shared.sql("SELECT run_id FROM lines_commit ORDER BY id") == [(1,), (2,)]
    assert shared.sql("SELECT id, trigger FROM lines_run WHERE id > 2") == [(3, "schedule")]


def test_a_backup_moves_an_installation_to_postgresql_and_back(shared, tmp_path):
    (tmp_path / "hr.yaml").write_text(line_text(encrypt=True))

    def run(installation, title):
        (tmp_path / "hr.csv").write_text(people(title))
        outcome = installation.run_line(tmp_path / "hr.yaml")
        return outcome["run"], outcome["changes"]["diff"]["changed"]

    with Installation(tmp_path / "first") as first, Installation(tmp_path / "last") as last:
        run(first, "one")
        first.command("backup", tmp_path / "first.zip")
        shared.command("restore", tmp_path / "first.zip")
        assert run(shared, "two") == (2, 20)
        tight = {"COLLECTOR_KEEP_DAYS": "0", "COLLECTOR_KEEP_MIN_RUNS": "1", "COLLECTOR_KEEP_EVIDENCE_DAYS": "0"}
        shared.sql("UPDATE lines_run SET dry_run = true WHERE id = 1")  # Its report then waits for nobody.
        assert "Removed 1 run" in shared.command("apply_retention", variables=tight)
        shared.command("backup", tmp_path / "shared.zip")
        last.command("restore", tmp_path / "shared.zip")
        assert run(last, "three") == (3, 20)
