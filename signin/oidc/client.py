"""Talks to the provider through Authlib: the code flow with PKCE, a state and a nonce."""

import ipaddress
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast
from urllib.parse import urlsplit

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from cachetools import TTLCache
from django.http import HttpRequest
from joserfc.errors import JoseError

from collectorweb.errors import Refused
from collectorweb.keys import WrongKey, unseal
from signin.models import Provider
from signin.oidc.claims import Claims, value_at

TIMEOUT_SECONDS = 10
_descriptions: TTLCache[tuple[str, str], dict[str, Any]] = TTLCache(maxsize=8, ttl=300)
_descriptions_lock = threading.Lock()


def is_safe_address(url: str) -> bool:
    """HTTPS, or plain HTTP that does not leave the machine."""
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" or parts.hostname == "localhost":
            return bool(parts.hostname) and parts.scheme in ("http", "https")
        return parts.scheme == "http" and ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False


def begin(request: HttpRequest, provider: Provider, callback: str, *, is_test: bool = False) -> tuple[str, str]:
    """Gives the address to send the browser to, and the state that will come back. The session keeps the rest."""
    with _client(provider, fresh=is_test) as client:
        asked = client.create_authorization_url(callback, **({"prompt": "login"} if is_test else {}))
        client.save_authorize_data(request, redirect_uri=callback, **asked)
    return asked["url"], asked["state"]


def finish(request: HttpRequest, provider: Provider) -> Claims:
    """Redeems the code, and gives the claims of the checked ID token, with those that only UserInfo has."""
    if request.GET.get("iss", provider.issuer) != provider.issuer:
        raise Refused("The answer came from another issuer than the one that is set up.")
    with _client(provider) as client:
        token = client.authorize_access_token(request)
        if not (claims := dict(token.get("userinfo") or {})) or "id_token" not in token:
            raise Refused("The provider sent no ID token. Let the client have the scope openid.")
        if not isinstance(claims["sub"], str) or not 0 < len(claims["sub"]) <= 255 or not claims["sub"].isprintable():
            raise Refused("The ID token's subject is not a text of 1 to 255 characters.")
        more: Claims = {}
        if "userinfo_endpoint" in client.server_metadata:
            # To go on without a claim that only UserInfo has would take a person's roles away.
            needed = filter(None, ["email", provider.roles_claim, provider.employee_id_claim])
            optional = all(value_at(claims, name) is not None for name in needed)
            with suppress(*([requests.RequestException] if optional else [])):
                more = dict(client.userinfo(token=token))
    if claims.get("email", more.get("email")) != more.get("email"):
        more.pop("email_verified", None)  # It speaks of another address.
    return more | claims


class _Session(OAuth2Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not is_safe_address(str(request.url)):
            raise Refused(f"The provider leads to {_host(request.url)} without HTTPS.")
        if isinstance(self.verify, str):
            options["verify"] = self.verify  # Or else REQUESTS_CA_BUNDLE would outrank the admin's certificate.
        return super().send(request, **options)


class _Client(DjangoOAuth2App):
    client_cls = _Session


@contextmanager
def _client(provider: Provider, fresh: bool = False) -> Iterator[Any]:
    with _faults_explained(), tempfile.NamedTemporaryFile("w") as authorities:
        authorities.write(provider.ca_certificate)
        authorities.flush()
        secret = unseal(provider.client_secret).decode() if provider.client_secret else None
        options = {
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
            "verify": authorities.name if provider.ca_certificate else True,
        }
        description = _description(provider, options, fresh)
        methods = description.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        method = "client_secret_basic" if "client_secret_basic" in methods else "client_secret_post"
        options["token_endpoint_auth_method"] = method if secret else "none"
        client = _Client(
            DjangoIntegration("oidc"), "oidc", client_id=provider.client_id, client_secret=secret, client_kwargs=options
        )
        client.server_metadata.update(description)
        yield client


def _description(provider: Provider, options: dict[str, Any], fresh: bool) -> dict[str, Any]:
    """Kept for some minutes, as anyone can start a sign-in. The provider's keys are fetched anew each time."""
    key = (provider.issuer, provider.ca_certificate)
    with _descriptions_lock:
        if not fresh and (known := _descriptions.get(key)):
            return known
    with _Session(**options) as session:
        url = f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration"
        answer = session.request("GET", url, withhold_token=True)
        answer.raise_for_status()
        description = dict(answer.json())
    if description.get("issuer") != provider.issuer:
        named = str(description.get("issuer"))[:500]
        raise Refused(f'The provider calls its issuer "{named}". The setting must be exactly that.')
    for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
        if not is_safe_address(str(description.get(name))):
            raise Refused(f"The provider's {name} is missing, or does not use HTTPS.")
    with _descriptions_lock:
        _descriptions[key] = description
    return description


@contextmanager
def _faults_explained() -> Iterator[None]:
    try:
        yield
    except WrongKey as error:
        raise Refused(f"The client secret cannot be read. {error} Or enter the secret again.") from None
    except requests.exceptions.SSLError:
        raise Refused("The provider's certificate is not trusted. Give its authority as the CA certificate.") from None
    except (requests.ConnectionError, requests.Timeout) as error:
        host = _host(error.request.url) if error.request else "The provider"
        raise Refused(f"{host} cannot be reached from this server, or did not answer in time.") from None
    except requests.HTTPError as error:
        answer = cast(requests.Response, error.response)
        raise Refused(f"The provider answered {answer.status_code} at {answer.url.partition('?')[0]}.") from None
    except (AuthlibBaseError, JoseError) as error:
        said = ": ".join(str(part)[:200] for part in (error.error, error.description) if part)
        hint = " Check the client's id and secret." if error.error == "invalid_client" else ""
        raise Refused(f"The provider refused, or its answer does not hold ({said}).{hint}") from None
    except (requests.RequestException, ValueError, TypeError, KeyError):
        raise Refused("The provider's answer is not what OpenID Connect prescribes. Check the issuer.") from None


def _host(url: object) -> str:
    return str(urlsplit(str(url)).hostname)
