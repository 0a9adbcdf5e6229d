from playwright.sync_api import expect

from tests.connections.remote.servers import OpenSSH


def test_an_admin_pins_the_host_key_and_pastes_a_private_key(site, page):
    with OpenSSH() as server:
        private, public = server.new_key("ours", "-t", "ed25519")
        (server.folder / "keys").write_text(public)
        fingerprint = server.fingerprint().split()[1]
        site.sign_in(page)
        page.get_by_role("link", name="Connections").click()
        page.get_by_role("button", name="New connection").click()
        page.get_by_role("link", name="SFTP").click()
        page.get_by_label("Identifier").fill("Payroll")
        page.get_by_label("Display name").fill("Payroll's server")
        page.get_by_label("Connector").fill("HR")
        page.get_by_label("Host", exact=True).fill("127.0.0.1")
        page.get_by_label("Port", exact=True).fill(str(server.port))
        page.get_by_role("button", name="Show the server's keys").click()
        page.get_by_role("button", name=fingerprint).click()
        expect(page.get_by_label("Host key")).to_have_value(f"ssh-ed25519 {fingerprint}")

        page.get_by_role("tab", name="Sign-in").click()
        page.get_by_label("Login", exact=True).fill("tester")
        page.get_by_label("Private key").fill(private)
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("The server has the pinned host key, and took the login.")).to_be_visible()
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_text("Payroll was saved.")).to_be_visible()
        assert private.splitlines()[2] not in page.content()
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("The connection works.")).to_be_visible()
