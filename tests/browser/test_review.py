import csv
import re

from playwright.sync_api import expect

MAKE_REVIEWER = """
from django.contrib.auth.models import User
from collectorweb.roles import Role, set_roles
set_roles(User.objects.create_user("rita", password="reads-every-report"), Role.REVIEWER)
"""


def test_a_reviewer_goes_through_the_demo_from_the_inbox_to_sign_off(demo_site, page):
    demo_site.manage("shell", "--command", MAKE_REVIEWER)
    demo_site.sign_in(page, "rita", "reads-every-report")
    see_that_a_second_round_asks_less(page)
    reject_the_truncated_file(page)

    page.get_by_role("link", name="Inbox").click()
    expect(page.get_by_role("region", name="Held runs")).not_to_contain_text("HR export")
    reorganisation = page.get_by_role("region", name="Reports to sign off").get_by_role("row", name="377 changed")
    reorganisation.get_by_role("link", name="HR export").click()
    read_the_events(page)
    page.get_by_role("link", name="Change report").click()
    summary = page.url
    accept_the_patterns(page)
    flag_a_lost_address(page)

    page.goto(summary)
    expect(page.get_by_text("447 records to review: 432 accepted, 1 flagged, 14 undecided")).to_be_visible()
    while (undecided := page.get_by_role("button", name="Accept", exact=True)).count():
        with page.expect_navigation():
            undecided.first.click()
    expect(page.get_by_text("446 accepted, 1 flagged, 0 undecided")).to_be_visible()
    page.get_by_label("Closing comment").fill("As announced.")
    page.get_by_role("button", name="Sign off").click()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    expect(reorganisation).to_have_count(0)

    page.goto(summary)
    expect(page.get_by_text(re.compile(r"Signed off by rita on .*As announced"))).to_be_visible()
    expect(page.get_by_role("button", name="Flag…")).to_have_count(0)
    rows = exported(page)
    assert len(rows) == 447
    assert {(row["Decided by"], row["Signed off by"]) for row in rows} == {("rita", "rita")}
    flagged = [(row["id"], row["Comment"]) for row in rows if row["Decision"] == "flagged"]
    assert flagged == [("00257", "Anna still works here.")]


def reject_the_truncated_file(page):
    held = page.get_by_role("region", name="Held runs")
    expect(held).to_contain_text("It would delete 677 of 1,133 records")
    held.get_by_role("link", name="HR export").click()
    expect(page.get_by_role("heading", name="The file is much smaller than usual")).to_be_visible()
    expect(page.get_by_text("677 deleted records stood at the very end of the last input")).to_be_visible()
    page.get_by_label("Reason").fill("The transfer broke off.")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text(re.compile(r"Rejected by rita on .*The transfer broke off"))).to_be_visible()


def read_the_events(page):
    page.get_by_role("link", name="Event report").click()
    expect(page.get_by_role("row", name="no mail Check the records").get_by_role("cell")).to_have_text(
        ["no mail", "Check the records", "7", "5", "2"]
    )
    page.get_by_label("Only new").check()
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("2 events on 2 records")).to_be_visible()
    expect(page.get_by_role("row", name="hr.csv, line 239")).to_contain_text("Anna Fern")
    page.get_by_role("navigation", name="Breadcrumb").get_by_role("link", name="Run").click()


def accept_the_patterns(page):
    for sentence in (
        "department Sales → Revenue",
        "mail: only letter case changed",
        "end_date moved 1 day later",
        "62 of the 67 deleted have site = Lyon",
    ):
        row = page.get_by_role("row", name=sentence)
        row.get_by_role("button", name="Accept", exact=True).click()
        expect(row).to_contain_text("Accepted by rita")


def flag_a_lost_address(page):
    page.get_by_role("link", name="Other changes of mail").click()
    row = page.get_by_role("row", name="Anna Fern")
    expect(row.get_by_role("deletion")).to_have_text("anna.fern257@example.com")
    row.get_by_role("button", name="Flag…").click()
    row.get_by_label("Comment").fill("Anna still works here.")
    expect(row.get_by_role("button", name="Accept with this comment")).to_be_in_viewport(ratio=0.99)
    row.get_by_role("button", name="Flag", exact=True).click()
    expect(row).to_contain_text("Flagged by rita: Anna still works here.")
    row.get_by_role("link", name="00257").click()
    history = page.locator("section", has=page.get_by_role("heading", name="History of this key"))
    expect(history.locator(".kind")).to_have_text(["changed", "new"])


def exported(page):
    page.get_by_role("button", name="Export the report").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def see_that_a_second_round_asks_less(page):
    page.get_by_role("link", name="Reviews", exact=True).click()
    page.get_by_role("row", name="Under way").get_by_role("link", name="Quarterly access review (demo)").click()
    told = page.get_by_role("region", name="Round 2").inner_text()
    second, first = map(int, re.search(r"became (\d+) questions. Round 1 asked (\d+)", told).groups())
    assert 3 * second < first
    page.get_by_role("link", name="Inbox").click()
