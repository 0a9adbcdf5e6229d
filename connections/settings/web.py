"""How a web server is reached and signed in to, which the HTTP and SCIM packages share."""

import re
from typing import Annotated, ClassVar, Literal
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Secret
from connections.settings.fields import Certificate, Seconds

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_SECRET_NAME = re.compile(
    r"authorization|cookie|api[-_]?key|secret|password|(?:auth|access|api|private)[-_]?token", re.I
)
_OWN_HEADERS = ("host", "content-length", "transfer-encoding", "accept-encoding", "range")


def _web_address(text: str) -> str:
    text = text.strip()
    try:
        parts = urlsplit(text)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not is_whole or re.search(r"[\s\\#]", text) or not text.isprintable():
        raise ValueError("Give a whole address that starts with https:// or http://, with no space and no #.")
    if "@" in parts.netloc:
        raise ValueError("This holds a login, and the setting is not kept secret. Give the login in its own setting.")
    return text


def _header_name(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise ValueError("A header's name has letters, digits and dashes, with no space and no colon.")
    if name.lower() in _OWN_HEADERS:
        raise ValueError(f"{name} cannot be set.")
    return name


def _plain_headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if _SECRET_NAME.search(_header_name(name)):
            raise ValueError(
                f"{name} holds a secret, and this setting is not kept secret. Sign in by a header instead."
            )
        if not (value.isascii() and value.isprintable()):
            raise ValueError(f"The value of {name} must be one line of ASCII characters.")
    return headers


def _below_base(path: str) -> str:
    path = path.strip()
    steps = unquote(path.partition("?")[0]).split("/")
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:/|//", path) or ".." in steps or re.search(r"[\\#\x00-\x1f]", path):
        raise ValueError("Give only the part below the base URL, such as users, with no server, .. or #.")
    return path


WebAddress = Annotated[str, Filled, AfterValidator(_web_address)]
PathBelowBase = Annotated[str, Filled, AfterValidator(_below_base)]
HeaderName = Annotated[str, Filled, AfterValidator(_header_name)]
PlainHeaders = Annotated[dict[str, str], AfterValidator(_plain_headers)]


class BearerToken(Declaration, title="Bearer token"):
    """A token that does not change."""

    type: Literal["bearer"]
    token: Secret = Field("", repr=False)
    """The token, without the word Bearer."""


class SecretHeader(Declaration, title="Header"):
    """An API key in a header."""

    type: Literal["header"]
    header: HeaderName = Field(examples=["X-API-Key", "Authorization"])
    """The header's name."""
    prefix: str = ""
    """A word that stands before the key, such as SSWS for Okta."""
    key: Secret = Field("", repr=False)
    """The API key."""


class BasicLogin(Declaration, title="Login and password"):
    """HTTP Basic authentication."""

    type: Literal["basic"]
    login: Annotated[str, Filled]
    """The user's name."""
    password: Secret = Field("", repr=False)
    """The password of the login."""


class OAuthClient(Declaration):
    token_url: WebAddress
    """Where tokens are issued. It may be on another server than the base URL."""
    client_id: Annotated[str, Filled]
    """The ID under which this client is registered."""
    scope: str = ""
    """The scopes to ask for, with spaces between them."""
    parameters: dict[str, str] = {}
    """More fields for the token request, such as audience or resource. They are not kept secret."""

    @field_validator("parameters")
    @classmethod
    def _hold_no_secret(cls, parameters: dict[str, str]) -> dict[str, str]:
        if secret := next(filter(_SECRET_NAME.search, parameters), None):
            raise ValueError(f"{secret} holds a secret, and this setting is not kept secret. Remove it.")
        return parameters


class OAuthSecret(OAuthClient, title="OAuth 2 with a secret"):
    """Client credentials. The token is renewed when it ends, also in mid-read."""

    type: Literal["oauth_secret"]
    client_secret: Secret = Field("", repr=False)
    """The client's secret."""
    send_secret_in: Literal["header", "body"] = "header"
    """Where the token server expects it: in a Basic header, or among the request's fields."""


class OAuthAssertion(OAuthClient, title="OAuth 2 with a signed assertion"):
    """Client credentials, proved by a JWT that a private key signs. The token is renewed when it ends."""

    type: Literal["oauth_assertion"]
    private_key: Secret = Field("", repr=False)
    """The key, as PEM text without a passphrase."""
    algorithm: Literal["RS256", "PS256", "ES256", "ES384"] = "RS256"
    """RS256 and PS256 take an RSA key, and the others an elliptic-curve key."""
    key_id: str = ""
    """The ID under which the server knows the key, if it goes by one, as Okta does."""
    certificate: Certificate = ""
    """The key's certificate as PEM text, if the server goes by its thumbprint, as Entra ID does."""
    audience: str = ""
    """Whom the assertion is for. If empty, the token URL."""


class ClientCertificate(Declaration):
    """It is shown in the TLS handshake, alone or together with a sign-in."""

    certificate: Annotated[Certificate, Filled]
    """The certificate as PEM text, followed by any intermediate ones."""
    private_key: Secret = Field("", repr=False)
    """Its key, as PEM text without a passphrase."""


class Proxy(Declaration):
    """All requests go through it, also those for tokens."""

    url: WebAddress
    """Such as http://proxy.example.com:3128."""
    login: str = ""
    """If the proxy asks for one."""
    password: Secret = Field("", repr=False)
    """The password of the login."""


SignIn = Annotated[BearerToken | SecretHeader | BasicLogin | OAuthSecret | OAuthAssertion, Field(discriminator="type")]


class WebSettings(Declaration):
    base_url: WebAddress
    """Such as https://api.example.com/v1. Links and redirects are followed only to this scheme, host and port."""
    headers: PlainHeaders = {}
    """Sent with every request, such as an API's version. They are not kept secret."""
    sign_in: SignIn | None = Field(None, title="Sign-in")
    """If there is none, requests are anonymous."""
    client_certificate: ClientCertificate | None = None
    """For a server that asks for one."""
    ca_certificate: Certificate = Field("", title="CA certificate")
    """The authorities that issued the servers' certificates, as PEM text. If empty, the system's count."""
    proxy: Proxy | None = None
    """If there is none, servers are reached directly, whatever the environment's variables say."""
    requests_at_once: Annotated[int, Field(ge=1, le=32)] = 4
    """The most requests that one read has open, where it makes one for each record."""
    retries: Annotated[int, Field(ge=0, le=20)] = 5
    """How often a request is repeated after status 429 or a passing fault."""
    longest_wait: Seconds = 300
    """Seconds to wait at most before a retry. If the server asks for longer, the run fails."""
    connect_timeout: Seconds = 10
    """Seconds to wait for the server to accept a connection."""
    timeout: Seconds = 120
    """Seconds to wait while the server sends nothing."""

    tabs: ClassVar = {
        "Server": ["base_url", "headers"],
        "Sign-in": ["sign_in", "client_certificate"],
        "Tables": [],
        "Network": ["ca_certificate", "proxy"],
        "Limits": ["requests_at_once", "retries", "longest_wait", "connect_timeout", "timeout"],
    }

    @field_validator("base_url")
    @classmethod
    def _has_no_query(cls, url: str) -> str:
        if "?" in url:
            raise ValueError("Leave out the ? and what follows it. A table has its own query.")
        return url

    def lacks_tls(self) -> bool:
        urls = (self.base_url, getattr(self.sign_in, "token_url", ""))
        return any(url.lower().startswith("http:") for url in urls)
