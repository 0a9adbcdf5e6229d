"""The steps of docs/tutorial-ledger.md, for its test and for its pictures."""

from playwright.sync_api import expect

from tests.browser.editor_tutorial import FILES


def menu(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name, exact=True).click()


def choose_starter(page, title):
    menu(page, "Lines")
    page.get_by_role("link", name="New line", exact=True).click()
    page.get_by_role("link", name=title, exact=True).click()


def create_and_run(page):
    page.get_by_role("button", name="Create and run").click()
    page.wait_for_url("**/ledger/**")


def load_the_people(page, file=FILES / "hr.csv"):
    choose_starter(page, "HR file")
    page.get_by_label("The HR file").set_input_files(file)
    page.get_by_role("button", name="Upload and look").click()
    expect(page.get_by_role("combobox", name="End date").locator(":checked")).to_have_text("End date")
    create_and_run(page)


def load_the_directory(page):
    choose_starter(page, "Active Directory export")
    page.get_by_label("An LDIF export of the domain").set_input_files(FILES / "directory.ldif")
    create_and_run(page)


def look_at_the_rules(page):
    page.get_by_role("navigation", name="Ledger").get_by_role("link", name="Owners").click()
    expect(page.get_by_role("button", name="Use these rules")).to_be_visible()


def take_the_rules(page):
    page.get_by_role("button", name="Use these rules").click()
    expect(page.get_by_role("alert")).to_contain_text("They match 8 accounts, and leave 1 to decide.")


def ask_who_is_in_domain_admins(page):
    page.get_by_role("searchbox").first.fill("Domain Admins")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Domain Admins").first.click()
    expect(page.get_by_role("heading", name="Domain Admins")).to_be_visible()
