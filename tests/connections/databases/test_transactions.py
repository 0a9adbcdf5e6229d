"""A run's writes to one database or file happen together, with the deletes first."""

import pytest

from collectorweb.errors import Refused
from connections.models import Connection
from lines.models import Delivery
from lines.runs import outbox
from tests.connections.databases.support import keeping
from tests.connections.support import chain, read, run, source, stored, target
from tests.servers import PASSWORD

pytestmark = pytest.mark.usefixtures("installed")

PEOPLE = "CREATE TABLE t (id integer PRIMARY KEY, name varchar(9) NOT NULL)"


@pytest.fixture
def night(tmp_path):
    """Runs a line over the rows of F_in, and gives the status of each delivery by its component."""
    stored("F", "csv", path=str(tmp_path))

    def run_over(line, *rows, header="id,name"):
        (tmp_path / "in.csv").write_text("\n".join([header, *rows, ""]))
        done = run(line)
        assert done.status == "succeeded", done.error
        return {delivery.component: delivery.status for delivery in done.deliveries.all()}

    return run_over


@pytest.mark.parametrize("deleting", ["D_t", "E_t"])
def test_a_key_that_is_spelt_anew_keeps_its_row(database, night, deleting):
    database(PEOPLE)
    database.stored("D", "t")
    database.stored("E", "t")
    night(keeping("F_in", "D_t", deleting), "007,Bond")
    assert night(keeping("F_in", "D_t", deleting), "7,Bond") == {"upsert": "delivered", "delete": "delivered"}
    assert database.rows("t") == [(7, "Bond")]


def test_a_failure_undoes_the_writes_of_every_connection_to_the_database(database, night):
    database(PEOPLE)
    database.stored("D", "t")
    database.stored("E", "t", url=database.url.replace("127.0.0.1", "localhost").replace("mysql:", "mariadb:"))
    line = keeping("F_in", "D_t", "E_t")
    night(line, "1,Ann")
    assert night(line, "2,") == {"upsert": "pending", "delete": "pending"}
    assert database.rows("t") == [(1, "Ann")]
    errors = dict(Delivery.objects.filter(status="pending").values_list("component", "error"))
    assert errors["upsert"].startswith('The connection "D": A column that must have a value got none.')
    assert errors["delete"].startswith("It goes together with D_t (upsert), which failed.")


def test_retrying_or_discarding_one_frees_the_rest(lite, night, admin_user):
    lite(PEOPLE)
    lite.stored("D", "t")
    night(keeping("F_in", "D_t"), "1,Ann")
    night(keeping("F_in", "D_t"), "2,")
    for _ in outbox.WAITS:
        outbox.deliver_due("line", at_once=True)
    failed = Delivery.objects.filter(status="failed")
    assert failed.count() == 2
    outbox.retry(culprit := failed.get(component="upsert"))
    outbox.deliver_due("line")
    assert [delivery.attempts for delivery in failed.all()] == [6, 6]
    outbox.discard(culprit, admin_user)
    outbox.deliver_due("line")
    assert lite.rows("t") == []
    with pytest.raises(Refused):
        outbox.retry(culprit)


def test_deliveries_that_were_queued_with_the_delete_last_go_together(lite, night, monkeypatch):
    lite(PEOPLE)
    lite.stored("D", "t")
    night(keeping("F_in", "D_t"), "007,Bond")
    with monkeypatch.context() as patch:
        patch.setattr("tests.connections.support.deliver_due", lambda line: None)
        night(keeping("F_in", "D_t"), "7,Bond")
    Delivery.objects.filter(component="delete").update(id=1000)
    outbox.deliver_due("line")
    assert (lite.rows("t"), outbox.undelivered("line").count()) == ([(7, "Bond")], 0)


