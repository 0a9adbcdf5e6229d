"""The path of a key through lines of every shape."""

import pytest

from collectorweb.errors import Refused
from replays.explaining import follower
from replays.explaining.printing import lines_of
from replays.explaining.telling import source_records_of
from tests.lines.engine.support import add, chain, line, update
from tests.lines.engine.test_deletion_causes import (
    BEFORE,
    HEAD,
    LOGIN,
    SCRIPT,
    SOURCE,
    STAFF,
    TEAMS,
    TODAY,
    compare,
    filtered,
    join,
)
from tests.replays.explaining.support import Explainer

LISTS = SOURCE | {"attributes": [{"name": "team", "multivalued": True, "separator": "|"}]}
EACH = {"id": "each", "type": "enumeration", "enumerate": [{"attribute": "team"}]}


@pytest.fixture
def bench(tmp_path):
    bench = Explainer(tmp_path)
    bench.write("teams.csv", "key,site,floor\na,Oslo,1\nb,Rome,2\na,Bern,3\n")
    bench.write("hr.csv", TODAY)
    return bench


def way(record):
    return [passage.component for passage in record.passages]


def joined(*after, **settings):
    components = [SOURCE, TEAMS, join(attributes=[{"from": "site"}], **settings), *after]
    ways = [f"{one['id']}>{other['id']}" for one, other in zip(components[2:], after, strict=False)]
    return line(components, ["hr>team", "teams>team", *ways])


def test_all_that_happens_to_a_record(bench):
    rules = {"id": "rules", "type": "validation", "syntax": [{"attribute": "kind", "pattern": "^t", "event": "odd"}]}
    target = {"id": "out", "type": "file_target", "path": "out.csv"}
    document = joined(LOGIN, rules, compare(), target)
    document["transitions"][2] |= STAFF
    document["transitions"][-1]["carries"] = "changed"
    bench.write("hr.csv", BEFORE.replace("Ada", "Ann"))
    bench.run(document)
    bench.write("hr.csv", TODAY)
    assert list(lines_of(bench.explain(document, "1"))) == [
        'It reached "compare", where it was changed.',
        "",
        "Read at hr.csv, line 2",
        '     id = "1", name = "Ada", kind = "staff", team = "a"',
        "  1. hr (CSV file)",
        "  2. team (Join)",
        '     Looked up in teams by team = "a": 2 found',
        '       Matched: teams.csv, line 2 key = "a", site = "Oslo"',
        '       Not chosen: teams.csv, line 4 key = "a", site = "Bern"',
        '     site: (empty) -> "Oslo"',
        "     On to login: dataset.kind == 'staff' was true, with kind = \"staff\"",
        "  3. login (Update)",
        '     login: (empty) -> "ada"',
        "  4. rules (Validation)",
        "     Event: odd: kind does not match ^t",
        "  5. compare (Data filter)",
        "     Compared: changed.",
        "     It differs from the base in name, login.",
        "     On to out (carries changed)",
        "  6. out (File target)",
        "     It went to this target.",
    ]
    assert bench.passes == 1


def test_a_condition_that_dropped_it_is_shown_with_its_values(bench):
    found = bench.explain(filtered(compare()), "2")
    assert (found.outcome, found.component) == ("dropped", "only_staff")
    last = found.records[0].passages[-1]
    assert (last.component, last.dropped) == ("only_staff", True)
    assert last.transitions[0].condition.model_dump() == {
        "code": STAFF["condition"],
        "values": {"kind": "temp"},
        "result": False,
    }


def test_a_script_that_dropped_it(bench):
    found = bench.explain(chain(SOURCE, {"type": "script", "on_write": "isStaff"}, compare(), script=SCRIPT), "2")
    assert found.summary == 'It was dropped by "script": isStaff() returned false.'
    assert found.records[0].passages[-1].conditions[0].values == {"id": "2", "kind": "temp"}


def test_a_join_that_found_nothing(bench):
    found = bench.explain(joined(compare(), on_none="drop"), "2")
    assert found.summary == 'It was dropped by "team": no record of "teams" matched.'
    assert found.records[0].passages[-1].lookup.model_dump() == {
        "secondary": "teams",
        "by": {"team": "x"},
        "count": 0,
        "candidates": [],
    }


