"""Makes the picture of docs/sensitive.md from the demo: `python -m docs.screenshots.sensitive`."""

from docs.screenshots.browsing import IMAGES, signed_in

SET_UP = "from teams.sensitive import demo; demo.load()"
AS_A_REVIEWER = """from django.contrib.auth.models import User; from collectorweb.roles import Role, set_roles
User.objects.update(is_superuser=False, username="rita"); set_roles(User.objects.get(), Role.REVIEWER)"""

with signed_in(1200, 520, "--no-workers") as (site, page):
    site.manage("shell", "-c", SET_UP)
    site.manage("shell", "-c", AS_A_REVIEWER)
    page.goto(f"{site.url}/runs/2/changes/2/changed/")
    page.get_by_text("Sensitive: pay_band, salary.").wait_for()
    page.screenshot(path=IMAGES / "sensitive.png")
