"""Walks every address as a stranger and as each role."""

from django.test import Client

from collectorweb.models import Token
from tests.security.people import EVERYONE
from tests.security.routes import BY_METHOD, ROUTES, address, routes_of_the_site
from tests.security.sweeping import ask
from tests.security.world import SECRET


def test_every_address_is_known():
    assert set(routes_of_the_site()) == set(ROUTES), "Say in tests/security/routes.py who may use each address."


def turned_away(answer):
    return answer.status_code in (401, 403) or answer.get("Location", "").startswith("/sign-in/?next=")


def faults_at(route, url, who, client):
    methods = ["GET", "POST", "PUT", "DELETE"] if route.startswith("api/") else ["GET", "POST"]
    answers = {method: ask(client, method, url) for method in methods}
    taken = {method: answer for method, answer in answers.items() if answer.status_code != 405}
    if not taken:
        yield "takes no method"
    for method, answer in taken.items():
        asker = "viewer who posts" if who == "viewer" and method != "GET" else who
        allowed = asker in BY_METHOD.get((method, route), ROUTES[route])
        # To those who are not its members, a team is not there.
        absent = "teams/<pk>/" in route and not allowed and answer.status_code == 404
        if (turned_away(answer) or absent) == allowed or answer.status_code == 500:
            yield f"{method} gives {answer.status_code}"
        if SECRET.encode() in answer.body:
            yield f"{method} shows a secret"
        if "default-src 'self'" not in answer["Content-Security-Policy"]:
            yield f"{method} has no content security policy"


def test_each_address_opens_to_its_roles_and_to_nobody_else(world, signed_in):
    people = {"no role": signed_in(), **{role: signed_in(role) for role in ("viewer", "reviewer", "editor", "admin")}}
    callers = [("stranger", "", Client()), *((who, "", client) for who, client in people.items())]
    for who, client in people.items():
        callers.append((who, "api/", Client(headers={"Authorization": f"Bearer {Token.issue(client.user, 'walk')}"})))
    faults = [
        f"{route} as {who}{' with a token' * bool(start)}: {fault}"
        for route in ROUTES
        for who, start, client in callers
        if route.startswith(start) and not (start and route == "api/")
        for fault in faults_at(route, address(route, world), who, client)
    ]

    forged = Client(enforce_csrf_checks=True)
    forged.force_login(people["admin"].user)
    for route in (route for route, who in ROUTES.items() if who != EVERYONE):
        if b"CSRF" not in ask(forged, "POST", address(route, world)).body:
            faults.append(f"{route} takes a POST from another site")
    assert not faults, "\n".join(faults)
