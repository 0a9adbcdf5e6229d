"""Signing in, TLS, proxies, retries, and staying at the base URL's origin."""

import threading
import time
from base64 import b64encode
from email.utils import formatdate

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from joserfc import jwt
from joserfc.jwk import ECKey, RSAKey
from pydantic import ValidationError

from connections.errors import AccessError
from connections.packages.http import HttpPackage
from tests.connections.support import read
from tests.connections.web.support import PEOPLE, failure, http, paged, people, table
from tests.servers import PASSWORD, certificate
from tests.web_servers import Reply, WebServer

BEARER = {"type": "bearer", "token": PASSWORD}
WHOLE = {"value": PEOPLE}


def basic(text):
    return f"Basic {b64encode(text.encode()).decode()}"


@pytest.mark.parametrize(
    ("sign_in", "header", "value"),
    [
        (BEARER | {"token": f"Bearer {PASSWORD}\n"}, "Authorization", f"Bearer {PASSWORD}"),
        ({"type": "bearer", "token": "env:API_TOKEN"}, "Authorization", f"Bearer {PASSWORD}"),
        ({"type": "header", "header": "X-Key", "key": PASSWORD}, "X-Key", PASSWORD),
        (
            {"type": "header", "header": "Authorization", "prefix": "SSWS", "key": PASSWORD},
            "Authorization",
            f"SSWS {PASSWORD}",
        ),
        ({"type": "basic", "login": "zoë", "password": PASSWORD}, "Authorization", basic(f"zoë:{PASSWORD}")),
    ],
)
def test_a_sign_in_is_sent_and_never_quoted(server, monkeypatch, sign_in, header, value):
    monkeypatch.setenv("API_TOKEN", PASSWORD)
    server.answer = lambda asked: WHOLE
    assert people(server, sign_in=sign_in, headers={"Api-Version": "2"}) == PEOPLE
    assert (server.asked[0].headers[header], server.asked[0].headers["Api-Version"]) == (value, "2")
    server.answer = lambda asked: Reply(f"Unknown: {asked.headers[header]}", 401)
    message = failure(server, sign_in=sign_in)
    assert "refused the sign-in" in message
    assert "***" in message
    assert value.split()[-1] not in message


@pytest.mark.parametrize(("token", "cause"), [("", "token is missing"), ("Pa55\nX: y", "line break")])
def test_an_unusable_token_is_not_sent(server, token, cause):
    assert cause in failure(server, sign_in=BEARER | {"token": token})
    assert server.asked == []


def oauth(server, issuer, lifetime=3600, **sign_in):
    issuer.answer = lambda asked: {"access_token": f"token-{len(issuer.asked)}", "expires_in": lifetime}
    given = {"type": "oauth_secret", "token_url": f"{issuer.url}/token", "client_id": "me", "scope": "a b", **sign_in}
    return {"sign_in": given, "ca_certificate": server.certificate + issuer.certificate}


def test_a_token_that_is_refused_in_mid_read_is_renewed_once(server, other):
    def answer(asked):
        is_good = asked.headers["Authorization"] == f"Bearer token-{2 if asked.query else 1}"
        return paged("cursor")(asked) if is_good else Reply("", 401)

    server.answer, settings = answer, oauth(server, other, client_secret="a:b+c")
    assert people(server, table("cursor"), **settings) == PEOPLE
    assert [asked.form for asked in other.asked] == [{"grant_type": "client_credentials", "scope": "a b"}] * 2
    assert other.asked[0].headers["Authorization"] == basic("me:a%3Ab%2Bc")
    assert "refused the sign-in" in failure(server, table("cursor"), **settings)
    assert len(other.asked) == 4


