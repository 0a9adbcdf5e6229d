"""After each fault the base is wholly old or wholly new, the status is true, and the next run needs no repair."""

import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest
from cryptography.fernet import Fernet
from django.db import connection
from django_q.models import OrmQ

from collectorweb.home import locked
from lines.models import Delivery, Run
from lines.models.stored import lock_file
from lines.runs.queue import cancel, enqueue, queue_run
from operations.models import WorkerCluster
from tests.operations.processes import Installation, descendants, eventually, is_gone, kill, parent_of, run_child
from tests.operations.support import (
    Gate,
    ago,
    delivered_titles,
    fresh,
    give,
    line_text,
    make_line,
    people,
    run_here,
    titles_in_base,
)

OLD, NEW = ["old"] * 20, ["new"] * 20


@pytest.fixture
def line(line):
    """Its base and its output have the old titles, and its input the new."""
    assert run_here(line).status == "succeeded"
    give(line, "new")
    return line


def queue(line, **variables):
    return queue_run(line, Run.Trigger.API, variables=variables)


def gate_of_next_run():
    return Gate(Run.objects.latest("pk").pk + 1)


def halted(line, place="writing"):
    """A worker's run that has come as far as `place`."""
    gate = gate_of_next_run()
    run = queue(line, chatter=place)
    gate.wait()
    return run, gate


def ended(run):
    eventually(lambda: not fresh(run).is_active)
    return run


def assert_untouched(run, status, cause=""):
    assert ended(run).status == status
    assert cause in run.error
    assert (titles_in_base(run.line), delivered_titles(run.line)) == (OLD, OLD)
    assert [file.name for file in run.folder.glob("*") if file != run.log_file] == []
    assert not run.spill.exists()


def assert_a_worker_goes_on(line):
    run = ended(queue(line))
    assert (run.status, run.summary()["changes"]["diff"]["changed"]) == ("succeeded", 20)
    eventually(lambda: run.deliveries.get().status == "delivered")
    assert (titles_in_base(line), delivered_titles(line)) == (NEW, NEW)


def test_killed_child_worker_and_cluster(installation, line):
    cluster = installation.start("qcluster")
    run, _gate = halted(line)
    assert list(run.folder.glob("base-*"))
    kill(run_child(cluster))
    assert_untouched(run, "failed", "was killed")

    run, _gate = halted(line)
    child = run_child(cluster)
    kill(parent_of(child))
    eventually(lambda: is_gone(child))
    assert_untouched(run, "failed", "stopped before it finished")

    run, _gate = halted(line)
    kill(cluster.pid, *descendants(cluster.pid))
    installation.start("qcluster")
    assert_untouched(run, "failed", "stopped before it finished")
    assert_a_worker_goes_on(line)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_the_end_of_qcluster_leaves_no_process_behind(installation, line, number):
    cluster = installation.start("qcluster")
    run, _gate = halted(line)
    family = descendants(cluster.pid)
    cluster.send_signal(number)
    eventually(lambda: all(map(is_gone, [cluster.pid, *family])))
    if number == signal.SIGTERM:
        assert (cluster.wait(), fresh(run).status, WorkerCluster.objects.count()) == (0, "failed", 0)
    assert titles_in_base(line) == OLD
    assert fresh(run).status == "failed"


def test_a_cluster_whose_idle_workers_were_killed_is_started_again(installation, line):
    cluster = installation.start("qcluster", variables={"COLLECTOR_WORKERS": "1"})
    run, gate = halted(line)
    worker = parent_of(run_child(cluster))
    cancel(run)
    gate.release()
    eventually(lambda: not OrmQ.objects.exists())
    kill(worker)
    assert ended(queue(line)).status == "succeeded"
    eventually(lambda: WorkerCluster.objects.get().restarts == 1)


def test_killed_foreground_run(installation, line):
    gate = gate_of_next_run()
    process = installation.start("run_line", "hr", "--set", "chatter=writing")
    gate.wait()
    kill(process.pid)
    run = Run.objects.latest("pk")
    assert_untouched_by_the_next(run, installation)


