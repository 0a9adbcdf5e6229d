"""Drawing a transition for a join's unmatched records, and following one of them in the debugger."""

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.browser.site import Site
from tests.lines.editor.support import ACCOUNTS, MONDAY, ORPHANS_LINE


def test_an_orphan_is_routed_and_followed(page, tmp_path):
    with Site(tmp_path / "home", "--no-workers") as site:
        (tmp_path / "line.yaml").write_text(ORPHANS_LINE)
        uploads = site.home / "uploads" / "orphans"
        uploads.mkdir(parents=True)
        (uploads / "hr.csv").write_bytes(MONDAY)
        (uploads / "accounts.csv").write_bytes(ACCOUNTS)
        site.manage("import_line", tmp_path / "line.yaml")
        site.sign_in(page)
        page.goto(f"{site.url}/lines/orphans/edit/")
        editor = Editor(page).showing("line")

        editor.select("match")
        editor.entry("Route").click()
        expect(page.get_by_role("dialog").get_by_role("radio")).to_have_count(2)
        editor.carry("Unmatched secondary")
        editor.showing("component:route")
        expect(editor.arrow(4)).to_have_accessible_name("match → route, transition 3, Unmatched secondary")

        editor.press("Debug")
        records, path = page.locator("#debug-records"), page.locator("#debug-path")
        expect(records).to_contain_text("match: 1 secondary record matched nothing.", timeout=60_000)
        editor.select("staff")
        editor.press("hr.csv, line 2")
        expect(path.locator("ol > li > button")).to_have_text(["people", "match", "staff"])
        editor.select_arrow(4)
        expect(records.get_by_role("columnheader")).to_have_text(["Position", "owner", "login"])
        editor.press("accounts.csv, line 3")
        expect(path.locator("ol > li > button")).to_have_text(["accounts", "match", "orphans", "route"])
        expect(path).to_contain_text("The record is unmatched.")
