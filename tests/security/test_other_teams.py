"""Gives the whole world to one team, and walks every address as people outside it."""

import json
import re

from django.apps import apps
from django.db import models
from django.test import Client

from collectorweb.models import Bounded, Membership, Team, Token
from collectorweb.sight import Sight, seeing
from teams.moving import Holdings, Move, move
from tests.ledger.support import load
from tests.security.open_models import OPEN_MODELS
from tests.security.routes import BY_METHOD, ROUTES
from tests.security.sweeping import ask, questions, text_of

MARKER = "x-mark"
OF_ONE_THING = tuple(
    start + re.sub(r"<\w+:", "<", model.route_start)
    for model in apps.get_models()
    if issubclass(model, Bounded) and model.route_start
    for start in ("", "api/")
)
MAKE_A_LINE = {("PUT", "api/lines/<line_id>/document/"), ("PUT", "api/lines/<line_id>/draft/")}
MAKE_A_LINE.add(("POST", "api/lines/<line_id>/import/"))
WRITTEN_BY_CHECKS = {"findings.Evaluation", "findings.Waiver"}


def give_everything_to(team):
    Move(team, Holdings().things).make()
    for model in apps.get_models():
        if issubclass(model, Bounded) and any(field.name == "team" and field.null for field in model._meta.fields):
            model.objects.filter(team=None).update(team=team)


def take_the_marker_off_what_is_open():
    for model in map(apps.get_model, {"auth.User", *OPEN_MODELS} - WRITTEN_BY_CHECKS):
        names = [
            field.attname
            for field in model._meta.fields
            if isinstance(field, models.CharField | models.TextField | models.JSONField) and not field.primary_key
        ]
        for row in model._base_manager.values("pk", *names):
            if MARKER in (text := json.dumps(row, default=str)):
                cleaned = json.loads(text.replace(MARKER, "x-open"))
                models.QuerySet(model).filter(pk=row["pk"]).update(**{name: cleaned[name] for name in names})


def shows_more_than_was_asked(client, method, url, data, answer):
    """A page may repeat a marker in its address, but no more often than it repeats one that is made up."""
    shown = text_of(answer).count(MARKER)
    if MARKER not in url:
        return shown > 0
    other = ask(client, method, url.replace(MARKER, "x-none"), data)
    return (answer.status_code, shown) != (other.status_code, text_of(other).count("x-none"))


def faults_of_an_outsider(world, by_page, by_token):
    for route, method, url, data in questions(world):
        client = by_token if route.startswith("api/") and route != "api/" else by_page
        answer = ask(client, method, url, data)
        if answer.status_code == 405:
            continue
        if answer.status_code == 500 or (data and answer.status_code != 200):
            yield f"{method} {route} gives {answer.status_code}"
        if route.startswith(OF_ONE_THING) and answer.status_code != 404 and (method, route) not in MAKE_A_LINE:
            yield f"{method} {route} gives {answer.status_code}, and not 404"
        if shows_more_than_was_asked(client, method, url, data, answer):
            yield f"{method} {url} shows the marker"


def faults_of_an_onlooker(world, client):
    for route, method, url, data in questions(world):
        allowed = BY_METHOD.get((method, route), ROUTES[route])
        asker = "viewer" if method == "GET" else "viewer who posts"
        is_closed = route.startswith(OF_ONE_THING) and asker not in allowed
        if is_closed and (status := ask(client, method, url, data).status_code) not in (403, 405):
            yield f"{method} {route} gives {status} to the team's viewer"


def faults_of_a_teams_admin(world, client):
    for route, method, url, data in questions(world):
        is_closed = BY_METHOD.get((method, route), ROUTES[route]) == {"admin"} and not route.startswith(OF_ONE_THING)
        if is_closed and (status := ask(client, method, url, data).status_code) not in (403, 405):
            yield f"{method} {route} gives {status} to a team's admin"


def test_another_teams_things_are_absent_and_no_role_reaches_them(world, signed_in):
    give_everything_to(world.team)
    take_the_marker_off_what_is_open()
    outsider, own = signed_in("reviewer", "editor"), Team.objects.create(name="Own", sees_sensitive=True)
    Membership.objects.create(team=own, user=outsider.user, role="admin")
    with seeing(Sight(frozenset({own.pk}))):
        in_sight = {model for model in apps.get_models() if issubclass(model, Bounded) and model.objects.exists()}
    assert in_sight == {Team, Membership}

    # Without a silo in sight, the ledger's pages would have nothing to answer.
    load("account", "silo,id own,1", "own", force=True)
    move(own, lines=["own"])

    by_token = Client(headers={"Authorization": f"Bearer {Token.issue(outsider.user, 'walk')}"})
    faults = [*faults_of_an_outsider(world, outsider, by_token), *faults_of_a_teams_admin(world, outsider)]

    Membership.objects.create(team=world.team, user=outsider.user, role="viewer")
    faults += faults_of_an_onlooker(world, outsider)
    assert not faults, "\n".join(faults)
    for route, method, url, data in questions(world):
        if data or (method == "GET" and route in ("lines/", "ledger/search/", "api/findings/")):
            assert shows_more_than_was_asked(outsider, method, url, data, ask(outsider, method, url, data)), url
