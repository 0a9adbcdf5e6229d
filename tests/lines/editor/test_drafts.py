"""Saving, publishing, and two people on one line."""

import lxml.html
import pytest

from lines.models import Line
from tests.lines.editor.support import HR_LINE, TUESDAY, Desk
from tests.lines.views.support import publish, run_on

ACTIONS = ["change", "save", "inspect", "preview", "debug", "publish", "upload", "clear-base"]


def test_a_wrong_value_is_kept_as_typed(desk):
    desk.save("component:people", limit="a few")
    assert desk.component("people")["limit"] == "a few"
    assert lxml.html.fromstring(desk.form("component:people")).get_element_by_id("settings-limit").value == "a few"


def test_a_new_id_is_followed_by_all_that_names_it(desk):
    desk.do("add", entry="join", after="tidy")
    desk.do("add", entry="json_source")
    desk.connect("json", "join")
    desk.do("mark", point="end", id="json")
    assert desk.save("component:json", id="sites")["subject"] == "component:sites"
    assert (desk.component("join")["secondary"], desk.line.draft()["end"]) == ("sites", "sites")
    assert desk.ways[-1] == ("sites", "join")


@pytest.mark.parametrize(("new", "reason"), [("tidy", "Another component"), ("a b", "An id has"), ("", "An id has")])
def test_a_refused_id_does_not_lose_the_other_settings(desk, new, reason):
    desk.do("add", entry="route")
    assert reason in desk.save("component:route", id=new, name="Fork")["idRefusal"]
    assert desk.component("route")["name"] == "Fork"


def test_a_published_id_never_changes(desk):
    assert "The ID is published" in desk.form("component:diff")
    assert "cannot change" in desk.save("component:diff", id="other")["idRefusal"]
    assert desk.component("diff")


def test_a_filter_that_was_removed_by_mistake_can_be_given_its_id_again(desk):
    desk.do("remove", id="diff")
    desk.do("add", entry="data_filter")
    assert desk.save("component:data_filter", id="diff")["subject"] == "component:diff"


def test_runs_use_the_published_revision_while_the_draft_is_broken(sandbox, desk):
    desk.do("remove", id="people")
    assert desk.state["unpublished"]
    run = run_on(desk.line, None)
    assert (run.status, run.revision.number) == ("succeeded", 1)


def test_publishing_needs_a_sound_draft(sandbox, desk):
    desk.save("component:people", limit="a few")
    [problem] = desk.post("publish")["problems"]
    assert (problem["subject"], problem["path"]) == ("component:people", ["limit"])
    assert desk.line.published.number == 1

    desk.save("component:people", limit="2")
    assert (desk.post("publish")["state"]["published"], desk.state["unpublished"]) == (2, False)
    assert desk.line.published.author.username == "ada"
    assert desk.line.published.document["components"][0]["limit"] == 2


@pytest.mark.parametrize(
    "act",
    [
        lambda desk: desk.save("component:tidy", name="Mine"),
        lambda desk: desk.do("remove", id="tidy"),
        lambda desk: desk.post("publish"),
        lambda desk: desk.post("debug", limit=5),
    ],
    ids=["save", "change", "publish", "debug"],
)
def test_a_page_that_is_out_of_date_is_told_so(desk, signed_in, act):
    bob = Desk(signed_in("editor", name="bob"), desk.line)
    theirs = bob.save("component:tidy", name="Theirs")["state"]
    assert act(desk) == {"conflict": "bob changed this line while you had it open.", "version": theirs["version"]}
    assert desk.line.draft() == theirs["document"]
    assert desk.line.revisions.count() == 1


def test_an_import_is_a_change_too(desk):
    publish(HR_LINE.replace("People", "Staff"))
    assert desk.do("remove", id="tidy")["conflict"].startswith("An import changed")


def test_looking_at_a_line_is_no_change(desk, signed_in):
    bob = Desk(signed_in("editor", name="bob"), desk.line)
    bob.save("component:tidy")
    bob.do("move")
    assert "state" in desk.do("remove", id="tidy")


def test_an_archived_line_does_not_change(desk):
    Line.objects.update(archived=True)
    assert "archived" in desk.do("remove", id="tidy")["refused"]


def test_a_reviewer_can_do_nothing_here(desk, signed_in):
    reviewer = signed_in("reviewer")
    assert {reviewer.get(url).status_code for url in ["/new-line/", desk.url, f"{desk.url}form/"]} == {403}
    assert {reviewer.post(f"{desk.url}{action}/").status_code for action in ACTIONS} == {403}


def test_a_data_filter_shows_its_base_and_clears_it(sandbox, desk):
    assert "There is none" in desk.form("component:diff")
    run = run_on(desk.line, TUESDAY)
    assert "3 records" in desk.form("component:diff")
    assert f">run {run.pk}<" in desk.form("component:diff")
    assert desk.post("clear-base", id="diff", scope="") == {"cleared": 1}
    assert not desk.line.bases.exists()