def assert_untouched_by_the_next(run, installation):
    assert delivered_titles(run.line) == OLD
    assert installation.run_line("hr")["changes"]["diff"]["changed"] == 20
    assert (fresh(run).status, run.commits.count(), run.deliveries.count()) == ("failed", 0, 0)
    assert (titles_in_base(run.line), delivered_titles(run.line)) == (NEW, NEW)


@contextmanager
def endless_last_statement_of_a_commit():
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TRIGGER endless AFTER UPDATE ON lines_delivery BEGIN SELECT ({endless}); END")
        yield
        cursor.execute("DROP TRIGGER endless")


def a_transaction_hangs():
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=1)) as other:
        try:
            other.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def test_a_crash_just_before_the_commit(installation, line):
    with endless_last_statement_of_a_commit():
        process = installation.start("run_line", "hr")
        eventually(lambda: Run.objects.filter(status="running").exists() and a_transaction_hangs())
        kill(process.pid)
    assert_untouched_by_the_next(Run.objects.latest("pk"), installation)


def test_a_crash_just_after_the_commit(installation, line):
    with locked(lock_file("outbox-hr")):
        process = installation.start("run_line", "hr")
        eventually(lambda: line.commits.count() == 2)
        kill(process.pid)
    run = Run.objects.latest("pk")
    assert (run.status, run.deliveries.get().status, delivered_titles(line)) == ("succeeded", "pending", OLD)
    run.deliveries.update(due_at=ago(minutes=1))
    installation.start("qcluster")
    eventually(lambda: run.deliveries.get().status == "delivered")
    assert (titles_in_base(line), delivered_titles(line)) == (NEW, NEW)


def test_a_crash_in_mid_delivery(installation, line, tmp_path):
    give(line, "new" * 5000)
    with locked(lock_file("outbox-hr")):
        process = installation.start("run_line", "hr")
        staged = eventually(Delivery.objects.filter(status="pending").first).staged
        whole = staged.rename(tmp_path / "whole")
        os.mkfifo(staged)
    with staged.open("wb", buffering=0) as pipe:
        pipe.write(whole.read_bytes()[:200_000])
        eventually(lambda: any(part.stat().st_size for part in line.uploads.glob(".*")))
        kill(process.pid)
    whole.replace(staged)
    assert delivered_titles(line) == OLD

    give(line, "new")
    installation.command("run_line", "hr")
    assert [delivery.status for delivery in Delivery.objects.all()] == ["delivered"] * 3
    assert delivered_titles(line) == NEW
    assert sorted(file.name for file in line.uploads.iterdir()) == ["hr.csv", "out.csv"]


def test_a_task_lost_and_a_task_delivered_many_times(installation, line, capfd):
    lost = queue(line)
    OrmQ.objects.all().delete()
    Run.objects.filter(pk=lost.pk).update(queued_at=ago(minutes=1))
    installation.start("qcluster")
    assert ended(lost).status == "succeeded"

    repeated, gate = halted(line)
    for run in (repeated, repeated, lost):
        enqueue(run)
    eventually(lambda: OrmQ.objects.count() == 1)
    gate.release()
    enqueue(ended(repeated))
    eventually(lambda: not OrmQ.objects.exists())
    log = capfd.readouterr().err
    for run in (lost, repeated):
        assert (fresh(run).status, run.commits.count(), run.deliveries.get().attempts) == ("succeeded", 1, 1)
        assert log.count(f"[run {run.pk} of hr]: Started.") == 1


def test_a_cancelled_run_that_does_not_listen_is_killed(installation, line):
    installation.start("qcluster")
    run, _gate = halted(line)
    waiting = queue(line)
    cancel(waiting)
    cancel(run)
    assert_untouched(run, "cancelled")
    assert (fresh(waiting).status, waiting.started_at) == ("cancelled", None)
    assert_a_worker_goes_on(line)


def test_a_run_past_the_time_limit_fails(installation, line):
    gate_of_next_run()
    installation.start("qcluster", variables={"COLLECTOR_RUN_HOURS": "0.0001"})
    assert_untouched(queue(line), "failed", "time limit of 0.0001 hours (COLLECTOR_RUN_HOURS)")


