"""Every address of the site, with who may use it. A new one must be added to the `routes` module in its app's tests."""

import re
from urllib.parse import quote, urlencode

from django.urls import URLResolver, get_resolver

from tests.security.people import ADMINS, CHANGES, EDITORS, LINE
from tests.security.world import FILE, MARK, key, modules_named

_PARTS = modules_named("routes")
ROUTES = {route: who for part in _PARTS for route, who in part.ROUTES.items()}
BY_METHOD = {
    **{place: who for part in _PARTS for place, who in getattr(part, "BY_METHOD", {}).items()},
    ("PUT", f"api/{LINE}document/"): EDITORS,
    ("DELETE", "api/ledger/queries/<pk>/"): ADMINS,
    ("POST", "api/schedules/"): EDITORS,
    ("PATCH", "api/schedules/<pk>/"): EDITORS,
    ("DELETE", "api/schedules/<pk>/"): EDITORS,
}
"""Where one method has other people than the rest."""


def routes_of_the_site(patterns=None, start=""):
    for item in get_resolver().url_patterns if patterns is None else patterns:
        route = start + re.sub(r"<\w+:", "<", str(item.pattern))
        yield from routes_of_the_site(item.url_patterns, route) if isinstance(item, URLResolver) else [route]


def address(route, world):
    """One at which there is something to find. A `routes` module may have such a function for its own routes."""
    for part in _PARTS:
        if route in part.ROUTES and hasattr(part, "address"):
            return part.address(route, world)
    owners = {
        "runs": world.run,
        "deliveries": world.delivery,
        "tokens": world.token,
        "users": world.owner,
        "destinations": world.destination,
        "connections": world.connection,
        "connectors": world.connection.connector,
        "schedules": world.schedule,
        "standing": world.standing,
        "flags": world.flag,
        "queries": world.query,
    }
    parts = {
        "line_id": "hr",
        "number": 1,
        "change_set_pk": world.change_set.pk,
        "change_set": world.change_set.pk,
        "row": 0,
        "token": world.staged,
        "package": "sql",
        "identifier": "Locked",
        "name": quote(FILE) if "files/" in route else "references" if "checks/" in route else "account",
        "tab": "access",
    }
    path = re.sub(r"(\w+)/<pk>", lambda found: f"{found[1]}/{owners[found[1]].pk}", route)
    path = re.sub(r"<(\w+)>", lambda found: str(parts[found[1]]), path)
    queries = {
        "ledger/records/<name>/<tab>/": {"silo": MARK, "id": key(13)},
        "ledger/search/": {"q": MARK},
        f"{LINE}edit/form/": {"subject": "line"},
        f"{CHANGES}history/": {"key": key(2)},
        f"{CHANGES}search/": {"q": MARK},
        f"{CHANGES}expect/": {"pattern": world.pattern.id},
        "connections/<pk>/tables/rows/": {"table": "people"},
    }
    return f"/{path}?{urlencode(queries.get(route, {}))}"
