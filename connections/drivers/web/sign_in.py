"""The headers that sign a request in."""

import json
import math
import threading
import time
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import quote_plus, urlencode

from connections.drivers.web.transport import PASSING_STATUSES, Transport
from connections.errors import AccessError
from connections.settings.web import BasicLogin, BearerToken, OAuthAssertion, OAuthSecret, SecretHeader, SignIn

_RENEWAL_MARGIN = 60
_ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
_REFUSALS = {
    "invalid_scope": "The token server refused the scope. Correct it, or have it granted to the client.",
    "unauthorized_client": "The token server does not let this client use client credentials. Have them allowed.",
    "unsupported_grant_type": "The token server does not offer client credentials. Choose another sign-in.",
}


class Credentials:
    """Threads may share it."""

    def __init__(self, sign_in: SignIn | None, transport: Transport) -> None:
        self._transport = transport
        self._lock = threading.Lock()
        self._client = sign_in if isinstance(sign_in, OAuthSecret | OAuthAssertion) else None
        self._headers: Mapping[str, str] = {}
        self._good_until = -math.inf if self._client else math.inf
        match sign_in:
            case BearerToken():
                self._headers = self._header("Authorization", "Bearer", sign_in.token.removeprefix("Bearer "), "token")
            case SecretHeader():
                self._headers = self._header(sign_in.header, sign_in.prefix, sign_in.key, "key")
            case BasicLogin():
                self._headers = self._basic(sign_in.login, sign_in.password)

    def headers(self) -> Mapping[str, str]:
        with self._lock:
            if self._client and time.monotonic() >= self._good_until:
                self._fetch_token(self._client)
            return self._headers

    def renew(self, refused: Mapping[str, str]) -> bool:
        """Drops a token that the server has refused, unless another thread has. Says whether a new one can be had."""
        with self._lock:
            if self._client and refused is self._headers:
                self._good_until = -math.inf
        return self._client is not None

    def _header(self, name: str, prefix: str, secret: str, noun: str) -> dict[str, str]:
        self._transport.keep_secret(secret := _required(secret.strip(), noun))
        value = f"{prefix.strip()} {secret}".lstrip()
        if not (value.isascii() and value.isprintable()):
            raise AccessError(f"The {noun} has a line break or a character that no header can hold. Enter it again.")
        return {name: value}

    def _basic(self, login: str, password: str) -> dict[str, str]:
        self._transport.keep_secret(password)
        return self._header("Authorization", "Basic", b64encode(f"{login}:{password}".encode()).decode(), "login")

    def _token_request(self, client: OAuthSecret | OAuthAssertion) -> tuple[dict[str, str], str]:
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
        fields = {**client.parameters, "grant_type": "client_credentials"}
        fields |= {"scope": client.scope} if client.scope else {}
        if isinstance(client, OAuthAssertion):
            from connections.drivers.web.keys import signed_assertion

            self._transport.keep_secret(assertion := signed_assertion(client))
            fields |= {"client_assertion_type": _ASSERTION_TYPE, "client_assertion": assertion}
            return headers, urlencode(fields | {"client_id": client.client_id})
        secret = _required(client.client_secret, "client secret")
        self._transport.keep_secret(secret, quote_plus(secret))
        if client.send_secret_in == "body":
            return headers, urlencode(fields | {"client_id": client.client_id, "client_secret": secret})
        # RFC 6749, section 2.3.1, has both encoded as in a form first.
        return headers | self._basic(quote_plus(client.client_id), quote_plus(secret)), urlencode(fields)

    def _fetch_token(self, client: OAuthSecret | OAuthAssertion) -> None:
        try:
            answer = self._transport.send("POST", client.token_url, lambda: self._token_request(client))
        except AccessError as error:
            raise AccessError(f"No token could be had. {error.advice}", error.details) from None
        try:
            issued = dict(json.loads(answer.body))
        except (ValueError, TypeError, RecursionError):
            issued = {}
        if answer.status != 200 or not isinstance(token := issued.get("access_token"), str):
            words = f"Status {answer.status} {issued.get('error', '')} {issued.get('error_description', '')}"
            raise AccessError(_advice(answer.status, issued.get("error")), self._transport.without_secrets(words))
        if (kind := str(issued.get("token_type", "bearer"))).lower() != "bearer":
            raise AccessError(
                f"The token server issues {kind[:20]} tokens. Have it issue bearer tokens to this client."
            )
        self._headers = self._header("Authorization", "Bearer", token, "token")
        try:
            lifetime = float(issued["expires_in"])
        except (KeyError, TypeError, ValueError):
            lifetime = math.inf
        self._good_until = time.monotonic() + lifetime - min(_RENEWAL_MARGIN, lifetime / 2)


def _advice(status: int, error: object) -> str:
    if status in PASSING_STATUSES:
        return "The token server is busy or failing. Try again later."
    if error or status == 401:
        usual = "The token server refused the client. Check its ID, its secret or key, and how the secret is sent."
        return _REFUSALS.get(str(error), usual)
    return "The token URL gave no token. Check that it is the token endpoint."


def _required(secret: str, noun: str) -> str:
    if not secret:
        raise AccessError(f"The {noun} is missing. Enter it on the connection's page.")
    return secret
