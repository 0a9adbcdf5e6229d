"""Makes the pictures of docs/lines.md from the tutorial's files: `python -m docs.screenshots.lines`."""

from docs.screenshots.browsing import DOCS, IMAGES, signed_in

with signed_in(1280, 860) as (site, page):
    page.get_by_role("link", name="Lines", exact=True).click()
    page.get_by_role("link", name="New line from a file").click()
    page.get_by_label("An export").set_input_files(DOCS / "tutorial/staff.csv")
    page.get_by_role("button", name="Upload and look").click()
    page.get_by_role("textbox", name="Name", exact=True).fill("Staff")
    page.get_by_role("textbox", name="Name", exact=True).blur()
    page.screenshot(path=IMAGES / "line-from-file.png", full_page=True)

    page.get_by_role("button", name="Create and run").click()
    page.get_by_role("link", name="Change report").wait_for()
    page.get_by_role("link", name="Go to the line").click()
    page.get_by_label("Files to upload").set_input_files(DOCS / "tutorial/staff-tuesday.csv")
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="Change report").wait_for()
    page.get_by_role("link", name="Go to the line").click()
    page.get_by_text("None found").wait_for()
    page.screenshot(path=IMAGES / "line.png")
