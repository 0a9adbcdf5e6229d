"""The cause that a run gives each of its deleted records."""

import pytest

from lines.engine.causes import notes
from lines.engine.causes.table import NO_ROW, CauseTable
from lines.engine.context import BATCH_SIZE
from lines.engine.javascript import runtime
from lines.reports.changes import ChangeTable
from tests.lines.engine.support import Bench, add, chain, line, update

HEAD = "id,name,kind,team\n"
BEFORE = HEAD + "1,Ada,staff,a\n2,Bob,staff,a\n3,Cy,staff,b\n4,Di,staff,a\n"
TODAY = HEAD + "1,Ada,staff,a\n2,Bob,temp,x\n4,Di,staff,a\n"
"""Bob is no longer of the staff, nor in a known team. Cy has left."""
SOURCE = {"id": "hr", "type": "csv_source", "path": "hr.csv"}
TEAMS = {"id": "teams", "type": "csv_source", "path": "teams.csv"}
STAFF = {"condition": "dataset.kind == 'staff'"}
LOGIN = update(add("login", "{dataset.name.get().toLowerCase()}"), id="login")
GONE = "gone", "hr"
SCRIPT = """
var seen = 0;
function isStaff() { return dataset.id.get() !== "" && dataset.kind == "staff"; }
function numbered() { seen++; dataset.login = dataset.name.get().toLowerCase(); }
function staffLogin() { if (dataset.kind != "staff") return false; dataset.login = dataset.name.get().toLowerCase(); }
function picky() { if (dataset.kind != "staff") throw Error("no"); dataset.login = dataset.name.get().toLowerCase(); }
"""


def compare(*key, **settings):
    return {"id": "compare", "type": "data_filter", "unique": list(key or ["id"]), "hold": False, **settings}


def join(**settings):
    keys = [{"main": "team", "secondary": "key"}]
    return {"id": "team", "type": "join", "secondary": "teams", "keys": keys, **settings}


def filtered(*components, source=SOURCE):
    """A line in which only the staff get past `only_staff`."""
    document = chain(source, {"id": "only_staff", "type": "route"}, *components, script=SCRIPT)
    document["transitions"][1] |= STAFF
    return document


@pytest.fixture(params=[1, BATCH_SIZE])
def causes(request, tmp_path):
    """Runs two nights, and gives each deleted key's kind of cause and its component."""
    bench = Bench(tmp_path)
    bench.write("teams.csv", "key,site\na,Oslo\nb,Rome\n")

    def run(document, today=TODAY, before=BEFORE, earlier=None, called=(), path="compare"):
        for other in called:
            bench.publish(other)
        bench.write("hr.csv", before)
        bench.run(earlier or document, force=True)
        bench.write("hr.csv", today)
        run.result = result = bench.run(document, batch_size=request.param)
        table = next(found.changes for found in result.context.change_sets if found.key.path == path)
        noted, changes = CauseTable.beside(table), ChangeTable(table)
        run.became, run.reasons, found = {}, {}, {}
        for change, index, new_row in zip(changes.select("deleted"), noted.indexes, noted.new_rows, strict=True):
            key, cause = "/".join(map(str, change.key.values())), noted.causes[index]
            found[key], run.reasons[key] = (cause.kind, cause.component), cause.reason
            if new_row != NO_ROW:
                run.became[key] = "/".join(changes.select()[int(new_row)].key.values())
        return found

    return run


def test_a_condition_drops_one_and_the_source_has_lost_the_other(causes):
    assert causes(filtered(compare())) == {"2": ("dropped", "only_staff"), "3": GONE}
    assert causes.reasons["2"] == 'the condition of the transition to "compare" was false'


def test_a_script_that_only_reads_the_key(causes):
    script = {"id": "only_staff", "type": "script", "on_write": "isStaff"}
    assert causes(chain(SOURCE, script, compare(), script=SCRIPT)) == {"2": ("dropped", "only_staff"), "3": GONE}


def test_a_join_without_a_match(causes):
    document = line([SOURCE, TEAMS, join(on_none="drop"), compare()], ["hr>team", "teams>team", "team>compare"])
    assert causes(document) == {"2": ("dropped", "team"), "3": GONE}


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM dataset WHERE kind = 'staff'",
        "SELECT trim(id) AS id FROM dataset WHERE id IN (SELECT id FROM dataset WHERE kind = 'staff') ORDER BY name",
        "SELECT id, count(*) AS n FROM dataset WHERE kind = 'staff' GROUP BY id",
        "SELECT DISTINCT id FROM dataset WHERE kind = 'staff'",
    ],
)
def test_a_query(causes, query):
    assert causes(chain(SOURCE | {"query": query}, compare())) == {"2": ("dropped", "hr"), "3": GONE}


