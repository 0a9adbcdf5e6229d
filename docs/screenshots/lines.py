"""Makes the pictures of docs/lines.md from the tutorial's files: `python -m docs.screenshots.lines`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.site import Site

DOCS = Path(__file__).parents[1]

with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    site.sign_in(page)
    page.get_by_role("link", name="Lines", exact=True).click()
    page.get_by_role("link", name="New line from a file").click()
    page.get_by_label("An export").set_input_files(DOCS / "tutorial/staff.csv")
    page.get_by_role("button", name="Upload and look").click()
    page.get_by_role("textbox", name="Name", exact=True).fill("Staff")
    page.get_by_role("textbox", name="Name", exact=True).blur()
    page.screenshot(path=DOCS / "images/line-from-file.png", full_page=True)

    page.get_by_role("button", name="Create and run").click()
    page.get_by_role("link", name="Change report").wait_for()
    page.get_by_role("link", name="Go to the line").click()
    page.get_by_label("Files to upload").set_input_files(DOCS / "tutorial/staff-tuesday.csv")
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="Change report").wait_for()
    page.get_by_role("link", name="Go to the line").click()
    page.get_by_text("None found").wait_for()
    page.screenshot(path=DOCS / "images/line.png")
    browser.close()
