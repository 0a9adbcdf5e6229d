"""Makes the pictures of docs/drafts.md: `python -m docs.screenshots.drafts`."""

from docs.screenshots.browsing import DOCS, IMAGES, signed_in
from tests.browser.editing import Editor

EXAMPLES = DOCS.parent / "examples"

with signed_in(1280, 800, "--no-workers") as (site, page):
    site.manage("import_line", EXAMPLES / "hr-changes.yaml")
    (site.home / "uploads" / "hr-changes").mkdir(parents=True)
    (site.home / "uploads" / "hr-changes" / "hr-monday.csv").write_bytes((EXAMPLES / "hr-monday.csv").read_bytes())
    browser = page.context.browser
    assert browser
    editor, other = Editor(page), Editor(browser.new_page(storage_state=page.context.storage_state()))
    for window in (editor, other):
        window.page.set_default_timeout(120_000)
        window.page.goto(f"{site.url}/lines/hr-changes/edit/")
        window.showing("line")
    page.get_by_text("Counts are of").wait_for()
    page.get_by_text("No problems.").wait_for(state="attached")

    other.field("Name").fill("Staff changes")
    other.saved()
    editor.field("Name").fill("Nightly HR changes")
    page.get_by_role("radio", name="Yours").check()
    page.screenshot(path=IMAGES / "draft-merge.png", animations="disabled")
    editor.press("Save with these choices")

    editor.select("diff")
    editor.form.locator("#settings-unique-0").fill("employee_id")
    editor.press("Publish")
    page.get_by_role("dialog", name="Publish the draft").wait_for()
    page.screenshot(path=IMAGES / "draft-publish.png", animations="disabled")
