"""Makes the picture of docs/plans.md from the demo: `python -m docs.screenshots.plans`."""

from docs.screenshots.browsing import IMAGES, signed_in

with signed_in(1280, 800, "--demo") as (site, page):
    page.get_by_role("region", name="Plans").get_by_role("link", name="Leavers (demo)").click()
    page.get_by_role("heading", name="This plan waits for a reviewer").wait_for()
    page.screenshot(path=IMAGES / "plan.png", full_page=True)
