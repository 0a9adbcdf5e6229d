from playwright.sync_api import expect

from tests.browser import editor_tutorial as tutorial
from tests.browser.editing import Editor


def test_a_line_is_built_debugged_published_and_run_for_two_nights(site, page):
    site.sign_in(page)
    editor = Editor.of_new_line(page, site, "Staff changes")
    tutorial.read_the_staff(editor)
    tutorial.compute_a_name(editor)
    tutorial.join_the_departments(editor)
    tutorial.validate_the_mail(editor)
    tutorial.compare_the_nights(editor)
    expect(page.locator("#problem-count")).to_have_text("")

    expect(editor.canvas.locator(".shape-count-text")).to_have_text(["12", "12", "4", "12", "12", "12", "0"])
    tutorial.stop_at_the_bad_mail(editor)
    path = page.get_by_role("complementary", name="Path of the record")
    expect(path.locator("ol > li")).to_contain_text(
        [
            "Goes to Full name",
            "full_name added: Elin Sandberg",
            "department added: Sales",
            "bad mail: mail does not match",
            "The record is new.",
            "Joiners",
        ]
    )
    editor.press("Next component")
    expect(editor.box("changes")).to_have_attribute("data-path", "step")
    expect(editor.box("leavers")).to_have_attribute("data-path", "off")
    page.get_by_label("Find a record by any value").fill("Hugo")
    page.keyboard.press("Enter")
    expect(path).to_contain_text("full_name added: Hugo")

    editor.publish(revision=1)
    page.get_by_role("link", name="Go to the line to run it").click()
    tutorial.run_a_night(page)
    expect(page.get_by_role("main")).to_contain_text("12 new")
    page.goto(f"{site.url}/lines/staff-changes/")
    tutorial.run_a_night(page, tutorial.FILES / "staff-tuesday.csv")
    for fact in ["1 new", "2 changed", "1 deleted", "9 unchanged", "E13", "E08", "Senior engineer", "Finance → Sales"]:
        expect(page.get_by_role("main")).to_contain_text(fact)

    page.goto(f"{site.url}/lines/staff-changes/edit/")
    editor.select("changes")
    editor.tab("Base")
    base = editor.form.get_by_role("region", name="Base snapshot")
    expect(base).to_contain_text("12 records")
    expect(base.get_by_role("link")).to_have_text("run 2")
    base.get_by_role("button", name="Clear").click()
    expect(base).to_contain_text("There is none.")
