import json

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html
from rest_framework.test import APIClient

from cases import demo
from cases.documents import cases_yaml, parse_case
from cases.saving import replace_cases, stored_cases
from cases.testing import run_here
from collectorweb.models import Token
from collectorweb.sensitive.marks import mark
from lines.components.document import data_of
from lines.demo import hr as demo_hr
from lines.editor import sandbox
from lines.editor.trials.trial import carry_out
from lines.runs.uploads import store_upload
from lines.starters.catalogue import find_starter
from tests.cases.support import ADA, CLERKS_COUNT, LINE, STRICTER, definition, night, publish, text_of
from tests.pages import Form, words
from tests.security.world import run as run_now

CASES = "/lines/staff/cases/"
JOINED = """
format: 1
id: staff
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv, skip: 1, attributes: [{name: start, type: Date, format: dd/MM/yyyy}]}
  - {id: teams, type: csv_source, path: teams.csv, attributes: [{name: size, type: Number}], query: FROM dataset}
  - {id: named, type: join, secondary: teams, keys: [{main: team, secondary: id}], attributes: [{from: size}]}
  - {id: diff, type: data_filter, unique: [id]}
transitions:
  - {from: hr, to: named}
  - {from: teams, to: named}
  - {from: named, to: diff}
"""


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    monkeypatch.setattr(sandbox, "_ask", lambda request: json.loads(json.dumps(carry_out(request))))


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")


@pytest.fixture
def line(db):
    line = publish()
    replace_cases(line, [parse_case(CLERKS_COUNT)], None)
    return line


def typed(answer):
    return html.fromstring(answer.content).xpath("//textarea")[0].text


def test_a_case_is_written_from_an_outline_and_the_lines_own_results(editor):
    publish()
    page = editor.get(f"{CASES}new/")
    assert "hr" in yaml.safe_load(typed(page))["nights"][0]["inputs"]
    refused = Form(page, "Save").send(editor, {"text": text_of(night(ADA))})
    assert "No night expects anything" in words(refused)
    filled = Form(refused, "Expect what the draft gives").send(editor)
    assert "The draft passes this case." in words(Form(filled, "Test the draft").send(editor))
    assert stored_cases("staff") == []
    Form(filled, "Save").send(editor)
    [case] = stored_cases("staff")
    assert case.nights[0].expect.changes["diff"].new == [{"id": "1", "title": "Manager", "start": "2020-12-31"}]
    assert "already has a case" in words(Form(editor.get(f"{CASES}new/"), "Save").send(editor, {"text": typed(filled)}))


def test_two_people_do_not_overwrite_each_other_unawares(line, editor, signed_in):
    other, address = signed_in("editor", name="bruno"), line.cases.get().get_absolute_url()
    mine, theirs = Form(editor.get(address), "Save"), Form(other.get(address), "Save")
    theirs.send(other, {"text": CLERKS_COUNT + "description: Theirs"})
    warned = mine.send(editor, {"text": CLERKS_COUNT + "description: Mine"})
    assert "bruno has changed this case meanwhile." in words(warned)
    assert stored_cases("staff")[0].description == "Theirs"
    line.cases.all().delete()
    Form(warned, "Save").send(editor)
    assert stored_cases("staff")[0].description == "Mine"


def test_a_failing_draft_is_published_by_no_way_until_its_case_is_off(line, editor):
    line.replace_draft(data_of(definition(STRICTER)))
    assert '{id: "2"} is missing.' in words(Form(editor.get(CASES), "Test the draft").send(editor))
    version = {"version": line.version}
    assert "cannot be published" in editor.post("/lines/staff/edit/review/", version).json()["html"]
    assert "it fails 1 case" in editor.post("/lines/staff/edit/publish/", version).json()["refused"]
    api = APIClient(headers={"Authorization": f"Bearer {Token.issue(editor.user, 'test')}"})
    for answer in (
        api.post("/api/lines/staff/publish/"),
        api.put("/api/lines/staff/document/", STRICTER, content_type="application/yaml"),
    ):
        assert (answer.status_code, answer.json()["code"]) == (409, "cases_failed")
    assert line.revisions.count() == 1
    assert api.post("/api/lines/staff/cases/test/").json()["passed"] is False
    assert api.post("/api/lines/staff/cases/test/?published=true").json()["passed"] is True
    Form(editor.get(CASES), "Switch off").send(editor)
    assert api.post("/api/lines/staff/cases/test/?published=true").json()["passed"] is False
    assert editor.post("/lines/staff/edit/publish/", version).json()["state"]["published"] == 2


