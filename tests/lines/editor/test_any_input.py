"""No request to an editor's route, and no draft that one stores, ends in a server error."""

import json
import random

import pytest

from collectorweb.forms.shapes import variant_of
from lines.components import component_type
from lines.components.document import to_yaml
from lines.editor import urls
from lines.editor.operations import OPERATIONS
from lines.editor.palette import palette
from lines.editor.properties import LineSettings
from tests.collectorweb.forms.submitting import submitted
from tests.lines.editor.support import Desk
from tests.lines.views.support import file

pytestmark = pytest.mark.usefixtures("in_this_process")

TEXTS = [
    "",
    " ",
    "0",
    "-1",
    "2",
    "9" * 30,
    "1e999",
    "NaN",
    "true",
    "null",
    "\0",
    "é ß",
    "{",
    "{dataset.x",
    "{config.site}",
]
TEXTS += [
    "[]",
    "{}",
    '"\\ud800"',
    "[[]]",
    '[["a", 1], ["a", 2]]',
    "../x",
    "*",
    "a/b",
    "x" * 300,
    "people",
    "tidy",
    "site",
]
VALUES = [
    *TEXTS,
    "\ud800",
    None,
    True,
    0,
    -1,
    1.5,
    10**400,
    [],
    [None],
    [[]],
    ["a", 1],
    [{}],
    {},
    {"a": None},
    {"x": {}},
]
VALUES += [[["a", "1"], ["a", "2"]], [{"action": []}], [{"id": "a"}, {"id": "a"}]]
ROUTES = sorted(str(route.pattern).rstrip("/") for route in urls.urlpatterns[-1].url_patterns if str(route.pattern))
PAGES = ["edit/", "", "problems/", "variables/", "revisions/", "revisions/draft/", "export/", "export/draft/"]
SHAPES = OPERATIONS.json_schema()["$defs"]


def places(value):
    """Each container in some data, with one of its keys."""
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


class Monkey:
    """Sends what the page would, with a part of it spoilt."""

    def __init__(self, desk, seed):
        self.desk, self.chance = desk, random.Random(seed)
        self.entries = [entry.key for entry in palette(desk.line)]

    def pick(self, values):
        return json.loads(json.dumps(self.chance.choice(list(values))))

    def subject(self):
        state = self.desk.state
        return self.pick(["line", *(part["subject"] for part in state["components"][-4:] + state["transitions"][-2:])])

    def document(self):
        document = self.pick([self.desk.state["document"]])
        owner, key = self.chance.choice(list(places(document)))
        if document["components"] and self.chance.random() < 0.6:
            owner = self.chance.choice(document["components"][-3:])
            key = self.pick(variant_of(component_type(owner["type"])).keys)
        elif self.chance.random() < 0.5:
            owner, key = document, self.pick(variant_of(LineSettings).keys)
        owner[key] = self.pick(VALUES)
        return document

    def operation(self):
        ids = [part["id"] for part in self.desk.state["components"]] or [""]
        fitting = {name: self.pick(ids) for name in ("id", "from", "to", "after")}
        fitting |= {"entry": self.pick(self.entries), "index": self.pick(range(5)), "other": 3, "point": "end"}
        fitting |= {"document": self.document(), "components": ids[:1], "notes": [], "text": to_yaml(self.document())}
        fields = self.pick(shape for shape in SHAPES.values() if "do" in shape.get("properties", ()))["properties"]
        operation = {name: fitting[name] for name in fields if name in fitting}
        if self.chance.random() < 0.3:
            operation[self.pick(fields)] = self.pick(VALUES)
        return operation | {"do": fields["do"]["const"]}

    def fields(self, route):
        subject = self.subject()
        fields = {
            "version": self.desk.state["version"],
            "subject": subject,
            "limit": 5,
            "id": "people",
            "name": "hr.csv",
        }
        fields |= {"operation": json.dumps(self.operation()), "value": self.pick(TEXTS), "scope": ""}
        fields |= {
            "kind": self.pick(["macro", "expression", "function", "regex", "date_format", "line_macro", "query"])
        }
        fields |= {"path": self.pick(['["actions", 1]', '["actions"]', '["condition"]', "[0]", '["actions", "a"]'])}
        fields["file"] = file(self.pick(["hr.csv", "a.zip", ".x"]), self.pick([to_yaml(self.document()), *TEXTS]))
        fields |= {"components": json.dumps({"tidy": {"x": 0, "y": 0}}), "notes": "[]", "find": self.pick(TEXTS)}
        fields |= {"whole": self.pick([True, False]), "conditions": json.dumps({subject: self.pick(TEXTS)})}
        if route == "save":
            typed = dict(submitted(self.desk.form(subject)).lists())
            fields |= typed
            for name in self.chance.sample(list(typed), min(2, len(typed))):
                fields[name + self.pick(["", "", ":was"])] = self.pick(TEXTS)
        if self.chance.random() < 0.2:
            fields["base"] = json.dumps(self.document())
        if self.chance.random() < 0.3:
            fields[self.pick([*fields, "answers", "live", "test", "confirm", "run", "revision", "variables"])] = (
                self.pick(TEXTS)
            )
        return fields

    def send(self, route):
        desk, fields = self.desk, self.fields(route)
        if route == "form":
            return desk.client.get(f"{desk.url}form/", {"subject": fields["subject"]})
        response = desk.client.post(f"{desk.url}{route}/", fields)
        if response.get("Content-Type") == "application/json":
            desk.state = response.json().get("state", desk.state)
        return response


@pytest.mark.parametrize("seed", range(4))
def test_no_input_gives_a_server_error(desk, seed):
    if seed % 2:
        desk.line.published = None
        desk.line.save()
    monkey = Monkey(Desk(desk.client, desk.line), seed)
    for _ in range(3):
        monkey.desk.do("add", entry=monkey.pick(monkey.entries))
        monkey.desk.connect("tidy", monkey.desk.state["components"][-1]["id"])
        for _ in range(3):
            monkey.desk.do("restore", document=monkey.document())
        for route in [*["change", "save"] * 3, *ROUTES]:
            assert monkey.send(route).status_code in (200, 400), route
        assert {desk.client.get(f"/lines/hr/{page}").status_code for page in PAGES} == {200}
    name, line_id = monkey.pick(TEXTS), monkey.pick(TEXTS)
    assert desk.client.post("/new-line/", {"name": name, "id": line_id}).status_code in (200, 302)
    assert desk.client.post("/new-line/import/", monkey.fields("import") | {"id": ""}).status_code in (200, 302)


def test_a_value_nested_without_end_is_not_stored(desk):
    answer = desk.save("component:people", sort=[""], **{"sort:was": "[" * 600 + "]" * 600})
    assert "not the draft of a line" in answer["refused"]
    assert desk.client.get(desk.url).status_code == 200
