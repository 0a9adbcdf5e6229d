"""Makes the picture of docs/connections.md from the demo: `python -m docs.screenshots.connections`."""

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
    site.manage("shell", "-c", "from lines.demo import orders; orders.load()")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 1240})
    site.sign_in(page)
    for link in ("Connections", "Sales database", "Transformations"):
        page.get_by_role("link", name=link).click()
    page.get_by_role("region", name="After", exact=True).wait_for()
    page.screenshot(path=IMAGES / "transformations.png")
    browser.close()
