from playwright.sync_api import expect

from tests.servers import PASSWORD, PostgreSQL

QUERY = "SELECT * FROM (VALUES ('DE_1', DATE '2024-02-28'), ('FR_2', DATE '2024-01-01')) AS staff (id, last_day)"


def test_a_sql_connection_is_created_tested_transformed_and_previewed(site, page):
    with PostgreSQL() as database:
        site.sign_in(page)
        page.get_by_role("link", name="Connections").click()
        page.get_by_role("button", name="New connection").click()
        page.get_by_role("link", name="SQL").click()
        page.get_by_label("Identifier").fill("HR")
        page.get_by_label("Display name").fill("Staff database")
        page.get_by_label("Connector").fill("Personnel")
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_role("tab", name="Database has an error")).to_be_visible()

        page.get_by_label("URL").fill(f"postgresql://tester@127.0.0.1:{database.port}/postgres")
        page.get_by_label("Password", exact=True).fill("wrong")
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("The server refused the login or password.")).to_be_visible()

        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_role("tab", name="Tables").click()
        page.get_by_role("button", name="Add", exact=True).click()
        page.get_by_label("Name", exact=True).fill("staff")
        page.get_by_label("Query").fill(QUERY)
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("HR_staff: It can be read, and has 2 columns.")).to_be_visible()

        page.get_by_role("link", name="Transformations").click()
        before, after = (page.get_by_role("region", name=name, exact=True) for name in ("Before", "After"))
        expect(after.get_by_role("cell")).to_have_text(["DE_1", "2024-02-28", "FR_2", "2024-01-01"])
        add(page, "Keep matching rows", Column="id", Value="DE_1")
        add(page, "Shift a date", **{"Column": "last_day", "Added days": "1"})
        page.get_by_role("button", name="Preview").click()
        expect(after.get_by_role("cell")).to_have_text(["DE_1", "2024-02-29"])
        expect(before.get_by_role("deletion")).to_have_text(["FR_2", "2024-01-01"])

        page.get_by_role("button", name="Save transformations").click()
        page.get_by_role("link", name="Tables").click()
        expect(page.get_by_role("cell")).to_have_text(["DE_1", "2024-02-29"])


def add(page, kind, **settings):
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("button", name=kind).click()
    for label, value in settings.items():
        page.get_by_label(label, exact=True).locator("visible=true").fill(value)
