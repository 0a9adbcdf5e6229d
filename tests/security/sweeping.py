"""Asks every address as one person, with the questions that bring out the most, and reads each answer as text."""

import io
import zipfile
from copy import deepcopy

from django.db import transaction
from django.utils import timezone

from tests.security.routes import ROUTES, address

_EXPORTING = ("ledger/", "findings/list/", "findings/rules/", "plans/<pk>/operations/", "runs/<pk>/")
_SQL = "SELECT COLUMNS(*)::VARCHAR FROM {}"
_VIEWS = ("accounts", "identities", "access", "loads", "findings", "privileged")


def ask(client, method, url, data=None):
    """Whatever the request changes in the database is taken back."""
    client.raise_request_exception = False
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        if data is None:
            answer = client.generic(method, url)
        else:
            answer = client.post(url, data, **({"content_type": "application/json"} if url.startswith("/api/") else {}))
        answer.body = answer.getvalue()
        transaction.set_rollback(True)
    client.cookies = cookies
    return answer


def questions(world):
    """Each as its route, method, address and data."""
    today = timezone.localdate().isoformat()
    for route in ROUTES:
        url = address(route, world)
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] if route.startswith("api/") else ["GET", "POST"]:
            yield route, method, url, None
        if route.startswith(_EXPORTING):
            yield route, "GET", f"{url}{'&' if '?' in url else '?'}export=xlsx", None
    period = {"first_day": today, "last_day": today}
    yield "findings/evidence/", "POST", "/findings/evidence/", period
    yield "findings/list/", "GET", "/findings/list/?state=all", None
    yield "ledger/changes/", "GET", f"/ledger/changes/?date={today}", None
    every_view = " UNION ALL BY NAME ".join(map(_SQL.format, _VIEWS))
    yield "api/ledger/query/", "POST", "/api/ledger/query/", {"sql": every_view}


def answers(world, client):
    """With a label each. A method that an address does not take is left out."""
    for route, method, url, data in questions(world):
        if (answer := ask(client, method, url, data)).status_code != 405:
            yield f"{method} {route}{' (export)' * ('export=' in url)}", answer


def text_of(answer):
    """Its headers and its body, with archives and workbooks unpacked."""
    return f"{dict(answer.headers)}\n{_unpacked(answer.body)}"


def _unpacked(content):
    if not content.startswith(b"PK\3\4"):
        return content.decode(errors="replace")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return "\n".join(f"{name}\n{_unpacked(archive.read(name))}" for name in archive.namelist())
