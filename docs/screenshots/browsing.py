"""What the scripts that make pictures share."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.browser.site import Site

DOCS = Path(__file__).parents[1]
IMAGES = DOCS / "images"


@contextmanager
def signed_in(width: int, height: int, *options: str, **environment: str) -> Iterator[tuple[Site, Page]]:
    """A server on an empty data folder, and its admin's page. `options` are those of `serve`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), *options, **environment) as site,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": width, "height": height})
        site.sign_in(page)
        yield site, page
