"""An edit is replayed from the editor, and from the dialog for publishing."""

import pytest
from playwright.sync_api import expect

from tests.browser.copies import copies_of_a_line
from tests.lines.editor.support import MONDAY, TUESDAY


@pytest.fixture(scope="module")
def lines(browser, tmp_path_factory):
    for site, names in copies_of_a_line(tmp_path_factory.mktemp("replay"), 1, MONDAY):
        site.manage("run_line", names[0])
        (upload := site.home / "uploads" / names[0] / "hr.csv").write_bytes(TUESDAY)
        site.manage("run_line", names[0])
        upload.write_bytes(MONDAY)
        yield site, names


def test_an_edit_is_replayed_before_it_is_published(editor, page):
    result = page.get_by_role("group", name="Result of the replay")
    editor.press("Replay")
    editor.press("Start the replay")
    expect(result).to_contain_text("Nothing would have been different in run 2.")

    editor.select_arrow(2)
    editor.type("Condition", "dataset.id != '2'")
    editor.press("Replay")
    expect(result).to_contain_text("Stale")

    editor.press("Publish")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Replay the last run").click()
    expect(dialog).to_contain_text('In run 2, 1 record would miss "done", and 1 more record would reach "done".')
    expect(dialog).not_to_contain_text("Stale")
    with page.context.expect_page() as opening:
        dialog.get_by_role("link", name="See the differences").click()
    report = opening.value
    report.get_by_role("link", name="Would miss it").click()
    expect(report.get_by_role("cell", name="Robert")).to_be_visible()

    dialog.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published as revision 2.")).to_be_visible()
