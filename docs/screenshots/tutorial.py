"""Makes the pictures of docs/tutorial.md by following it: `python -m docs.screenshots.tutorial`."""

from playwright.sync_api import expect

from docs.screenshots.browsing import IMAGES, signed_in
from tests.browser import editor_tutorial as steps
from tests.browser.editing import Editor

with signed_in(1440, 900) as (site, page):
    editor = Editor.of_new_line(page, site, "Staff changes")

    def picture(name: str) -> None:
        editor.saved()
        expect(page.locator("#problem-count")).to_have_text("")
        expect(page.locator("#notices > *")).to_have_count(0)
        expect(page.locator("#stage")).to_have_attribute("data-stale", "false")
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")

    steps.read_the_staff(editor)
    steps.compute_a_name(editor)
    picture("tutorial-update")
    steps.join_the_departments(editor)
    picture("tutorial-join")
    steps.validate_the_mail(editor)
    picture("tutorial-validation")
    steps.compare_the_nights(editor)
    steps.stop_at_the_bad_mail(editor)
    picture("editor")

    editor.publish(revision=1)
    page.get_by_role("link", name="Go to the line to run it").click()
    steps.run_a_night(page)
    page.goto(f"{site.url}/lines/staff-changes/")
    steps.run_a_night(page, steps.FILES / "staff-tuesday.csv")
    page.get_by_text("Senior engineer").first.wait_for()
    page.screenshot(path=IMAGES / "tutorial-report.png")
