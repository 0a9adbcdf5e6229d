import re

import pytest
from django.test import Client
from django.utils import timezone

from collectorweb.models import Token
from collectorweb.roles import Role, set_roles
from tests.pages import Form


def make(client, **settings):
    page = client.post("/tokens/", {"name": "nightly", "days": 30, **settings})
    assert "no-store" in page["Cache-Control"]
    return re.search(r'value="(cw_\w+)"', page.text)[1]


def me(token):
    return Client().get("/api/me/", headers={"Authorization": f"Bearer {token}"})


def test_a_token_is_shown_once_and_stored_as_a_hash(signed_in):
    editor = signed_in("editor")
    token = make(editor)
    assert me(token).json() == {"username": "editor", "roles": ["editor"]}
    assert token[9:] not in editor.get("/tokens/").text + str(list(Token.objects.values()))
    assert Token.objects.get().used_at


def test_a_revoked_token_stops_at_once(signed_in):
    editor = signed_in("editor")
    token = make(editor)
    editor.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    refusal = me(token)
    assert (refusal.status_code, refusal["WWW-Authenticate"]) == (401, "Bearer")
    assert "was revoked" in refusal.json()["detail"]


def test_only_its_owner_or_an_admin_sees_and_revokes_a_token(signed_in):
    token = make(signed_in("editor"), name="mine alone")
    revoke, other, admin = f"/tokens/{Token.objects.get().pk}/revoke/", signed_in("reviewer"), signed_in("admin")
    assert ["mine alone" in client.get("/tokens/").text for client in (other, admin)] == [False, True]
    assert (other.post(revoke).status_code, me(token).status_code) == (404, 200)
    assert (admin.post(revoke).status_code, me(token).status_code) == (302, 401)


def test_a_token_expires(signed_in):
    token = make(signed_in("editor"))
    assert (Token.objects.get().expires_at - timezone.now()).days == 29
    Token.objects.update(expires_at=timezone.now())
    assert "has expired" in me(token).json()["detail"]


def test_a_token_follows_its_account(signed_in):
    editor = signed_in("editor")
    token = make(editor)
    set_roles(editor.user, Role.REVIEWER)
    assert me(token).json()["roles"] == ["reviewer"]
    editor.user.is_active = False
    editor.user.save()
    assert me(token).status_code == 401


@pytest.mark.parametrize("token", ["", "cw_0", "é"])
def test_an_unknown_token_is_refused(db, token):
    assert me(token).status_code == 401


def test_a_read_only_token_changes_nothing(api):
    admin = api("admin", read_only=True)
    assert admin.get("/api/lines/").status_code == 200
    assert admin.post("/api/runs/1/cancel/").json()["detail"].startswith("This token can only read.")


def test_a_token_opens_no_page(api):
    assert api("admin").get("/tokens/").status_code == 302


def test_a_session_needs_its_csrf_token_to_change_anything(signed_in):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(signed_in("admin").user)
    assert browser.get("/api/lines/").status_code == 200
    assert "CSRF" in browser.post("/api/runs/1/cancel/").json()["detail"]


def test_a_viewers_token_can_only_read(signed_in):
    viewer = signed_in("viewer")
    Form(viewer.get("/tokens/"), "Make a token").send(viewer, {"name": "audit", "read_only": []})
    assert Token.objects.get().read_only
