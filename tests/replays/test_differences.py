"""What a replay notices, and what it rightly does not."""

from datetime import UTC, datetime

import pytest

from lines.models import BaseSnapshot, Commit, Delivery, Run
from lines.runs.bases import clear_bases
from replays.comparing.wording import sentence_of
from tests.replays.support import MONDAY, STAFF, TUESDAY, edited, parts_of

PLAIN = """
format: 1
id: plain
start: hr
end: last
variables: {site: north}
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: last, type: update, actions: [{action: add, attribute: note, value: "x"}]}
transitions: [{from: hr, to: last}]
"""


def test_an_unchanged_line_differs_in_nothing_whatever_happened_since(stage):
    run = stage.two_nights()
    stage.write("hr.csv", "id,name,team\n1,Eve,red\n3,Cy,red\n4,Di,red\n")
    stage.run(STAFF)
    clear_bases(run.line, None)
    (stage.files / "hr.csv").unlink()
    result = stage.replay(run)
    assert (result.verdict, result.parts) == ("same", [])
    assert sentence_of([result]) == f"Nothing would have been different in run {run.pk}."


def test_a_replay_changes_nothing(stage, home):
    run = stage.two_nights()

    def state():
        rows = [list(model.objects.values()) for model in (Run, Commit, BaseSnapshot, Delivery)]
        return rows, {
            path: path.read_bytes() for top in (home, stage.files) for path in top.rglob("*") if path.is_file()
        }

    before = state()
    assert stage.replay(run, edited(STAFF, "toLowerCase", "toUpperCase")).verdict == "differs"
    assert state() == before


def test_changed_values_and_records_that_would_reach_a_target(stage):
    run = stage.two_nights()
    result = stage.replay(run, edited(STAFF, "toLowerCase", "toUpperCase"))
    parts = parts_of(result)
    assert stage.rows(parts["target", "out"]) == [
        ("changed", "1", ("login", "ada", "ADA")),
        ("new", "3"),
        ("changed", "4", ("login", "di", "DI")),
    ]
    assert parts["base", "diff"].changed_attributes == {"login": 3}
    [counts] = result.comparisons
    assert (counts.before["changed"], counts.after["changed"]) == (1, 2)
    assert sentence_of([result]) == (
        f'In run {run.pk}, 1 more record would reach "out", 2 records would reach "out" with other values (login), '
        'and 3 records would reach "diff" with other values (login).'
    )


def test_records_that_would_miss_a_target_and_the_brake(stage):
    run = stage.two_nights()
    result = stage.replay(run, edited(STAFF, "to: diff}", "to: diff, condition: \"dataset.id == '4'\"}"))
    assert stage.rows(parts_of(result)["target", "out"]) == [("deleted", "1")]
    assert (result.holds_before, result.holds_after) == ([], ["diff: It would delete the whole base of 3 records."])
    assert "the run would be held" in sentence_of([result])


def test_events_that_would_come_and_go(stage):
    result = stage.replay(stage.two_nights(), edited(STAFF, "{attribute: team}", "{attribute: team, event: teamless}"))
    [part] = result.parts
    assert sorted((row[0], row[1] == "teamless", row[3]) for row in stage.rows(part)) == [
        ("deleted", False, "hr.csv, line 4"),
        ("new", True, "hr.csv, line 4"),
    ]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("path: out.csv", "path: other.csv"), "Its settings differ: path."),
        (("path: out.csv", "path: out.csv, separator: ;"), "Its settings differ: separator."),
        (("path: hr.csv", "path: hr.csv, sort: [{attribute: id, descending: true}]"), "another order"),
        (("unique: [id]", "unique: [id], rolling: false"), "Its base would stay as it was."),
        (("unique: [id]", "unique: [id], annotate: true"), "would also have change"),
        (("diff", "renamed"), "Only the run made this comparison."),
        (("type: file_target, path: out.csv", "type: route"), "Only the run had this target."),
    ],
)
def test_what_differs_apart_from_records(stage, change, said):
    result = stage.replay(stage.two_nights(), edited(STAFF, *change))
    assert result.verdict == "differs"
    assert any(said in remark for part in result.parts for remark in part.remarks)


@pytest.mark.parametrize(
    "change",
    [
        ("hr,", "export,", "start: hr", "start: export"),
        ("id: out,", "id: result,", "to: out", "to: result"),
        ("rules", "checks"),
        ("unique: [id]", "unique: [id], encrypt: true, name: Compare, position: {x: 1, y: 2}"),
        ("path: hr.csv", "path: ./hr.csv, separator: ','"),
    ],
)
def test_what_has_no_effect_is_no_difference(stage, change):
    assert stage.replay(stage.two_nights(), edited(STAFF, *change)).verdict == "same"


def test_an_attribute_that_no_target_writes_is_no_difference(stage):
    line = edited(
        PLAIN,
        "end: last\n",
        "",
        "transitions: [",
        "  - {id: out, type: file_target, path: o.csv, columns: [{attribute: id}]}\n"
        "transitions: [{from: last, to: out}, ",
    )
    stage.write("hr.csv", MONDAY)
    assert stage.replay(stage.run(line), edited(line, '"x"', '"y"')).verdict == "same"


