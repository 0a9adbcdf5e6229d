"""In a real browser, whose content security policy must let the way to the provider through."""

import pyotp
from playwright.sync_api import expect

from tests.signin.provider import CLIENT_SECRET, OpenIdProvider


def answer_as(page, person):
    page.get_by_label("Person").fill(person)
    page.keyboard.press("Enter")


def set_up_and_test(page, provider):
    page.get_by_role("button", name="Admin", exact=True).first.click()
    page.get_by_role("link", name="Signing in").click()
    page.get_by_role("link", name="Set it up").click()
    given = {"Name": "Staff", "Issuer": provider.issuer, "Client id": "collectorweb", "Client secret": CLIENT_SECRET}
    for label, text in (given | {"Scopes": "openid profile email groups"}).items():
        page.get_by_label(label).first.fill(text)
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Value in the claim").fill("iam")
    page.get_by_label("Role").select_option("editor")
    page.get_by_role("button", name="Add the rule").click()
    page.get_by_role("link", name="Test").click()
    answer_as(page, "s1")
    expect(page.get_by_text("editor, by iam")).to_be_visible()
    page.get_by_role("button", name="Switch on").click()


def set_up_a_second_factor(site, page):
    page.goto(f"{site.url}/second-factor/")
    assert page.get_by_alt_text("A QR code").evaluate("image => image.naturalWidth") > 100
    page.get_by_label("The code").fill(pyotp.TOTP(page.locator("#key").inner_text().replace(" ", "")).now())
    page.get_by_label("Your password").fill(site.password)
    page.get_by_role("button", name="Switch it on").click()
    return page.locator("#recovery-codes").inner_text().split()


def test_an_admin_sets_both_up_and_people_sign_in(site, page):
    with OpenIdProvider(site.url, tls=False) as provider:
        provider.knows(s1={"preferred_username": "eve", "groups": ["iam"]})
        site.sign_in(page)
        set_up_and_test(page, provider)
        recovery_codes = set_up_a_second_factor(site, page)

        page.context.clear_cookies()
        page.goto(f"{site.url}/tokens/")
        page.get_by_role("link", name="Sign in with Staff").click()
        answer_as(page, "s1")
        page.get_by_label("Name").fill("kept")
        page.context.clear_cookies(name="sessionid")
        page.get_by_role("button", name="Make a token").click()
        page.get_by_role("button", name="Sign in with Staff and send it").click()
        expect(page.get_by_role("cell", name="kept", exact=True)).to_be_visible()

    page.context.clear_cookies()
    site.sign_in(page)
    page.get_by_label("Code").fill(recovery_codes[0])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    page.goto(f"{site.url}/audit/?search=eve")
    expect(page.get_by_text("Staff created the user eve")).to_be_visible()
