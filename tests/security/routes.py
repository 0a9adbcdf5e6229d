"""Every address of the site, with who may use it. A new one must be added here."""

import re
from urllib.parse import quote, urlencode

from django.urls import URLResolver, get_resolver

from tests.security.world import FILE, MARK, key

EVERYONE = {"stranger", "no role", "reviewer", "editor", "admin"}
SIGNED_IN = EVERYONE - {"stranger"}
ANY_ROLE = {"reviewer", "editor", "admin"}
REVIEWERS = {"reviewer", "admin"}
EDITORS = {"editor", "admin"}
ADMINS = {"admin"}


def _under(start, ends, who):
    """In `ends`, a dot stands for `start` itself."""
    return {start + ("" if end == "." else end): who for end in ends.split()}


_LINE, _RUN = "lines/<line_id>/", "runs/<pk>/"
_CHANGES = f"{_RUN}changes/<change_set_pk>/"

ROUTES = {
    **_under("", "sign-in/ health/ api/.*", EVERYONE),
    **_under("", "sign-out/", SIGNED_IN),
    **_under("", ". password/ tokens/ tokens/<pk>/revoke/ lines/ runs/", ANY_ROLE),
    **_under("", "deliveries/<pk>/retry/", EDITORS),
    **_under("new-line/", ". import/ from-file/ from-file/<token>/", EDITORS),
    **_under("", "status/ deliveries/<pk>/discard/", ADMINS),
    **_under("users/", ". new/ <pk>/ <pk>/password/ <pk>/unlock/", ADMINS),
    **_under("destinations/", ". new/ <pk>/ <pk>/test/ <pk>/delete/", ADMINS),
    **_under("connections/", ". history/ import/ export/xml/ export/settings/ new/<package>/", ADMINS),
    **_under("connections/connectors/", "new/ <pk>/ <pk>/delete/", ADMINS),
    **_under("connections/<pk>/", ". edit/ test/ editors/ delete/ history/ tables/ tables/rows/", ADMINS),
    **_under("connections/<pk>/", "transformations/ transformations/preview/ export/xml/ export/settings/", ADMINS),
    **_under(_LINE, ". problems/ export/ variables/ schedules/ schedules/<pk>/dismiss/", ANY_ROLE),
    **_under(f"{_LINE}revisions/", ". draft/ <number>/ <number>/export/", ANY_ROLE),
    **_under(_LINE, "run/ clear-base/ upload/ files/<name> delete-file/ export/with-bases/", EDITORS),
    **_under(_LINE, "duplicate/ archive/ package/ revisions/<number>/restore/ variables/save/", EDITORS),
    **_under(f"{_LINE}schedules/", "new/ next-times/ <pk>/ <pk>/delete/", EDITORS),
    **_under(f"{_LINE}edit/", ". form/ change/ save/ inspect/ preview/ debug/ publish/ upload/ clear-base/", EDITORS),
    **_under(_RUN, ". progress/ deliveries/ log/ events/ decisions/", ANY_ROLE),
    **_under(_RUN, "approve/ reject/ sign-off/", REVIEWERS),
    **_under(_RUN, "cancel/", EDITORS),
    **_under(_RUN, "roll-back/", ADMINS),
    **_under(_CHANGES, ". new/ changed/ deleted/ records/<row>/ history/", ANY_ROLE),
    **_under(_CHANGES, "decide/", REVIEWERS),
    **_under("ledger/", ". who-has/ checks/ checks/<name>/ log/ records/<name>/ records/<name>/<tab>/", ANY_ROLE),
    **_under("api/", ". schema/ me/ lines/ runs/", ANY_ROLE),
    **_under("api/", "validate/ connections/", EDITORS),
    **_under("api/", "connections/<identifier>/", ADMINS),
    **_under(f"api/{_LINE}", ". document/ revisions/ files/", ANY_ROLE),
    **_under(f"api/{_LINE}", "draft/ publish/ files/<name> runs/", EDITORS),
    **_under(f"api/{_RUN}", ". log/ changes/<change_set>/ events/", ANY_ROLE),
    **_under(f"api/{_RUN}", "approve/ reject/ sign-off/", REVIEWERS),
    **_under(f"api/{_RUN}", "cancel/", EDITORS),
    **_under("api/ledger/", "silos/ records/ record/ holders/ access/ history/ checks/ findings/", ANY_ROLE),
}
BY_METHOD = {("PUT", f"api/{_LINE}document/"): EDITORS}
"""Where one method has other people than the rest."""


def routes_of_the_site(patterns=None, start=""):
    for item in get_resolver().url_patterns if patterns is None else patterns:
        route = start + re.sub(r"<\w+:", "<", str(item.pattern))
        yield from routes_of_the_site(item.url_patterns, route) if isinstance(item, URLResolver) else [route]


def address(route, world):
    """One at which there is something to find."""
    owners = {
        "runs": world.run,
        "deliveries": world.delivery,
        "tokens": world.token,
        "users": world.owner,
        "destinations": world.destination,
        "connections": world.connection,
        "connectors": world.connection.connector,
        "schedules": world.schedule,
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
        f"{_LINE}edit/form/": {"subject": "line"},
        f"{_CHANGES}history/": {"key": key(2)},
        "connections/<pk>/tables/rows/": {"table": "people"},
    }
    return f"/{path}?{urlencode(queries.get(route, {}))}"
