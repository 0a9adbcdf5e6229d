"""Checks as documents: their faults, revisions, tuning, commands and trials."""

import io
from datetime import date

import pytest
from django.core.management import CommandError, call_command

from collectorweb.dependants import WouldStop, asking_first
from collectorweb.errors import Refused
from findings.checks import revisions
from findings.checks.documents import STARTER, InvalidCheck, check_yaml, definition_of, parse_check
from findings.evaluation import evaluate
from findings.models import Finding
from findings.querying.question import Question
from findings.querying.statements import BuiltinStatement, Statement
from findings.saving import all_checks, allow_encrypted, copy_check, reset_check, save_check, waits_for_leave
from findings.trying import try_check
from ledger.asking.confined import QueryFault
from ledger.reading import Ledger
from lines.models import Line
from tests.findings.support import check, load, only, save, sentences, states, tune, user

pytestmark = pytest.mark.usefixtures("clock")

HEAD = "id: own\ntitle: Own\n"


def draft(sql, **settings):
    return definition_of({"id": "own", "title": "Own", "sql": sql, **settings})


def command(*arguments):
    printed = io.StringIO()
    call_command(*arguments, stdout=printed, stderr=printed)
    return printed.getvalue()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sql: FROM accounts\nseverty: low", 'Line 4, severty: There is no such setting. Did you mean "severity"?'),
        ("sql: DELETE FROM accounts", "Line 3, sql: It must be one SELECT."),
        ("sql: FROM read_csv('in.csv')", "Line 3, sql: It reads READ_CSV('in.csv')."),
        ("sql: FROM findings", "Line 3, sql: It reads findings."),
        ("sql: SELECT param.dys\nparameters: [{name: days}]", 'There is no parameter "dys". Did you mean "days"?'),
        (
            "sql: FROM accounts\nparameters:\n- {name: n, type: number, value: nan}",
            "Line 5, parameters #1, value: This",
        ),
        ("sql: FROM accounts\nparameters: [{name: a}, {name: a}]", "Another parameter has this name."),
        ("sql: FROM accounts\nkey: [id, id]", "Line 4, key: Name each identifying column once."),
        ("sql: FROM accounts\nneeds: [login]", "such as accounts.last_login"),
        ('sql: FROM accounts\nwhy: "\\0"', "Line 4, why: It holds a character that is not text"),
        ("components: []", "This is a line, and not a check."),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InvalidCheck) as raised:
        parse_check((HEAD + text).encode())
    assert message in str(raised.value)


def test_every_check_comes_back_from_its_yaml():
    for definition in [parse_check(STARTER.encode()), *(each.definition for each in all_checks())]:
        assert parse_check(check_yaml(definition).encode()) == definition


def test_the_short_cut_for_built_in_queries_finds_the_views_that_the_parser_does():
    for each in all_checks():
        assert sorted(BuiltinStatement(each.definition).views) == sorted(Statement(each.definition).views)


@pytest.mark.parametrize(
    ("sql", "more", "message"),
    [
        ("SELECT silo, 'x' AS id FROM accounts", {}, "Two rows have silo = main, id = x. Add a column to `key`"),
        ("SELECT silo, login AS id FROM accounts", {}, 'A row has nothing in "id"'),
        ("SELECT silo, id AS ID2 FROM accounts", {}, '`key` names "id", but the query gives no such column.'),
        ("FROM accounts", {"sentence": "{logn}"}, '`sentence` names "logn", but the query gives no such column. Did'),
        ("SELECT *, 'dire' AS severity FROM accounts", {}, 'A row has the severity "dire".'),
        ("SELECT *, 'all' AS access FROM accounts", {}, 'The column "access" must be a list of structs.'),
        ("SELECT *, repeat('x', 100000) AS text FROM accounts", {}, "A row is larger than the limit"),
        ("SELECT 'main' AS silo, unnest(range(250001)) AS id", {}, "more than the limit of 250,000 findings"),
    ],
)
def test_rows_that_are_no_findings_are_refused(sql, more, message):
    only()
    load("account", "id a b")
    with pytest.raises(QueryFault) as raised:
        Question(draft(sql, **more), Ledger.at(), builtin=True).answer()
    assert message in str(raised.value)


def test_an_editors_query_is_stopped_at_the_time_limit_when_it_is_evaluated(monkeypatch):
    only()
    load("account", "id a")
    monkeypatch.setattr("ledger.asking.sandbox.TIME_LIMIT_SECONDS", 1)
    save(sql="WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT 'x' AS silo, sum(id) AS id FROM n")
    assert check("own").not_checked == "Its query failed. It ran past the time limit of 1 s."


