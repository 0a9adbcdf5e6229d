"""The theme follows the system until someone chooses one."""

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site

THEME_WHEN_THE_BODY_BEGINS = """
new MutationObserver(() => {
    if (document.body) window.firstTheme ??= document.documentElement.dataset.bsTheme ?? "none";
}).observe(document, { childList: true, subtree: true });
"""


@pytest.fixture(scope="module")
def sign_in_page(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("theme") / "home", "--no-workers") as site:
        yield f"{site.url}/sign-in/"


def shows(page, theme):
    expect(page.locator("body")).to_have_css("color-scheme", {"light": "normal", "dark": "dark"}[theme])


def choose(page, name):
    page.get_by_role("button", name="Theme").click()
    page.get_by_role("button", name=name).click()


def test_a_choice_holds_in_every_tab_until_it_is_given_back_to_the_system(sign_in_page, page):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(sign_in_page)
    shows(page, "light")
    page.emulate_media(color_scheme="dark")
    shows(page, "dark")

    choose(page, "Light")
    page.reload()
    shows(page, "light")
    expect(page.locator("[data-theme][aria-pressed=true]")).to_have_text("Light")
    choose(page, "Dark")
    shows(other, "dark")
    choose(page, "Same as the system")
    shows(other, "light")
    shows(page, "dark")


def test_a_dark_page_is_never_light_first_but_prints_light(sign_in_page, page):
    page.goto(sign_in_page)
    choose(page, "Dark")
    page.add_init_script(THEME_WHEN_THE_BODY_BEGINS)
    page.reload()
    assert page.evaluate("firstTheme") == "dark"

    page.evaluate("addEventListener('beforeprint', () => (window.printed = document.documentElement.dataset.bsTheme))")
    page.pdf()
    assert page.evaluate("printed") == "light"
    shows(page, "dark")


def test_a_browser_that_stores_nothing_can_still_switch(sign_in_page, page):
    page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('Denied'); } })")
    page.goto(sign_in_page)
    choose(page, "Dark")
    shows(page, "dark")
