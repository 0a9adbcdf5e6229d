"""A locked table holds no worker for long, and the status page and the health route say who waits for it."""

import threading
from contextlib import closing, contextmanager

import pytest
from django.db import connection
from django.utils import timezone

from collectorweb.models import Token
from lines.models import Delivery
from lines.runs.outbox import deliver_due
from tests.connections.support import chain, run, source, stored, target
from tests.operations.processes import eventually


@pytest.fixture(autouse=True)
def files(installed, tmp_path):
    (tmp_path / "in.csv").write_text("id,name\n1,Ann\n")
    stored("F", "csv", path=str(tmp_path))


def writing(table, id="line"):
    return chain(source("F_in"), target(table, keys=["id"]), id=id)


def causes(client, **headers):
    return {(each["what"], each["for"]): each for each in client.get("/health/", headers=headers).json()["waiting"]}


@pytest.mark.parametrize("locked", ["table", "row"])
def test_a_delivery_gives_up_its_wait_for_a_lock_and_comes_again(database, client, locked):
    database("CREATE TABLE t (id integer PRIMARY KEY, name text)", "INSERT INTO t VALUES (1, 'old')")
    database.stored("D", "t", lock_timeout=1)
    with database.locking("t") if locked == "table" else database.holding("UPDATE t SET name = 'theirs'"):
        delivery = run(writing("D_t")).deliveries.get()
    assert (delivery.status, delivery.waits_for) == ("pending", "lock"), delivery.error
    assert "Another program keeps the data locked" in delivery.error
    assert list(causes(client)) == [("delivery", "lock")]
    Delivery.objects.update(due_at=timezone.now())
    deliver_due("line")
    assert (database.rows("t"), causes(client)) == ([(1, "Ann")], {})


@contextmanager
def a_worker_stuck_on(database, line, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tests.connections.support.deliver_due", lambda line: None)
        run(line)

    def work():
        with closing(connection):
            deliver_due(line["id"])

    worker = threading.Thread(target=work)
    try:
        with database.locking("t"):
            worker.start()
            eventually(Delivery.objects.filter(waits_for="answer").exists)
            yield
    finally:
        worker.join()


def test_one_database_holds_only_its_share_of_the_workers(postgres, lite, client, signed_in, monkeypatch):
    for database, identifier in ((postgres, "D"), (postgres, "E"), (lite, "Other")):
        database("CREATE TABLE IF NOT EXISTS t (id integer PRIMARY KEY, name text)")
        database.stored(identifier, "t", lock_timeout=100)
    admin = signed_in("admin")
    with a_worker_stuck_on(postgres, writing("D_t", "stuck"), monkeypatch):
        again, second, other = (
            run(writing(table, line)).deliveries.get()
            for table, line in (("D_t", "stuck"), ("E_t", "second"), ("Other_t", "other"))
        )
        assert [(each.attempts, each.waits_for) for each in (again, second)] == [(0, ""), (0, "turn")]
        assert other.status == "delivered"

        page = admin.get("/status/").text
        assert "Waits for an answer from the connection &quot;D&quot;" in page
        assert "with 1 more output of the line" in page
        assert "Waits for its turn at the connection &quot;E&quot;" in page
        assert "Other deliveries to the same system go first" in admin.get(second.run.get_absolute_url()).text
        assert set(causes(client)) == {("delivery", "answer"), ("delivery", "turn")}
        for stranger, headers in ((client, {}), (signed_in("editor"), {}), (client, {"Authorization": "Bearer x"})):
            assert "items" not in causes(stranger, **headers)["delivery", "turn"]
        bearer = f"Bearer {Token.issue(admin.user, 'monitor')}"
        [named] = causes(client, Authorization=bearer)["delivery", "turn"]["items"]
        assert (named["line"], named["to"]) == ("second", "E_t (upsert)")
    deliver_due("second")
    assert set(Delivery.objects.values_list("status", "waits_for")) == {("delivered", "")}


def test_more_workers_give_a_database_more_of_them(postgres, settings, monkeypatch):
    settings.WORKERS = 4
    postgres(*(f"CREATE TABLE {name} (id integer PRIMARY KEY, name text)" for name in "tu"))
    postgres.stored("D", "t", "u", lock_timeout=100)
    with a_worker_stuck_on(postgres, writing("D_t", "stuck"), monkeypatch):
        assert run(writing("D_u")).deliveries.get().status == "delivered"


def test_a_failure_waits_for_the_next_attempt_and_then_for_a_person(lite, client):
    lite.stored("D", "t")
    run(writing("D_t"))
    assert list(causes(client)) == [("delivery", "retry")]
    for _ in range(4):
        deliver_due("line", at_once=True)
    assert list(causes(client)) == [("delivery", "person")]


def test_a_queued_run_waits_for_a_worker_or_for_the_run_before_it(client):
    done = run(chain(source("F_in")))
    done.line.runs.create(revision=done.revision)
    assert list(causes(client)) == [("run", "worker")]
    done.line.runs.filter(pk=done.pk).update(status="running")
    assert list(causes(client)) == [("run", "run")]
