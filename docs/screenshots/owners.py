"""Makes the pictures of docs/owners.md from the demo: `python -m docs.screenshots.owners`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 780, "--no-workers") as (site, page):
    site.manage("shell", "-c", "from ledger import demo; from ledger.demo import owners; demo.load(); owners.load()")
    for link in ("Ledger", "Owners"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_role("button", name="Use these rules").wait_for()
    page.screenshot(path=IMAGES / "owners.png")

    page.get_by_role("link", name="To decide in helpdesk").click()
    page.get_by_text("Its login has their name").wait_for()
    page.screenshot(path=IMAGES / "owners-queue.png")
