"""Explanations of real runs: by the command, the page and the API."""

import json

import pytest
from django.urls import reverse

from collectorweb.errors import Explained
from collectorweb.sensitive.marks import mark
from replays.explaining import asking
from replays.explaining.asking import explain, source_records
from replays.models import KeptRun
from tests.lines.reports.support import report, text_of
from tests.replays.support import MONDAY, STAFF, TUESDAY, edited

NO_GREEN = edited(STAFF, "{from: rules, to: diff}", "{from: rules, to: diff, condition: dataset.team != 'green'}")
GROUPS = """
format: 1
id: groups
start: in
components:
  - {id: in, type: csv_source, path: in.csv, attributes: [{name: members, multivalued: true, separator: "|"}]}
  - {id: accounts, type: ledger_target, concept: account, fields: {id: id}, aliases: [dn], hold: false}
  - {id: groups, type: ledger_target, concept: group, fields: {id: id}, aliases: [dn], hold: false}
  - {id: members, type: ledger_target, concept: membership, fields: {group: id, member: members}, hold: false}
transitions:
  - {from: in, to: accounts, condition: dataset.kind == 'user'}
  - {from: in, to: groups, condition: dataset.kind == 'group'}
  - {from: in, to: members, condition: dataset.kind == 'group'}
"""
ENTRIES = "id,kind,dn,members\nu1,user,cn=ada,\nu2,user,cn=bob,\ng1,group,cn=g,CN=Ada|cn=bob\n"


def why(run, *key, **query):
    return reverse("why", args=[run.pk], query={"key": key, **query})


def test_a_run_is_explained_with_its_own_revision_and_input(stage):
    run = stage.two_nights(NO_GREEN)
    stage.write("hr.csv", MONDAY)
    stage.run(STAFF)
    (stage.files / "hr.csv").unlink()
    found = explain(run, ["1"])
    assert found.summary == (
        'It was dropped by "rules": the condition of the transition to "diff" was false. '
        "The base had it, so it is reported as deleted."
    )
    assert (found.records[0].values["team"], found.notes) == ("green", [])
    assert source_records(run, ["1"]).by_source == {"hr": [{"id": "1", "name": "Ada", "team": "green"}]}


def test_a_held_run_says_that_nothing_counts_yet(stage):
    line = edited(STAFF, "unique: [id]", "unique: [id], hold_min_records: 0")
    stage.write("hr.csv", MONDAY)
    stage.run(line)
    stage.write("hr.csv", TUESDAY)
    found = explain(stage.run(line, status="held"), ["2"])
    assert (found.outcome, found.notes) == ("not_in_input", ["The run is held, so none of this counts yet."])
    assert found.reported[0].cause == "Gone from the source."


def test_a_failed_run(stage):
    script = "script: 'function check() { if (dataset.id == 3) throw Error(\"no\") }'\nstart:"
    stage.write("hr.csv", MONDAY)
    run = stage.run(edited(STAFF, "start:", script, "type: update,", "type: update, function: check,"), status="failed")
    found = explain(run, ["3"])
    assert (found.outcome, found.records[0].passages[-1].component) == ("unknown", "tidy")
    assert found.notes == [f"The run failed, so none of this counted: {run.error}"]
    assert explain(run, ["9"]).outcome == "unknown"


def test_a_run_that_failed_for_want_of_its_file(stage):
    with pytest.raises(Explained, match=r"hr\.csv"):
        explain(stage.run(STAFF, status="failed"), ["1"])


def test_a_run_that_goes_otherwise_now_is_not_trusted(stage):
    run = stage.two_nights()
    run.components[1]["in"] += 1
    run.save()
    found = explain(run, ["9"])
    assert found.outcome == "unknown"
    assert 'gives "tidy" 3 records in the place of 4' in found.notes[0]


