"""A reviewer's and an editor's work on the demo's findings."""

import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site

_DEMO = "from findings import demo; from findings.demo import fixing; demo.load(); fixing.load()"


@pytest.fixture(scope="module")
def firm(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("firm") / "home", "--no-workers") as site:
        site.manage("shell", "-c", _DEMO)
        yield site


@pytest.fixture(autouse=True)
def at_the_findings(firm, page):
    firm.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Findings").click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Findings").get_by_role("link", name=name, exact=True).click()


def test_the_demo_has_every_state(firm, page):
    expect(page.get_by_role("row", name="Accounts with no second factor")).to_contain_text("Not checked")
    for query, standing in {
        "state=overdue": "I have asked Finance",
        "state=waived&check=separation-of-duties": "Waived until",
        "state=fixed": r"The load of run \d+ of Remote access",
        "state=reopened": "It was fixed, and came back",
        "q=hbrightwell": "Its waiver ended",
        "state=being_fixed": "Its plan waits for approval",
    }.items():
        page.goto(f"{firm.url}/findings/list/?view=each&{query}")
        page.locator(".finding-sentence > a").first.click()
        expect(page.get_by_role("main")).to_contain_text(re.compile(standing))
    page.get_by_role("link", name="Open plan").click()
    expect(page.get_by_role("main")).to_contain_text("Disable")


def test_many_findings_are_waived_by_keyboard_and_some_opened_again(page):
    open_tab(page, "List")
    waive, chosen = page.get_by_role("button", name="Waive…"), page.locator("#chosen")
    expect(waive).to_be_disabled()
    page.get_by_role("checkbox", name="3 people break the rule").press("Space")
    page.get_by_role("checkbox", name="Pavel Juniper has 2").press("Space")
    expect(chosen).to_have_text("4 chosen")
    waive.press("Enter")
    expect(page.get_by_role("heading", name="Waive: 4 findings")).to_be_visible()
    page.get_by_label("Reason").fill("Until the reorganisation.")
    page.get_by_label("Last day").press("Enter")
    expect(page.get_by_text("Waived 4 findings.")).to_be_visible()
    expect(page.get_by_text("people break the rule")).to_have_count(0)

    page.get_by_label("State").select_option("Waived")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="4 people break the rule").click()
    ticks = page.locator("tbody").get_by_role("checkbox")
    page.get_by_role("checkbox", name="All 4").check()
    ticks.first.uncheck()
    expect(chosen).to_have_text("3 chosen")
    ticks.nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="End the waiver…").click()
    page.get_by_role("button", name="End the waiver").click()
    expect(page.get_by_text("Ended the waiver of 1 finding.")).to_be_visible()
    expect(page.get_by_role("heading", name="3 findings")).to_be_visible()


def test_a_check_is_written_beside_its_result_tried_on_a_past_day_and_saved(page):
    open_tab(page, "Checks")
    page.get_by_role("link", name="New check").click()
    result = page.get_by_role("region", name="What it finds")
    expect(result).to_contain_text("0 findings now")
    page.get_by_label("ID", exact=True).fill("locked")
    page.get_by_label("Title").fill("Disabled accounts")

    page.get_by_role("tab", name="Query").click()
    page.locator(".ledger-sql").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("SELECT silo, id, login FROM acounts")
    expect(result).to_contain_text("acounts")
    expect(page.get_by_role("tab", name="Query")).to_have_attribute("data-mark", "error")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("SELECT silo, id, login FROM accounts WHERE silo = 'directory' AND disabled")
    expect(result).to_contain_text("The account bruno.galloway in directory")

    page.get_by_label("On", exact=True).fill((date.today() - timedelta(days=3)).isoformat())
    expect(result).to_contain_text("0 findings at the end of")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved as revision 1.")).to_be_visible()
    page.get_by_role("link", name="1 finding").click()
    expect(page.locator("tbody tr")).to_contain_text(["bruno.galloway"])
