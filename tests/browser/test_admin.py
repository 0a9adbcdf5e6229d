from playwright.sync_api import expect

from tests.connections.support import sqlite

LINE = """format: 1
id: nightly
start: read
components:
  - {id: read, type: connection_source, connection: HR, table: HR_open_orders}
"""


def set_up_the_connection(page, database):
    page.get_by_role("link", name="Connections").click()
    page.get_by_role("button", name="New connection").click()
    page.get_by_role("link", name="SQL").click()
    for label, text in {"Identifier": "HR", "Display name": "HR", "Connector": "HR"}.items():
        page.get_by_label(label).first.fill(text)
    page.get_by_label("URL").fill(f"sqlite:///{database}")
    page.get_by_role("tab", name="Tables").click()
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name="Pick a table to read").click()
    page.get_by_label("Search the list").fill("ORD")
    expect(page.get_by_role("button", name="people")).to_be_hidden()
    page.get_by_role("button", name="open orders").click()
    expect(page.get_by_label("Query")).to_have_value('SELECT * FROM "open orders"')
    expect(page.get_by_label("Name", exact=True)).to_have_value("open_orders")


def test_an_admin_is_warned_of_a_break_makes_it_anyway_and_mends_it(site, page, tmp_path):
    sqlite(tmp_path / "hr.db", "CREATE TABLE people (id)", 'CREATE TABLE "open orders" (id)')
    site.sign_in(page)
    set_up_the_connection(page, tmp_path / "hr.db")

    # The sign-in ends while the form is open. Neither a test nor saving loses what was typed.
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Test connection").click()
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(site.password)
    page.get_by_role("button", name="Sign in and send it").click()
    expect(page.get_by_text("HR was saved.")).to_be_visible()

    (tmp_path / "nightly.yaml").write_text(LINE)
    site.manage("import_line", tmp_path / "nightly.yaml")
    page.get_by_role("link", name="Edit", exact=True).click()
    page.get_by_label("Lines may").select_option(label="Only write (export deactivated)")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="This change would stop 1 line")).to_be_visible()
    page.get_by_role("link", name="Go back").click()
    expect(page.get_by_label("Lines may")).to_have_value("1")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("list", name="What would stop")).to_contain_text("nightly")
    page.get_by_role("button", name="Make the change anyway").click()

    page.get_by_role("link", name="Lines", exact=True).click()
    expect(page.get_by_text("Its export is deactivated")).to_be_visible()
    page.get_by_role("link", name="Edit HR").click()
    page.get_by_label("Lines may").select_option(label="Read and write")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="nightly").click()
    expect(page.get_by_text("This line cannot run")).to_have_count(0)
    page.get_by_role("button", name="Run").dblclick()
    expect(page.get_by_text("Succeeded").first).to_be_visible()
    page.get_by_role("link", name="Runs", exact=True).first.click()
    expect(page.locator("tbody tr")).to_have_count(1)
