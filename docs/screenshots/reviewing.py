"""Makes the pictures of docs/reviewing.md from the demo: `python -m docs.screenshots.reviewing`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 800, "--demo") as (site, page):
    page.get_by_role("heading", name="Inbox").wait_for()
    page.screenshot(path=IMAGES / "inbox.png")

    page.get_by_role("region", name="Held runs").get_by_role("link", name="HR export").click()
    page.get_by_label("Reason").wait_for()
    page.screenshot(path=IMAGES / "held-run.png")

    page.goto(site.url)
    page.get_by_role("region", name="Reports to sign off").get_by_role("link", name="HR export").first.click()
    page.get_by_role("link", name="Change report").click()
    page.get_by_role("row", name="Sales → Revenue").get_by_role("button", name="Accept", exact=True).click()
    page.get_by_text("Accepted by").wait_for()
    page.goto(page.url.partition("#")[0])
    page.screenshot(path=IMAGES / "change-report.png")

    page.get_by_role("navigation", name="Report").get_by_role("link", name="Changed").click()
    page.get_by_label("Search the values").wait_for()
    page.screenshot(path=IMAGES / "changed-records.png")

    page.get_by_role("link", name="Event report").click()
    page.get_by_label("Search the events").wait_for()
    page.screenshot(path=IMAGES / "event-report.png")

    page.goto(site.url)
    page.get_by_role("link", name="Standing decisions").click()
    page.get_by_text("Has covered").wait_for()
    page.screenshot(path=IMAGES / "standing-decisions.png")