def test_a_script_that_only_a_targets_macro_calls(stage):
    target = "{id: last, type: file_target, path: o.ldif, change: delete, dn: 'uid={who()},dc=x'}"
    line = edited(
        PLAIN, PLAIN.splitlines()[-2], f"  - {target}", "start:", "script: 'function who() { return 1; }'\nstart:"
    )
    stage.write("hr.csv", MONDAY)
    [part] = stage.replay(stage.run(line), edited(line, "return 1", "return 2")).parts
    assert part.remarks == ["The same records would be written otherwise."]


def test_without_a_key_records_are_paired_by_where_they_were_read(stage):
    stage.write("hr.csv", MONDAY)
    draft = edited(PLAIN, '"x"', '"y"', "to: last}", "to: last, condition: \"dataset.id != '1'\"}")
    [part] = stage.replay(stage.run(PLAIN), draft).parts
    assert stage.rows(part) == [
        ("changed", "hr.csv, line 3", ("note", "x", "y")),
        ("changed", "hr.csv, line 4", ("note", "x", "y")),
        ("deleted", "hr.csv, line 2"),
    ]


def test_a_type_that_changes_under_the_same_text(stage):
    stage.write("hr.csv", MONDAY)
    [part] = stage.replay(
        stage.run(PLAIN), edited(PLAIN, "hr.csv", "hr.csv, attributes: [{name: id, type: Number}]")
    ).parts
    assert part.remarks == ['"id" would be a single Number, not a single String.']


def test_time_chance_and_variables_are_the_runs(stage):
    line = edited(PLAIN, '"x"', '"{Math.random()} {Date.now()} {config.runId} {config.site}"')
    stage.write("hr.csv", MONDAY)
    for as_of in (None, datetime(2020, 2, 3, 4, 5, 6, 789999, UTC)):
        run = stage.run(line, {"site": "south"}, as_of=as_of)
        assert stage.replay(run).verdict == "same"
    assert stage.replay(run, variables={"site": "north"}).verdict == "differs"


def test_a_new_default_is_said_to_be_untried(stage):
    stage.write("hr.csv", MONDAY)
    result = stage.replay(stage.run(PLAIN), edited(PLAIN, "north", "south"))
    assert "new default for site was not tried" in result.caveats[0]
    assert sentence_of([result]).endswith("but not all of the change was tried.")


def test_held_and_dry_runs(stage):
    stage.two_nights()
    stage.write("hr.csv", "id,name,team\n9,Zed,red\n")
    for run in (stage.run(STAFF, status="held"), stage.run(STAFF, dry_run=True)):
        assert stage.replay(run).verdict == "same"
        assert "no longer be held" in sentence_of([stage.replay(run, edited(STAFF, "[id]", "[id], hold: false"))])
        assert ("target", "out") in parts_of(stage.replay(run, edited(STAFF, "toLowerCase", "toUpperCase")))


def test_a_dry_runs_report_is_compared_row_by_row(stage):
    line = edited(STAFF, "type: file_target, path: out.csv", "type: route")
    stage.write("hr.csv", MONDAY)
    stage.run(line)
    stage.write("hr.csv", TUESDAY)
    [part] = stage.replay(stage.run(line, dry_run=True), edited(line, "[id]", "[id], carried: [team]")).parts[:1]
    assert (part.kind, stage.rows(part)) == ("report", [("deleted", "1")])


def test_a_repair_is_tried_on_the_run_that_failed(stage):
    stage.write("hr.csv", MONDAY + "4,Di,red,extra\n")
    run = stage.run(STAFF, status="failed")
    assert "would still have failed" in sentence_of([stage.replay(run)])
    result = stage.replay(run, edited(STAFF, "path: hr.csv", "path: hr.csv, on_bad_record: skip"))
    assert (result.verdict, result.comparisons[0].after["new"]) == ("differs", 3)


def test_a_called_line_runs_as_it_did_then(stage):
    stage.write("hr.csv", MONDAY)
    stage.publish(PLAIN)
    run = stage.run("{format: 1, id: top, start: in, end: in, components: [{id: in, type: line_source, line: plain}]}")
    stage.publish(edited(PLAIN, '"x"', '"y"'))
    result = stage.replay(run)
    assert result.verdict == "same"
    assert result.caveats == ['The called line "plain" ran as it did then, at revision 1. It is now at revision 2.']


def test_an_encrypted_line_leaves_nothing_readable(stage, home):
    run = stage.two_nights(edited(STAFF, "[id]", "[id], encrypt: true"))
    assert stage.replay(run).verdict == "same"
    # Nor does a draft that turns encryption off.
    stored = parts_of(stage.replay(run, edited(STAFF, "toLowerCase", "toUpperCase")))["base", "diff"]
    assert stage.rows(stored)[0] == ("changed", "1", ("login", "ada", "ADA"))
    files = [path for top in (home, home.parent / "results") for path in top.rglob("*") if path.is_file()]
    assert [path for path in files if b"green" in path.read_bytes()] == []


def test_a_stored_value_differs_though_it_is_only_carried(stage):
    line = edited(STAFF, "[id]", "[id], carried: [login]", "type: file_target, path: out.csv", "type: route")
    [part] = stage.replay(
        stage.two_nights(line), edited(line, "toLowerCase", "toUpperCase", "[id]", "[id], encrypt: true")
    ).parts
    assert (part.kind, part.changed_attributes) == ("base", {"login": 3})
