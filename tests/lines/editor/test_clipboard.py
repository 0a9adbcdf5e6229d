"""Copying and pasting parts of a line as YAML, and the notes on its canvas."""

import json

import pytest
import yaml

from lines.components.document import LineFile, data_of
from lines.engine.errors import InvalidLine
from lines.runs.publishing import export_line
from tests.lines.editor.support import HR_LINE, ORPHANS_LINE, Desk
from tests.lines.views.support import publish

CORNER = {"x": 800, "y": 400}
SHOUTING = HR_LINE.replace("script: |", "script: |\n  const LOUD = '!';\n  function unused() {}").replace(
    "toUpperCase();", "toUpperCase() + LOUD;"
)


def copy(desk, *names, notes=()):
    places = {name: {"x": 200 * number, "y": 40} for number, name in enumerate(names)}
    return desk.post("copy", components=json.dumps(places), notes=json.dumps(notes))["text"]


def paste(desk, text):
    return desk.do("paste", text=text, position=CORNER)


@pytest.fixture
def other(desk):
    return Desk(desk.client, publish(ORPHANS_LINE))


def test_components_go_to_another_line_with_the_transitions_between_them(desk, other):
    answer = paste(other, copy(desk, "tidy", "diff", "leavers"))
    assert other.ways[4:] == [("tidy", "diff"), ("diff", "leavers")]
    assert other.line.draft()["transitions"][5]["carries"] == "deleted"
    assert other.component("tidy") == desk.component("tidy") | {"position": CORNER}
    assert other.component("leavers")["position"] == {"x": 1200, "y": 400}
    assert (other.line.draft()["variables"], answer["remarks"]) == (
        {"site": "Paris"},
        ["Added to the line's variables: site."],
    )
    assert "script" not in other.line.draft()


def test_a_second_paste_has_its_own_ids_and_place_and_its_join_reads_its_own_source(other):
    text = copy(other, "accounts", "match")
    for _ in range(2):
        paste(other, text)
    assert [other.component(name)["secondary"] for name in ("match", "match2", "match3")] == [
        "accounts",
        "accounts2",
        "accounts3",
    ]
    assert other.component("match3")["position"] == {"x": 1000, "y": 480}
    assert "secondary" not in yaml.safe_load(copy(other, "match"))["components"][0]


def test_functions_travel_with_what_they_use_and_replace_none(desk, other):
    desk = Desk(desk.client, publish(SHOUTING))
    desk.save("component:tidy", function="shout")
    text = copy(desk, "tidy")
    assert "Added to the line's script: LOUD, shout." in paste(other, text)["remarks"]
    script = other.line.draft()["script"]
    assert script == "const LOUD = '!';\nfunction shout() { dataset.name = dataset.name.get().toUpperCase() + LOUD; }\n"
    assert paste(other, text.replace("'!'", "'?'").replace("Paris", "Lyon"))["remarks"] == [
        "This line keeps its own value of site, which differs.",
        "This line's script keeps its own LOUD, which differs.",
    ]
    assert other.line.draft()["script"] == script


def test_only_a_component_of_the_same_line_gets_a_published_id_back(desk):
    text = copy(desk, "diff")
    desk.do("remove", id="diff")
    paste(desk, text.replace("id: hr", "id: another"))
    paste(desk, text)
    assert [item["id"] for item in desk.state["components"][-2:]] == ["diff2", "diff"]


@pytest.mark.parametrize(
    "text",
    [
        "id: new\ntype: route\nfollow_one_link: true",
        "  # From the manual\r\n  - {id: new, type: route, follow_one_link: yes}\r\n",
        "components:\n  - {id: new, type: route, follow_one_link: true}\ntransitions:",
    ],
)
def test_yaml_may_be_written_by_hand(desk, text):
    paste(desk, text)
    assert desk.component("new") == {"id": "new", "type": "route", "follow_one_link": True}


def test_a_whole_line_is_pasted_into_an_empty_one(desk):
    before = desk.line.draft()
    desk.do("remove_several", components=[item["id"] for item in before["components"]], notes=[])
    assert desk.state["components"] == desk.state["transitions"] == []
    paste(desk, HR_LINE)
    assert desk.line.draft() == before


def test_an_unfinished_component_keeps_its_settings(desk):
    paste(desk, "{id: new, type: data_filter, follow_one_link: true}")
    desk.save("component:new", name="Mine")
    assert desk.component("new")["follow_one_link"] in (True, "true")
    assert "name: Mine" in copy(desk, "new")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Dear Ada,", "has no components"),
        ("subject: lunch", "has no components"),
        ("- id: a\n  type: [route", "Line 2: This is not valid YAML"),
        ("- {id: a, type: rout}", 'Did you mean "route"?'),
        ("- {id: a b, type: route}", "An id has 1 to 64"),
        ("- {id: a, type: route}\n- {id: a, type: route}", "Two components have this id"),
        ("- 7", "Components #1"),
        ("- {id: a, type: route, position: {x: nan, y: 0}}", "position"),
        ("notes: [{id: a, colour: pink}]", "is not one of"),
        ('- {id: a, type: route, name: "\\0"}', "U+0000"),
        ('- {id: a, type: route, description: "\\ud800"}', ""),
        ("".join(f"- {{id: a{number}, type: route}}\n" for number in range(199)), "at most 200 components"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_text_is_refused_and_changes_nothing(desk, text, words):
    before = desk.line.draft()
    assert words in paste(desk, text)["refused"]
    assert desk.line.draft() == before


def test_a_note_is_stored_in_the_line_file_and_copied(desk, other):
    desk.do("note", position={"x": 8, "y": 16})
    name = desk.state["notes"][0]["note"]
    desk.save(f"note:{name}", text="Ask HR: why?\nBy Friday", colour="blue")
    desk.do("move", frames={name: {"position": {"x": 0, "y": 8}, "size": {"width": 300, "height": 90}}})
    desk.save("line", name="Renamed")
    note = {"text": "Ask HR: why?\nBy Friday", "colour": "blue", "size": {"width": 300, "height": 90}}
    exported = export_line(publish(yaml.safe_dump(desk.line.draft())))
    stored = data_of(LineFile.parse(exported.encode()).definition())["notes"]
    assert stored == [note | {"id": name, "position": {"x": 0, "y": 8}}]

    desk = Desk(desk.client, desk.line)
    paste(other, copy(desk, notes=[name]))
    assert [item | {"id": ""} for item in other.line.draft()["notes"]] == [note | {"id": "", "position": CORNER}]
    desk.do("remove_several", components=[], notes=[name])
    assert "notes" not in desk.line.draft()


def test_two_notes_cannot_share_an_id():
    with pytest.raises(InvalidLine, match="Two notes have the same id"):
        LineFile.parse(f"{HR_LINE}notes: [{{id: a}}, {{id: a}}]".encode()).definition()


@pytest.mark.parametrize("notes", ["text", [7], [{}], [{"id": "a", "position": 1}], [{"id": "a"}, {"id": "a"}]])
def test_a_draft_with_wrong_notes_is_refused(desk, notes):
    assert "refused" in desk.do("restore", document=desk.line.draft() | {"notes": notes})
