"""An admin finds out whose the demo's accounts are."""

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site

DEMO = "from ledger import demo; from ledger.demo import owners; demo.load(); owners.load()"


@pytest.fixture(scope="module")
def firm(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("owners") / "home", "--no-workers") as site:
        site.manage("shell", "-c", f"from findings.evaluation import paused\nwith paused(): {DEMO}")
        yield site


@pytest.fixture(autouse=True)
def under_owners(firm, page):
    firm.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Ledger").click()
    page.get_by_role("navigation", name="Ledger").get_by_role("link", name="Owners").click()


def test_rules_are_taken_in_one_click_and_then_rearranged(page):
    page.get_by_role("region", name="Rules for chat").get_by_role("button", name="Use these rules").click()
    expect(page.get_by_text("They match 12 accounts, and leave 1 to decide")).to_be_visible()

    page.get_by_role("link", name="Rules of chat").click()
    page.get_by_role("group", name="Rule 2").get_by_role("button", name="Move up").click()
    expect(page.get_by_text("Matches 12")).to_be_visible()
    new = page.get_by_role("group", name="Rule 3")
    new.get_by_label("The account’s attribute").select_option("login")
    new.get_by_label("Comparison").select_option("pattern")
    new.get_by_label("The person’s attribute").fill("{surname")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Rule 3: The pattern has a brace without its partner")).to_be_visible()
    new.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Not saved")).to_be_visible()
    page.get_by_role("button", name="Save the rules").click()
    expect(page.get_by_text("Saved the rules of")).to_be_visible()


def test_a_reviewer_empties_a_queue_on_a_phone_and_undoes_a_decision(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("link", name="To decide in helpdesk").click()
    page.get_by_role("button", name="Give agent17 to").click()
    expect(page.get_by_text("Linked 1 account to a person")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.get_by_label("Tick all on this page").check()
    page.get_by_label("Decision", exact=True).select_option("shared")
    page.get_by_label("Owner", exact=True).fill("Larksp")
    page.get_by_role("button", name="Decide on the ticked").click()
    expect(page.get_by_role("heading", name="Whose are these 2 accounts?")).to_be_visible()
    page.get_by_label("Wanda Larkspur").check()
    page.get_by_role("button", name="Decide", exact=True).click()
    expect(page.get_by_text("No account waits for a decision")).to_be_visible()

    page.get_by_role("link", name="By a decision").click()
    page.get_by_role("link", name="Decide on frontdesk").click()
    expect(page.get_by_text("Shared account, answered for by Wanda Larkspur")).to_be_visible()
    page.get_by_label("Decision", exact=True).select_option("undo")
    page.get_by_role("button", name="Decide", exact=True).click()
    expect(page.get_by_text("No rule matches it")).to_be_visible()
    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("Decision by admin")).to_have_count(2)
