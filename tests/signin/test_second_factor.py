import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from io import StringIO

import pyotp
import pytest
from cryptography.fernet import Fernet
from django.contrib.auth.models import User
from django.core import serializers
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone
from lxml import html

from collectorweb.errors import Refused
from collectorweb.models import AuditEntry, Membership, Team, Token
from collectorweb.roles import is_admin
from signin.factors import codes
from signin.models import Policy, ProvidedAccount, SecondFactor
from tests.pages import Form, words
from tests.signin.support import logged, who

PASSWORD = "correct horse battery"


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock, and gives a function that moves it on."""
    moments = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: moments[-1])
    return lambda **time: moments.append(moments[-1] + timedelta(**time))


class Phone:
    def __init__(self, page):
        self.seed = html.fromstring(page.content).get_element_by_id("key").text.replace(" ", "")

    def code(self, steps=0):
        return pyotp.TOTP(self.seed).at(timezone.now(), counter_offset=steps)


def recovery_codes(page):
    return html.fromstring(page.content).get_element_by_id("recovery-codes").text.split()


def with_password(signed_in, role, name):
    user = signed_in(role, name=name).user
    user.set_password(PASSWORD)
    user.save()
    return signed_in(role, name=name)


def enrol(client):
    page = client.get("/second-factor/")
    client.phone = Phone(page)
    typed = {"code": client.phone.code(), "password": PASSWORD}
    client.recovery_codes = recovery_codes(Form(page, "Switch it on").send(client, typed))
    return client


@pytest.fixture
def eve(signed_in, wait):
    client = enrol(with_password(signed_in, "editor", "eve"))
    wait(minutes=5)
    return client


def halfway(name="eve", password=PASSWORD, **options):
    client = Client(**options)
    return client, client.post("/sign-in/", {"username": name, "password": password, "next": "/runs/"})


def attempt(code, **options):
    client, page = halfway(**options)
    return client, Form(page, "Sign in").send(client, {"code": code})


def test_the_password_alone_opens_nothing_and_a_code_works_once(eve, wait):
    client, page = halfway()
    assert (who(client), client.get("/api/me/").status_code) == (None, 401)
    code = eve.phone.code()
    assert Form(page, "Sign in").send(client, {"code": f"{code[:3]} {code[3:]}"})["Location"] == "/runs/"
    assert (who(client), AuditEntry.objects.first().details) == ("eve", "With a password and a code.")
    assert [who(attempt(again)[0]) for again in (code, eve.phone.code(-1), eve.phone.code(2))] == [None] * 3
    assert logged()[-1] == "failed to sign in as eve"
    wait(minutes=2)
    assert who(attempt(eve.phone.code(-1))[0]) == "eve"


def test_a_code_needs_a_password_that_is_recent_and_still_right(eve, wait):
    (stranger := Client()).post("/sign-in/", {"code": eve.phone.code(), "username": "eve"})
    slow, slow_page = halfway()
    wait(minutes=16)
    assert "had expired" in words(Form(slow_page, "Sign in").send(slow, {"code": eve.phone.code()}))
    thief, page = halfway()
    eve.user.set_password("another good password")
    eve.user.save()
    Form(page, "Sign in").send(thief, {"code": eve.phone.code()})
    assert [who(client) for client in (stranger, slow, thief)] == [None] * 3


def test_setting_up_takes_the_password_and_a_right_code_and_ends_other_sessions(signed_in, wait):
    client, elsewhere = with_password(signed_in, "viewer", "eve"), signed_in("viewer", name="eve")
    page = client.get("/second-factor/")
    phone = Phone(page)
    for typed in ({"code": phone.code(), "password": "wrong"}, {"code": phone.code(5), "password": PASSWORD}):
        page = Form(page, "Switch it on").send(client, typed)
        assert (SecondFactor.objects.count(), Phone(page).seed) == (0, phone.seed)
    drawn = recovery_codes(Form(page, "Switch it on").send(client, {"code": phone.code(), "password": PASSWORD}))
    assert (len(set(drawn)), who(client), who(elsewhere)) == (10, "eve", None)
    assert who(attempt(phone.code())[0]) is None
    stored = serializers.serialize("json", [*SecondFactor.objects.all(), *AuditEntry.objects.all()])
    assert not [secret for secret in (phone.seed, drawn[0], drawn[0].replace("-", "")) if secret in stored]


def test_a_recovery_code_works_once_and_without_the_master_key(eve, monkeypatch):
    monkeypatch.setenv("COLLECTOR_MASTER_KEY", Fernet.generate_key().decode())
    assert "Use a recovery code" in words(attempt(eve.phone.code())[1])
    assert [who(attempt(eve.recovery_codes[0].upper())[0]) for _ in range(2)] == ["eve", None]


def test_new_recovery_codes_and_removal_each_take_a_code(eve):
    def press(button, code):
        return Form(eve.get("/second-factor/"), button).send(eve, {"code": code})

    assert "code is wrong" in words(press("Remove it", "12345"))
    fresh = recovery_codes(press("Make new recovery codes", eve.phone.code()))
    assert who(attempt(eve.recovery_codes[0])[0]) is None
    press("Remove it", fresh[0])
    assert who(halfway()[0]) == "eve"


def test_wrong_codes_lock_the_account_at_every_address_for_longer_each_time(eve, wait, signed_in):
    for number in range(5):
        attempt("wrong", REMOTE_ADDR=f"127.0.0.{number + 2}")
    assert "too many wrong codes" in words(attempt(eve.phone.code())[1])
    wait(minutes=16)
    attempt("wrong")
    wait(minutes=16)
    assert who(attempt(eve.recovery_codes[0])[0]) is None
    admin = signed_in("admin")
    Form(admin.get(f"/users/{eve.user.pk}/"), "Unlock").send(admin)
    assert who(attempt(eve.recovery_codes[0])[0]) == "eve"


def test_one_code_sent_four_times_at_once_works_once(transactional_db, eve):
    def spend(code):
        try:
            return codes.spend(eve.user, code)
        except Refused:
            return ""
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(spend, [eve.phone.code()] * 4)) == ["", "", "", "a code"]


def test_an_admin_removes_a_lost_one(eve, signed_in):
    admin = signed_in("admin")
    Form(admin.get(f"/users/{eve.user.pk}/"), "Remove the second factor").send(admin)
    assert logged()[-1] == "admin removed the second factor of the user eve"
    assert (who(eve), who(halfway()[0])) == (None, "eve")


def test_requiring_it_ends_sessions_without_one_and_keeps_their_forms(signed_in, wait):
    admin, bob = with_password(signed_in, "admin", "ada"), with_password(signed_in, "editor", "bob")
    form = Form(bob.get("/tokens/"), "Make a token")
    assert "your own second factor first" in words(
        admin.post("/signing-in/second-factor/", {"required_of": "everyone"}, follow=True)
    )
    enrol(admin).post("/signing-in/second-factor/", {"required_of": "everyone"})
    assert AuditEntry.objects.first().changes == [["Required of", "nobody", "everyone"]]

    page = Form(form.send(bob, {"name": "kept"}), "Sign in and send it").send(
        bob, {"username": "bob", "password": PASSWORD}
    )
    assert (who(bob), who(admin), Token.objects.count()) == (None, "ada", 0)
    page = Form(page, "Switch it on").send(bob, {"code": Phone(page).code()})
    assert len(recovery_codes(page)) == 10
    Form(page, "I have kept them. Send my form").send(bob)
    assert Token.objects.get().name == "kept"


def test_a_held_form_passes_the_code_step(eve):
    form = Form(eve.get("/tokens/"), "Make a token")
    del eve.cookies["sessionid"]
    page = form.send(eve, {"name": "kept"})
    for typed in ({"username": "eve", "password": PASSWORD}, {"code": "wrong"}, {"code": eve.phone.code()}):
        page = Form(page, "Sign in and send it").send(eve, typed)
        assert not Token.objects.exists()
    Form(page, "Send it now").send(eve)
    assert Token.objects.get().name == "kept"


def test_it_binds_whoever_becomes_an_admin_but_no_user_of_single_sign_on(signed_in):
    bob, provided = signed_in("editor"), signed_in("admin")
    ProvidedAccount.objects.create(user=provided.user, issuer="https://login.example.test", subject="s")
    Policy.require_of("admins")
    assert bob.get("/api/me/").status_code == 200
    Membership.objects.create(user=bob.user, team=Team.objects.create(name="Pay"), role="admin")
    assert (bob.get("/api/me/").status_code, provided.get("/api/me/").status_code) == (401, 200)


@pytest.mark.parametrize(("typed", "status"), [({}, 200), ({"revoke_tokens": "on"}, 401)])
def test_tokens_go_on_unless_the_admin_says_otherwise(signed_in, typed, status):
    admin = enrol(with_password(signed_in, "admin", "ada"))
    tokens = [Token.issue(user, "nightly") for user in (signed_in("editor").user, admin.user)]
    admin.post("/signing-in/second-factor/", {"required_of": "everyone", **typed})
    answers = [Client().get("/api/me/", headers={"Authorization": f"Bearer {token}"}) for token in tokens]
    assert [answer.status_code for answer in answers] == [status, 200]


def recover(*arguments):
    call_command("recover_admin", *arguments, stdout=(said := StringIO()))
    return re.search(r"the password (\S+)", said.getvalue())[1]


def test_the_command_gets_a_local_admin_back_in_whatever_stood_in_the_way(eve):
    Policy.require_of("everyone")
    for _ in range(5):
        halfway(password="wrong")
    User.objects.filter(username="eve").update(is_active=False)
    assert "Set up a second factor" in words(halfway(password=recover("eve"))[1])
    assert who(halfway(password=recover("eve", "--stop-requiring"))[0]) == "eve"
    assert (is_admin(User.objects.get()), who(eve)) == (True, None)
    assert AuditEntry.objects.filter(action="recovered the admin").first().way == "command"


def test_the_command_makes_an_admin_but_takes_over_no_account_of_single_sign_on(db, home):
    assert who(halfway("admin", recover())[0]) == "admin"
    ProvidedAccount.objects.create(user=User.objects.get(), issuer="https://login.example.test", subject="s")
    for name, expected in {"admin": "through single sign-on", "two words": "cannot be a username"}.items():
        with pytest.raises(CommandError, match=expected):
            recover(name)
