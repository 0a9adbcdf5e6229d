"""Two people change one draft, each from the version that they last saw."""

import json
import random

import pytest

from lines.editor.drafts import require_storable
from lines.editor.merge.documents import merge
from tests.collectorweb.forms.submitting import submitted
from tests.lines.editor.support import Desk


class LateDesk(Desk):
    """Has its forms open from before the other's changes, and sends the draft that it knows."""

    def __init__(self, client, line):
        super().__init__(client, line)
        subjects = ["line", *(part["subject"] for part in self.state["components"] + self.state["transitions"])]
        self.forms = {subject: self.form(subject) for subject in subjects}
        self.answers = {}

    def post(self, action, **fields):
        self.last = action, fields
        context = {"base": json.dumps(self.state["document"]), "answers": json.dumps(self.answers)}
        return super().post(action, **fields, **context)

    def save(self, subject, /, **changes):
        return self.post("save", subject=subject, **dict(submitted(self.forms[subject], **changes).lists()))

    def answer(self, asked, choice):
        self.answers |= {clash["key"]: choice for clash in asked["clashes"]}
        return self.post(self.last[0], **self.last[1])


@pytest.fixture
def bob(desk, signed_in):
    return Desk(signed_in("editor", name="bob"), desk.line)


@pytest.fixture
def ada(desk):
    return LateDesk(desk.client, desk.line)


def shown(answer):
    return [(clash["place"], clash["mine"], clash["theirs"]) for clash in answer["clashes"]]


def test_changes_to_different_settings_are_both_kept(ada, bob):
    bob.save("component:tidy", name="Tidy up", actions__0__add__value="Lyon")
    bob.save("component:people", limit="5")
    answer = ada.save("component:tidy", description="Mine", actions__1__rename__new_name="town")
    tidy = ada.component("tidy")
    assert (tidy["name"], tidy["description"], ada.component("people")["limit"]) == ("Tidy up", "Mine", 5)
    assert (tidy["actions"][0]["value"], tidy["actions"][1]["new_name"]) == ("Lyon", "town")
    assert answer["merged"]["editor"] == "bob"


@pytest.mark.parametrize(("choice", "value"), [("mine", "Rome"), ("theirs", "Lyon")])
def test_the_same_setting_is_asked_about_with_both_values(ada, bob, choice, value):
    theirs = bob.save("component:tidy", actions__0__add__value="Lyon")["state"]["document"]
    asked = ada.save("component:tidy", actions__0__add__value="Rome", name="Mine")
    assert shown(asked) == [("Mine, Actions 1, Value", "Rome", "Lyon")]
    assert ada.line.draft() == theirs
    ada.answer(asked, choice)
    assert (ada.component("tidy")["actions"][0]["value"], ada.component("tidy")["name"]) == (value, "Mine")


def test_an_answer_does_not_cover_a_value_that_was_not_shown(ada, bob):
    bob.save("line", name="Second")
    asked = ada.save("line", name="Mine")
    bob.save("line", name="Third")
    assert shown(ada.answer(asked, "mine")) == [("Line settings, Name", "Mine", "Third")]


def test_a_change_follows_an_action_that_was_moved(ada, bob):
    bob.save("component:tidy", actions=["", "1", "0"])
    ada.save("component:tidy", actions__0__add__value="Rome")
    assert [action.get("value") for action in ada.component("tidy")["actions"]] == [None, "Rome"]


def test_a_change_follows_a_transition_that_was_renumbered(ada, bob):
    bob.do("disconnect", index=0)
    answer = ada.save("transition:2", label="Stayers")
    assert [way.get("label") for way in ada.line.draft()["transitions"]] == [None, "Stayers", None]
    assert answer["merged"]["subjects"]["transition:2"] == "transition:1"


def test_a_condition_stays_on_a_transition_that_got_a_component(ada, bob):
    bob.do("insert", entry="route", index=0)
    ada.save("transition:0", condition="true")
    assert ada.line.draft()["transitions"][0] == {"from": "people", "to": "route", "condition": "true"}
    assert ("people", "tidy") not in ada.ways


def test_a_change_follows_a_new_id(desk, bob):
    bob.do("add", entry="route", after="tidy", position={"x": 1, "y": 2})
    ada = LateDesk(desk.client, desk.line)
    bob.save("component:route", id="fork", name="Fork")
    ada.connect("route", "done")
    assert ada.ways[-2:] == [("tidy", "fork"), ("fork", "done")]


