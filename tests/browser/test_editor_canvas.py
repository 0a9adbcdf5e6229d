"""The debugger and the habits of the canvas, each on a line of its own in one server."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.copies import copies_of_a_line
from tests.browser.editing import Editor
from tests.lines.editor.support import MONDAY

CROWD = MONDAY + b"".join(b"%d,Person %d,a\n" % (number, number) for number in range(4, 301))


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    yield from copies_of_a_line(tmp_path_factory.mktemp("canvas"), 6, CROWD)


def selection(editor):
    return editor.canvas.locator("[aria-pressed=true] .shape-title")


def test_a_breakpoint_with_a_condition(editor, page):
    path = page.get_by_role("complementary", name="Path of the record")
    position, step = path.get_by_role("heading"), path.locator("[aria-current] > button")
    editor.select("tidy")
    editor.press("Breakpoint")
    page.get_by_label("Stop here when").fill("['Bob', 'Person 250'].includes(dataset.name.get())")
    editor.press("Debug to the breakpoint")
    expect(position).to_have_text("hr.csv, line 3")
    expect(editor.box("tidy")).to_have_attribute("data-path", "step")
    expect(path.get_by_role("columnheader")).to_have_text(["Attribute", "Before tidy", "After tidy"])
    expect(path.get_by_role("row", name="place").get_by_role("cell")).to_have_text(["", "Paris"])
    editor.press("Next component")
    expect(step).to_have_text("diff")
    editor.press("Next record")
    expect(position).to_have_text("hr.csv, line 4")
    expect(step).to_have_text("diff")

    editor.press("Go on")
    expect(position).to_have_text("hr.csv, line 251")
    expect(page.locator("#breakpoint-result")).to_contain_text("Stops 2 records.")
    page.keyboard.press("F8")
    expect(page.get_by_text("ended, after all 300 records. No more records meet a breakpoint.")).to_be_visible()

    page.reload()
    expect(editor.box("tidy")).to_have_accessible_name("tidy, Update, breakpoint")
    editor.box("tidy").focus()
    page.keyboard.press("b")
    editor.arrow(2).focus()
    page.keyboard.press("F9")
    page.get_by_label("Stop here when").fill("dataset.id.get() >= 4")
    page.keyboard.press("Control+Enter")
    expect(position).to_have_text("hr.csv, line 6")
    expect(step).to_have_text("diff → done")


def test_rows_follow_each_edit_and_a_record_is_found_by_a_value(editor, page):
    rows = page.get_by_role("complementary", name="Rows")
    editor.select("tidy")
    expect(rows.get_by_role("cell", name="added: Paris")).to_have_count(50)
    expect(editor.canvas.locator(".shape-count-text")).to_have_text(["100", "100", "99", "0"])
    editor.type("Value", "{dataset.name}!")
    expect(rows.get_by_role("row", name="line 3 added")).to_contain_text("added: Bob!")
    editor.add("Data filter", "data_filter")
    expect(rows).to_contain_text("100 records would enter data_filter, which has an error")

    page.keyboard.press("Control+f")
    page.keyboard.type("son 287!\n")
    expect(page.locator("#debug-position")).to_have_text("hr.csv, line 288")
    expect(editor.box("tidy")).to_have_attribute("data-path", "step")


def test_pasting_into_another_line(lines, editor, page):
    editor.select("people")
    editor.box("tidy").click(modifiers=["Shift"])
    page.keyboard.press("ControlOrMeta+c")
    expect(page.get_by_text("Copied 2 components as YAML.")).to_be_visible()

    Editor.of_new_line(page, lines[0], "Another")
    page.keyboard.press("ControlOrMeta+v")
    expect(selection(editor)).to_have_text(["people", "tidy"])
    expect(editor.box("people")).to_contain_text("START")
    expect(editor.arrow(0)).to_have_accessible_name("people → tidy, transition 1")
    expect(page.get_by_text("Added to the line's variables: site.")).to_be_visible()

    editor.press("Paste")
    page.keyboard.press("ControlOrMeta+v")
    text = page.get_by_role("dialog").get_by_role("textbox")
    expect(text).to_have_value(re.compile(r"\n  - id: tidy\n    type: update\n"))
    text.fill(text.input_value().replace("tidy", "neat"))
    editor.press("Add to the line")
    expect(selection(editor)).to_have_text(["people2", "neat"])
    page.keyboard.press("ControlOrMeta+x")
    expect(editor.boxes).to_have_count(2)
    page.keyboard.press("ControlOrMeta+v")
    expect(editor.arrow(1)).to_have_accessible_name("people2 → neat, transition 1")


def test_several_are_moved_and_removed_and_undo_outlasts_a_reload(editor, page):
    def drag(start, end):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=3)
        page.mouse.up()

    def gap():
        return editor.centre("diff")[1] - editor.centre("people")[1]

    (left, y), (right, _) = editor.centre("tidy"), editor.centre("diff")
    drag((left, y - 60), (right, y + 60))
    expect(selection(editor)).to_have_text(["tidy", "diff"])
    drag((left, y), (left, y + 48))
    editor.saved()
    assert gap() == pytest.approx(48, abs=1)
    page.keyboard.press("Delete")
    expect(editor.boxes).to_have_count(3)
    editor.saved()

    page.reload()
    editor.showing("line").press("Undo")
    expect(editor.arrows).to_have_count(4)
    assert gap() == pytest.approx(48, abs=1)
    editor.press("Undo")
    editor.saved()
    assert gap() == 0

    editor.box("people").focus()
    for key in ["Shift+Space", "Tab", "Shift+Space", "ControlOrMeta+d"]:
        page.keyboard.press(key)
    expect(selection(editor)).to_have_text(["people2", "tidy2"])
    page.keyboard.press("ControlOrMeta+a")
    expect(page.get_by_role("heading", name="7 components selected")).to_be_visible()


def test_a_note_is_written_resized_and_stored(editor, page):
    editor.press("Add a note")
    expect(editor.field("Text")).to_be_focused()
    page.keyboard.type("Ask <b>HR</b>")
    note = editor.canvas.get_by_role("button", name="Note: Ask <b>HR</b>")
    width = note.bounding_box()["width"]
    page.keyboard.press("Escape")
    page.keyboard.press("Shift+ArrowRight")
    editor.saved()
    page.reload()
    expect(note).to_have_text("Ask <b>HR</b>")
    assert note.bounding_box()["width"] > width


def test_a_draft_and_a_revision_are_run_from_the_editor(editor, page):
    result = page.get_by_role("group", name="Result of the run")
    editor.select_arrow(2)
    editor.type("Condition", "dataset.id.get() < 10")
    editor.press("Run")
    editor.press("Start the dry run")
    expect(result).to_contain_text("diff: 300 new, 0 changed")
    expect(result).to_contain_text("Of a draft")
    expect(editor.canvas.locator(".shape-count-text")).to_have_text(["300", "300", "9", "0"])

    page.get_by_label("Revision 1, for real").check()
    editor.press("Run revision 1")
    expect(result).to_contain_text("Of revision 1")
    result.get_by_role("link", name="Change report").click()
    expect(page.get_by_role("main")).to_contain_text("300 new")
