"""An auditor's visit to the demo's ledger."""

import csv
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.site import Site

LEAVER = "tobias.quillfeather"


@pytest.fixture(scope="module")
def firm(browser, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("firm") / "home", "--no-workers") as site:
        site.manage("shell", "-c", "from ledger.demo import load; load()")
        yield site


@pytest.fixture(autouse=True)
def in_the_ledger(firm, page):
    firm.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Ledger").click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Ledger").get_by_role("link", name=name).click()


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_leaver_can_still_approve_payments_but_could_not_at_first(page):
    expect(page.get_by_role("link", name="63 accounts in directory")).to_be_visible()

    tabs, rows = page.get_by_role("navigation", name="Ledger"), page.locator("tbody tr")
    tabs.get_by_role("link", name="Checks").click()
    expect(page.get_by_role("heading", name="Enabled accounts of people who have left")).to_be_visible()
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text="no longer loaded")).to_have_count(1)
    rows.get_by_role("link", name=LEAVER).click()

    page.get_by_role("link", name="Approve payments").click()
    expect(page.get_by_role("heading", name="Approve payments")).to_be_visible()
    expect(rows).to_have_count(4)
    leaver, holders = rows.filter(has_text=LEAVER), page.url
    expect(leaver).to_contain_text("Has left")
    expect(leaver.get_by_role("listitem")).to_have_text(["Treasury team", "Payment approvers"])
    granted = date.fromisoformat(leaver.locator("time").inner_text()[:10])

    leaver.get_by_role("link", name="Step by step").click()
    steps = [
        f"{LEAVER} is a member of Treasury team {granted}",
        "Treasury team is a member of Payment approvers",
        "Payment approvers has a right to Approve payments",
    ]
    expect(rows).to_contain_text(steps)
    expect(rows.first).to_contain_text("signed off by demo-reviewer")

    page.goto(holders)
    before = granted - timedelta(days=1)
    page.get_by_label("As of").fill(before.isoformat())
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_text(f"As it was at the end of {before.day} {before:%B %Y}")).to_be_visible()
    expect(rows).to_have_count(3)
    expect(leaver).to_have_count(0)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["account"] for row in exported] == ["bruno.dunmore", "bruno.hartwell", "hugo.fenwick"]

    tabs.get_by_role("link", name="Checks").click()
    expect(page.get_by_text("None found.")).to_be_visible()
    page.get_by_role("link", name="Now", exact=True).click()
    page.get_by_role("link", name="Tobias Quillfeather").click()
    expect(page.get_by_text("Still enabled")).to_be_visible()
    page.get_by_role("link", name="History").click()
    page.get_by_role("searchbox", name="Search").fill("approve payments")
    page.get_by_role("searchbox", name="Search").press("Enter")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text([str(granted)])
    expect(rows).to_contain_text(["Gained Approve payments"])


def test_one_box_finds_a_person_and_their_account(page):
    box, rows = page.get_by_role("searchbox", name="Find in the ledger"), page.locator("tbody tr")
    box.fill("Quillfeather tobias")
    box.press("Enter")
    expect(rows).to_contain_text(["Tobias Quillfeather identity", f"{LEAVER} account"], use_inner_text=True)
    assert fits_a_phone(page)
    rows.nth(1).get_by_role("link", name=LEAVER).click()
    expect(page.get_by_text("Its owner has left")).to_be_visible()


def test_what_changed_is_narrowed_to_an_application_and_exported(page):
    open_tab(page, "What changed")
    rows = page.locator("tbody tr")
    expect(rows.filter(has_text="wanda.larkspur").first).to_contain_text("The account was made")
    page.get_by_role("link", name="Accounts disabled 1").click()
    expect(rows).to_have_count(1)

    page.get_by_label("Or for a person").fill("payments")
    page.get_by_role("button", name="Compare").click()
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text(["Gained Approve payments through Treasury team"], use_inner_text=True)
    assert fits_a_phone(page)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    heading, row = download.value.path().read_text("utf-8-sig").splitlines()
    assert 'for the application ""Payments""' in heading
    assert row.startswith(f"gained,{LEAVER},")


def test_a_query_is_completed_run_on_another_day_saved_and_deleted(page):
    open_tab(page, "Query")
    page.locator(".ledger-sql").click()
    page.keyboard.type("SELECT login FROM acco")
    expect(page.locator(".ace_autocomplete")).to_contain_text("accounts")
    page.keyboard.press("Enter")
    page.keyboard.type(" a WHERE a.dis")
    expect(page.locator(".ace_autocomplete")).to_contain_text("disabled")
    page.keyboard.press("Tab")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="1 row")).to_be_visible()
    expect(page.locator("#sql")).to_have_value("SELECT login FROM accounts a WHERE a.disabled")

    page.get_by_label("As of").fill((date.today() - timedelta(days=3)).isoformat())
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("heading", name="0 rows")).to_be_visible()

    page.locator(".ledger-sql").click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" ORDER BY ")
    page.get_by_role("region", name="Views").get_by_text("accounts", exact=True).click()
    page.get_by_role("button", name="last_login").click()
    page.get_by_role("button", name="Save…").click()
    page.get_by_label("Name").fill("Disabled accounts")
    page.get_by_role("button", name="Save for everybody").click()
    expect(page.get_by_role("heading", name="Disabled accounts")).to_be_visible()
    expect(page.locator("#sql")).to_have_value("SELECT login FROM accounts a WHERE a.disabled ORDER BY last_login")
    assert fits_a_phone(page)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("navigation", name="Saved queries").get_by_role("link")).to_have_text(
        ["Who approves payments (demo)"]
    )

    page.get_by_role("link", name="What leavers can still do").click()
    expect(page.locator("tbody tr").filter(has_text="Approve payments")).to_contain_text("Tobias Quillfeather")