def test_a_token_is_renewed_before_it_ends(server, other):
    server.answer = paged("cursor")
    people(server, table("cursor"), **oauth(server, other, "0", client_secret=PASSWORD, send_secret_in="body"))
    assert [asked.headers["Authorization"] for asked in server.asked] == [f"Bearer token-{n}" for n in (1, 2, 3, 4)]
    assert (other.asked[0].form["client_secret"], other.asked[0].headers["Authorization"]) == (PASSWORD, None)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply({"error": "invalid_client", "error_description": f"Not {PASSWORD}"}, 401), "refused the client"),
        (Reply({"error": "invalid_scope"}, 400), "refused the scope"),
        (Reply("", 307, {"Location": "/elsewhere"}), "gave no token"),
        (Reply("<html>"), "gave no token"),
        (Reply({"access_token": "x", "token_type": "DPoP"}), "issues DPoP tokens"),
    ],
)
def test_a_token_server_that_refuses_is_explained(server, other, reply, cause):
    settings = oauth(server, other, client_secret=PASSWORD)
    other.answer = lambda asked: reply
    message = failure(server, **settings)
    assert cause in message
    assert (PASSWORD in message, len(other.asked), server.asked) == (False, 1, [])


@pytest.mark.parametrize("algorithm", ["RS256", "PS256", "ES256"])
def test_each_assertion_is_signed_anew(server, other, algorithm):
    pem, key = certificate()
    public = ECKey.import_key(x509.load_pem_x509_certificate(pem.encode()).public_key())
    if algorithm != "ES256":
        made = rsa.generate_private_key(65537, 2048)
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        key, public = made.private_bytes(*form).decode(), RSAKey.import_key(made.public_key())
    sign_in = {"type": "oauth_assertion", "private_key": key.replace("\n", ""), "key_id": "k1", "certificate": pem}
    server.answer = paged("cursor")
    assert people(server, table("cursor"), **oauth(server, other, 0, algorithm=algorithm, **sign_in)) == PEOPLE
    tokens = [jwt.decode(asked.form["client_assertion"], public, [algorithm]) for asked in other.asked]
    claims = tokens[0].claims
    assert (claims["iss"], claims["sub"], claims["aud"]) == ("me", "me", f"{other.url}/token")
    assert (tokens[0].header["kid"], len(tokens[0].header["x5t#S256"])) == ("k1", 43)
    assert len({token.claims["jti"] for token in tokens}) == 4
    assert "not one for ES384" in failure(server, **oauth(server, other, algorithm="ES384", **sign_in))


def test_a_client_certificate_signs_in():
    pem, key = certificate()
    with WebServer(lambda asked: WHOLE, clients=pem) as server:
        assert people(server, client_certificate={"certificate": pem, "private_key": key.replace("\n", " ")}) == PEOPLE
        assert failure(server)
        assert len(server.asked) == 1
        for wrong, cause in [(certificate()[1], "does not belong"), ("Pa55", "cannot be read"), ("", "is missing")]:
            assert cause in failure(server, client_certificate={"certificate": pem, "private_key": wrong})


def test_a_server_that_is_not_trusted_gets_nothing(server):
    assert "not trusted" in failure(server, sign_in=BEARER, ca_certificate=certificate()[0], retries=5)
    assert "not trusted" in failure(server, sign_in=BEARER, ca_certificate="")
    assert "CA certificate cannot be read" in failure(server, ca_certificate="nonsense")
    assert server.asked == []


def test_a_server_without_tls_is_read_with_a_warning():
    with WebServer(lambda asked: WHOLE, tls=False) as server:
        assert people(server) == people(server, proxy={"url": server.url}) == PEOPLE
        assert [asked.target for asked in server.asked] == ["/v1/people", f"{server.url}/v1/people"]
        assert "in the clear" in http(server).test()[0].message


def test_only_the_admins_proxy_is_used(server, monkeypatch):
    def admit(asked):
        return server.server_port if asked.headers["Proxy-Authorization"] == basic(f"me:{PASSWORD}") else None

    server.answer = lambda asked: WHOLE
    with WebServer(admit, tls=False) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        assert (people(server), proxy.asked) == (PEOPLE, [])
        assert people(server, sign_in=BEARER, proxy={"url": proxy.url, "login": "me", "password": PASSWORD}) == PEOPLE
        assert [(asked.method, asked.headers["Authorization"]) for asked in proxy.asked] == [("CONNECT", None)]
        assert server.asked[-1].headers["Proxy-Authorization"] is None
        assert "proxy refused the login" in failure(server, proxy={"url": proxy.url})


