"""From a new installation to a filled ledger, through New line."""

from playwright.sync_api import expect

from tests.browser.test_main_job import choose
from tests.lines.starters.vendors import SECRET, Okta
from tests.web_servers import WebServer

STAFF = """Emp No.;First Name;Surname;Exit;Status;Stand
01;Ada;Quill;;A;Active
02;Bram;Rowe;05/01/2024;B;Garden leave
"""


def test_a_file_and_a_web_api_fill_the_ledger(site, page):
    site.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Lines").click()
    page.get_by_role("link", name="New line", exact=True).click()
    page.get_by_role("link", name="HR file").click()
    choose(page.get_by_label("The HR file"), "staff.csv", STAFF)
    page.get_by_role("button", name="Upload and look").click()

    expect(page.get_by_label("Given name").locator(":checked")).to_have_text("First Name")
    expect(page.get_by_role("combobox", name="B (1 row)")).to_be_visible()
    page.get_by_role("combobox", name="Status").select_option(label="Stand")
    expect(page.get_by_role("combobox", name="B (1 row)")).to_be_hidden()
    expect(page.get_by_role("combobox", name="Active (1 row)").locator(":checked")).to_have_text("Works here")
    page.get_by_role("combobox", name="Garden leave (1 row)").select_option(label="Has left")
    page.get_by_role("combobox", name="End date").select_option(label="Exit")
    page.get_by_role("button", name="Create and run").click()
    order = page.get_by_role("combobox", name="03/04 would be")
    expect(order).to_be_focused()
    order.select_option("day")
    page.get_by_role("button", name="Create and run").click()
    expect(page.get_by_role("link", name="2 identities in hr")).to_be_visible()

    with WebServer(tls=False) as server:
        server.answer = okta = Okta(server.url)
        okta.add_user("00u1", "ada")
        okta.add_group("00g1", "Admins", ["00u1"])
        page.get_by_role("alert").get_by_role("link", name="New line").click()
        page.get_by_role("link", name="Okta").click()
        page.get_by_role("link", name="New connection").click()
        page.get_by_label("Base URL").fill(f"{server.url}/api/v1")
        page.get_by_role("tab", name="Sign-in").click()
        page.get_by_label("Key", exact=True).locator("visible=true").fill(SECRET)
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Create and run").click()
        expect(page.get_by_role("link", name="1 memberships in okta")).to_be_visible()
