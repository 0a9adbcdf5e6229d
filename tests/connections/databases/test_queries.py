"""Only a run or a preview sets a server to work, and that work ends with it."""

import threading
from contextlib import closing

import pytest
from django.db import connection

from connections.errors import AccessError, LockedError
from connections.tables import Reading
from lines.components.document import definition_of
from lines.models import Run
from lines.runs.checking import check
from lines.runs.host import StoredHost
from lines.runs.queue import cancel
from tests.connections.support import chain, read, run, source
from tests.operations.processes import eventually

ENDLESS = {
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) AS slow FROM n",
    "postgresql": "SELECT pg_sleep(60)::text AS slow",
    # Unlike sleep(), this does not notice that its client has gone.
    "mariadb": "SELECT benchmark(200000000, md5('x')) AS slow",
}
MANY = {
    "postgresql": "SELECT generate_series(1, 1000000000000) AS n",
    "mariadb": "SELECT seq FROM seq_1_to_10000000000",
}


def querying(database, query, **settings):
    database.stored("D", tables=[{"name": "q", "query": query}], timeout=20, **settings)


@pytest.mark.parametrize("form", ["{}", "-- Slow.\n{} ORDER BY 1 LIMIT 5; -- The end."])
def test_a_check_learns_the_columns_without_running_the_query(database, installed, form):
    querying(database, form.format(ENDLESS[database.name]), connect_timeout=2)
    plan = check(definition_of(chain(source("D_q"))), StoredHost("line", None))
    assert (plan.problems, list(plan.steps["c1"].outgoing.names)) == ([], ["slow"])


def test_a_run_that_cannot_start_does_not_query(database, installed):
    querying(database, ENDLESS[database.name])
    assert 'has no column "mail"' in run(chain(source("D_q", attributes=[{"name": "mail"}]))).error


def test_no_connection_is_held_until_the_rows_are_wanted(server):
    with closing(server.query(ENDLESS[server.name], timeout=20).read("C_q", Reading())):
        eventually(lambda: not server.sessions())


def test_what_cannot_be_described_is_run_only_by_a_run(maria, installed):
    maria("CREATE PROCEDURE staff() SELECT 1 AS id")
    querying(maria, "CALL staff()")
    [problem] = check(definition_of(chain(source("D_q"))), StoredHost("line", None)).problems
    assert (problem.warning, "known only once it runs" in problem.message) == (True, True)
    assert run(chain(source("D_q"))).output == [{"id": "1"}]


def test_a_long_expression_keeps_its_name(maria):
    expression = f"concat('{'a' * 70}')"
    assert read(maria.query(f"SELECT {expression}"), "C_q") == [{expression: "a" * 70}]


def test_a_check_does_not_wait_long_for_a_locked_table(database, monkeypatch):
    monkeypatch.setattr("connections.drivers.sql_reading._CHECK_LOCK_SECONDS", 1)
    database("CREATE TABLE t (id integer)")
    with database.locking("t"), pytest.raises(LockedError):
        database.tables("t").read("C_t", Reading(columns_only=True))


def test_cancelling_a_run_stops_the_server(server, installed):
    querying(server, ENDLESS[server.name])

    def cancel_it():
        with closing(connection):
            eventually(lambda: any(each.startswith(("SELECT benchmark", "COPY")) for each in server.sessions()), 30)
            cancel(Run.objects.get())

    thread = threading.Thread(target=cancel_it)
    thread.start()
    done = run(chain(source("D_q")))
    thread.join()
    assert (done.status, done.error) == ("cancelled", "")
    eventually(lambda: not server.sessions(), 10)


def test_cancelling_interrupts_sqlite(lite):
    cancelled = threading.Event()
    with closing(lite.query(ENDLESS["sqlite"]).read("C_q", Reading(cancel=cancelled))) as table:
        cancelled.set()
        with pytest.raises(AccessError, match="cancelled"):
            list(table.reader)


def test_a_time_out_stops_the_server(server):
    with pytest.raises(AccessError, match="did not answer within 1 s"):
        read(server.query(ENDLESS[server.name], timeout=1), "C_q")
    eventually(lambda: not server.sessions(), 10)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_read_that_ends_early_leaves_the_rest_and_the_server(server, installed):
    querying(server, MANY[server.name])
    assert len(run(chain(source("D_q", limit=3))).output) == 3
    assert all(finding.good for finding in server.query(MANY[server.name]).test())
    eventually(lambda: not server.sessions(), 10)
