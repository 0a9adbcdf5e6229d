"""Makes the pictures of docs/ledger.md and docs/ledger-sql.md from the demo: `python -m docs.screenshots.ledger`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 720, "--no-workers") as (site, page):
    site.manage("shell", "-c", "from ledger.demo import load; load()")
    for link in ("Ledger", "Who has this?", "Approve payments"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_text("Has left").wait_for()
    page.screenshot(path=IMAGES / "who-has.png", full_page=True)

    page.get_by_role("link", name="What changed", exact=True).click()
    page.get_by_role("link", name="Access gained").wait_for()
    page.screenshot(path=IMAGES / "ledger-changes.png")

    for link in ("Query", "Who approves payments (demo)"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_role("heading", name="4 rows").wait_for()
    page.locator(".ace_keyword").first.wait_for()
    page.screenshot(path=IMAGES / "ledger-query.png", full_page=True)
