"""Every page, in both themes, on a phone and by keyboard. `-k ledger` chooses pages by their address or name."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE
from tests.browser.looks.addresses import PAGE_ROUTES
from tests.browser.looks.inspection import LAPTOP, faults_of
from tests.browser.looks.states import STATES
from tests.browser.site import Site


@pytest.fixture(scope="module")
def full_site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("looks")
    with Site(folder / "home", "--demo", "--no-workers") as site:
        listing = folder / "addresses.json"
        site.manage("shell", "-c", f"from tests.browser.looks.addresses import write; write({str(listing)!r})")
        site.addresses = json.loads(listing.read_text())
        yield site


@pytest.fixture(scope="module")
def window(browser, full_site):
    """One for all pages, which then find their scripts and style sheets in its cache."""
    with browser.new_context(base_url=full_site.url, viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        full_site.sign_in(page)
        page.wait_for_url("/")
        yield page


@pytest.fixture
def page(window):
    """What a state does to the sign-in, or leaves in the browser, does not reach the next."""
    cookies = window.context.cookies()
    yield window
    window.context.add_cookies(cookies)
    window.evaluate("localStorage.clear(); sessionStorage.clear()")


def judge(page):
    faults = faults_of(page)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("route", PAGE_ROUTES, ids=lambda route: re.sub("[<>]", "", f"/{route}"))
def test_route(full_site, page, route):
    url = full_site.addresses[route]
    answer = page.request.get(url, max_redirects=0)
    assert answer.status in (200, 405), "The address must lead to something, or its page would go unseen."
    if answer.status == 200 and answer.body().lower().startswith(b"<!doctype html>"):
        page.goto(url)
        judge(page)


@pytest.mark.parametrize("name", STATES)
def test_state(full_site, page, name):
    STATES[name](page, full_site.addresses)
    judge(page)


SPOILT = {
    "light: button-name": "<button class='btn btn-primary'></button>",
    "dark: color-contrast": "<p data-css='color: #222'>Black on black</p>",
    "dark: keeps its light colours": "<p data-css='background: #fff; color: #000'>A white card</p>",
    "phone: scrolls sideways by": "<p data-css='width: 500px'>Wide</p>",
    "phone: leaves the screen": "<dialog data-css='min-width: 500px'><input aria-label='Wide'></dialog>",
    "keyboard: shows no focus": "<a class='bare' href='/' data-css='display: block; outline: 0'>Bare</a>",
    "keyboard: only for the mouse": "<p hx-get='/'>Click</p>",
}


def test_each_kind_of_fault_is_found(page):
    page.goto("/password/")
    page.locator("main").evaluate(
        """(main, markup) => {
            main.insertAdjacentHTML("beforeend", markup);
            for (const part of main.querySelectorAll("[data-css]")) part.style.cssText = part.dataset.css;
        }""",
        "".join(SPOILT.values()),
    )
    faults = faults_of(page)
    assert [kind for kind in SPOILT if not any(fault.startswith(kind) for fault in faults)] == []


def keys(page, names):
    for name in names.split():
        page.keyboard.press(name)


def test_keys_skip_the_menu_and_work_it(page):
    page.goto("/connections/")
    keys(page, "Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    keys(page, "Enter Tab")
    expect(page.locator("main :focus")).to_have_count(1)

    switch = page.get_by_role("button", name="Theme")
    switch.focus()
    keys(page, "Enter ArrowDown ArrowDown Escape")
    expect(switch).to_be_focused()
    keys(page, "Enter ArrowDown Enter")
    expect(switch).to_be_focused()
    expect(switch).to_have_attribute("aria-expanded", "false")


@pytest.mark.parametrize("name", ["ledger_wrong_query", "editor_script"])
def test_keys_enter_and_leave_a_code_editor(full_site, page, name):
    STATES[name](page, full_site.addresses)
    page.locator(".ace_scroller:visible").first.focus()
    keys(page, "Enter")
    expect(page.locator(".ace_text-input:focus")).to_have_count(1)
    keys(page, "Escape Shift+Tab Shift+Tab")
    expect(page.locator("main :focus:not(.ace_editor *)")).to_have_count(1)


def test_keys_close_a_dialog_and_are_back_where_they_were(full_site, page):
    STATES["connection_choices"](page, full_site.addresses)
    keys(page, "Escape")
    expect(page.locator(".choose:focus")).to_have_count(1)


def test_the_focus_outlasts_a_part_that_refreshes_itself(full_site, page):
    page.goto(full_site.addresses["first run"])
    retry = page.get_by_role("button", name="Retry")
    retry.focus()
    old = retry.element_handle()
    page.evaluate("htmx.ajax('GET', 'deliveries/', { target: '#deliveries', swap: 'outerHTML' })")
    old.wait_for_element_state("hidden")
    expect(retry).to_be_focused()
