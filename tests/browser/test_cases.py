"""A debug run becomes a case, which then keeps an edit from being published."""

import pytest
from playwright.sync_api import expect

from tests.browser.copies import copies_of_a_line
from tests.lines.editor.support import MONDAY


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    yield from copies_of_a_line(tmp_path_factory.mktemp("cases"), 1, MONDAY, "--no-workers")


def test_a_saved_debug_run_guards_the_line(editor, page):
    address = page.url
    editor.debug()
    editor.press("Save as a case")
    expect(page.get_by_label("New case")).to_contain_text("place: Paris")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Test the draft").click()
    expect(page.get_by_text("The draft passes 1 case.")).to_be_visible()

    page.goto(address)
    editor.showing("line").select_arrow(0)
    editor.type("Condition", "dataset.id.get() > 1")
    editor.saved()
    editor.press("Publish")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(
        'New at "diff": {id: "1", name: "Ada", roles: ["a", "b"], place: "Paris"} is missing.'
    )
    expect(dialog.get_by_role("button", name="Publish")).to_be_hidden()

    dialog.get_by_role("link", name="The first 100 records").click()
    page.get_by_role("button", name="Expect what the draft gives").click()
    expect(page.get_by_text("The case now expects what the draft gives.")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("is saved.")).to_be_visible()
    page.goto(address)
    editor.showing("line").publish(2)