def test_each_login_writes_with_its_own_rights_and_the_deletes_are_still_first(postgres, night):
    postgres(PEOPLE, "DROP ROLE IF EXISTS sweeper", f"CREATE ROLE sweeper LOGIN PASSWORD '{PASSWORD}'")
    postgres("GRANT USAGE ON SCHEMA public TO sweeper", "GRANT SELECT ON t TO sweeper")
    postgres.stored("D", "t")
    postgres.stored("E", "t", url=postgres.url.replace("tester", "sweeper"))
    night(keeping("F_in", "D_t", "E_t"), "007,Bond")
    night(keeping("F_in", "D_t", "E_t"), "7,James")
    assert "The login lacks a right" in Delivery.objects.get(component="delete").error
    postgres("GRANT DELETE ON t TO sweeper")
    outbox.deliver_due("line", at_once=True)
    assert postgres.rows("t") == [(7, "James")]


def test_the_deletes_are_first_even_if_the_host_has_another_name(postgres, night):
    postgres(PEOPLE)
    postgres.stored("D", "t")
    postgres.stored("E", "t", url=postgres.url.replace("127.0.0.1", "127.1"))
    for key in ("007", "7"):
        night(keeping("F_in", "D_t", "E_t"), f"{key},Bond")
    assert postgres.rows("t") == [(7, "Bond")]


def test_another_database_is_another_transaction(lite, night, tmp_path):
    other = type(lite)(tmp_path / "other.db")
    lite(PEOPLE)
    lite.stored("D", "t")
    other.stored("E", "t")
    line = chain(source("F_in"), target("D_t", keys=["id"]), target("E_t", keys=["id"]))
    assert night(line, "1,Ann") == {"c2": "delivered", "c3": "pending"}


def test_update_changes_the_rows_that_exist_and_adds_none(database, night):
    database(PEOPLE, "INSERT INTO t VALUES (1, 'Ann')")
    database.stored("D", "t")
    night(chain(source("F_in"), target("D_t", keys=["id"], operation="update")), "01,Anna", "2,Bo")
    assert database.rows("t") == [(1, "Anna")]


@pytest.fixture(params=["csv", "excel"])
def book(request, tmp_path):
    """The connection B, which is to hold the table B_t."""
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / {"csv": "t.csv", "excel": "book.xlsx"}[request.param]
    connection = stored("B", request.param, path=str(path))
    connection.file = path
    return connection


def test_update_makes_no_file_and_adds_no_row(book, night):
    updating = chain(source("F_in"), target("B_t", keys=["id"], operation="update"))
    assert (night(updating, "1,Ann"), book.file.exists()) == ({"c2": "delivered"}, False)
    night(chain(source("F_in"), target("B_t", keys=["id"])), "1,Ann")
    night(updating, "1,Anna", "2,Bo")
    assert read(book.access(), "B_t") == [{"id": "1", "name": "Anna"}]


def test_a_file_gets_the_deletes_first(book, night):
    line = chain(source("F_in"), target("B_t", keys=["id"]), target("B_t", keys=["id"], operation="delete"))
    night(line, "1,Ann")
    assert read(book.access(), "B_t") == [{"id": "1", "name": "Ann"}]


def test_a_file_gets_all_of_a_runs_changes_or_none(book, night):
    night(chain(source("F_in"), target("B_t", keys=["id"])), "1,Ann")
    before = book.file.read_bytes()
    line = chain(source("F_in"), target("B_t", keys=["id"], operation="delete"), target("B_t", keys=["mail"]))
    assert night(line, "1,a@example.com", header="id,mail") == {"c2": "pending", "c3": "pending"}
    assert book.file.read_bytes() == before


def test_a_retried_file_goes_where_its_connection_points_now(night, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    (old / "out.csv").mkdir(parents=True)
    new.mkdir()
    share = stored("Share", "folder", path=str(old))
    line = chain(source("F_in"), {"type": "file_target", "connection": "Share", "path": "out.csv"})
    assert night(line, "1,Ann") == {"c2": "pending"}
    share.put_settings({"path": str(new)})
    share.deactivation = 2
    share.save()
    outbox.deliver_due("line", at_once=True)
    assert "fulfill is deactivated" in Delivery.objects.get().error
    Connection.objects.update(deactivation=0)
    outbox.deliver_due("line", at_once=True)
    assert (new / "out.csv").read_text() == "id,name\n1,Ann\n"
