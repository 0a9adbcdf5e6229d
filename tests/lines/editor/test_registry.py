"""The generated tabs, for every type there is."""

from pathlib import Path

import lxml.html
import pytest

from lines.components import REGISTRY, component_type
from lines.editor.palette import palette
from tests.lines.editor.support import Desk
from tests.lines.views.support import publish

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.yaml"))


def test_every_type_has_its_tabs_and_an_untouched_form_changes_nothing(desk):
    entries = palette(desk.line)
    assert {entry.settings["type"] for entry in entries} == set(REGISTRY)
    for entry in entries:
        added = desk.do("add", entry=entry.key)["state"]
        subject = added["components"][-1]["subject"]
        page = lxml.html.fromstring(desk.form(subject))
        shown = {
            tab.text.strip(): [
                node.get("data-node").removeprefix("settings-")
                for node in page.get_element_by_id(tab.get("aria-controls")).xpath("*[@data-node]")
            ]
            for tab in page.xpath("//*[@role='tab']")
        }
        assert shown == component_type(entry.settings["type"]).layout()
        assert desk.save(subject)["state"] == added, entry.key


def test_saving_every_form_unchanged_leaves_each_example_the_same(signed_in):
    client = signed_in("editor")
    # A line that is called must be there before its caller.
    texts = sorted((path.read_text("utf-8") for path in EXAMPLES), key=lambda text: " line: " in text)
    assert texts
    for line in map(publish, texts):
        desk = Desk(client, line)
        before = desk.state
        for subject in ["line", *(part["subject"] for part in before["components"] + before["transitions"])]:
            assert desk.save(subject)["state"] == before, f"{line.id}, {subject}"
        assert not desk.state["unpublished"]


@pytest.mark.parametrize(
    ("name", "tabs"),
    [
        ("line_call", "Configuration"),
        ("enumeration", "Enumeration"),
        ("group", "Criterion Aggregation"),
        ("route", "Events"),
        ("join", "Source Attributes Policy Cache"),
        ("script", "Attributes"),
        ("update", "Updates Attributes"),
        ("validation", "Mandatory Syntax Uniqueness Condition Multiplicity"),
    ],
)
def test_a_filter_has_the_tabs_that_its_users_know(name, tabs):
    assert component_type(name).layout().keys() >= {"General", "Description", *tabs.split()}
