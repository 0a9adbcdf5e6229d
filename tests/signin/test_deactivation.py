import re

from django.contrib.auth.hashers import check_password, make_password
from django.contrib.auth.models import User
from django.test import Client

from collectorweb.accounts.forms import given_roles
from collectorweb.models import AuditEntry, Token
from tests.signin.support import who


def works(token):
    return Client().get("/api/me/", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_sessions_and_tokens_do_not_come_back_with_their_user(signed_in):
    admin, eve = signed_in("admin"), signed_in("editor", name="eve")
    own, hers = Token.issue(admin.user, "own"), Token.issue(eve.user, "nightly")
    address, active = f"/users/{eve.user.pk}/", {"roles": ["editor"], "is_active": "on"}
    admin.post(address, active | {"first_name": "Eve"})
    assert (who(eve), works(hers)) == ("eve", True)

    admin.post(address, {"roles": ["editor"], "first_name": "Eve"})
    assert {str(entry): entry.changes for entry in AuditEntry.objects.all()[:2]} == {
        "admin changed the user eve": [["Active", "yes", "no"]],
        'admin changed the token "nightly" of eve': [["Revoked", "no", "yes"]],
    }
    admin.post(address, active)
    assert User.objects.get(username="eve").is_active
    assert (who(eve), works(hers), who(admin), works(own)) == (None, False, "admin", True)


def test_nor_those_of_someone_whom_an_earlier_release_deactivated(signed_in):
    eve = signed_in("editor")
    token = Token.issue(eve.user, "nightly")
    User.objects.update(is_active=False)
    signed_in("admin").post(f"/users/{eve.user.pk}/", {"roles": ["editor"], "is_active": "on"})
    assert (who(eve), works(token)) == (None, False)


def test_a_change_of_password_that_is_under_way_does_not_undo_it(signed_in, monkeypatch):
    def deactivated_meanwhile(password):
        User.objects.update(is_active=False)
        return make_password(password)

    eve, new = signed_in("editor"), "a new and long one"
    monkeypatch.setattr(User, "check_password", lambda user, password: True)
    monkeypatch.setattr("django.contrib.auth.base_user.make_password", deactivated_meanwhile)
    eve.post("/password/", {"old_password": "old", "new_password1": new, "new_password2": new})
    stored = User.objects.get()
    assert (check_password(new, stored.password), stored.is_active, who(eve)) == (True, False, None)


def test_nor_does_a_page_that_another_admin_had_open(signed_in):
    admin, eve = signed_in("admin"), signed_in("editor", name="eve")
    address = f"/users/{eve.user.pk}/"
    hidden = dict(re.findall(r'name="(shown)" value="([^"]+)"', admin.get(address).content.decode()))
    admin.post(address, hidden | {"roles": ["viewer"]})
    admin.post(address, hidden | {"roles": ["editor"], "is_active": "on", "first_name": "Eve"})
    stored = User.objects.get(username="eve")
    assert (stored.first_name, stored.is_active, given_roles(stored)) == ("Eve", False, ["viewer"])