@pytest.mark.parametrize(
    "settings",
    [
        {"query": "WITH staff AS (SELECT * FROM dataset WHERE kind = 'staff') SELECT * FROM staff"},
        {"query": "SELECT CASE WHEN team = 'x' THEN error('no') ELSE id END AS id FROM dataset WHERE team <> 'x'"},
        {"limit": 1},
    ],
)
def test_nothing_is_called_gone_if_the_source_may_have_left_it_out(causes, settings):
    found = causes(chain(SOURCE | settings, compare()), earlier=chain(SOURCE, compare()))
    assert found["2"] == found["3"] == ("unknown", "hr")


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("SELECT id, unnest(list_filter([kind], item -> item = 'staff')) AS kind FROM dataset", "unknown"),
        ("SELECT max(CASE kind WHEN 'staff' THEN id ELSE '9' END) AS id FROM dataset GROUP BY name", "unknown"),
        ("SELECT CASE kind WHEN 'temp' THEN 'T' || id ELSE id END AS id, kind FROM dataset", "key_changed"),
    ],
)
def test_a_key_that_a_query_loses_without_a_filter_is_not_gone(causes, query, kind):
    assert causes(chain(SOURCE | {"query": query}, compare())) == {"2": (kind, "hr"), "3": GONE}


def test_a_query_that_would_fail_on_a_late_row_which_it_leaves_out_harms_no_run(tmp_path):
    bench = Bench(tmp_path)
    bench.write("hr.csv", TODAY + "5,Ed,temp,a\n" * 400_000 + "total,,,\n")
    query = "SELECT CAST(id AS INTEGER) AS id FROM dataset WHERE kind = 'staff'"
    [found] = bench.run(chain(SOURCE | {"query": query}, compare())).context.change_sets
    assert found.counts["new"] == 2


def test_rows_that_a_query_leaves_out_are_not_multiplied_past_its_limit(causes, monkeypatch):
    monkeypatch.setattr("lines.engine.query.MAX_ADDED_RECORDS", 10)
    query = "SELECT id, unnest(range(CASE kind WHEN 'staff' THEN 1 ELSE 99 END)) AS n FROM dataset WHERE kind = 'staff'"
    assert causes(chain(SOURCE | {"query": query}, compare()))["3"] == ("unknown", "hr")


def test_skipped_records(causes):
    found = causes(chain(SOURCE | {"skip": 1}, compare()), earlier=chain(SOURCE, compare()))
    assert found == {"1": ("dropped", "hr"), "3": GONE}


def test_a_bad_record_that_was_skipped_may_be_any_of_them(causes):
    found = causes(chain(SOURCE | {"on_bad_record": "skip"}, compare()), TODAY + "3,Cy,staff,b,more\n")
    assert found == {"3": ("unknown", "")}
    assert causes.reasons["3"] == "a bad record was skipped (hr.csv, line 5)"


def test_a_key_that_is_made_after_the_drop(causes):
    assert causes(filtered(LOGIN, compare("login"))) == {"bob": ("dropped", "only_staff"), "cy": GONE}


def test_a_composite_key_of_which_a_join_gives_a_part(causes):
    components = [SOURCE, TEAMS, join(attributes=[{"from": "site"}], none_event="lost"), compare("site", "id")]
    document = line(components, [("hr>team", STAFF), "teams>team", "team>compare"])
    assert causes(document, TODAY.replace("temp,x", "temp,a")) == {"Oslo/2": ("dropped", "hr"), "Rome/3": GONE}


def test_a_dropped_record_that_the_join_would_not_have_matched_has_no_known_key(causes):
    components = [SOURCE, TEAMS, join(attributes=[{"from": "site"}], none_event="lost"), compare("site", "id")]
    found = causes(line(components, [("hr>team", STAFF), "teams>team", "team>compare"]))
    assert found == {"Oslo/2": ("unknown", "hr"), "Rome/3": ("unknown", "hr")}
    assert causes.result.events == []


@pytest.mark.parametrize("function", ["numbered", "picky"])
def test_a_script_that_keeps_state_or_fails_cannot_tell_a_key_and_harms_no_run(causes, function):
    found = causes(filtered(update(function=function), compare("login")))
    assert found == {"bob": ("unknown", "only_staff"), "cy": ("unknown", "only_staff")}
    assert (causes.result.events, causes.result.context.lost) == ([], "")


