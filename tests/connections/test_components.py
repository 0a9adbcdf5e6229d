import hashlib

import pytest

from lines.components.document import definition_of
from lines.engine.errors import InvalidLine
from lines.models import Delivery
from lines.runs.checking import check
from lines.runs.commit import approve
from lines.runs.host import StoredHost
from lines.runs.outbox import deliver_due
from tests.connections.support import chain, ldap_settings, people, publish, run, source, sqlite, stored, target
from tests.servers import Slapd

pytestmark = pytest.mark.usefixtures("installed")

DAY_LATER = {"type": "TransformDate", "column": "until", "added_days": 1, "max_year": 2100}


@pytest.fixture
def files(tmp_path):
    """The folder of the CSV connection F."""
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "in.csv").write_text("id,name,until\n1,Ada,2024-02-28\n2,Bo,9999-12-31\n")
    stored("F", "csv", path=str(folder))
    return folder


@pytest.fixture
def database(tmp_path):
    """The file of the SQL connection D, which shifts `until`."""
    path = tmp_path / "d.db"
    sqlite(path, "CREATE TABLE t (id TEXT, name TEXT, until DATE)", "INSERT INTO t VALUES ('2', 'old', NULL)")
    stored("D", "sql", DAY_LATER, url=f"sqlite:///{path}", tables=[{"name": "t", "table": "t"}])
    return path


def rows(path):
    return sqlite(path, "SELECT * FROM t ORDER BY id")


def test_a_file_table_is_recorded_as_an_input(files):
    done = run(chain(source("f_in", attributes=[{"name": "number", "column": "ID", "type": "Number"}], limit=1)))
    assert done.output == [{"number": 1, "name": "Ada", "until": "2024-02-28"}]
    assert done.inputs[0]["sha256"] == hashlib.sha256((files / "in.csv").read_bytes()).hexdigest()


def test_sql_values_are_exact_text_unless_declared(postgresql):
    query = "SELECT 9007199254740993 AS big, 1.50 AS price, 2.5 AS rate, DATE '2024-04-03' AS day, ' x ' AS padded"
    stored("P", "sql", url=postgresql.url(), tables=[{"name": "q", "query": query}])
    declared = [{"name": "rate", "type": "Number"}, {"name": "day", "type": "Date", "format": "dd/MM/yyyy"}]
    done = run(chain(source("P_q", attributes=declared, decimal_mark=",", thousands_mark=".")))
    assert done.output == [
        {"big": "9007199254740993", "price": "1.50", "rate": 2.5, "day": "2024-04-03T00:00:00Z", "padded": " x "}
    ]


def test_a_directory_is_a_sparse_source():
    with Slapd(people(2)) as slapd:
        stored("L", "ldap", **ldap_settings(slapd))
        done = run(
            chain(source("L_people", attributes=[{"name": "UID"}, {"name": "mail"}], sort=[{"attribute": "UID"}]))
        )
    assert done.output[1] == {
        "dn": f"uid=u1,{Slapd.BASE}",
        "objectclass": ["inetOrgPerson"],
        "UID": "u1",
        "cn": ["User 1"],
        "sn": ["S1"],
    }


def test_an_uncached_join_reads_a_table_for_each_record(files, database):
    line = chain(source("F_in"), {"type": "join", "secondary": "d", "cache": False})
    line["components"][1]["attributes"] = [{"from": "name", "to": "was"}]
    line["components"].append({"id": "d", **source("D_t", query="SELECT * FROM dataset WHERE id = param.id")})
    line["transitions"].append({"from": "d", "to": "c2"})
    assert [record.get("was") for record in run(line).output] == [None, "old"]


@pytest.mark.parametrize(
    ("component", "message"),
    [
        (source("F_on"), 'no table "F_on". Did you mean "F_in"?'),
        (source("F_in") | {"table": "in"}, 'Did you mean "F_in"?'),
        (source("Nope_in"), "no such connection"),
        (source("F_in", attributes=[{"name": "mail"}]), 'no column "mail"'),
        ({"type": "csv_source", "connection": "F", "path": "in.csv"}, "It has tables, not files"),
    ],
)
def test_what_cannot_be_read_fails_the_run(files, component, message):
    failed = run(chain(component))
    assert failed.status == "failed"
    assert 'Component "c1"' in failed.error
    assert message in failed.error


def test_file_components_use_a_folder_connection(files):
    stored("Share", "folder", path=str(files))
    reading = {"type": "csv_source", "connection": "share", "path": "in.csv", "limit": 1}
    run(chain(reading, {"type": "file_target", "connection": "Share", "path": "out/a.csv"}))
    assert (files / "out/a.csv").read_text() == "id,name,until\n1,Ada,2024-02-28\n"


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("upsert", [("1", "Ada", "2024-02-27"), ("2", "Bo", "9999-12-31"), ("3", "kept", None)]),
        ("delete", [("3", "kept", None)]),
        ("replace", [("1", "Ada", "2024-02-27"), ("2", "Bo", "9999-12-31")]),
    ],
)
@pytest.mark.parametrize("declared", [[], [{"name": "until", "type": "Date"}]])
def test_writing_takes_the_days_off_and_is_safe_to_repeat(files, database, operation, expected, declared):
    sqlite(database, "INSERT INTO t VALUES ('3', 'kept', NULL)")
    writing = target("D_t", operation=operation, keys=["id"])
    for _ in range(2):
        done = run(chain(source("F_in", attributes=declared), writing, time_zone="America/Lima"))
        assert [(each.status, each.records) for each in done.deliveries.all()] == [("delivered", 2)]
        assert rows(database) == expected
        assert not list(done.folder.glob("output*"))


