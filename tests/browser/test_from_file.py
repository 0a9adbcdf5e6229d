"""From a file to a report, with no line file and no editor."""

from playwright.sync_api import expect

from tests.browser.test_main_job import choose, open_tab
from tests.lines.components.test_packed_files import zipped

MONDAY = "name;staff_id;pay;start\nAda;007;10.5;13/04/2020\nBob;008;20;01/02/2021\nCy;009;30;01/02/2022\n"
TUESDAY = "name;staff_id;pay;start\nAda;007;10.50;13/4/2020\nBob;008;25;01/02/2021\nDi;010;30;01/02/2023\n"


def test_a_file_becomes_a_line_that_reports_the_next_one(site, page):
    site.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Lines").click()
    page.get_by_role("link", name="New line from a file").click()
    choose(page.get_by_label("An export"), "staff-2024-04-01.csv", MONDAY)
    page.get_by_role("button", name="Upload and look").click()

    expect(page.get_by_role("region", name="The first records")).to_contain_text("007")
    expect(page.get_by_label("staff_id is in the key")).to_be_checked()
    expect(page.get_by_label("name is in the key")).not_to_be_checked()
    expect(page.get_by_label("Type of pay").locator(":checked")).to_have_text("String")
    page.get_by_role("button", name="Use the proposed types").click()
    expect(page.get_by_label("Type of pay").locator(":checked")).to_have_text("Number")
    page.get_by_role("button", name="Create and run").click()
    expect(page.get_by_role("link", name="3 new")).to_be_visible()

    page.get_by_role("link", name="Go to the line").click()
    choose(page.get_by_label("Files to upload"), "staff-2024-04-02.csv", TUESDAY)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("as staff.csv")
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("link", name="Change report").click()
    expect(page.locator(".page-title")).to_contain_text("Comparison ·")
    # Ada's pay and start are only written differently, which their types make no change.
    expect(open_tab(page, "Changed").locator("ins")).to_have_text(["25"])
    expect(open_tab(page, "Deleted")).to_contain_text("009")


def test_a_fixed_width_file_is_picked_from_an_archive(site, page):
    listing = "Id Name      Dept\r\n-- --------- ----\r\n 7 Ada Byron Ops\r\n12 Zoé       Law\r\n".encode("utf-16")
    users = "#TYPE A.B\nDN,memberOf,ms-Mcs-AdmPwd\n" + "".join(f"CN=pc{n},System.Object[],x\n" for n in range(9))
    archive = zipped({"staff_20240403.txt": listing, "computers.csv": users})
    site.sign_in(page)
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Lines").click()
    page.get_by_role("link", name="New line from a file").click()
    page.get_by_label("An export").set_input_files({"name": "hr.zip", "mimeType": "application/zip", "buffer": archive})
    page.get_by_role("button", name="Upload and look").click()
    expect(page.get_by_text("9 unreadable cells")).to_be_visible()
    expect(page.get_by_label("Compare memberOf")).not_to_be_checked()

    page.get_by_label("File in the archive").select_option(label="staff_20240403.txt")
    positions = page.get_by_label("Columns, each with its first and last position")
    expect(positions).to_have_value("Id 1-3, Name 4-13, Dept 14-272")
    positions.fill("Staff id 1-2, Name 4-12, Dept 14-40")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_label("Staff id is in the key")).to_be_checked()
    expect(page.get_by_role("region", name="The first records")).to_contain_text("Zoé")
    page.get_by_role("button", name="Create and run").click()
    expect(page.get_by_role("link", name="2 new")).to_be_visible()