@pytest.mark.parametrize("way", ["redirect", "link_header", "next_link"])
@pytest.mark.parametrize(
    "link", ["https://{other}/v1", "//{other}", "http://{own}/v1/people", "https://{own}@{other}/"]
)
def test_nothing_leaves_the_origin(server, other, way, link):
    link = link.format(own=server.url[8:], other=other.url[8:])
    headers = {"Location": link, "Link": f"<{link}>; rel=next"}
    server.answer = lambda asked: Reply(WHOLE | {"@odata.nextLink": link}, 302 if way == "redirect" else 200, headers)
    message = failure(server, table(way), sign_in=BEARER, ca_certificate=server.certificate + other.certificate)
    assert "was not followed" in message
    assert (len(server.asked), other.asked) == (1, [])


def test_a_redirect_within_the_origin_is_followed_but_not_for_ever(server):
    server.answer = lambda asked: WHOLE if asked.path == "/v2/people" else Reply("", 308, {"Location": "/v2/people"})
    assert people(server, sign_in=BEARER) == PEOPLE
    assert server.asked[1].headers["Authorization"] == f"Bearer {PASSWORD}"
    server.answer = lambda asked: Reply("", 302, {"Location": "people"})
    assert "redirects more than 5 times" in failure(server)


@pytest.mark.parametrize("fault", [Reply("", 429), Reply("", 503), Reply(WHOLE, cut=9)])
def test_a_passing_fault_is_retried(server, fault):
    server.answer = lambda asked: fault if len(server.asked) in (2, 3) else paged("cursor")(asked)
    assert people(server, table("cursor"), retries=2) == PEOPLE
    server.asked.clear()
    assert "page 2" in failure(server, table("cursor"), retries=1)


def test_a_refusal_is_not_retried(server):
    server.answer = lambda asked: Reply("", 403)
    assert "not let this login read" in failure(server, retries=5)
    assert len(server.asked) == 1


def test_retry_after_is_honoured(server):
    times = []
    server.answer = lambda asked: (
        times.append(time.monotonic()) or (WHOLE if times[1:] else Reply("", 429, {"Retry-After": 1}))
    )
    assert people(server, retries=1) == PEOPLE
    assert times[1] - times[0] >= 1


def test_a_wait_that_is_too_long_fails_at_once(server):
    later = time.time() + 1000
    for headers in [
        {"Retry-After": 999},
        {"Retry-After": formatdate(later, usegmt=True)},
        {"X-Rate-Limit-Reset": int(later)},
    ]:
        server.answer = lambda asked, headers=headers: Reply("", 429, headers)
        assert "the most here is 300" in failure(server, retries=1)


@pytest.mark.parametrize("is_silent", [True, False])
def test_cancelling_stops_a_read_that_waits(server, is_silent):
    cancel, done = threading.Event(), threading.Event()

    def answer(asked):
        cancel.set()
        done.wait(60 * is_silent)
        return Reply("", 429, {"Retry-After": 200})

    server.answer = answer
    with pytest.raises(AccessError, match="was stopped"):
        read(http(server, retries=5), "C_people", cancel=cancel)
    done.set()
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"base_url": "ftp://127.0.0.1/"},
        {"base_url": "https://me:Pa55@127.0.0.1/"},
        {"base_url": "https://127.0.0.1/?key=Pa55"},
        {"base_url": "https://127.0.0.1:port/"},
        {"headers": {"Authorization": "Pa55"}},
        {"headers": {"Host": "x"}},
        {"headers": {"X": "a\r\nY: b"}},
        {"ca_certificate": "-----BEGIN PRIVATE KEY-----"},
        *({"tables": [table(path=path)]} for path in ["https://127.0.0.1/x", "//x", "a/../../b", "%2e%2e/b", "a/{id}"]),
        {"tables": [table(parent="people", path="{id}")]},
        {"tables": [table(parent="teams", path="{id}")]},
        {"tables": [table(name="teams"), table(parent="teams")]},
        {"tables": [table(format="xml", record_path="")]},
        {"tables": [table(), table()]},
    ],
)
def test_settings_that_cannot_be_right_are_refused(settings):
    with pytest.raises(ValidationError):
        HttpPackage.model_validate({"base_url": "https://127.0.0.1"} | settings)
