"""Fills a site, and says where its pages are. `write` runs in that site's `manage.py shell`."""

import json
from pathlib import Path

from django.contrib.auth.models import User

from lines.models import Run
from lines.views.from_file.staging import stage
from tests.security.routes import ROUTES, address
from tests.security.world import FILE, build

_NO_PAGES = ("api/", "health/", "sign-in/callback/")
PAGE_ROUTES = [route for route in ROUTES if route == "api/" or not route.startswith(_NO_PAGES)]


def write(path):
    """The line "hr" has one of everything, and long texts full of markup. The demo has the numbers for charts."""
    world = build()
    world.staged = stage(User.objects.get(username="admin"), FILE, [(world.line.uploads / FILE).read_bytes()])
    found = {route: address(route, world) for route in PAGE_ROUTES}
    found |= {f"{name} run": getattr(world, name).get_absolute_url() for name in ("first", "held", "failed", "queued")}
    held, reorganised = Run.objects.filter(line="demo-hr").order_by("-pk")[:2]
    found["cut-short run"] = held.get_absolute_url()
    found["large report"] = f"/runs/{reorganised.pk}/changes/{reorganised.change_sets.get().pk}/"
    found["many records"] = found["large report"] + "changed/"
    Path(path).write_text(json.dumps(found))
