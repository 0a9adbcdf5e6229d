"""Changes to a draft's shape."""

import pytest

from lines.editor import drafts
from lines.models import Line
from tests.lines.editor.support import HR_LINE, Desk
from tests.lines.views.support import publish, text_of


def test_a_new_line_gets_its_id_from_its_name_and_starts_at_its_first_source(signed_in):
    client = signed_in("editor")
    assert client.post("/new-line/", {"name": "Rôles & rights"}).url == "/lines/roles-rights/edit/"
    desk = Desk(client, Line.objects.get())
    desk.do("add", entry="route")
    desk.do("add", entry="csv_source")
    desk.do("add", entry="csv_source")
    assert [(item["id"], item["start"]) for item in desk.state["components"]] == [
        ("route", False),
        ("csv", True),
        ("csv2", False),
    ]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "HR"}, 'There is already a line "hr"'),
        ({"name": "Other", "id": "HR"}, 'There is already a line "HR"'),
        ({"name": "人事"}, "No id can be made"),
        ({"name": "Other", "id": "a/b"}, "An id has up to 64"),
    ],
)
def test_a_new_line_needs_an_id_of_its_own(desk, fields, message):
    assert message in text_of(desk.client.post("/new-line/", fields))
    assert Line.objects.count() == 1


def test_a_component_is_added_after_a_data_filter(desk):
    desk.do("add", entry="route", after="diff", carries="unchanged", position={"x": 8, "y": 16})
    assert desk.component("route") == {"id": "route", "type": "route", "position": {"x": 8, "y": 16}}
    way = desk.state["transitions"][-1]
    assert (way["to"], way["number"], way["carriesWords"]) == ("route", 3, "Unchanged")


def test_a_component_is_inserted_into_a_transition(desk):
    before = desk.line.draft()["transitions"][2]
    desk.do("insert", entry="route", index=2)
    assert desk.line.draft()["transitions"][2] == before | {"to": "route"}
    assert desk.line.draft()["transitions"][-1] == {"from": "route", "to": "done"}
    assert "Nothing can enter a source" in desk.do("insert", entry="csv_source", index=0)["refused"]


def test_a_second_source_becomes_the_secondary_input_of_a_join(desk):
    desk.do("add", entry="join", after="tidy")
    assert "secondary" not in desk.component("join")
    desk.do("add", entry="json_source")
    desk.connect("json", "join")
    assert [way["secondary"] for way in desk.state["transitions"][-2:]] == [False, True]
    desk.do("insert", entry="update", index=5)
    assert desk.component("join")["secondary"] == "update"
    desk.do("disconnect", index=6)
    assert "secondary" not in desk.component("join")


@pytest.mark.parametrize(
    ("origin", "to", "reason"),
    [
        ("done", "tidy", "in a circle"),
        ("tidy", "tidy", "in a circle"),
        ("tidy", "people", "is a source"),
        ("people", "tidy", "already leads"),
        ("people", "nowhere", "no component"),
    ],
)
def test_a_transition_that_cannot_be_is_refused(desk, origin, to, reason):
    before = desk.line.draft()
    assert reason in desk.connect(origin, to)["refused"]
    assert desk.line.draft() == before


def test_transitions_of_one_component_are_reordered(desk):
    desk.do("swap", index=2, other=3)
    assert desk.ways[2:] == [("diff", "leavers"), ("diff", "done")]
    assert "one component" in desk.do("swap", index=0, other=3)["refused"]


def test_removing_a_component_takes_its_transitions_and_marks_and_is_undone(desk):
    before = desk.line.draft()
    desk.do("remove", id="done")
    assert ("diff", "done") not in desk.ways
    assert "end" not in desk.line.draft()
    desk.do("restore", document=before)
    assert desk.line.draft() == before
    assert not desk.state["unpublished"]


def test_a_duplicate_has_the_settings_and_no_transitions(desk):
    ways = desk.ways
    desk.do("duplicate", id="tidy")
    assert desk.component("tidy2") == desk.component("tidy") | {"id": "tidy2"}
    assert desk.ways == ways


def test_only_a_source_can_be_the_start(desk):
    assert "not a source" in desk.do("mark", point="start", id="tidy")["refused"]
    desk.do("mark", point="end", id="tidy")
    assert [item["id"] for item in desk.state["components"] if item["start"] or item["end"]] == ["people", "tidy"]


def test_a_new_component_does_not_inherit_a_published_id(signed_in):
    desk = Desk(signed_in("editor"), publish(HR_LINE.replace("diff", "data_filter")))
    desk.do("remove", id="data_filter")
    assert desk.do("add", entry="data_filter")["state"]["components"][-1]["id"] == "data_filter2"


def test_a_packaged_line_is_added_with_its_revision_and_variables(desk):
    other = publish(HR_LINE.replace("id: hr", "id: staff").replace("Paris", '"{Paris}"'))
    Line.objects.filter(pk="staff").update(packaged=other.published)
    assert "Packaged lines" in text_of(desk.client.get(desk.url))
    desk.do("add", entry="line:staff")
    assert desk.component("staff") == {
        "id": "staff",
        "type": "line_source",
        "name": "People",
        "line": "staff",
        "revision": other.published.hash,
        "variables": {"site": "{'{'}Paris}"},
    }


def test_the_list_view_shows_names_as_text(desk):
    desk.save("component:tidy", name="<b>Tidy</b>")
    assert "&lt;b&gt;Tidy&lt;/b&gt;" in desk.state["list"]
    assert "diff → leavers" in desk.state["list"]


def test_a_line_stays_within_its_limits(desk, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_COMPONENTS", 5)
    assert "at most 5 components" in desk.do("add", entry="route")["refused"]


@pytest.mark.parametrize(
    "document",
    [
        {},
        {"format": 1, "components": [{"id": "a", "type": "nothing"}]},
        {"format": 1, "components": [{"id": "a", "type": "route"}] * 2},
        {"format": 1, "components": [], "transitions": [{"from": "a", "to": "b"}]},
        {"format": 1, "components": [], "name": "a\0"},
    ],
)
def test_what_is_no_draft_is_not_stored(desk, document):
    before = desk.line.draft()
    assert desk.do("restore", document=document)["refused"]
    assert desk.line.draft() == before


def test_a_request_that_the_page_never_sends_is_refused(desk):
    for operation in ["", "[]", '{"do": "explode"}', '{"do": "swap", "index": "x"}']:
        assert "Reload the page" in desk.post("change", operation=operation)["refused"]
    for subject in ["", "component:nobody", "transition:9", "transition:-1"]:
        assert "Reload the page" in desk.form(subject)
        assert "Reload the page" in desk.post("save", subject=subject)["refused"]