def test_a_draft_is_tried_on_any_day_with_its_parameters_as_values(clock):
    only()
    load("account", "id,login a,o'neil b,bob")
    clock.pass_days(1)
    load("account", "id,login b,bob")
    definition = draft(
        "SELECT silo, id, login + chr(0) AS login, now() AS seen FROM accounts WHERE login = param.login",
        parameters=[{"name": "login", "value": "o'neil"}],
        sentence="{login} on {seen}",
    )
    assert [row.sentence for row in try_check(definition, date(2024, 3, 1)).rows] == ["o'neil\ufffd on 2024-03-01"]
    assert (try_check(definition).count, Finding.objects.count()) == (0, 0)


def test_revisions_count_changes_and_refuse_to_overwrite_anothers():
    first = save_check(user("ann"), draft("FROM accounts"), seen=0)
    assert save_check(user("bob"), draft("FROM accounts"), seen=1).current == first.current
    assert save_check(user("bob"), draft("FROM accounts", severity="low"), seen=1).current.number == 2
    with pytest.raises(Refused, match="was changed by bob after you opened it"):
        save_check(user("ann"), draft("FROM groups"), seen=1)
    with pytest.raises(Refused, match='There is already a check "leavers"'):
        copy_check(None, first, "leavers")
    with pytest.raises(InvalidCheck, match='There is no active user "nobody"'):
        save_check(None, draft("FROM accounts", owner_user="nobody"))


def test_a_built_in_check_is_tuned_or_copied_but_not_rewritten():
    tune("dormant", {"days": "30"}, severity="high")
    assert check("dormant").tuning == {"severity": "high", "parameters": {"days": "30"}}
    with pytest.raises(Refused, match='"dormant" is built in, so sql cannot be changed'):
        tune("dormant", sql="FROM accounts")
    copy = copy_check(None, check("dormant"), "mine")
    assert (copy.builtin, copy.enabled, copy.definition.parameters[0].value) == (False, False, "30")
    assert reset_check(None, check("dormant")).definition == revisions.shipped("dormant")


def test_a_later_release_keeps_the_tuning_and_the_findings(monkeypatch):
    only("dormant")
    load("account", "id,last_login a,2024-01-15")
    tune("dormant", {"days": "30", "ignored_silos": "lab"}, severity="high")
    files = dict(revisions._shipped_files())
    files["dormant"] = files["dormant"].replace(b"has not been used", b"is unused").replace(b"ignored_silos", b"others")
    files["own"] = files.pop("leavers").replace(b"id: leavers", b"id: own")
    save_check(None, draft("FROM groups"), on=False)
    monkeypatch.setattr(revisions, "_shipped_files", lambda: files)
    evaluate()
    upgraded = check("dormant")
    assert (upgraded.current.change, upgraded.definition.severity) == ("upgraded", "high")
    assert sentences("dormant") == ["The account a in main is unused since 2024-01-15."]
    assert (check("own").definition.sql, check("leavers").builtin) == ("FROM groups", False)


def test_the_commands_import_export_and_evaluate(tmp_path):
    only("dormant")
    with pytest.raises(CommandError, match="nothing to check"):
        command("evaluate_checks")
    load("account", "id,login a,Admin b,bob")
    (good := tmp_path / "good.yaml").write_text(STARTER)
    (bad := tmp_path / "bad.yaml").write_text(HEAD)
    with pytest.raises(CommandError, match=r"bad\.yaml: Sql: This setting is required\."):
        command("import_check", bad, good)
    assert parse_check(command("export_check", "generic-logins").encode()) == parse_check(STARTER.encode())
    assert command("evaluate_checks").splitlines() == [
        "dormant: not checked. The ledger has no load of accounts with their last_login. "
        "Map that in a ledger target and see that it has values, or switch the check off.",
        "generic-logins: 1 open",
    ]
    with pytest.raises(CommandError, match='Did you mean "dormant"'):
        command("export_check", "dormnt")


def test_nothing_of_an_encrypted_load_is_stored_until_an_admin_allows_it():
    only("leavers")
    load("identity", "id,surname,active 1,Ash,false", settings={"encrypt": True})
    load("account", "id,identity a,1")
    assert (waits_for_leave(check("leavers")), Finding.objects.count()) == (True, 0)
    allow_encrypted(user(), check("leavers"), True)
    evaluate()
    assert states() == {"a": "open"}


def test_the_leave_for_encrypted_loads_ends_when_the_query_changes():
    allow_encrypted(user(), save_check(None, draft("SELECT silo, id FROM accounts")), True)
    assert save_check(None, draft("SELECT silo, id FROM accounts", severity="low")).current.reads_encrypted
    assert not save_check(None, draft("FROM accounts")).current.reads_encrypted


def test_a_change_asks_before_it_takes_a_checks_line_or_owner_away():
    only("leavers")
    load("group", "id g", line="repair")
    owner = user("iam")
    tune("leavers", fix_line="repair", owner_user="iam")
    with pytest.raises(WouldStop, match="Enabled accounts of people who have left"), asking_first(""):
        Line.objects.filter(pk="repair").update(archived=True)
    with pytest.raises(WouldStop, match="Enabled accounts of people who have left"), asking_first(""):
        type(owner).objects.filter(pk=owner.pk).update(is_active=False)