def test_a_script_that_never_ends_on_a_dropped_record_is_tried_once_for_all_calls(tmp_path, monkeypatch):
    halts = []
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", 0.05)
    monkeypatch.setattr(runtime, "_why_halted", lambda error: halts.append(error) or "")
    called = filtered(update(function="endless", id="login"), compare("login")) | {"id": "each", "scope": "{config.n}"}
    called["script"] = 'function endless() { while (dataset.kind != "staff"); dataset.login = dataset.name.get(); }'
    bench = Bench(tmp_path)
    bench.write("hr.csv", TODAY)
    bench.publish(called | {"variables": {"n": ""}})
    bench.run(chain(SOURCE, {"id": "call", "type": "line_call", "line": "each", "variables": {"n": "{dataset.id}"}}))
    assert len(halts) == 1


def test_a_script_that_drops_a_record_before_it_sets_the_key(causes):
    script = {"id": "logins", "type": "script", "on_write": "staffLogin"}
    assert causes(chain(SOURCE, script, compare("login"), script=SCRIPT))["bob"] == ("unknown", "logins")


def test_causes_that_cannot_be_worked_out_harm_no_run(causes, monkeypatch, caplog):
    def too_large(parts):
        raise MemoryError

    monkeypatch.setattr(notes, "comparable_keys", too_large)
    assert causes(filtered(compare())) == {"2": ("unknown", ""), "3": ("unknown", "")}
    assert "MemoryError" in caplog.text


def test_past_the_limit_of_rehearsals(causes, monkeypatch):
    monkeypatch.setattr(notes, "MOST_REHEARSED", 0)
    assert set(causes(filtered(LOGIN, compare("login"))).values()) == {("unknown", "only_staff")}


def test_a_fork_whose_branches_make_different_keys(causes):
    admin = update({"action": "modify", "attribute": "id", "value": "adm-{dataset.id}"}, id="admin")
    document = line([SOURCE, admin, compare()], ["hr>compare", ("hr>admin", STAFF), "admin>compare"])
    assert causes(document) == {"3": GONE, "adm-2": ("dropped", "hr"), "adm-3": GONE}


def test_of_two_records_with_one_key_the_one_that_got_further_tells(causes):
    components = [SOURCE, TEAMS, join(on_none="drop"), compare()]
    document = line(components, [("hr>team", STAFF), "teams>team", "team>compare"])
    assert causes(document, TODAY + "2,Bob,staff,x\n")["2"] == ("dropped", "team")


def test_an_enumerated_key(causes):
    source = SOURCE | {"attributes": [{"name": "team", "multivalued": True, "separator": "|"}]}
    each = {"type": "enumeration", "enumerate": [{"attribute": "team"}]}
    before, today = HEAD + "1,A,staff,a|b\n2,B,staff,a|b\n", HEAD + "1,A,staff,a\n2,B,temp,b|c\n"
    found = causes(filtered(each, compare("id", "team"), source=source), today, before)
    assert found == {"1/b": GONE, "2/a": GONE, "2/b": ("dropped", "only_staff")}


def test_a_value_that_is_taken_out_of_a_list_before_it_is_enumerated(causes):
    source = SOURCE | {"attributes": [{"name": "team", "multivalued": True, "separator": "|"}]}
    each = {"id": "each", "type": "enumeration", "enumerate": [{"attribute": "team"}]}
    without_b = {"action": "filter_values", "attribute": "team", "mode": "remove", "value": "b"}
    found = causes(
        chain(source, update(without_b, id="tidy"), each, compare("id", "team")),
        today=HEAD + "1,A,staff,a|b\n",
        before=HEAD + "1,A,staff,a|b|c\n",
        earlier=chain(source, each, compare("id", "team")),
    )
    assert found == {"1/b": ("dropped", "tidy"), "1/c": GONE}


def test_a_key_that_is_a_list_is_a_set(causes):
    source = SOURCE | {"attributes": [{"name": "id", "multivalued": True, "separator": "|"}]}
    before, today = HEAD + "1|2,A,staff,a\n3,B,staff,a\n", HEAD + "2|1|1,A,temp,a\n3,B,staff,a\n"
    assert list(causes(filtered(compare(), source=source), today, before).values()) == [("dropped", "only_staff")]


def test_a_distinguished_name_in_another_spelling(causes):
    before, today = HEAD + '"cn=A,dc=x",A,staff,a\n1,B,staff,a\n', HEAD + '"CN=a, DC=x",A,temp,a\n1,B,staff,a\n'
    assert causes(filtered(compare()), today, before) == {"cn=A,dc=x": ("dropped", "only_staff")}


def test_a_record_that_a_group_swallowed(causes):
    group = {"type": "group", "criterion": "{dataset.team}", "sorted": False}
    assert causes(chain(SOURCE, group, compare()), BEFORE.replace("staff,b", "staff,a")) == {"3": ("dropped", "group")}


def test_truncation(causes):
    most = {"id": "most", "type": "validation", "multiplicity": {"max": 4, "action": "truncate"}}
    assert causes(chain(SOURCE, most, compare()), BEFORE.replace(HEAD, HEAD + "0,Zed,,\n")) == {
        "4": ("dropped", "most")
    }


