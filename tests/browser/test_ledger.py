"""An auditor's visit to the demo's ledger."""

import csv
from datetime import date, timedelta

from playwright.sync_api import expect

LEAVER = "tobias.quillfeather"


def test_a_leaver_can_still_approve_payments_but_could_not_at_first(demo_site, page):
    demo_site.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Ledger").click()
    expect(page.get_by_role("link", name="63 accounts in directory")).to_be_visible()

    tabs, rows = page.get_by_role("navigation", name="Ledger"), page.locator("tbody tr")
    tabs.get_by_role("link", name="Checks").click()
    expect(page.get_by_role("heading", name="Enabled accounts of people who have left")).to_be_visible()
    expect(rows).to_have_count(1)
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
    page.get_by_role("searchbox").fill("approve payments")
    page.get_by_role("searchbox").press("Enter")
    expect(rows).to_have_count(1)
    expect(rows).to_contain_text([str(granted)])
    expect(rows).to_contain_text(["Gained Approve payments"])
