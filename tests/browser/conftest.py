"""A real browser, and a real server with its worker."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.editing import Editor
from tests.browser.site import Site
from tests.programs import program

PATIENCE = 60_000
"""In milliseconds. On a busy machine, a worker or the sandbox is slow to start."""
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome", package="chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A laptop's window. A console error, which a content security violation is too, fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(PATIENCE)
    page = context.new_page()
    errors = []
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("dialog", lambda dialog: dialog.accept())
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def site(browser, tmp_path):
    with Site(tmp_path / "home") as site:
        yield site


@pytest.fixture
def demo_site(browser, tmp_path):
    with Site(tmp_path / "home", "--demo") as site:
        yield site


@pytest.fixture
def editor(lines, page):
    """The editor of a line that no test has taken. The module's `lines` gives `copies_of_a_line`."""
    site, names = lines
    site.sign_in(page)
    page.goto(f"{site.url}/lines/{names.pop()}/edit/")
    return Editor(page).showing("line")