def test_a_secondary_record_that_now_has_a_match(causes):
    document = line(
        [SOURCE, TEAMS, join(), compare("key")], ["hr>team", "teams>team", ("team>compare", {"carries": "unmatched"})]
    )
    assert causes(document, TODAY, HEAD + "1,Ada,staff,x\n") == {"a": ("dropped", "team")}


def test_a_comparison_behind_another(causes):
    first = compare(id="first")
    document = line([SOURCE, first, compare()], ["hr>first", ("first>compare", {"carries": "new_or_changed"})])
    assert causes(document) == {"1": ("dropped", "first"), "3": GONE, "4": ("dropped", "first")}


def test_a_drop_in_a_called_line(causes):
    inner = filtered({"id": "out", "type": "route"}, source={"id": "in", "type": "input_source"}) | {"id": "inner"}
    document = chain(SOURCE, {"id": "call", "type": "line_call", "line": "inner"}, LOGIN, compare("login"))
    assert causes(document, called=[inner]) == {"bob": ("dropped", "call/only_staff"), "cy": GONE}


def test_a_drop_in_the_line_of_a_source(causes):
    inner = filtered(LOGIN) | {"id": "inner"}
    found = causes(chain({"id": "people", "type": "line_source", "line": "inner"}, compare("login")), called=[inner])
    assert found == {"bob": ("dropped", "people/only_staff"), "cy": ("gone", "people/hr")}


def test_a_comparison_in_a_called_line(causes):
    inner = chain({"id": "in", "type": "input_source"}, compare(), id="inner")
    found = causes(filtered({"id": "call", "type": "line_call", "line": "inner"}), called=[inner], path="call/compare")
    assert found == {"2": ("dropped", "only_staff"), "3": GONE}


def test_a_component_that_changes_the_key(causes):
    prefix = update({"action": "modify", "attribute": "id", "value": "E{dataset.id}"}, id="prefix")
    found = causes(chain(SOURCE, prefix, compare()), earlier=chain(SOURCE, compare()))
    assert found == {**dict.fromkeys("124", ("key_changed", "prefix")), "3": GONE}
    assert causes.became == {"1": "E1", "2": "E2", "4": "E4"}


def test_keys_that_the_source_changed(causes):
    today = HEAD + "001,Ann,temp,c\n9,Bob,staff,a\n8,Eve,staff,b\n4,Di,staff,a\n"
    assert causes(chain(SOURCE, compare()), today) == {"1": ("key_changed", ""), "2": ("key_changed", ""), "3": GONE}
    assert causes.became == {"1": "001", "2": "9"}


def test_a_newcomer_who_only_shares_common_values_is_no_successor(causes):
    today = BEFORE.replace("3,Cy", "8,Eve")
    assert causes(chain(SOURCE, compare(watched=["kind", "team"])), today) == {"3": GONE}


def test_a_derived_key_changes_with_what_it_is_made_of(causes):
    assert causes(chain(SOURCE, LOGIN, compare("login")), BEFORE.replace("Cy", "Cyd")) == {"cy": ("key_changed", "")}


def test_the_causes_of_an_encrypted_run_are_encrypted(causes):
    assert causes(filtered(compare(encrypt=True)))["2"] == ("dropped", "only_staff")
    assert next(causes.result.context.folder.glob("*.causes.parquet")).read_bytes()[:4] == b"PARE"


def test_a_key_that_a_query_renames_and_loses_is_not_gone(causes):
    query = "SELECT id AS number, unnest(list_filter([kind], item -> item = 'staff')) AS kind FROM dataset"
    earlier = chain(SOURCE | {"query": "SELECT id AS number, kind FROM dataset"}, compare("number"))
    assert causes(chain(SOURCE | {"query": query}, compare("number")), earlier=earlier)["2"] == ("unknown", "hr")


def test_a_key_from_two_lists_that_were_changed_is_not_gone(causes):
    source = SOURCE | {"attributes": [{"name": name, "multivalued": True, "separator": "|"} for name in ("id", "team")]}
    each = [{"id": name, "type": "enumeration", "enumerate": [{"attribute": name}]} for name in ("id", "team")]
    without_b = update({"action": "filter_values", "attribute": "team", "mode": "remove", "value": "b"}, id="tidy")
    rows, earlier = HEAD + "1|2,A,staff,a|b\n", chain(source, *each, compare("id", "team"))
    found = causes(chain(source, without_b, *each, compare("id", "team")), today=rows, before=rows, earlier=earlier)
    assert found == dict.fromkeys(["1/b", "2/b"], ("unknown", "tidy"))