def test_the_api_takes_json_with_numbers_and_gives_the_same_file(line, editor):
    api = APIClient(headers={"Authorization": f"Bearer {Token.issue(editor.user, 'test')}"})
    case = {"name": "Typed", "nights": [night({"id": 1, "ok": True, "title": None}, events=[])]}
    sent = api.put(f"/api{CASES}", {"format": 1, "line": "staff", "cases": [case]}, format="json").json()
    assert sent["cases"][0]["nights"][0]["inputs"]["hr"]["rows"] == [{"id": "1", "ok": "true", "title": ""}]
    assert api.get(f"/api{CASES}?format=yaml").content == b"".join(editor.get(f"{CASES}export/"))
    assert api.put(f"/api{CASES}", {"format": 1, "line": "other", "cases": []}, format="json").status_code == 400
    assert [case.name for case in stored_cases("staff")] == ["Typed"]


def test_an_imported_file_adds_to_the_cases_or_changes_nothing(line, editor):
    def send(text):
        return words(editor.post(f"{CASES}import/", {"file": SimpleUploadedFile("a.yaml", text.encode())}, follow=True))

    assert "This setting is required" in send(LINE)
    assert "Imported 1 case." in send(cases_yaml("another", [parse_case(text_of(night(ADA, events=[])))]))
    assert [case.name for case in stored_cases("staff")] == ["A case", "Clerks count"]


def joined_line():
    line = publish(JOINED)
    people = "".join(f"{number},t{number},0{number}/02/2020\n" for number in range(9))
    store_upload(line, "hr.csv", [f"id,team,start\n{people}".encode()])
    store_upload(line, "teams.csv", [("id,size\n" + "".join(f"t{number},{number}\n" for number in range(99))).encode()])
    return line


def test_a_debug_run_gives_a_case_with_the_rows_that_its_join_matched(editor):
    joined_line()
    offered = editor.post(f"{CASES}from-debug/", {"limit": 2})
    assert "These are real records." in words(offered)
    [first] = parse_case(typed(offered)).nights
    assert [row["start"] for row in first.inputs["hr"].rows] == ["01/02/2020", "02/02/2020"]
    assert first.inputs["teams"].records == [{"id": "t1", "size": "1"}, {"id": "t2", "size": "2"}]
    assert first.expect.changes["diff"].new[1] == {"id": "2", "team": "t2", "start": "2020-02-02", "size": "2"}
    assert "The draft passes this case." in words(Form(offered, "Test the draft").send(editor))


def test_a_starters_cases_are_added_and_one_that_no_longer_fits_is_off(editor):
    publish(find_starter("hr-file").text_for("staff").replace("left_words: terminated;", "left_words: garden leave;"))
    Form(editor.get(CASES), "Add the cases of the starter hr-file").send(editor)
    assert [(case.name[:12], case.off) for case in stored_cases("staff")] == [
        ("A new status", True),
        ("Someone who ", False),
    ]


def test_cases_with_a_sensitive_attribute_are_withheld(line, editor, signed_in):
    mark("Title")
    address = line.cases.get().get_absolute_url()
    assert "not shown to you" in words(editor.get(CASES))
    for answer in (editor.get(address), editor.get(f"{CASES}export/"), editor.post(f"{CASES}run/")):
        assert answer.status_code == 403
    assert "Manager" in words(signed_in("admin").get(address))


def test_the_demos_line_passes_its_cases(db):
    line = publish(demo_hr._LINE.decode())
    demo.load()
    assert [result.state for result in run_here(definition(demo_hr._LINE.decode()), stored_cases(line.id))] == [
        "passed"
    ] * 2


def test_a_records_page_gives_a_case_with_the_rows_that_made_it(editor):
    run = run_now(joined_line())
    offered = Form(editor.get(f"/runs/{run.pk}/why/?key=3"), "Save as a case").send(editor)
    [first] = parse_case(typed(offered)).nights
    assert first.inputs["hr"].rows == [{"id": "3", "team": "t3", "start": "03/02/2020"}]
    assert first.expect.changes["diff"].new == [{"id": "3", "team": "t3", "start": "2020-02-03", "size": "3"}]
