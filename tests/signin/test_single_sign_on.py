"""Against a real provider, over TLS."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.test import Client
from django.utils import timezone
from lxml import html

from collectorweb.accounts.people import employee_id_of
from collectorweb.keys import reseal_all
from collectorweb.models import AuditEntry, Membership, Team, Token
from collectorweb.roles import roles_of
from signin.models import ClaimRule, ProvidedAccount, Provider
from tests.pages import Form, words
from tests.programs import free_port
from tests.signin.provider import CLIENT_SECRET, OpenIdProvider
from tests.signin.support import logged, who

MIA = {
    "preferred_username": "mia",
    "given_name": "Mia",
    "family_name": "Roth",
    "email": "mia@example.test",
    "email_verified": True,
    "employee_number": 4711,
    "groups": ["iam", "payroll", "canteen"],
}


@pytest.fixture(scope="module")
def openid():
    with OpenIdProvider() as server:
        yield server


def save_provider(admin, **typed):
    return Form(admin.get("/signing-in/provider/"), "Save").send(admin, typed)


@pytest.fixture
def admin(openid, signed_in):
    """Has set single sign-on up on its pages."""
    admin = signed_in("admin")
    openid.knows(s1=MIA)
    given = {"name": "Staff", "issuer": openid.issuer, "client_id": "collectorweb", "secret": CLIENT_SECRET}
    given |= {"scopes": "openid profile email groups", "employee_id_claim": "employee_number"}
    assert save_provider(admin, **given, ca_certificate=openid.certificate).status_code == 302
    admin.post("/signing-in/", {"value": "iam", "role": "editor"})
    admin.post("/signing-in/", {"value": "payroll", "role": "reviewer", "team": Team.objects.create(name="Pay").pk})
    admin.post("/signing-in/switch/", {"on": ""})
    return admin


def sign_in(openid, person="s1", start="/sign-in/sso/", client=None, **answer):
    client = client or Client()
    return client, client.get(openid.visit(client.get(start)["Location"], person=person, **answer))


def held_by(user):
    return sorted((held.team.name, held.role) for held in Membership.objects.filter(user=user))


def test_a_person_gets_an_account_with_the_roles_and_teams_of_the_claim(openid, admin):
    client = Client()
    [link] = html.fromstring(client.get("/runs/", follow=True).content).xpath("//a[.='Sign in with Staff']/@href")
    url = client.get(link)["Location"]
    assert parse_qs(urlsplit(url).query).keys() >= {"code_challenge", "state", "nonce"}
    assert client.get(openid.visit(url, person="s1"))["Location"] == "/runs/"

    mia = User.objects.get(username=who(client))
    assert (mia.get_full_name(), mia.email, employee_id_of(mia)) == ("Mia Roth", "mia@example.test", "4711")
    assert (roles_of(mia), held_by(mia), mia.has_usable_password()) == ({"editor"}, [("Pay", "reviewer")], False)
    assert client.session.get_expiry_date() < timezone.now() + timedelta(hours=12)
    assert logged()[-2:] == ["Staff created the user mia", "mia signed in"]


def test_roles_follow_the_claim_at_each_sign_in_and_the_subject_finds_the_user(openid, admin):
    sign_in(openid)
    mia = User.objects.get(username="mia")
    Membership.objects.create(user=mia, team=Team.objects.get(), role="viewer")
    openid.knows(s1=MIA | {"preferred_username": "mia.lang", "email": "new@example.test", "groups": ["IAM"]})
    client, _ = sign_in(openid)
    assert (who(client), mia.groups.count(), held_by(mia)) == ("mia", 0, [("Pay", "viewer")])
    assert AuditEntry.objects.filter(action="changed the user").first().changes == [
        ["Mail address", "mia@example.test", "new@example.test"],
        ["Roles", "editor", ""],
        ["Roles in teams, from single sign-on", "reviewer in Pay", ""],
    ]


def test_neither_a_name_nor_a_mail_address_leads_into_another_account(openid, admin):
    User.objects.filter(username="admin").update(email="boss@example.test")
    alike = {"preferred_username": "Admin", "email": "boss@example.test", "email_verified": True}
    openid.knows(s2=alike, S2=alike | {"email_verified": False})
    assert [who(sign_in(openid, subject)[0]) for subject in ("s2", "S2", "s2")] == ["Admin-2", "Admin-3", "Admin-2"]
    assert roles_of(User.objects.get(username="Admin-2")) == set()
    assert User.objects.get(username="Admin-3").email == ""

    ProvidedAccount.objects.update(issuer="https://earlier.example.test")
    assert who(sign_in(openid, "s2")[0]) == "Admin-4"


def test_a_manager_without_a_role_lands_on_their_reviews(openid, admin):
    openid.knows(s1=MIA | {"groups": []})
    client, answer = sign_in(openid)
    landed = client.get(answer["Location"], follow=True)
    assert (landed.status_code, landed.resolver_match.url_name) == (200, "my_reviews")
    assert client.get("/lines/").status_code == 403


def test_the_test_shows_claims_and_what_they_give_and_signs_nobody_in(openid, admin):
    admin.post("/signing-in/switch/")
    said = words(sign_in(openid, start="/signing-in/test/", client=admin)[1])
    for text in ["Staff works", "mia, a new one", "editor, by iam", "reviewer in Pay, by payroll", '"canteen"]']:
        assert text in said
    assert (who(admin), User.objects.count()) == ("admin", 1)
    assert "switched off" in words(Client().get("/sign-in/sso/"))

    save_provider(admin, scopes="openid email")
    assert "the claim groups is missing" in words(sign_in(openid, start="/signing-in/test/", client=admin)[1])


def test_the_test_says_what_is_wrong(openid, admin):
    save_provider(admin, secret="wrong")
    assert "Check the client's id and secret" in words(sign_in(openid, start="/signing-in/test/", client=admin)[1])
    for typed, expected in [
        ({"issuer": openid.issuer + "/"}, f'calls its issuer "{openid.issuer}"'),
        ({"issuer": openid.issuer + "/realm"}, "answered 404"),
        ({"ca_certificate": ""}, "certificate is not trusted"),
        ({"issuer": f"https://127.0.0.1:{free_port()}"}, "cannot be reached"),
    ]:
        save_provider(admin, secret="wrong", **typed)
        assert expected in words(admin.get("/signing-in/test/"))


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(openid, admin):
    asker, other = Client(), Client()
    back = openid.visit(asker.get("/sign-in/sso/?next=https://elsewhere.example.test/")["Location"], person="s1")
    assert "not started in this browser" in words(other.get(back))
    assert asker.get(back)["Location"] == "/"
    asker.post("/sign-out/")
    asker.get(back)
    assert (who(asker), who(other)) == (None, None)


def test_a_refusal_is_shown_and_logged_up_to_a_limit(openid, admin, monkeypatch):
    monkeypatch.setattr("signin.oidc.flow.MOST_FAILURES_LOGGED", 2)
    for _ in range(3):
        client, answer = sign_in(openid, cancel="yes")
    assert "access_denied" in words(answer)
    assert (who(client), logged().count("failed to sign in with Staff")) == (None, 2)


def test_a_deactivated_user_stays_out_and_an_admin_cannot_edit_what_the_provider_says(openid, admin):
    first, _ = sign_in(openid)
    mia = User.objects.get(username="mia")
    admin.post(f"/users/{mia.pk}/", {"email": "ceo@example.test", "roles": ["admin"]})
    mia.refresh_from_db()
    assert (mia.is_active, mia.email, [group.name for group in mia.groups.all()]) == (False, MIA["email"], ["editor"])
    second, answer = sign_in(openid)
    assert "is deactivated" in words(answer)
    assert (who(first), who(second)) == (None, None)


def test_such_a_user_has_no_password_and_only_short_tokens(openid, admin):
    client, _ = sign_in(openid)
    client.post("/tokens/", {"name": "for ever", "days": 0})
    client.post("/tokens/", {"name": "short", "days": 30})
    assert [token.name for token in Token.objects.all()] == ["short"]

    mia, password = User.objects.get(username="mia"), "a long new password"
    admin.post(f"/users/{mia.pk}/password/", {"new_password1": password, "new_password2": password})
    assert not User.objects.get(pk=mia.pk).has_usable_password()
    mia.set_password(password)
    mia.save()
    (other := Client()).post("/sign-in/", {"username": "mia", "password": password})
    assert who(other) is None


def test_roles_by_hand_stay_if_no_claim_is_named(openid, admin):
    save_provider(admin, roles_claim="")
    sign_in(openid)
    mia = User.objects.get(username="mia")
    admin.post(f"/users/{mia.pk}/", {"roles": ["reviewer"], "is_active": "on"})
    sign_in(openid)
    assert (roles_of(mia), held_by(mia)) == ({"reviewer"}, [])


def test_switching_off_signs_its_users_out_but_none_of_them_can_do_it(openid, admin):
    ClaimRule.objects.create(value="iam", role="admin")
    client, _ = sign_in(openid)
    assert "shut yourself out" in words(client.post("/signing-in/switch/", follow=True))
    late = Client()
    back = openid.visit(late.get("/sign-in/sso/")["Location"], person="s1")
    admin.post("/signing-in/switch/")
    late.get(back)
    assert (who(client), who(late), who(admin)) == (None, None, "admin")


def test_a_form_outlives_the_session_and_the_way_through_the_provider(openid, admin):
    client, _ = sign_in(openid)
    form = Form(client.get("/tokens/"), "Make a token")
    del client.cookies["sessionid"]
    leaving = Form(form.send(client, {"name": "kept"}), "Sign in with Staff and send it").send(client)
    [url] = html.fromstring(leaving.content).xpath("//main//a/@href")
    Form(client.get(openid.visit(url, person="s1")), "Send it now").send(client)
    assert Token.objects.get().name == "kept"


def test_the_secret_is_sealed_kept_and_never_sent_to_another_issuer(openid, admin):
    assert save_provider(admin, name="Company").status_code == 302
    assert "Type the secret again" in words(save_provider(admin, issuer="https://other.example.test"))
    assert "starts with https://" in words(save_provider(admin, issuer="http://login.example.test"))
    assert reseal_all() == (1, [])
    assert who(sign_in(openid)[0]) == "mia"
    rows = serializers.serialize("json", [*Provider.objects.all(), *AuditEntry.objects.all()])
    assert "Pa55" not in rows + admin.get("/signing-in/provider/").text
    assert AuditEntry.objects.filter(action="changed the single sign-on").first().changes == [
        ["Name", "Staff", "Company"]
    ]
