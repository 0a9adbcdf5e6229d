"""What the line editor offers for the two targets, and what it finds wrong."""

import pytest
import yaml

from tests.connections.support import stored
from tests.lines.editor.conftest import in_this_process  # noqa: F401
from tests.lines.editor.support import Desk
from tests.lines.views.support import publish
from tests.plans.applications.support import APP, DESK, HEADER, STAFF_LINE, TICKET_LINE

pytestmark = pytest.mark.usefixtures("in_this_process")


@pytest.fixture
def editor_of(signed_in):
    for name, package, example in (("App", "scim", APP), ("Desk", "http", DESK)):
        stored(name, package, **yaml.safe_load(example) | {"base_url": "https://127.0.0.1:1"})

    def opened(text):
        desk = Desk(signed_in("editor", "admin"), publish(text))
        desk.upload("staff.csv", f"{HEADER}\n")
        return desk

    return opened


def names(offers):
    return {setting: [each["name"] for each in offered] for setting, offered in offers.items()}


def test_an_http_target_is_offered_its_connections_operations_and_placeholders(editor_of):
    desk = editor_of(TICKET_LINE)
    form, found = desk.form("component:ticket"), desk.post("inspect")
    assert ('value="Desk"' in form, 'value="App"' in form, found["problems"]) == (True, False, [])
    assert names(found["offers"]["component:ticket"]) == {
        "operation": ["open_ticket", "cancel_ticket"],
        "values": ["login", "number"],
    }


def test_a_scim_target_is_offered_the_allowed_attributes_and_warned_of_others(editor_of):
    found = editor_of(STAFF_LINE.replace("title:", "titel:")).post("inspect")
    assert names(found["offers"]["component:present"]) == {"actions": yaml.safe_load(APP)["allowed_attributes"]}
    [problem] = found["problems"]
    assert (problem["path"], problem["warning"]) == (["actions", 1, "values", "titel"], True)
    assert 'Did you mean "title"?' in problem["message"]
