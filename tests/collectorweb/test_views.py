import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client

from collectorweb.roles import roles_of
from tests.operations.support import ago, fresh

PASSWORD, OTHER = "plum-kettle-41", "fig-lantern-77"


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.fixture
def rita(admin):
    admin.post("/users/new/", {"username": "rita", "password1": PASSWORD, "password2": PASSWORD, "roles": "reviewer"})
    return User.objects.get(username="rita")


def sign_in(password, name="rita", address="192.0.2.1", client=None):
    """302 is in, 200 is the form again, and 429 is locked out."""
    given = {"username": name, "password": password}
    return (client or Client()).post("/sign-in/", given, REMOTE_ADDR=address).status_code


def session_of_rita():
    client = Client()
    assert (sign_in(PASSWORD, client=client), client.get("/lines/").status_code) == (302, 200)
    return client


def test_roles_change_at_once_and_a_deactivated_user_is_out(admin, rita):
    session = session_of_rita()
    assert roles_of(rita) == {"reviewer"}
    admin.post(f"/users/{rita.pk}/", {"is_active": "on"})
    assert session.get("/lines/").status_code == 403
    admin.post(f"/users/{rita.pk}/", {"roles": "editor"})
    assert (session.get("/lines/").status_code, sign_in(PASSWORD)) == (302, 200)
    assert "Deactivated" in admin.get("/users/").text


@pytest.mark.parametrize(
    ("name", "password", "error"),
    [("RITA", PASSWORD, "already exists"), ("omar", "plum-41", "too short"), ("omar", "basketball", "too common")],
)
def test_a_taken_name_or_a_weak_password_is_refused(admin, rita, name, password, error):
    assert error in admin.post("/users/new/", {"username": name, "password1": password, "password2": password}).text
    assert User.objects.count() == 2


@pytest.mark.parametrize("given", [{"roles": "admin"}, {"roles": "editor", "is_active": "on"}])
def test_an_admin_cannot_lock_themselves_out(admin, given):
    assert "your own access" in admin.post(f"/users/{admin.user.pk}/", given).text
    assert "admin" in roles_of(fresh(admin.user))


def test_a_superuser_can_be_given_fewer_roles(admin):
    root = User.objects.create_superuser("root")
    admin.post(f"/users/{root.pk}/", {"roles": "reviewer", "is_active": "on"})
    assert roles_of(fresh(root)) == {"reviewer"}


def test_a_password_set_by_an_admin_ends_the_sessions(admin, rita):
    session = session_of_rita()
    admin.post(f"/users/{rita.pk}/password/", {"new_password1": OTHER, "new_password2": OTHER})
    assert (session.get("/lines/").status_code, sign_in(PASSWORD), sign_in(OTHER)) == (302, 200, 302)


def test_changing_ones_password_needs_the_old_one_and_ends_the_other_sessions(rita):
    here, elsewhere = session_of_rita(), session_of_rita()
    new = {"new_password1": OTHER, "new_password2": OTHER}
    assert "entered incorrectly" in here.post("/password/", new | {"old_password": OTHER}).text
    here.post("/password/", new | {"old_password": PASSWORD})
    assert (here.get("/lines/").status_code, elsewhere.get("/lines/").status_code, sign_in(OTHER)) == (200, 302, 302)


def test_five_wrong_passwords_lock_that_name_at_that_address_for_a_while(admin, rita):
    assert [sign_in(OTHER) for _ in range(5)] == [200, 200, 200, 200, 429]
    assert [sign_in(PASSWORD, name) for name in ("rita", " rita ", "ｒｉｔａ")] == [429] * 3
    assert (sign_in(OTHER, name="omar"), "Locked out" in admin.get("/users/").text) == (200, True)
    assert sign_in(PASSWORD, address="192.0.2.2") == 302
    assert sign_in(PASSWORD) == 429
    AccessAttempt.objects.update(attempt_time=ago(minutes=16))
    assert sign_in(PASSWORD) == 302


def test_an_admin_unlocks_a_name(admin, rita):
    assert [sign_in(OTHER) for _ in range(5)][-1] == 429
    assert "Locked out" not in admin.post(f"/users/{rita.pk}/unlock/", follow=True).text
    assert sign_in(PASSWORD) == 302


def test_no_attempted_password_is_stored(rita):
    sign_in(OTHER)
    assert OTHER not in str(AccessAttempt.objects.values().get())


def test_an_admin_gives_a_user_a_mail_address(admin, rita):
    admin.post(f"/users/{rita.pk}/", {"email": "rita@example.org", "roles": "reviewer", "is_active": "on"})

    assert fresh(rita).email == "rita@example.org"
