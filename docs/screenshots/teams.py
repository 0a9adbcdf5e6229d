"""Makes the picture of docs/teams.md from the demo: `python -m docs.screenshots.teams`."""

from docs.screenshots.browsing import IMAGES, signed_in

_SET_UP = """
from django.contrib.auth.models import User
from collectorweb.roles import Role, set_roles
from teams import demo
for name, role in {"auditor": Role.VIEWER, "orla": Role.EDITOR}.items(): set_roles(User.objects.create_user(name), role)
demo.load()
"""

with signed_in(1280, 520, "--no-workers") as (site, page):
    site.manage("shell", "-c", _SET_UP)
    page.get_by_role("button", name="Admin", exact=True).click()
    for link in ("Teams", "Treasury (demo)"):
        page.get_by_role("link", name=link, exact=True).click()
    page.get_by_role("heading", name="Members").wait_for()
    page.screenshot(path=IMAGES / "team.png")
