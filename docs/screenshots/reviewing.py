"""Makes the pictures of docs/reviewing.md from the demo: `python -m docs.screenshots.reviewing`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.site import Site

IMAGES = Path(__file__).parents[1] / "images"

with tempfile.TemporaryDirectory() as folder, Site(Path(folder), "--demo") as site, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    site.sign_in(page)
    page.get_by_role("heading", name="Inbox").wait_for()
    page.screenshot(path=IMAGES / "inbox.png")

    page.get_by_role("region", name="Held runs").get_by_role("link", name="HR export").click()
    page.get_by_label("Reason").wait_for()
    page.screenshot(path=IMAGES / "held-run.png")

    page.goto(site.url)
    page.get_by_role("region", name="Reports to sign off").get_by_role("link", name="HR export").first.click()
    page.get_by_role("link", name="Change report").click()
    page.get_by_role("row", name="Sales → Revenue").get_by_role("button", name="Accept", exact=True).click()
    page.get_by_text("Accepted by").wait_for()
    page.goto(page.url.partition("#")[0])
    page.screenshot(path=IMAGES / "change-report.png")

    page.get_by_role("navigation", name="Report").get_by_role("link", name="Changed").click()
    page.get_by_label("Search the values").wait_for()
    page.screenshot(path=IMAGES / "changed-records.png")

    page.get_by_role("link", name="Event report").click()
    page.get_by_label("Search the events").wait_for()
    page.screenshot(path=IMAGES / "event-report.png")
    browser.close()