def test_a_key_that_the_input_never_had(bench):
    found = bench.explain(filtered(LOGIN, compare("login")), "cy")
    assert (found.outcome, found.records, found.notes) == ("not_in_input", [], [])


def test_a_key_in_another_form_is_pointed_out(bench):
    found = bench.explain(chain(SOURCE, compare("name", "id")), "DI ", "004")
    assert (found.outcome, found.notes) == ("not_in_input", ['A record came with nearly this key: name "Di", id "4".'])


@pytest.mark.parametrize(("key", "outcome", "position"), [("ada", "reached", 2), ("bob", "dropped", 3)])
def test_a_derived_key_is_foreseen_as_its_record_is_read(bench, key, outcome, position):
    found = bench.explain(filtered(LOGIN, compare("login")), key)
    assert (found.outcome, [each.position for each in found.records]) == (outcome, [f"hr.csv, line {position}"])
    assert bench.passes == 1


def test_a_folded_key_is_found_as_it_was_read_too(bench):
    fold = update({"action": "modify", "attribute": "name", "value": "{dataset.name.get().toLowerCase()}"}, id="fold")
    document = filtered(fold, compare("name"))
    found = {key: bench.explain(document, key) for key in ("ada", "Ada", "bob", "Bob")}
    assert [each.outcome for each in found.values()] == ["reached", "key_changed", "dropped", "dropped"]
    assert found["Ada"].component == "fold"
    assert found["Ada"].records[0].passages[-1].remark == "It came here with another key."


@pytest.mark.parametrize(
    ("source", "text", "key"),
    [
        ({"attributes": [{"name": "id", "type": "Number"}]}, "7.0", "007"),
        ({"attributes": [{"name": "id", "type": "Date", "format": "dd/MM/yyyy"}]}, "03/04/2024", "2024-04-03"),
        ({}, '"CN=Ada, DC=x"', "cn=ada,dc=x"),
    ],
)
def test_a_key_matches_as_it_does_in_the_comparison(bench, source, text, key):
    document = chain(SOURCE | source, compare())
    bench.write("hr.csv", f"{HEAD}{text},Ada,staff,a\n")
    bench.run(document)
    assert bench.explain(document, key).summary == 'It reached "compare", where it was unchanged.'


@pytest.mark.parametrize("key", [("a", "4"), ("a|4",), ("a,4",)])
def test_a_composite_key(bench, key):
    found = bench.explain(chain(SOURCE, compare("team", "id")), *key)
    assert (found.key, found.records[0].position) == ({"team": "a", "id": "4"}, "hr.csv, line 4")


@pytest.mark.parametrize(
    ("document", "key", "options", "message"),
    [
        (chain(SOURCE, compare("team", "id")), "4", {}, "is team, id. Give 2 values, in that order"),
        (chain(SOURCE, compare()), "", {}, "Give a value of the key, id"),
        (chain(SOURCE, compare()), "4", {"comparison": "compar"}, 'Did you mean "compare"'),
        (chain(SOURCE, LOGIN), "4", {}, "compares nothing"),
    ],
)
def test_a_question_that_does_not_fit_the_line(bench, document, key, options, message):
    with pytest.raises(Refused, match=message):
        bench.explain(document, key, **options)


@pytest.mark.parametrize(
    ("document", "rows", "reason"),
    [
        (filtered(update(function="numbered"), compare("login")), TODAY, "whose key cannot be worked out"),
        (chain(SOURCE | {"limit": 1}, compare()), TODAY, "its limit of 1 record"),
        (chain(SOURCE | {"on_bad_record": "skip"}, compare()), TODAY + "bob,,,,x,y\n", "a bad record was skipped"),
        (chain(SOURCE | {"attributes": [{"name": "id", "type": "Number"}]}, compare()), TODAY + "bob,,,\n", "damaged"),
        (joined(compare("site"), on_none="drop"), TODAY, "whose key cannot be worked out"),
        (joined(compare("site")), TODAY, "a join had given no key"),
        (chain(SOURCE | {"query": "FROM (FROM dataset WHERE id = '1')"}, compare()), TODAY, "has a query"),
    ],
)
def test_it_does_not_say_never_where_it_cannot_tell(bench, document, rows, reason):
    bench.write("hr.csv", rows)
    found = bench.explain(document, "bob")
    assert found.outcome == "unknown"
    assert reason in found.summary