def test_two_new_components_with_one_id_are_both_kept(ada, bob):
    bob.do("add", entry="route", after="people", position={"x": 0, "y": 0})
    ada.do("add", entry="route", after="tidy", position={"x": 90, "y": 0})
    assert ada.ways[-2:] == [("people", "route"), ("tidy", "route2")]


def test_a_request_that_is_sent_twice_adds_once(ada):
    before = ada.state
    ada.do("add", entry="route", after="tidy")
    ada.state = before
    assert len(ada.do("add", entry="route", after="tidy")["state"]["components"]) == 6
    assert ada.ways.count(("tidy", "route")) == 1


@pytest.mark.parametrize("choice", ["mine", "theirs"])
def test_a_component_that_one_removed_and_the_other_changed(ada, bob, choice):
    ways = ada.ways
    bob.do("remove", id="people")
    asked = ada.save("component:people", limit="5")
    assert shown(asked) == [("people", "Keep it, with the changes to Limit", "Remove it")]
    document = ada.answer(asked, choice)["state"]["document"]
    assert (ada.ways, document.get("start")) == ((ways, "people") if choice == "mine" else (ways[1:], None))


def test_a_place_on_the_canvas_is_never_asked_about(ada, bob):
    bob.do("move", positions={"tidy": {"x": 1, "y": 1}})
    bob.do("remove", id="done")
    ada.do("move", positions={"tidy": {"x": 2, "y": 2}, "done": {"x": 3, "y": 3}})
    assert (ada.component("tidy")["position"], len(ada.state["components"])) == ({"x": 2, "y": 2}, 4)


def test_notes_merge_like_components(desk):
    def with_notes(*notes):
        return desk.line.draft() | {"notes": list(notes)}

    one, two, moved = {"id": "a", "text": "One"}, {"id": "b", "text": "Two"}, {"position": {"x": 1, "y": 1}}
    mine, theirs = with_notes(one | moved, two | moved, {"id": "c"}), with_notes(one | {"text": "First"}, {"id": "d"})
    merged = merge(with_notes(one, two), mine, theirs, {})
    assert merged.clashes == []
    assert merged.document["notes"] == [{"id": "a", "text": "First", **moved}, {"id": "d"}, {"id": "c"}]


def test_a_script_is_merged_line_by_line_or_combined(ada, bob):
    script = ada.state["document"]["script"]
    bob.save("line", script=f"// Bob's\n{script}")
    first = ada.state
    assert ada.save("line", script=f"{script}// Ada's")["state"]["document"]["script"] == f"// Bob's\n{script}// Ada's"
    ada.state = first
    asked = ada.save("line", script=f"// Also first\n{script}")
    assert ada.answer(asked, {"text": "// Both"})["state"]["document"]["script"] == "// Both"


def test_an_undo_leaves_what_the_other_did(ada, bob):
    before = ada.state["document"]
    ada.do("remove", id="leavers")
    Desk(bob.client, bob.line).save("component:tidy", name="Theirs")
    ada.do("restore", document=before)
    assert (ada.ways[-1], ada.component("tidy")["name"]) == (("diff", "leavers"), "Theirs")


def _edited(chance, document):
    document = json.loads(json.dumps(document))
    components, ways = document["components"], document["transitions"]
    for _ in range(chance.randrange(1, 4)):
        one, other = chance.choice(components), chance.choice(components)
        new = next(name for name in ("a", "b", "c", "d") if all(item["id"] != name for item in components))
        match chance.randrange(6):
            case 0:
                one["name"] = chance.choice("xyz")
            case 1:
                components.append({"id": new, "type": "route", "position": {"x": chance.random(), "y": 0}})
            case 2:
                components.remove(one)
                ways[:] = [way for way in ways if one["id"] not in (way["from"], way["to"])]
                for point in [point for point in ("start", "end") if document.get(point) == one["id"]]:
                    del document[point]
            case 3:
                ways.append({"from": one["id"], "to": other["id"]})
            case 4:
                chance.shuffle(ways)
            case 5 if ways:
                chance.choice(ways)["label"] = chance.choice("xyz")
    return document


def test_any_two_edits_merge_into_a_draft(desk):
    base = desk.line.draft()
    for seed in range(300):
        chance = random.Random(seed)
        mine, theirs = _edited(chance, base), _edited(chance, base)
        for sides in [(mine, base), (base, mine), (mine, mine)]:
            merged = merge(base, *sides, {})
            assert (merged.document, merged.clashes) == (mine, []), seed
        answers = {}
        while (merged := merge(base, mine, theirs, answers)).clashes:
            answers |= {clash.key: chance.choice(["mine", "theirs"]) for clash in merged.clashes}
        require_storable(merged.document, set())
