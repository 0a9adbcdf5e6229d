"""Makes the pictures of the operator's, API's and notifications' pages: `python -m docs.screenshots.operating`."""

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from docs.screenshots.browsing import IMAGES, signed_in
from tests.programs import free_port

mail = Controller(Sink(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
mail.start()
with signed_in(1440, 720, "--no-workers", COLLECTOR_URL="http://collector.example.org") as (site, page):
    for name, unwanted in {"iam-team": [], "operators": ["A run is held", "An input was empty", "Lines may"]}.items():
        page.goto(f"{site.url}/destinations/new/")
        page.get_by_label("Name").fill(name)
        typed = {"recipients": f"{name}@example.org", "sender": "collector@example.org", "host": "127.0.0.1"}
        for field, text in (typed | {"port": str(mail.port)}).items():
            page.locator(f"#id_{field}").fill(text)
        page.get_by_label("Encryption").select_option("none")
        for label in unwanted:
            page.get_by_label(label).uncheck()
        page.get_by_role("button", name="Send test").click()
        page.get_by_text("accepted the test message").wait_for()
        if name == "iam-team":
            page.screenshot(path=IMAGES / "destination.png", full_page=True)
        page.get_by_role("button", name="Save").click()
    site.manage("shell", "-c", "from lines.demo import hr; hr.load()")
    page.reload()
    page.screenshot(path=IMAGES / "destinations.png")

    page.goto(f"{site.url}/lines/")
    page.get_by_role("link", name="HR export").click()
    for link in ("Schedules", "Add a schedule"):
        page.get_by_role("link", name=link, exact=True).click()
    page.set_viewport_size({"width": 1440, "height": 900})
    page.get_by_label("Time zone").select_option("Europe/Paris")
    page.get_by_role("button", name="weekdays at 06:00").click()
    page.locator("#next-times", has_text="06:00").wait_for()
    page.screenshot(path=IMAGES / "schedule.png")

    page.goto(f"{site.url}/api/")
    page.get_by_text("List the lines").wait_for()
    page.screenshot(path=IMAGES / "api.png")
mail.stop()
