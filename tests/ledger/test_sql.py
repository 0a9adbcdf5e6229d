"""The views, and people's own queries on them: in a line, on the page and through the API."""

import io
import json

import pytest
from openpyxl import load_workbook

from ledger.asking import sandbox
from ledger.asking.confined import Confined, QueryFault
from ledger.asking.examples import EXAMPLES
from ledger.asking.statements import prepared
from ledger.models import SavedQuery
from ledger.sql_views import describe_views
from lines.components.document import InvalidLine
from tests.ledger.support import evidence, ledger, load, march, publish, rows_of, run, target, text_of

pytestmark = pytest.mark.usefixtures("db", "home")
PAGE, API = "/ledger/query/", "/api/ledger/query/"


@pytest.fixture
def accounts():
    load("account", "id,login,last_login 1,ann,2024-02-01 2,bob,", at=march(1))
    load("account", "id,login,last_login 1,ann,2024-02-01 2,bob, 3,cy,", at=march(2))


def in_a_line(folder, sql, as_of=None, **settings):
    revision = publish(
        "asks", [{"type": "ledger_query", "sql": sql, **settings}], end="c0", variables={"day": "2024-03-01"}
    )
    done = run(revision, {}, output=folder / "out.jsonl", as_of=as_of)
    return done, done.error or [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]


def confined(sql):
    read = ledger()
    return Confined(prepared(read, sql, read.moment, "UTC")[0], 10)


def test_a_reference_is_the_id_and_the_silo_of_what_it_means():
    load("account", "silo,id ad,CN=Ann")
    load("group", "silo,id ad,g")
    load("membership", "silo,group,member app,g,cn=ann app,g,g app,h,nobody")
    assert rows_of("FROM memberships ORDER BY ALL") == [
        ("app", "g", "ad", "CN=Ann", "ad", "account"),
        ("app", "g", "ad", "g", "ad", "group"),
        ("app", "h", None, "nobody", None, None),
    ]
    assert rows_of("SELECT id, field, key FROM unmatched_references ORDER BY field") == [
        ("nobody", "group", "h"),
        ("h", "member", "nobody"),
    ]


def test_extra_attributes_keep_their_type_and_never_hide_a_column():
    types = [{"name": "grade", "type": "Number"}, {"name": "tags", "multivalued": True, "separator": "|"}]
    source = {"type": "csv_source", "path": "in.csv", "attributes": types}
    loader = target("identity", "id", "grade", "tags", "name", "Surname")
    run(publish("hr", [source, loader]), {"in.csv": "id,grade,tags,name,Surname\n1,2.5,a|b,Jo,x\n"})
    sql = "SELECT id, grade, tags, name, extra_name, extra_surname FROM identities ORDER BY silo"
    assert rows_of(sql) == [("1", 2.5, ["a", "b"], "1", "Jo", "x")]
    load("identity", "id,grade 2,high")
    assert [row[1:3] for row in rows_of(sql)] == [("2.5", ["a", "b"]), ("high", None)]


def test_every_view_is_as_described_and_every_example_runs(accounts):
    for view in describe_views(ledger()):
        found = confined(f"FROM {view['name']}").columns
        described = {column["name"]: column["type"] for column in view["columns"]}
        assert {
            name: kind.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ") for name, kind in found.items()
        } == described
    answers = {title: sum(map(len, confined(sql).stream(["#1"]))) for title, sql in EXAMPLES.items()}
    assert {title for title, count in answers.items() if count} == {"Enabled accounts not used for 90 days"}


def test_a_line_gets_typed_rows_of_now_or_of_a_day(accounts, tmp_path):
    sql = """SELECT count(*) AS n, list(login + '!' ORDER BY id) AS logins, max(last_login) AS last, now() AS at
             FROM accounts"""
    done, [row] = in_a_line(tmp_path, sql, as_of=march(20))
    assert row == {
        "n": 3,
        "logins": ["ann!", "bob!", "cy!"],
        "last": "2024-02-01T00:00:00Z",
        "at": "2024-03-20T02:00:00Z",
    }
    assert done.notes == ["The accounts of account are stale: they were loaded on 2024-03-02, 18 days ago."]
    done, [row] = in_a_line(tmp_path, sql, day="{config.day}")
    assert (row["n"], row["at"][:16], done.notes) == (2, "2024-03-01T23:59", [])
    assert in_a_line(tmp_path, "FROM groups", day="2024-03-02")[0].notes == ["The ledger has no load of groups."]
    assert in_a_line(tmp_path, "SELECT id FROM accounts ORDER BY id", skip=1, limit=1)[1] == [{"id": "2"}]


