"""The canvas, the list and the property tabs, each on a line of its own in one server."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.copies import copies_of_a_line
from tests.lines.editor.support import MONDAY


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    yield from copies_of_a_line(tmp_path_factory.mktemp("details"), 14, MONDAY, "--no-workers")


def test_with_the_mouse(editor, page):
    expect(editor.box("people")).to_contain_text("START")
    expect(editor.box("done")).to_contain_text("END")
    editor.entry("Route").drag_to(editor.canvas, target_position={"x": 300, "y": 300})
    editor.showing("component:route")
    editor.connect("diff", "route")
    editor.carry("Unchanged")
    expect(editor.arrow(4)).to_have_accessible_name("diff → route, transition 3, Unchanged")
    editor.select_arrow(4)
    editor.press("Earlier")
    expect(editor.arrow(3)).to_have_accessible_name("diff → route, transition 2, Unchanged")

    x, y = editor.centre("route")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 200, y, steps=4)
    page.mouse.up()
    editor.saved()
    assert editor.centre("route")[0] == pytest.approx(x + 200, abs=10)
    editor.press("Undo")
    editor.saved()
    assert editor.centre("route")[0] == pytest.approx(x)

    editor.press("Duplicate")
    editor.showing("component:route2")
    editor.select("diff")
    editor.press("Remove")
    expect(editor.arrows).to_have_count(1)
    editor.press("Undo")
    expect(editor.arrows).to_have_count(5)
    editor.press("Redo")
    expect(editor.arrows).to_have_count(1)
    editor.saved()
    page.reload()
    expect(editor.boxes).to_have_count(6)


def test_a_filter_is_dropped_into_a_transition(editor):
    editor.entry("Group").drag_to(editor.arrow(0).locator(".shape-label-text"))
    expect(editor.arrow(0)).to_have_accessible_name("people → group, transition 1")
    expect(editor.arrow(4)).to_have_accessible_name("group → tidy, transition 1")
    assert editor.centre("people")[0] < editor.centre("group")[0] < editor.centre("tidy")[0]


def test_with_the_keyboard(editor, page):
    keys = page.keyboard
    keys.press("/")
    keys.type("valid\n")
    editor.showing("component:validation")
    expect(editor.box("validation")).to_be_focused()
    before = editor.centre("validation")
    keys.press("ArrowRight")
    editor.saved()
    assert editor.centre("validation")[0] > before[0]

    keys.press("c")
    keys.type("done")
    keys.press("Tab")
    keys.press("Enter")
    expect(editor.arrow(4)).to_have_accessible_name("validation → done, transition 1")
    expect(editor.box("validation")).to_be_focused()
    keys.press("ControlOrMeta+d")
    expect(editor.box("validation2")).to_be_focused()
    keys.press("Delete")
    expect(editor.boxes).to_have_count(6)
    keys.press("ControlOrMeta+z")
    expect(editor.boxes).to_have_count(7)

    editor.box("validation").focus()
    keys.press("e")
    expect(editor.box("validation")).to_contain_text("END")
    keys.press("Escape")
    editor.showing("line")

    editor.box("people").focus()
    keys.press("Tab")
    editor.showing("component:tidy")
    keys.press("Enter")
    expect(editor.form.locator(":focus")).to_be_visible()
    keys.press("Escape")
    expect(editor.box("tidy")).to_be_focused()

    keys.press("l")
    editor.saved()
    fitted = editor.box("tidy").bounding_box()["width"]
    keys.press("+")
    assert editor.box("tidy").bounding_box()["width"] > fitted
    keys.press("f")
    assert editor.box("tidy").bounding_box()["width"] == pytest.approx(fitted)

    editor.arrow(3).focus()
    keys.press("Alt+ArrowUp")
    expect(editor.arrow(2)).to_have_accessible_name("diff → leavers, transition 1, Deleted")


def test_the_list_view_is_enough_to_build_a_line(editor, page):
    editor.press("List")
    editor.add("Route", "route")
    editor.press("Add a transition")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("From").select_option("diff")
    dialog.get_by_label("To", exact=True).select_option("route")
    editor.carry("Changed")
    editor.press("diff → route")
    editor.showing("transition:4")
    editor.type("Label", "Movers")
    expect(page.get_by_role("row", name="diff → route")).to_contain_text(re.compile(r"3\s+Changed\s+Movers"))
    editor.publish(revision=2)


def test_a_wrong_value_is_kept_and_its_problem_leads_back_to_it(editor, page):
    editor.select("people")
    editor.tab("Request")
    editor.type("Limit", "a few")
    expect(editor.form.get_by_role("tab", name="Request has an error")).to_be_visible()
    page.reload()
    editor.box("people").locator(".shape-markText").click()
    expect(editor.field("Limit")).to_be_focused()
    expect(editor.field("Limit")).to_have_value("a few")

    editor.select("done")
    editor.press("Publish")
    page.locator("#problems-pane").get_by_role("button", name="Error: people, Limit").click()
    expect(editor.field("Limit")).to_be_focused()
    editor.type("Limit", "2")
    expect(editor.box("people")).to_have_attribute("data-mark", "")


def test_pickers_presets_and_the_order_of_actions(editor, page):
    editor.select("tidy")
    editor.add_item("Actions", "Clean a list")
    expect(editor.suggestions).to_have_text([re.compile("^roles")])
    editor.suggestions.click()
    editor.add_item("Actions", "Convert a string to a date")
    expect(editor.suggestions).to_contain_text(["id", "name", "roles", "place"])
    editor.press("Up")
    editor.press("Up")
    editor.field("Attribute").click()
    expect(editor.suggestions).to_contain_text(["id", "name", "roles", "site"])
    editor.pick("Format", "dd/MM/yyyy")
    editor.form.get_by_label("Test value").locator("visible=true").press_sequentially("03/04/2024")
    expect(editor.result("Format")).to_have_text("The test value is read as 2024-04-03")


def test_each_change_of_a_list_is_undone_by_itself(editor):
    editor.select("tidy")
    actions = editor.form.get_by_role("group", name="Actions", exact=True).get_by_role("listbox").get_by_role("option")
    editor.press("Down")
    editor.press("Delete")
    expect(actions).to_contain_text(["Rename an attribute"])
    editor.press("Undo")
    expect(actions).to_contain_text(["Rename an attribute", "Add an attribute"])


def test_the_script_completes_names_and_its_functions_show_their_result(editor, page):
    editor.press("Script")
    expect(page.locator(".ace_editor textarea")).to_be_focused()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("function greet() { dataset.hello = dataset.pl")
    expect(page.locator(".ace_autocomplete")).to_contain_text("place")
    page.keyboard.type("\n; }")
    editor.select("tidy")
    editor.pick("Function", "greet")
    expect(editor.result("Function")).to_have_text("hr.csv, line 2: it sets hello to “Paris”.")


def test_a_packaged_line_is_found_in_the_palette_and_moved_to_another_revision(lines, editor, page):
    site, names = lines
    editing, packaged = page.url, names.pop()
    page.goto(f"{site.url}/lines/{packaged}/")
    page.get_by_label("Package this line").check()
    expect(page.get_by_text("The editor offers revision 1")).to_be_visible()
    page.goto(f"{site.url}/lines/{packaged}/edit/")
    editor.showing("line").type("Name", "People again")
    editor.publish(revision=2)

    page.goto(editing)
    editor.showing("line")
    page.keyboard.type("/people\n")
    editor.showing(f"component:{packaged}")
    expect(editor.field("Variables value 1")).to_have_value("Paris")
    pinned = editor.field("Revision").input_value()
    editor.pick("Revision", "Revision 2")
    expect(editor.field("Revision")).to_have_value(re.compile(f"^(?!{pinned})[0-9a-f]{{12}}$"))


def test_a_debug_run_on_part_of_the_input(editor, page):
    page.get_by_role("tab", name="Debug").click()
    page.get_by_label("First").fill("2")
    editor.debug()
    expect(page.locator("#debug-records")).to_contain_text("Deletions are not known from part of the input")
    editor.select_arrow(2)
    editor.press("hr.csv, line 3")
    expect(page.get_by_role("complementary", name="Path of the record")).to_contain_text("dataset.id != '4' is true")
    editor.press("Remove")
    expect(editor.canvas.locator(".shape-count-text")).to_have_text(["2", "2", "0"])
