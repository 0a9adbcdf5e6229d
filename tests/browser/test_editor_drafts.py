"""Two people at once, sample files, publishing and problems, each on a line of its own in one server."""

import pytest
from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.browser.site import Site
from tests.lines.editor.support import HR_LINE, MONDAY

COPIES = 5


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    """The server, and the ids of the lines that no test has taken."""
    folder = tmp_path_factory.mktemp("drafts")
    names = [f"hr{number}" for number in range(COPIES)]
    with Site(folder / "home", "--no-workers") as site:
        for name in names:
            (folder / f"{name}.yaml").write_text(HR_LINE.replace("id: hr", f"id: {name}"))
            (site.home / "uploads" / name).mkdir(parents=True)
            (site.home / "uploads" / name / "hr.csv").write_bytes(MONDAY)
        site.manage("import_line", *folder.glob("*.yaml"))
        yield site, names


@pytest.fixture
def editor(lines, page):
    site, names = lines
    site.sign_in(page)
    page.goto(f"{site.url}/lines/{names.pop()}/edit/")
    return Editor(page).showing("line")


@pytest.fixture
def other(editor, page):
    """A second window on the same line."""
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
