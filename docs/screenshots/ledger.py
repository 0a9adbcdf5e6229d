"""Makes the picture of docs/ledger.md from the demo: `python -m docs.screenshots.ledger`."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.site import Site

IMAGES = Path(__file__).parents[1] / "images"

with (
    tempfile.TemporaryDirectory() as folder,
    Site(Path(folder), "--no-workers") as site,
    sync_playwright() as playwright,
):
    site.manage("shell", "-c", "from lines.demo import ledger; ledger.load()")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    site.sign_in(page)
    for link in ("Ledger", "Who has this?", "Approve payments"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_text("Has left").wait_for()
    page.screenshot(path=IMAGES / "who-has.png", full_page=True)
    browser.close()