def test_a_line_fails_rather_than_take_the_unknown_as_empty(tmp_path):
    assert "no line has loaded the ledger yet" in in_a_line(tmp_path, "FROM accounts")[1]
    load("account", "id 1", at=march(2))
    assert "Nothing is known of 2024-03-01" in in_a_line(tmp_path, "FROM accounts", day="2024-03-01")[1]
    assert '"" is not a day' in in_a_line(tmp_path, "FROM accounts", day="{''}")[1]
    assert "nope" in in_a_line(tmp_path, "SELECT nope FROM accounts")[1]
    for wrong in ({"sql": "DROP VIEW accounts"}, {"sql": "FROM accounts", "day": "31/03/2024"}):
        with pytest.raises(InvalidLine):
            publish("asks", [{"type": "ledger_query", **wrong}])


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_csv('in.csv')",
        "FROM 'in.csv'",
        "SELECT 1; SELECT 2",
        "SET threads = 8",
        "COPY accounts TO 'out.csv'",
        "SELECT current_setting('threads')",
        "FROM duckdb_settings()",
        "FROM account_rows",
        "WITH a AS (DELETE FROM accounts RETURNING *) FROM a",
        "SELECT param.id",
        "SELECT " + "1 + " * 6000 + "1",
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
    ],
    ids=lambda sql: sql[:30],
)
def test_anything_but_one_select_on_the_views_is_refused(sql):
    with pytest.raises(QueryFault):
        confined(sql)


def test_the_page_shows_pages_of_rows_and_keeps_a_wrong_query(accounts, reviewer):
    sql = "SELECT unnest(range(120)) AS n, {'a': [login]} AS s, NULL AS nothing FROM accounts WHERE id = '1'"
    page = text_of(reviewer.get(PAGE, {"sql": sql, "page": 2, "date": "2024-03-02"}))
    assert '120 rows Export Excel CSV n s nothing 50 {"a": ["ann"]} 51' in page
    assert "SELECT nope FROM accounts" in text_of(reviewer.get(PAGE, {"sql": "SELECT nope FROM accounts"}), 400)
    unknown = text_of(reviewer.get(PAGE, {"sql": sql, "date": "2020-01-01"}), 409)
    assert sql in unknown
    assert "Nothing is known of 2020-01-01" in unknown


def test_the_api_answers_and_exports(accounts, signed_in):
    def post(address, **body):
        return signed_in("viewer").post(address, body, content_type="application/json")

    sql = "SELECT id, last_login, 'nan'::DOUBLE AS odd FROM accounts ORDER BY id"
    answer = post(API, sql=sql, as_of="2024-03-01", limit=1).json()
    assert answer["results"] == [{"id": "1", "last_login": "2024-02-01T00:00:00+00:00", "odd": "NaN"}]
    assert (answer["count"], answer["complete"], answer["warnings"]) == (2, True, [])
    book = load_workbook(io.BytesIO(post(f"{API}export/", sql=sql, format="xlsx").getvalue()))
    assert [row[0] for row in book.active.values] == ["id", "1", "2", "3"]
    assert dict(book["About"].values)["Question"] == sql


@pytest.mark.parametrize(
    ("limit", "value", "sql", "message"),
    [
        (
            "TIME_LIMIT_SECONDS",
            1,
            "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL FROM t) SELECT max(n) FROM t",
            "time limit",
        ),
        ("PROCESS_LIMIT_MB", 20, "FROM accounts", "memory limit"),
        ("MAX_BYTES", 10, "FROM accounts", "larger than the limit"),
        ("MAX_ROWS", 2, "FROM accounts", "limit of 2 rows"),
    ],
)
def test_a_query_is_stopped_at_each_limit(accounts, monkeypatch, limit, value, sql, message):
    monkeypatch.setattr(sandbox, limit, value)
    with pytest.raises(QueryFault, match=message):
        sandbox.ask(ledger(), sql)


def test_only_a_few_queries_run_at_once(accounts, reviewer):
    with sandbox._places, sandbox._places:
        assert "busy with other queries" in text_of(reviewer.get(PAGE, {"sql": "SELECT 1"}), 429)
    assert evidence(reviewer.get(PAGE, {"sql": "SELECT 1", "export": "csv"}))["Question"] == "SELECT 1"


def test_a_saved_query_is_changed_by_its_author_or_an_admin_and_never_blindly(signed_in):
    ann, bob, admin = signed_in("reviewer", name="ann"), signed_in("editor", name="bob"), signed_in("admin")
    assert ann.post("/ledger/queries/", {"name": "Mine", "sql": "FROM accounts"}).status_code == 302
    saved = SavedQuery.objects.get()
    change = {"name": "Mine", "sql": "FROM groups", "saved": saved.pk, "version": 1, "replace": ""}
    assert "There is already a query" in text_of(bob.post("/ledger/queries/", {"name": "Mine", "sql": "SELECT 1"}), 409)
    assert "Only its author or an admin" in text_of(bob.post("/ledger/queries/", change), 403)
    assert "must be one SELECT" in text_of(ann.post("/ledger/queries/", change | {"sql": "DROP VIEW groups"}), 400)
    assert admin.post("/ledger/queries/", change).status_code == 302
    late = text_of(ann.post("/ledger/queries/", change | {"sql": "FROM rights"}), 409)
    assert ("was changed after you opened it" in late, "FROM rights" in late) == (True, True)

    address = f"/api/ledger/queries/{saved.pk}/"
    assert bob.get(address).json()["sql"] == "FROM groups"
    assert (bob.delete(address).status_code, ann.delete(address).status_code) == (403, 204)
    assert "has been deleted" in text_of(bob.get(saved.get_absolute_url()))