def test_a_run_past_the_memory_limit_fails(installation, line):
    # DuckDB's own limit does not count a single large value.
    query = "SELECT id, length(repeat(title, 500000000)) AS title FROM dataset"
    greedy = make_line(text=line_text("greedy").replace("path: hr.csv", f'path: hr.csv, query: "{query}"'))
    installation.start("qcluster", variables={"COLLECTOR_RUN_MEMORY_MB": "600"})
    run = ended(queue(greedy))
    assert (run.status, greedy.bases.count(), run.spill.exists()) == ("failed", 0, False)
    assert "memory limit of 600 MB (COLLECTOR_RUN_MEMORY_MB)" in run.error
    assert_a_worker_goes_on(line)


def test_two_people_approve_at_once(installation, line):
    run = run_here(line, "new", count=5)
    assert run.status == "held"
    prepare = f"from lines.runs.commit import approve, Refused\nrun = Run.objects.get(pk={run.pk})"
    step = "try: approve(run, None, 'ok'); print('approved')\nexcept Refused as error: print(error)"
    refusal = f"Run {run.pk} is not held: its status is succeeded."
    assert sorted(installation.together(prepare, step, step)) == [refusal, "approved"]
    assert (run.commits.count(), titles_in_base(line)) == (1, ["new"] * 5)


@pytest.mark.parametrize("how", ["renamed over", "rewritten"])
def test_an_input_replaced_while_it_is_read(installation, line, how):
    give(line, "new", count=50_000)
    gate = gate_of_next_run()
    process = installation.start("run_line", "hr", "--set", "chatter=reading")
    gate.wait()
    if how == "renamed over":
        (line.uploads / "hr.csv").unlink()
    give(line, "newer")
    gate.release()
    assert process.wait() == 1
    assert_untouched(Run.objects.latest("pk"), "failed", "hr.csv changed while it was read")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"old", b"new")), "is damaged"),
    ],
    ids=["missing", "emptied", "altered"],
)
def test_a_bad_snapshot_is_never_an_empty_base(installation, line, damage, cause):
    path = line.bases.get().snapshot.table().path
    whole = path.read_bytes()
    damage(path)
    outcome = installation.run_line("hr", code=1)
    assert (outcome["status"], outcome["changes"]) == ("failed", {})
    path.write_bytes(whole)
    assert_untouched(Run.objects.get(pk=outcome["run"]), "failed", cause)


def test_a_wrong_key_is_never_an_empty_base(installation):
    line = make_line(encrypt=True)
    run_here(line)
    give(line, "new")
    installation.command("run_line", "hr", code=1, variables={"COLLECTOR_MASTER_KEY": Fernet.generate_key().decode()})
    assert_untouched(Run.objects.latest("pk"), "failed", "another master key")


def test_a_file_that_cannot_grow(installation, line):
    (line.uploads / "hr.csv").write_text(
        people("new") + "".join(f"n{n},{os.urandom(500).hex()}\n" for n in range(9000))
    )
    limit = 6 << 20
    installation.command(
        "run_line", "hr", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert_untouched(Run.objects.latest("pk"), "failed", "File too large")


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("This account may not mount a small disk.")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.slow
def test_a_full_disk_under_the_database_and_the_tables(small_disk, tmp_path):
    (tmp_path / "hr.yaml").write_text(line_text())
    (tmp_path / "hr.csv").write_text(people("old"))
    file = tmp_path / "hr.yaml"
    with Installation(small_disk / "home") as installation:
        installation.run_line(file)
        (tmp_path / "hr.csv").write_text(
            people("new") + "".join(f"n{n},{os.urandom(200).hex()}\n" for n in range(2000))
        )
        for room in (0, 60_000, 500_000, 1_500_000):
            free = os.statvfs(small_disk)
            (small_disk / "ballast").write_bytes(bytes(free.f_bavail * free.f_frsize - room))
            outcome = installation.run_line(file, code=1)
            assert (outcome["status"], "is full" in outcome["error"]) == ("failed", True), outcome
            assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == people("old").split()
            (small_disk / "ballast").unlink()
        counts = installation.run_line(file)["changes"]["diff"]
        assert counts == {"new": 2000, "changed": 20, "deleted": 0, "unchanged": 0}
        statuses = installation.shell("print(*Run.objects.order_by('pk').values_list('status', flat=True))").split()
        assert (statuses[0], set(statuses[1:-1]), statuses[-1]) == ("succeeded", {"failed"}, "succeeded")
