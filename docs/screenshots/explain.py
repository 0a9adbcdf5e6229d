"""Makes the picture of docs/explain.md from the demo: `python -m docs.screenshots.explain`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 800, "--demo") as (site, page):
    page.get_by_role("region", name="Held runs").get_by_role("link", name="Door badges").click()
    page.get_by_role("link", name="See these records").click()
    page.get_by_role("link", name="ada.alder").click()
    page.get_by_role("link", name="Why?").click()
    page.get_by_role("heading", name="Read at").wait_for()
    page.screenshot(path=IMAGES / "why.png")
