"""Two people at once, sample files, publishing and problems, each on a line of its own in one server."""

import pytest
from playwright.sync_api import expect

from tests.browser.copies import copies_of_a_line
from tests.browser.editing import Editor
from tests.lines.editor.support import HR_LINE, MONDAY, TUESDAY


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    yield from copies_of_a_line(tmp_path_factory.mktemp("drafts"), 5, MONDAY, "--no-workers")


@pytest.fixture
def other(editor, page):
    """A second window on the same line. The first has ended its checks, which would tell it of a change early."""
    expect(page.get_by_text("Counts are of")).to_be_visible()
    expect(page.get_by_text("No problems.")).to_be_attached()
    other = Editor(page.context.new_page())
    other.page.goto(page.url)
    return other.showing("line")


def test_two_people_keep_all_their_changes(editor, other, page):
    editor.select("people")
    editor.tab("Request")
    other.select("people")
    other.tab("General")
    other.type("Name", "Staff")
    other.select("done")
    other.add("Route", "route")
    other.saved()

    editor.type("Limit", "2")
    expect(editor.box("people")).to_contain_text("Staff")
    expect(editor.box("route")).to_be_visible()
    expect(editor.form.locator("#settings-name")).to_have_value("Staff")
    page.keyboard.type("5")
    expect(editor.field("Limit")).to_have_value("25")
    editor.saved()

    other.select("tidy")
    other.press("Remove")
    other.saved()
    editor.press("Undo")
    expect(editor.boxes).to_have_count(5)
    editor.showing("component:people").saved()
    expect(editor.box("people")).to_contain_text("Staff")
    expect(editor.box("route")).to_be_visible()
    expect(editor.field("Limit")).to_have_value("")


def test_the_same_setting_is_asked_about_by_keyboard(editor, other, page):
    other.type("Name", "Theirs")
    other.type("Time zone", "Europe/Paris")
    other.saved()
    editor.field("Name").fill("Mine")
    question = page.get_by_role("dialog").get_by_role("group", name="Line settings, Name")
    expect(question.get_by_role("radio")).to_have_count(2)
    expect(question).to_contain_text("YoursMineTheirs (admin)Theirs")
    for key in ("Enter", "Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(editor.field("Name")).to_have_value("Theirs")
    expect(editor.field("Time zone")).to_have_value("Europe/Paris")
    expect(page.get_by_role("heading", level=1)).to_have_text("Theirs")


def test_a_sample_is_previewed_at_once_and_goes_live_only_by_name(lines, editor, page, tmp_path):
    live = lines[0].home / "uploads" / page.url.split("/")[-3] / "hr.csv"
    (tmp_path / "april.csv").write_bytes(TUESDAY)
    editor.select("people")
    with page.expect_file_chooser() as chooser:
        editor.press("Upload a sample")
    chooser.value.set_files(tmp_path / "april.csv")
    expect(page.get_by_text("april.csv is the draft's sample for hr.csv.")).to_be_visible()
    editor.select_arrow(2)
    editor.field("Condition").click()
    expect(editor.result("Condition")).to_contain_text("2 of 3 records.\nRead from the draft's sample hr.csv")
    assert live.read_bytes() == MONDAY

    editor.press("Samples 1")
    editor.press("Replace the live file")
    expect(page.get_by_text("hr.csv is now the live file.")).to_be_visible()
    assert live.read_bytes() == TUESDAY
    expect(editor.result("Condition")).to_have_text("hr.csv, line 2 gives true. It is true for 2 of 3 records.")


def test_publishing_shows_the_warnings_and_every_change(editor, other, page):
    editor.select("diff")
    editor.form.locator("#settings-unique-0").fill("number")
    editor.press("Publish")
    dialog = page.get_by_role("dialog", name="Publish the draft")
    expect(dialog.locator("ins")).to_have_text(["unique: [number]"])
    dialog.get_by_role("button", name="Warning: diff, Key 1").click()
    expect(editor.form.locator("#settings-unique-0")).to_be_focused()

    editor.press("Publish")
    expect(dialog).to_be_visible()
    other.field("Name").fill("Staff")
    other.saved()
    editor.press("Publish with 1 warning")
    expect(dialog.locator("ins")).to_have_text(["name: Staff", "unique: [number]"])
    editor.press("Publish with 1 warning")
    expect(page.get_by_text("Published as revision 2.")).to_be_visible()


def test_an_imported_loop_is_marked_and_the_draft_is_exported(editor, page, tmp_path):
    (tmp_path / "loop.yaml").write_text(HR_LINE + "  - {from: done, to: diff}\n")
    editor.press("File")
    with page.expect_file_chooser() as chooser:
        editor.press("Import into the draft…")
    chooser.value.set_files(tmp_path / "loop.yaml")
    expect(page.get_by_role("dialog").locator("ins")).to_have_text(["done → diff"])
    editor.press("Make it the draft")
    expect(editor.canvas.locator("[data-mark=error]")).to_have_count(4)
    page.get_by_role("tab", name="Problems").click()
    page.get_by_role("tabpanel", name="Problems").get_by_role("button", name="Error: done → diff, To").click()
    expect(editor.field("To")).to_be_focused()

    for choice, loops in [("Export the draft", True), ("Export the published revision 1", False)]:
        editor.press("File")
        with page.expect_download() as download:
            editor.press(choice)
        assert ("from: done" in download.value.path().read_text()) == loops