def test_columns_are_renamed_and_formatted(files):
    columns = [{"attribute": "id", "column": "No"}, {"attribute": "until", "format": "dd.MM.yyyy"}]
    reading = source("F_in", attributes=[{"name": "until", "type": "Date"}])
    run(chain(reading, target("F_out", keys=["id"], columns=columns)))
    assert (files / "out.csv").read_text() == "No,until\n1,28.02.2024\n2,31.12.9999\n"


def test_deleted_records_delete_their_rows_once_the_run_is_approved(files, database):
    diff = {"type": "data_filter", "unique": ["id"], "encrypt": True}
    line = chain(source("F_in"), diff, target("D_t", operation="delete", keys=["id"]), carries="deleted")
    assert not run(line).deliveries.exists()
    (files / "in.csv").write_text("id,name,until\n7,Cy,\n")
    held = run(line)
    assert (held.status, len(rows(database))) == ("held", 1)
    assert held.deliveries.get().staged.read_bytes().startswith(b"PARE")
    approve(held, None, "They left.")
    deliver_due("line")
    assert rows(database) == []


def test_a_dry_run_writes_nothing(files, database):
    assert run(chain(source("F_in"), target("D_t", operation="replace")), dry_run=True).status == "succeeded"
    assert rows(database) == [("2", "old", None)]


def test_a_failed_delivery_holds_back_later_ones_until_it_is_mended(files, database):
    sqlite(database, "ALTER TABLE t RENAME TO away")
    line = chain(source("F_in"), target("D_t", keys=["id"]))
    first = run(line).deliveries.get()
    assert (first.status, first.attempts) == ("pending", 1)
    assert first.error.startswith('The connection "D": The database has no table "t".')
    (files / "in.csv").write_text("id,name,until\n1,Later,\n")
    assert run(line).deliveries.get().attempts == 0
    sqlite(database, "ALTER TABLE away RENAME TO t")
    deliver_due("line", at_once=True)
    assert rows(database) == [("1", "Later", None), ("2", "Bo", "9999-12-31")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,until\n1,\n,2024-01-01\n", 'in.csv, line 3: "id" is empty'),
        ("id,until\n1,\n2,soon\n", "in.csv, line 3: The days cannot be taken off until"),
    ],
)
def test_a_record_that_could_never_be_written_fails_the_run(files, database, text, message):
    (files / "in.csv").write_text(text)
    failed = run(chain(source("F_in"), target("D_t", keys=["id"])))
    assert message in failed.error
    assert not Delivery.objects.exists()


@pytest.mark.parametrize(
    ("writing", "message"),
    [
        (target("F_out"), "To upsert, name the attributes"),
        (target("F_out", keys=["id"], columns=[{"attribute": "name"}]), '"id" is not among the columns'),
        (target("F_out", keys=["id", "id"]), "is there twice"),
        (target("f_in", operation="replace"), '"c1" reads f_in'),
    ],
)
def test_a_target_that_cannot_work_is_not_published(writing, message):
    with pytest.raises(InvalidLine, match=message):
        publish(chain(source("F_in"), writing))


def test_replace_is_refused_on_a_table_that_a_later_join_reads(files, database):
    join = {"type": "join", "secondary": "d", "keys": [{"main": "id", "secondary": "id"}]}
    line = chain(source("F_in"), target("D_t", operation="replace"), join)
    line["components"].append({"id": "d", **source("D_t")})
    line["transitions"].append({"from": "d", "to": "c3"})
    assert '"d" reads D_t' in run(line).error


def test_replace_is_refused_twice_and_behind_a_where_value(files):
    twice = chain(source("F_in"), target("F_out", operation="replace"), target("F_out", operation="replace"))
    assert '"c2" also replaces F_out' in run(twice).error
    stored("W", "csv", {"type": "WhereValue", "column": "id", "value": "1"}, path=str(files))
    assert "WhereValue hides some rows" in run(chain(source("F_in"), target("W_out", operation="replace"))).error
    assert not (files / "out.csv").exists()


def test_a_deactivated_fulfill_warns_in_a_check_and_fails_a_run(files):
    stored("R", "csv", deactivation=2, path=str(files))
    line = chain(source("R_in"), target("R_out", keys=["id"]))
    [problem] = check(definition_of(line), StoredHost("line", None)).problems
    assert problem.warning
    assert "fulfill is deactivated" in problem.message
    assert "fulfill is deactivated" in run(line).error
