"""Makes the picture of docs/connections.md from the demo: `python -m docs.screenshots.connections`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1440, 1240, "--no-workers") as (site, page):
    site.manage("shell", "-c", "from lines.demo import orders; orders.load()")
    for link in ("Connections", "Sales database", "Transformations"):
        page.get_by_role("link", name=link).click()
    page.get_by_role("region", name="After", exact=True).wait_for()
    page.screenshot(path=IMAGES / "transformations.png")
