"""From a new installation to the first question, and from a leaver to the proof that their access has gone."""

import io
import zipfile

import openpyxl
from playwright.sync_api import expect

from tests.browser import ledger_tutorial as steps
from tests.browser.ledger_tutorial import choose_starter, create_and_run, menu
from tests.connections.directories.site import Site as Directory
from tests.operations.processes import eventually
from tests.servers import PASSWORD

HR_FILE = "Employee number,First name,Last name,End date\nL1,Ada,Quill,2024-01-31\nL2,Bram,Rowe,\n"


def look_until(page, address, words):
    """The checks are evaluated just after a run or a plan has ended."""
    eventually(lambda: page.goto(address) and words in page.get_by_role("main").inner_text())


def test_the_tutorial_finds_the_leavers_in_domain_admins(site, page):
    site.sign_in(page)
    steps.load_the_people(page)
    expect(page.get_by_role("link", name="8 identities in hr")).to_be_visible()
    steps.load_the_directory(page)
    steps.look_at_the_rules(page)
    steps.take_the_rules(page)
    steps.ask_who_is_in_domain_admins(page)

    expect(page.get_by_text("2 of these 5 accounts belong to someone who has left")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Has left")).to_contain_text(["cmartin", "dvolkov"])
    expect(page.get_by_role("row", name="cmartin")).to_contain_text("Server Operations")
    look_until(page, f"{site.url}/findings/list/?check=leavers", "dvolkov")


def field(page, tab, label):
    page.get_by_role("tab", name=tab).click()
    return page.get_by_label(label, exact=True).locator("visible=true")


def connect(page, samba, subtree):
    page.get_by_role("link", name="New connection").click()
    page.get_by_role("group", name="Servers", exact=True).get_by_role("button", name="Add").first.click()
    field(page, "Servers", "Host").fill(samba.host)
    field(page, "Servers", "Base DN").fill(subtree)
    field(page, "Sign-in", "Login").fill(samba.LOGIN)
    field(page, "Sign-in", "Password").fill(PASSWORD)
    field(page, "Sign-in", "CA certificate").fill(samba.certificate)
    field(page, "Changes", "Allow changes").check()
    subtrees = page.get_by_role("group", name="Allowed subtrees")
    subtrees.get_by_role("button", name="Add").click()
    subtrees.get_by_role("textbox").fill(subtree)
    page.get_by_role("button", name="Save").click()


def test_a_leaver_is_found_disabled_by_an_approved_plan_and_proved_fixed_by_the_next_load(site, page, samba, tmp_path):
    directory = Directory(samba)
    ada = directory.person("Ada Quill", employeeID="L1", sAMAccountName="loop-ada")
    bram = directory.person("Bram Rowe", employeeID="L2", sAMAccountName="loop-bram")
    (tmp_path / "hr.csv").write_text(HR_FILE)
    site.sign_in(page)
    steps.load_the_people(page, tmp_path / "hr.csv")
    choose_starter(page, "Active Directory")
    connect(page, samba, directory.top)
    create_and_run(page)

    choose_starter(page, "Fix by disabling")
    page.get_by_role("button", name="Create and run").click()
    page.get_by_role("link", name="Tune").click()
    page.get_by_label("Fix line").select_option("fix-by-disabling")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Saved as revision 2")

    page.get_by_role("link", name="Its findings").click()
    page.get_by_role("link", name="loop-ada").click()
    finding = page.url
    page.get_by_role("link", name="Fix…").click()
    page.get_by_role("button", name="Fix", exact=True).click()
    expect(page.get_by_role("main")).to_contain_text("Its plan waits for approval")
    assert not directory.is_disabled(ada)

    page.get_by_role("link", name="Open plan 2").click()
    expect(page.get_by_role("link", name="Disable 1 account")).to_be_visible()
    page.get_by_role("button", name="Approve 1 operation").click()
    expect(page.get_by_role("heading", name="This plan was applied")).to_be_visible()
    assert (directory.is_disabled(ada), directory.is_disabled(bram)) == (True, False)
    look_until(page, finding, "Applied, and waiting for the next load")

    page.goto(f"{site.url}/lines/active-directory/")
    page.get_by_role("button", name="Run", exact=True).click()
    page.wait_for_url("**/runs/5/")
    look_until(page, finding, "Fixed. The load of run 5")

    menu(page, "Findings")
    page.get_by_role("link", name="Evidence").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the pack").click()
    download.value.save_as(pack := tmp_path / "pack.zip")
    book = openpyxl.load_workbook(io.BytesIO(zipfile.ZipFile(pack).read("findings.xlsx")))
    headings, *rows = book["Findings"].values
    [leaver] = [dict(zip(headings, row, strict=True)) for row in rows if row[1] == "leavers"]
    assert (leaver["State"], leaver["Fixed by run"], leaver["Person"]) == ("fixed", 5, "L1")
    assert [row[3:7] for row in book["Fixes"].values][1:] == [("admin", "fix-by-disabling", 4, 2)]
    page.get_by_role("form", name="Verify a pack").locator("input[type=file]").set_input_files(pack)
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_text("The pack is as it was made.")).to_be_visible()