def test_a_load_and_a_link_that_the_input_names_by_an_alias(stage):
    stage.write("in.csv", ENTRIES)
    stage.run(GROUPS)
    stage.write("in.csv", ENTRIES.replace("|cn=bob", "").replace("u2,user", "u2,contact"))
    run = stage.run(GROUPS)
    assert explain(run, ["u1"]).summary == 'It reached "ledger/account". The report has no change for it.'
    dropped = explain(run, ["groups", "u2"])
    assert (dropped.outcome, dropped.reported[0].cause[:15]) == ("dropped", 'Dropped by "in"')
    assert explain(run, ["other", "u2"]).outcome == "not_in_input"
    members = [explain(run, ["g1", member], "ledger/membership") for member in ("u1", "u2")]
    assert [found.outcome for found in members] == ["reached", "not_in_input"]
    assert members[1].reported[0].kind == "deleted"


def test_the_page(stage, signed_in):
    run, client = stage.two_nights(NO_GREEN), signed_in("viewer")
    row = client.get(report(run, "deleted")).context["page"][0].change.row
    address = why(run, "1", comparison="diff")
    assert address.replace("&", "&amp;") in client.get(report(run, f"records/{row}")).content.decode()
    page = text_of(client.get(address))
    assert "Read at hr.csv, line 2" in page
    assert "Not on to diff: dataset.team != 'green' was false, with team green" in page
    assert "input never had it" in text_of(client.get(why(run, "9")))
    assert "Give 1 value, and not 2" in text_of(client.get(why(run, "1", "2")), 409)
    assert "id" in text_of(client.get(why(run)))


@pytest.mark.parametrize(("page", "query"), [("search", "q"), ("history", "key")])
def test_a_search_that_finds_nothing_offers_it(stage, signed_in, page, query):
    run = stage.two_nights()
    assert why(run, "9") in signed_in("viewer").get(report(run, page), {query: "9"}).content.decode()


def test_inputs_that_are_not_kept(stage, signed_in):
    run = stage.two_nights(edited(STAFF, "start:", "keep_inputs: false\nstart:"))
    assert not KeptRun.objects.exists()
    page = text_of(signed_in("viewer").get(why(run, "2")), 409)
    assert "has keep_inputs off" in page
    assert "never had" not in page


def test_a_line_with_a_sensitive_attribute_is_explained_only_with_the_right(stage, signed_in):
    run = stage.two_nights()
    mark("team")
    viewer = signed_in("viewer")
    assert "green" not in text_of(viewer.get(why(run, "1")), 403)
    assert "Why?" not in text_of(viewer.get(report(run, "records/0")))
    assert "green" in text_of(signed_in("admin").get(why(run, "1")))


def test_the_api_asks_another_process(stage, api):
    run, client = stage.two_nights(edited(STAFF, "unique: [id]", "unique: [id, name]")), api("viewer")
    address = f"/api/runs/{run.pk}/explanation/"
    answer = client.get(address, {"key": ["4", "Di"]}).json()
    assert (answer["outcome"], answer["key"]) == ("reached", {"id": "4", "name": "Di"})
    assert answer["records"][0]["passages"][2]["events"] == [{"name": "error", "message": "team is empty."}]
    assert client.get(address).status_code == 400
    KeptRun.objects.all().delete()
    refused = client.get(address, {"key": "4"})
    assert (refused.status_code, refused.json()["code"]) == (409, "input_not_kept")


def test_the_process_is_held_to_its_limits(stage, sandbox, settings, monkeypatch):
    run = stage.two_nights()
    settings.RUN_MEMORY_LIMIT_MB = 1
    with pytest.raises(Explained, match="passed the memory limit of 1 MB"):
        explain(run, ["1"])
    monkeypatch.setattr(asking, "_places", asking.threading.BoundedSemaphore(0))
    with pytest.raises(Explained, match="busy"):
        explain(run, ["1"])


def test_the_command(stage, manage, sandbox):
    run = stage.two_nights(NO_GREEN)
    told = manage(f"explain_record {run.pk} 1")
    assert told.code == 0
    assert told.text.startswith(f'id 1 in run {run.pk} of "staff", revision 1\nIt was dropped by "rules"')
    assert json.loads(manage(f"explain_record {run.pk} 9 --json").text)["outcome"] == "not_in_input"
    for arguments, message in (
        ("99999 1", "There is no run 99999"),
        (f"{run.pk} 1 --comparison x", 'no comparison "x"'),
    ):
        refused = manage(f"explain_record {arguments}")
        assert (refused.code, message in refused.errors) == (1, True)
