from playwright.sync_api import expect

from tests.connections.directories.site import Site as Directory
from tests.servers import WritableSlapd

HR_FILE = "Employee number,First name,Last name,End date\nE1,Ada,A,2020-01-31\nE2,Bram,B,2020-02-29\nE3,Cleo,C,\n"


def connect(site, settings):
    script = f"""
from lines.starters.catalogue import find_starter
from tests.connections.support import stored
stored("Directory", "ldap", tables=find_starter("ldap").about.connection.tables, **{settings!r})
"""
    site.manage("shell", "-c", script)


def start(page, site, title):
    page.goto(f"{site.url}/new-line/starters/")
    page.get_by_role("link", name=title).click()


def test_a_reviewer_reads_approves_and_undoes_the_plan_of_disable_leavers(site, page):
    with WritableSlapd() as slapd:
        directory = Directory(slapd)
        names = ["Ada", "Bram", "Cleo"]
        people = [directory.person(name, employeeNumber=f"E{number}") for number, name in enumerate(names, 1)]
        connect(site, directory.settings())
        site.sign_in(page)
        expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
        expect(page.get_by_role("link", name="Plans")).to_have_count(0)

        start(page, site, "HR file")
        page.get_by_label("The HR file").set_input_files(
            {"name": "hr.csv", "mimeType": "text/csv", "buffer": HR_FILE.encode()}
        )
        page.get_by_role("button", name="Upload and look").click()
        page.get_by_role("button", name="Create and run").click()
        page.wait_for_url("**/ledger/**")
        start(page, site, "LDAP directory")
        page.get_by_role("button", name="Create and run").click()
        page.wait_for_url("**/ledger/**")
        start(page, site, "Disable leavers' accounts")
        page.get_by_label("Silo").select_option("ldap-directory")
        page.get_by_role("button", name="Create and run").click()
        page.wait_for_url("**/plans/*/")

        page.get_by_role("link", name="Inbox").click()
        page.get_by_role("region", name="Plans").get_by_role("link").click()
        page.get_by_role("link", name="Disable 2 accounts").click()
        bram = page.get_by_role("row", name="Disable Bram")
        expect(bram).to_contain_text("empty → 000001010000Z")
        bram.get_by_role("button", name="Leave out…").focus()
        for key in ("Enter", "Tab"):
            page.keyboard.press(key)
        page.keyboard.type("He comes back in May.")
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
        expect(bram).to_contain_text("Left out by admin")

        page.get_by_role("link", name="Summary").click()
        page.get_by_role("button", name="Approve 1 operation").click()
        expect(page.get_by_role("heading", name="This plan was applied")).to_be_visible()
        expect(page.get_by_role("link", name="1 operation is outstanding")).to_be_visible()
        assert list(map(directory.is_disabled, people)) == [True, False, False]
        page.get_by_role("link", name="Operations 2").click()
        expect(page.get_by_role("row", name="Disable Ada")).to_contain_text(
            "Read back: pwdAccountLockedTime 000001010000Z"
        )

        page.get_by_role("link", name="Summary").click()
        page.get_by_role("link", name="Undo…").click()
        page.get_by_role("button", name="Make the reverse plan").click()
        expect(page.get_by_role("link", name="Enable 1 account")).to_be_visible()
        page.get_by_role("button", name="Approve 1 operation").click()
        expect(page.get_by_role("heading", name="This plan was applied")).to_be_visible()
        assert not any(map(directory.is_disabled, people))