def test_a_script_with_state_gives_what_it_gave_in_the_run(bench):
    script = "var count = 0; function number() { dataset.serial = 'n' + ++count; }"
    found = bench.explain(chain(SOURCE, update(function="number"), compare("serial"), script=script), "n3")
    assert (found.records[0].values["name"], bench.passes) == ("Di", 2)


def test_duplicates(bench):
    bench.write("hr.csv", TODAY + "1,Ann,staff,a\n4,Di,staff,a\n1,Al,temp,a\n")
    disputed, repeated = (bench.explain(filtered(compare()), key) for key in "14")
    assert disputed.summary == '2 records with this key reached "compare". They disagree, so the key was not compared.'
    assert [each.passages[-1].verdict for each in disputed.records] == ["disputed", "overruled", ""]
    assert [each.passages[-1].verdict for each in repeated.records] == ["new", "repeat"]


def test_a_fork_shows_each_copy(bench):
    targets = [{"id": name, "type": "file_target", "path": f"{name}.csv"} for name in ("temps", "all")]
    ways = [("hr>temps", {"condition": "dataset.kind == 'temp'"}), "hr>login", "login>compare", "hr>all"]
    [record] = bench.explain(line([SOURCE, LOGIN, compare(), *targets], ways), "1").records
    assert [(each.component, each.after) for each in record.passages] == [
        ("hr", None),
        ("login", 1),
        ("compare", 2),
        ("all", 1),
    ]
    assert [each.taken for each in record.passages[0].transitions] == [False, True, True]


def test_of_an_enumerated_list_only_the_item_with_the_key_is_followed(bench):
    bench.write("hr.csv", f"{HEAD}1,Ada,staff,{'|'.join(map(str, range(5_000)))}\n")
    [record] = bench.explain(chain(LISTS, EACH, compare("id", "team")), "1", "4321").records
    assert way(record) == ["hr", "each", "compare"]
    assert record.passages[1].changes[0].after == "4321"
    assert record.passages[1].remark == "Not shown: 4,999 other records that came of it here."
    assert record.values["team"][-1] == "… 5,000 in all"


@pytest.mark.parametrize("is_sorted", [True, False])
def test_a_group_is_shown_with_its_members(bench, is_sorted):
    bench.write("hr.csv", HEAD + "1,Ada,staff,a\n4,Di,staff,a\n2,Bob,temp,x\n")
    group = {"type": "group", "criterion": "{dataset.team}", "sorted": is_sorted, "aggregate": ["name"]}
    first, second = bench.explain(chain(SOURCE, group, compare()), "1", batch_size=1).records
    assert first.passages[1].changes[0].after == ["Ada", "Di"]
    assert second.passages[-1].ending == "Gathered into its group's first record, from hr.csv, line 2."
    assert bench.explain(chain(SOURCE, group, compare()), "4").component == "group"


def test_a_group_of_enumerated_records_has_only_its_own_members(bench):
    bench.write("hr.csv", HEAD + "1,Ada,staff,a|b\n2,Bob,staff,a\n3,Cy,staff,b\n")
    group = {"type": "group", "criterion": "{dataset.team}", "sorted": False, "aggregate": ["id"]}
    found = bench.explain(chain(LISTS, EACH, group, compare("team")), "b")
    assert [record.values["name"] for record in found.records] == ["Ada", "Cy"]


def test_what_a_query_changes_and_leaves_out(bench):
    document = chain(
        SOURCE | {"query": "SELECT lower(name) AS login FROM dataset WHERE kind = 'staff'"}, compare("login")
    )
    kept, left_out = (bench.explain(document, key) for key in ("di", "bob"))
    assert {change.attribute: change.after for change in kept.records[0].passages[0].changes}["login"] == "di"
    assert left_out.summary == 'It was dropped by "hr": its query left it out.'
    assert left_out.records[0].values["kind"] == "temp"


def test_a_query_that_aggregates(bench):
    query = "SELECT team, count(*) AS n FROM dataset GROUP BY team HAVING n > 1"
    document = chain(SOURCE | {"query": query}, compare("team"))
    found = bench.explain(document, "a")
    assert [(record.position, way(record)[-1]) for record in found.records] == [
        ("hr.csv, line 2", "hr"),
        ("hr.csv, line 4", "hr"),
        ("", "compare"),
    ]
    assert [bench.explain(document, key).outcome for key in "xz"] == ["dropped", "not_in_input"]


