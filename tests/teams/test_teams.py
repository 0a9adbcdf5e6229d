"""Making teams, their members, and moving things, by pages and by the API."""

import re

from django.db import connection
from django.http import StreamingHttpResponse
from django.test.utils import CaptureQueriesContext

from collectorweb import sight
from collectorweb.bounding.requests import SightMiddleware
from collectorweb.models import AuditEntry, Membership, Team
from collectorweb.roles import Role, roles_in, set_team_roles
from lines.models import Line
from teams import demo
from teams.moving import move
from tests.ledger.support import load

JSON = "application/json"


def test_without_a_team_no_query_is_bounded(signed_in):
    load("account", "id 1")
    viewer = signed_in("viewer")
    with CaptureQueriesContext(connection) as queries:
        assert viewer.get("/runs/").status_code == 200
    about_teams = [query["sql"] for query in queries if re.search(r'FROM "collectorweb_(team|silo)"', query["sql"])]
    assert len(about_teams) == 1


def test_an_admin_makes_a_team_and_gives_it_a_line(signed_in):
    load("account", "silo,id pay,1", "payroll")
    admin, ann, other = signed_in("admin"), signed_in(name="ann"), signed_in("editor")
    page = admin.post("/teams/new/", {"name": "Red"})["Location"]
    assert "already a team" in admin.post("/teams/new/", {"name": "RED"}).text
    admin.post(f"{page}member/", {"username": "ann", "roles": ["editor"]})
    url = f"/teams/move/?team={Team.objects.get().pk}&silo=pay"
    shown = admin.get(url)
    assert "Goes along" in shown.text
    assert "has changed since" in admin.post(url, {"seen": "other"}).text
    admin.post(url, {"seen": shown.context["move"].fingerprint})
    assert [client.get("/lines/payroll/edit/").status_code for client in (ann, other, admin)] == [200, 404, 200]
    assert [str(entry) for entry in AuditEntry.objects.filter(kind="role")][:4] == [
        "admin moved the silo pay",
        "admin moved the line payroll",
        "admin changed the roles of the user ann",
        "admin created the team Red",
    ]
    admin.post(f"{page}take-out/", {"username": "ann"})
    assert ann.get("/lines/payroll/").status_code == 404


def test_the_api_moves_nothing_that_was_not_named(red, signed_in):
    load("account", "silo,id pay,1", "payroll")
    admin, asked = signed_in("admin"), {"team": "red", "lines": ["payroll"]}
    assert admin.post("/api/teams/move/", asked, JSON).json()["code"] == "would_take_along"
    assert len(admin.post("/api/teams/move/", asked | {"dry_run": True}, JSON).json()["moved"]) == 2
    assert (
        'Did you mean "payroll"' in admin.post("/api/teams/move/", asked | {"lines": ["payrol"]}, JSON).json()["detail"]
    )
    assert not red.lines.exists()
    admin.post("/api/teams/move/", asked | {"take_along": True}, JSON)
    described = admin.get(f"/api/teams/{red.pk}/").json()
    assert (described["lines"], described["silos"]) == (["payroll"], ["pay"])


def test_a_team_is_removed_only_with_an_heir_for_what_it_has(red, blue, signed_in):
    load("account", "silo,id pay,1", "payroll")
    move(red, lines=["payroll"])
    admin = signed_in("admin")
    assert admin.delete(f"/api/teams/{red.pk}/").json()["detail"].startswith("Red still has 1 ")
    assert "This field is required" in admin.post(f"/teams/{red.pk}/remove/").text
    assert admin.delete(f"/api/teams/{red.pk}/?heir=Blue").status_code == 204
    assert (Line.objects.get().team, blue.silos.get().name) == (blue, "pay")
    admin.post(f"/teams/{blue.pk}/remove/", {"heir": "none"})
    assert (Team.objects.count(), Line.objects.get().team) == (0, None)


def test_a_teams_admin_chooses_members_and_no_more(red, member, signed_in):
    boss, url = member("boss", (red, "admin")), f"/api/teams/{red.pk}/"
    signed_in("viewer"), signed_in(name="stranger")

    def add(name):
        return boss.put(f"{url}members/{name}/", {"roles": ["editor"]}, JSON).status_code

    assert [add("viewer"), add("stranger"), add("nobody")] == [200, 400, 400]
    assert [boss.patch(url, {"sees_every_team": True}, JSON).status_code, boss.delete(url).status_code] == [403, 403]
    assert "/users/" not in boss.get(red.get_absolute_url()).text
    Team.objects.update(sees_sensitive=True)
    assert add("viewer") == 403


def test_roles_from_a_claim_leave_those_by_hand(red, blue, member):
    user = member("ann", (red, "editor")).user
    assert set_team_roles(user, [(red, Role.REVIEWER), (blue, Role.EDITOR)], Membership.Origin.CLAIM)
    assert [roles_in(user, place) for place in (red.pk, blue.pk, None)] == [
        {"editor", "reviewer"},
        {"editor"},
        {"viewer"},
    ]
    assert set_team_roles(user, [], Membership.Origin.CLAIM)
    assert not set_team_roles(user, [], Membership.Origin.CLAIM)
    assert roles_in(user, red.pk) == {"editor"}


def test_a_streamed_answer_keeps_the_sight_of_its_request(red, blue, member, rf):
    request = rf.get("/")
    request.user = member("ann", (red, "viewer")).user
    answer = SightMiddleware(lambda _: StreamingHttpResponse(str(Team.objects.count()) for _ in range(2)))(request)
    assert (sight.current(), answer.getvalue()) == (sight.EVERYTHING, b"11")


def test_the_demo_hides_nothing_from_those_who_were_there(signed_in):
    earlier = signed_in("editor")
    demo.load()
    assert earlier.get("/lines/demo-signatories/edit/").status_code == 200
    assert signed_in("viewer").get("/lines/demo-signatories/").status_code == 404
