"""Sample files belong to the draft, and publishing says what it changes."""

import json
import zipfile
from datetime import timedelta

import lxml.html
import pytest
from django.utils import timezone

from lines.models import Line
from lines.runs.samples import Samples, remove_old_samples
from lines.runs.uploads import list_uploads
from operations.backup.writing import write_backup
from tests.lines.editor.support import MONDAY, Desk
from tests.lines.views.support import run_on, text_of

pytestmark = pytest.mark.usefixtures("in_this_process")
SAMPLE = b"id,name,roles\n7,Zoe,z\n"


def names(line_id="hr"):
    return [sample.name for sample in list_uploads(Samples(line_id))]


def first_name(desk):
    asked = {"subject": "component:tidy", "path": '["actions", 0]', "kind": "macro", "value": "{dataset.name}"}
    return desk.post("preview", **asked)["text"]


def button(desk, action):
    [found] = lxml.html.fromstring(desk.post("samples")["html"]).xpath(f'//button[@data-action="{action}"]')
    return found.text, {"name": found.get("data-name"), "stamp": found.get("data-stamp", "")}


def test_the_editor_reads_a_sample_and_a_run_the_live_file(transactional_db, desk):
    assert desk.upload("export 2.csv", SAMPLE, id="people")["name"] == "hr.csv"
    assert (
        first_name(desk) == "hr.csv, line 2 gives “Zoe”\nRead from the draft's sample hr.csv, which runs do not read."
    )
    debugged = desk.post("debug", limit=10)
    assert (debugged["read"], debugged["samples"]) == (1, ["hr.csv"])
    assert run_on(desk.line, None).summary()["records"] == 3
    assert "The draft has the sample hr.csv" in text_of(desk.client.get("/lines/hr/"))


def test_replacing_the_live_file_is_an_act_of_its_own(desk):
    desk.upload("hr.csv", SAMPLE)
    label, fields = button(desk, "use-sample")
    assert (label, (desk.line.uploads / "hr.csv").read_bytes()) == ("Replace the live file", MONDAY)
    desk.post("use-sample", **fields)
    assert ((desk.line.uploads / "hr.csv").read_bytes(), names()) == (SAMPLE, [])
    assert "meanwhile" in desk.post("use-sample", **fields)["refused"]


def test_a_sample_that_was_not_the_one_shown_does_not_go_live(desk):
    desk.upload("hr.csv", SAMPLE)
    _, fields = button(desk, "use-sample")
    desk.upload("hr.csv", SAMPLE + b"8,Yan,\n")
    assert "meanwhile" in desk.post("use-sample", **fields)["refused"]
    assert (desk.line.uploads / "hr.csv").read_bytes() == MONDAY


def test_without_its_sample_the_draft_reads_the_live_file_at_once(desk):
    desk.upload("hr.csv", SAMPLE)
    assert "Zoe" in first_name(desk)
    desk.post("discard-sample", name="hr.csv")
    assert first_name(desk) == "hr.csv, line 2 gives “Ada”"


def test_wildcards_never_mix_samples_with_live_files(desk):
    desk.save("component:people", path="h*.csv")
    assert desk.upload("april.csv", SAMPLE, id="people")["name"] == "hsample.csv"
    assert "Zoe" in first_name(desk)


def test_a_sample_that_the_source_would_not_read_says_so(desk):
    assert desk.upload("hr.csv.gz", b"", id="people")["unread"]
    desk.save("component:people", connection="share")
    assert 'the connection "share"' in desk.upload("hr.csv", SAMPLE, id="people")["refused"]


def test_samples_are_duplicated_and_backed_up(transactional_db, desk, tmp_path):
    desk.upload("hr.csv", SAMPLE)
    desk.client.post("/lines/hr/duplicate/", {"name": "Copy", "with_files": "on"})
    assert (names("copy"), (Line(id="copy").uploads / "hr.csv").read_bytes()) == (["hr.csv"], MONDAY)
    write_backup(tmp_path / "backup.zip", False)
    assert any(name.endswith("samples/hr/hr.csv") for name in zipfile.ZipFile(tmp_path / "backup.zip").namelist())


def test_samples_go_with_time_or_with_their_line(desk, settings):
    desk.upload("hr.csv", SAMPLE)
    Samples("gone").uploads.mkdir()
    remove_old_samples(timezone.now() + settings.KEEP_RUNS_FOR - timedelta(hours=1))
    assert (names(), Samples("gone").uploads.exists()) == (["hr.csv"], False)
    remove_old_samples(timezone.now() + settings.KEEP_RUNS_FOR + timedelta(hours=1))
    assert (names(), (desk.line.uploads / "hr.csv").exists()) == ([], True)


def test_a_review_has_the_changes_and_the_warnings_of_the_live_files(desk):
    desk.upload("hr.csv", b"number,name,roles\n1,Ada,\n")
    desk.save("component:diff", unique__0="number")
    assert not [found for found in desk.post("inspect")["problems"] if found["subject"] == "component:diff"]
    review = desk.post("review")
    assert [(found["subject"], found["path"]) for found in review["warnings"]] == [("component:diff", ["unique", 0])]
    shown = lxml.html.fromstring(review["html"])
    assert (shown.xpath("//del/text()"), shown.xpath("//ins/text()")) == (["unique: [id]"], ["unique: [number]"])
    assert not shown.xpath("//input")
    assert desk.line.published.number == 1


@pytest.mark.parametrize("live", [None, MONDAY])
def test_publishing_adds_a_missing_file_if_asked_and_never_replaces_one(desk, live):
    desk.save("component:people", path="staff.csv")
    desk.upload("staff.csv", SAMPLE)
    review = desk.post("review")
    ticked = {box.name: box.get("value") for box in lxml.html.fromstring(review["html"]).xpath("//input")}
    assert (list(ticked), review["warnings"]) == (["staff.csv"], [])
    if live:
        (desk.line.uploads / "staff.csv").write_bytes(live)
    assert len(desk.post("publish", live=json.dumps(ticked))["notLive"]) == (1 if live else 0)
    assert (desk.line.uploads / "staff.csv").read_bytes() == (live or SAMPLE)


def test_what_was_not_reviewed_is_not_published(desk, signed_in):
    desk.post("review")
    Desk(signed_in("editor", name="bob"), desk.line).do("remove", id="leavers")
    assert "conflict" in desk.post("publish")
    assert desk.line.published.number == 1
