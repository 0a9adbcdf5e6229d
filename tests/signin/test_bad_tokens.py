"""What no real provider can be made to send comes from a mock."""

import base64
import json
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from collectorweb.keys import seal
from collectorweb.roles import roles_of
from signin.models import ClaimRule, Provider
from signin.oidc import client as oidc
from signin.oidc.claims import person_of
from tests.pages import words
from tests.signin.support import who
from tests.web_servers import Reply, WebServer

KEY, OTHER_KEY = (ECKey.generate_key("P-256", {"kid": "one"}) for _ in range(2))
SECRET = "s" * 40
_PATHS = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys", "userinfo_endpoint": "me"}


def signed(claims, key=KEY, algorithm="ES256"):
    return jwt.encode({"alg": algorithm, "kid": "one"}, claims, key)


def unsigned(claims):
    parts = (base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims))
    return b".".join([*parts, b""]).decode()


@pytest.fixture
def attempt(db, home):
    with WebServer(tls=False) as server:
        Provider.objects.create(
            enabled=True, name="Mock", issuer=server.url, client_id="us", client_secret=seal(SECRET.encode())
        )
        ClaimRule.objects.create(value="iam", role="editor")
        oidc._descriptions.clear()

        def sign_in(claims=None, sign=signed, userinfo=None, described=None, query=None):
            description = {name: f"{server.url}/{path}" for name, path in _PATHS.items()} | {"issuer": server.url}
            description["id_token_signing_alg_values_supported"] = ["ES256", "HS256", "none"]
            answers = {"/.well-known/openid-configuration": description | (described or {})}
            server.answer = lambda asked: answers[asked.path]
            client, now = Client(), int(time.time())
            if "Location" not in (leaving := client.get("/sign-in/sso/")):
                return None, words(leaving)
            asked = dict(parse_qsl(urlsplit(leaving["Location"]).query))
            good = {"iss": server.url, "sub": "s1", "aud": "us", "iat": now, "exp": now + 60, "nonce": asked["nonce"]}
            token = sign({name: value for name, value in (good | (claims or {})).items() if value is not None})
            answers["/token"] = {"access_token": "a", "token_type": "Bearer"} | ({"id_token": token} if token else {})
            answers |= {"/keys": {"keys": [KEY.as_dict(private=False)]}, "/me": userinfo or {"sub": "s1"}}
            answer = client.get("/sign-in/callback/", {"code": "c", "state": asked["state"], **(query or {})})
            return who(client), words(answer) if answer.content else ""

        sign_in.server = server
        yield sign_in


def test_the_mock_can_sign_someone_in(attempt):
    assert attempt()[0] == "s1"


@pytest.mark.parametrize(
    "fault",
    [
        {"claims": {"iss": "https://other.example.test"}},
        {"claims": {"aud": "them"}},
        {"claims": {"aud": ["us", "them"], "azp": "them"}},
        {"claims": {"exp": 1_000_000}},
        {"claims": {"exp": None}},
        {"claims": {"nonce": "another"}},
        {"claims": {"nonce": None}},
        {"claims": {"sub": None}},
        {"claims": {"sub": ""}, "userinfo": {"sub": ""}},
        {"claims": {"sub": "a\0"}, "userinfo": {"sub": "a\0"}},
        {"claims": {"at_hash": "wrong"}},
        {"sign": lambda claims: signed(claims, OTHER_KEY)},
        {"sign": lambda claims: signed(claims, OctKey.import_key(SECRET), "HS256")},
        {"sign": unsigned},
        {"sign": lambda claims: "rubbish"},
        {"sign": lambda claims: None},
        {"userinfo": {"sub": "s2", "groups": ["iam"]}},
        {"userinfo": Reply(status=500)},
        {"userinfo": "<html>"},
        {"claims": {"_claim_names": {"groups": "src1"}}},
        {"query": {"iss": "https://other.example.test"}},
        {"query": {"state": "another"}},
        {"described": {"authorization_endpoint": "javascript:alert(1)"}},
        {"described": {"jwks_uri": None}},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_nobody_is_signed_in_or_made(attempt, fault):
    name, said = attempt(**fault)
    assert (name, User.objects.count()) == (None, 0)
    assert "You are not signed in." in said


def test_userinfo_may_fail_if_the_token_has_all_that_is_needed(attempt):
    assert attempt({"groups": "iam", "email": "a@example.test"}, userinfo=Reply(status=401))[0] == "a@example.test"
    assert roles_of(User.objects.get()) == {"editor"}


def test_userinfo_cannot_verify_another_address(attempt):
    attempt({"email": "ceo@example.test"}, userinfo={"sub": "s1", "email": "me@example.test", "email_verified": True})
    assert User.objects.get().email == ""


def test_the_secret_goes_in_the_body_if_the_provider_wants_it_there(attempt):
    attempt(described={"token_endpoint_auth_methods_supported": ["client_secret_post"]})
    assert [asked.form["client_secret"] for asked in attempt.server.asked if asked.path == "/token"] == [SECRET]


@pytest.mark.parametrize(
    ("name", "claims", "values"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["a", 7, None, ["b"]]}}, ["a", "7"]),
        ("https://example.test/roles", {"https://example.test/roles": "two words"}, ["two words"]),
        ("roles", {"roles": {"a": {"1": "org"}}}, ["a"]),
        ("a.b", {"a": "text"}, None),
    ],
)
def test_the_shapes_of_a_claim(db, name, claims, values):
    assert person_of({"sub": "s", **claims}, Provider(roles_claim=name)).values == values


def test_odd_claims_give_a_storable_user(db):
    claims = {"sub": "s", "preferred_username": "Ann O'Neil/" * 30, "name": "A\0", "email": "no address"}
    person = person_of(claims, Provider(trusts_mail=True))
    User(username=person.username, password="!").full_clean()
    assert (person.first_name, person.mail) == ("", "")
    assert person_of({"sub": "s", "email": "\N{KELVIN SIGN}im@example.test"}, Provider(trusts_mail=True)).mail == ""


def test_only_https_and_loopback_are_safe():
    safe = ["https://login.example.test", "http://127.0.0.1:9/x", "http://localhost", "http://[::1]"]
    unsafe = ["http://login.example.test", "http://localhost.example.test", "ftp://localhost", "https://", "http://["]
    assert [url for url in safe + unsafe if oidc.is_safe_address(url)] == safe
