"""Standing decisions, and what a reviewer decides after the sign-in has ended, on a telephone's screen."""

import re

from playwright.sync_api import expect

PASSWORD = "reads-every-report"
PRELUDE = f"""
from datetime import date
from django.contrib.auth.models import User
from collectorweb.roles import Role, set_roles
from lines.models.standing import StandingDecision
from tests.lines.reports.support import night, people, publish
if not User.objects.filter(username="rita").exists():
    set_roles(User.objects.create_user("rita", password="{PASSWORD}"), Role.REVIEWER)
line = publish(name="Contracts")
def month(end, count=20, **first):
    staff = people(count, end=end)
    night(line, [staff[0] | first, *staff[1:]])
"""


def on_the_server(site, code):
    site.manage("shell", "--command", PRELUDE + code)


def fits_the_screen(page):
    sideways = """() => [document.documentElement, ...document.querySelectorAll("main .table-responsive")]
        .filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText.slice(0, 80))"""
    page.wait_for_load_state()
    assert page.evaluate(sideways) == [], page.url


def open_report(site, page, run):
    page.goto(f"{site.url}/runs/{run}/")
    fits_the_screen(page)
    page.get_by_role("link", name="Change report").click()
    expect(page.get_by_role("heading", name="Change report")).to_be_visible()
    fits_the_screen(page)


def after_the_sign_in_has_ended(page, button):
    page.context.clear_cookies(name="sessionid")
    button.press("Enter")
    page.get_by_label("Username").fill("rita")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")


def test_a_standing_decision_applies_and_then_expires(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    on_the_server(site, 'month("2031-01-31"); month("2031-02-28")')
    site.sign_in(page, "rita", PASSWORD)
    open_report(site, page, 2)
    page.get_by_role("row", name="end moved 1 month later").get_by_role("link", name="Expect…").press("Enter")
    page.get_by_label("Why is this expected?").fill("Renewed monthly.")
    fits_the_screen(page)
    after_the_sign_in_has_ended(page, page.get_by_role("button", name="Make the standing decision"))
    expect(page.get_by_text("Later changes that fit this pattern are expected until")).to_be_visible()

    expire = "StandingDecision.objects.update(until=date(2020, 1, 1))"
    on_the_server(site, f'month("2031-03-31", site="Oslo"); {expire}; month("2031-04-30", site="Oslo")')
    open_report(site, page, 3)
    pattern = page.get_by_role("link", name="end moved 1 month later")
    expect(page.get_by_text("19 expected, 0 accepted, 0 flagged, 1 undecided")).to_be_visible()
    expect(page.get_by_role("link", name="Changes of site")).to_be_visible()
    expect(pattern).to_be_hidden()
    page.locator("summary", has_text="20 changes that a standing decision covers").press("Enter")
    pattern.click()
    expect(page.get_by_role("row", name="Person 20")).to_contain_text("Renewed monthly.")
    fits_the_screen(page)

    open_report(site, page, 4)
    expect(pattern).to_be_visible()
    expect(page.get_by_text("to review: 0 accepted, 0 flagged, 20 undecided")).to_be_visible()
    page.goto(site.url)
    page.get_by_role("link", name="Standing decisions").click()
    listed = page.get_by_role("region", name="end moved 1 month later")
    expect(listed).to_contain_text(re.compile("Expired.*Renewed monthly.*rita.*20 changes in run 3", re.DOTALL))
    fits_the_screen(page)


def test_every_decision_waits_for_the_sign_in_and_keeps_its_comment(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    on_the_server(site, 'month("a"); month("b"); month("b", 5); month("b", 6)')
    site.sign_in(page, "rita", PASSWORD)
    open_report(site, page, 2)
    page.get_by_role("navigation", name="Report").get_by_role("link", name="Changed").click()
    page.get_by_label("Search the values").fill("Person 1")
    page.get_by_label("Search the values").press("Enter")
    page.wait_for_url(re.compile("q=Person"))
    place, row = page.url, page.get_by_role("row", name="Person 17")
    row.get_by_role("button", name="Flag…").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("She has left.")
    after_the_sign_in_has_ended(page, row.get_by_role("button", name="Flag", exact=True))
    expect(row).to_contain_text("Flagged by rita: She has left.")
    assert page.url == f"{place}#row-16"

    open_report(site, page, 2)
    page.get_by_label("Closing comment").fill("One is open.")
    after_the_sign_in_has_ended(page, page.get_by_role("button", name="Sign off"))
    flagged = page.get_by_role("region", name="Flagged records")
    flagged.get_by_label("How was it settled?").fill("Account closed.")
    fits_the_screen(page)
    after_the_sign_in_has_ended(page, flagged.get_by_role("button", name="Clear the flag"))
    expect(page.get_by_text("The flag is cleared.")).to_be_visible()
    page.goto(f"{site.url}/runs/2/decisions/")
    expect(page.get_by_role("table")).to_contain_text(re.compile("has left.*One is open.*Account closed", re.DOTALL))
    fits_the_screen(page)

    for run, button, outcome in ((3, "Reject", "Rejected"), (4, "Approve", "Approved")):
        page.goto(f"{site.url}/runs/{run}/")
        page.get_by_label("Reason").fill("I asked HR.")
        fits_the_screen(page)
        after_the_sign_in_has_ended(page, page.get_by_role("button", name=button))
        expect(page.get_by_text(re.compile(f"{outcome} by rita on .*I asked HR"))).to_be_visible()
        assert page.url == f"{site.url}/runs/{run}/"

    page.goto(f"{site.url}/runs/2/changes/2/")
    page.get_by_role("link", name="Expect…").click()
    page.get_by_label("Why is this expected?").fill("For a moment.")
    page.get_by_role("button", name="Make the standing decision").click()
    page.get_by_text("are expected until").wait_for()
    page.goto(f"{site.url}/standing/")
    after_the_sign_in_has_ended(page, page.get_by_role("button", name="End now"))
    expect(page.get_by_text("The standing decision has ended.")).to_be_visible()

    promote = 'set_roles(User.objects.get(username="rita"), Role.ADMIN)'
    on_the_server(site, f'{promote}; month("b", 6, id="1")')
    page.goto(f"{site.url}/runs/5/")
    page.get_by_label("Reason").fill("Only a zero is lost.")
    after_the_sign_in_has_ended(page, page.get_by_role("button", name="These are the same records"))
    expect(page.get_by_text("The records of run 5 keep their history")).to_be_visible()
    page.goto(f"{site.url}/runs/2/roll-back/")
    page.get_by_label("Reason").fill("HR was wrong.")
    fits_the_screen(page)
    after_the_sign_in_has_ended(page, page.get_by_role("button", name="Roll back"))
    expect(page.get_by_text("The next run is compared with run 2.")).to_be_visible()
    for run, reason in ((5, "Only a zero is lost."), (2, "HR was wrong.")):
        page.goto(f"{site.url}/runs/{run}/decisions/")
        expect(page.get_by_role("table")).to_contain_text(reason)
