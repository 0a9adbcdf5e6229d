"""Makes the picture of docs/changes.md from the demo: `python -m docs.screenshots.changes`."""

from docs.screenshots.browsing import IMAGES, signed_in

SET_UP = """from lines.demo import orders; orders.load()
from lines.models import Line; Line.objects.get(name="Purchase orders").schedules.create(cron="0 6 * * 1-5")"""

with signed_in(1200, 520, "--no-workers") as (site, page):
    site.manage("shell", "-c", SET_UP)
    for link in ("Connections", "Sales database", "Edit"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_label("Lines may").select_option(label="Only write (export deactivated)")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("list", name="What would stop").wait_for()
    page.screenshot(path=IMAGES / "would-stop.png")