def test_a_path_through_a_called_line(bench):
    bench.publish(filtered(LOGIN, source={"id": "in", "type": "input_source"}) | {"id": "inner"})
    document = chain(SOURCE, {"id": "call", "type": "line_call", "line": "inner"}, compare("login"))
    [record] = bench.explain(document, "ada").records
    assert way(record) == ["hr", "call", "call/in", "call/only_staff", "call/login", "call", "compare"]
    assert bench.explain(document, "bob").component == "call/only_staff"


def test_a_path_that_starts_in_the_line_of_a_source(bench):
    bench.publish(filtered(LOGIN) | {"id": "inner"})
    [record] = bench.explain(chain({"id": "people", "type": "line_source", "line": "inner"}, compare()), "4").records
    assert (record.position, way(record)) == (
        "hr.csv, line 4",
        ["people/hr", "people/only_staff", "people/login", "people", "compare"],
    )


def test_two_sources_of_one_file_are_told_apart(bench):
    others = SOURCE | {"id": "teams"}
    own_team = join(attributes=[{"from": "name", "to": "head"}]) | {"keys": [{"main": "team", "secondary": "team"}]}
    found = bench.explain(line([SOURCE, others, own_team, compare()], ["hr>team", "teams>team", "team>compare"]), "1")
    assert [way(record) for record in found.records] == [["hr", "team", "compare"]]


def test_a_deleted_record_is_followed_to_its_target(bench):
    target = {"id": "leavers", "type": "file_target", "path": "leavers.csv"}
    document = line([SOURCE, compare(), target], ["hr>compare", ("compare>leavers", {"carries": "deleted"})])
    bench.write("hr.csv", BEFORE)
    bench.run(document)
    bench.write("hr.csv", TODAY)
    found = bench.explain(document, "3")
    assert (found.outcome, [way(record) for record in found.records]) == ("not_in_input", [["compare", "leavers"]])
    assert bench.explain(document, "1").records[0].passages[-1].transitions[0].taken is False


def test_the_events_of_a_source_keep_their_messages(bench):
    found = bench.explain(chain(SOURCE | {"attributes": [{"name": "team", "type": "Number"}]}, compare()), "2")
    [event] = found.records[0].passages[0].events
    assert (event.name, event.message[:9]) == ("conversion error", 'team: "x"')


def test_a_failed_run_is_followed_as_far_as_it_went(bench):
    followed = bench.follow(joined(compare(), on_none="fail"), "2", failed=True)
    assert 'hr.csv, line 3: No record of "teams" matches' in followed.error
    found = bench.explain(joined(compare(), on_none="fail"), "2", failed=True)
    assert (found.outcome, found.records[0].passages[-1].ending) == (
        "unknown",
        "The run failed before it went any further.",
    )


def test_very_many_records_with_one_key(bench, monkeypatch):
    monkeypatch.setattr(follower, "MOST_RECORDS", 3)
    monkeypatch.setattr("replays.explaining.following.MOST_RECORDS", 3)
    bench.write("hr.csv", HEAD + "1,Ada,staff,a\n" * 50)
    found = bench.explain(chain(SOURCE, update(add("login", "x")), compare("login")), "x")
    assert (len(found.records), len(found.notes)) == (3, 1)
    assert found.summary.startswith("50 records with this key reached")


def test_the_source_records_that_made_a_record(bench):
    document = joined(LOGIN, compare("login"))
    document["components"][0] = SOURCE | {"attributes": [{"name": "number", "column": "id", "type": "Number"}]}
    bench.write("hr.csv", TODAY.replace("4,", "004,"))
    found = source_records_of(bench.follow(document, "di", with_matches=True))
    assert found.by_source == {
        "hr": [{"id": "004", "name": "Di", "kind": "staff", "team": "a"}],
        "teams": [{"key": "a", "site": "Oslo", "floor": "1"}, {"key": "a", "site": "Bern", "floor": "3"}],
    }
    assert (found.columns["teams"], found.complete) == (["key", "site", "floor"], True)
