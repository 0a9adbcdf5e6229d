"""Makes the pictures of docs/findings.md from the demo: `python -m docs.screenshots.findings`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 800, "--demo", "--no-workers") as (site, page):
    page.get_by_role("link", name="Findings", exact=True).click()
    page.get_by_role("heading", name="By check").wait_for()
    page.screenshot(path=IMAGES / "findings.png")

    page.goto(f"{site.url}/findings/list/?check=no-owner")
    page.get_by_role("checkbox", name="accounts in chat").check()
    page.screenshot(path=IMAGES / "findings-list.png")

    page.goto(f"{site.url}/findings/list/?check=separation-of-duties&state=waived")
    page.get_by_role("link", name="Hugo Fenwick holds").click()
    page.get_by_role("heading", name="By what path").wait_for()
    page.screenshot(path=IMAGES / "finding.png", full_page=True)

    page.goto(f"{site.url}/findings/new-check/")
    page.get_by_role("tab", name="Query").click()
    page.get_by_label("Value", exact=True).fill("admin, root, test, guest, svc-backup")
    page.get_by_text("1 finding", exact=True).wait_for()
    page.evaluate("scrollTo({ top: 0, behavior: 'instant' })")
    page.screenshot(path=IMAGES / "check-editor.png")
