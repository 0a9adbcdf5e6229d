from playwright.sync_api import expect

from tests.servers import PASSWORD, certificate
from tests.web_servers import WebServer


def test_an_http_connection_is_set_up_with_a_pasted_key_and_previewed(site, page):
    pem, key = certificate()
    with WebServer(lambda asked: {"data": [{"id": 7, "name": {"last": "Ek"}}]}, clients=pem) as server:
        site.sign_in(page)
        page.get_by_role("link", name="Connections").click()
        page.get_by_role("button", name="New connection").click()
        page.get_by_role("link", name="HTTP").click()
        for label in ("Identifier", "Display name", "Connector"):
            page.get_by_label(label).fill("Crm")
        page.get_by_label("Base URL").fill(server.url)
        page.get_by_role("tab", name="Network").click()
        page.get_by_label("CA certificate").fill(server.certificate)
        page.get_by_role("tab", name="Sign-in").click()
        page.locator("select[name=settings-sign_in]").select_option(label="Bearer token")
        page.get_by_label("Token", exact=True).fill(PASSWORD)
        page.locator("[type=checkbox][name=settings-client_certificate]").check()
        page.get_by_label("Certificate", exact=True).last.fill(pem)
        page.get_by_label("Private key", exact=True).last.fill(key)

        page.get_by_role("tab", name="Tables").click()
        page.get_by_role("tabpanel").get_by_role("button", name="Add", exact=True).click()
        page.get_by_label("Name", exact=True).fill("users")
        page.get_by_label("Path", exact=True).fill("users")
        page.get_by_role("button", name="Pick the records").click()
        page.get_by_role("button", name="data", exact=True).click()
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("Crm_users: It can be read, and has 2 columns.")).to_be_visible()

        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="Tables").click()
        expect(page.get_by_role("cell")).to_have_text(["7", "Ek"])
        assert server.asked[-1].headers["Authorization"] == f"Bearer {PASSWORD}"
