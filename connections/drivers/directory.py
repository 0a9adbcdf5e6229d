"""Talking to an LDAP server. ldap3 trusts any certificate and hides incomplete answers unless told otherwise."""

import re
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote

import ldap3
from ldap3.core.exceptions import LDAPException, LDAPInvalidFilterError

from connections.drivers.causes import LOST, failure_to_connect, quoted
from connections.drivers.ldap_causes import LIMITS, NO_BASE, LimitError, advice_on
from connections.errors import AccessError
from connections.settings.ldap import LdapSearch, LdapServer, LdapSettings

Attributes = dict[str, list[bytes]]

_EVERYTHING = "(objectClass=*)"
_PAGING = "1.2.840.113556.1.4.319"
_OPEN_RANGE = re.compile(r"(.+);range=([0-9]{1,10})-([0-9]{1,10})")


class _VerifiedTls(ldap3.Tls):  # type: ignore[misc]
    """Leaves the checks to the standard library, as ldap3's own check of the name differs by Python version."""

    def __init__(self, authority: str) -> None:
        super().__init__(validate=ssl.CERT_REQUIRED)
        try:
            self._context = ssl.create_default_context(cadata=authority.strip() or None)
        except (ssl.SSLError, TypeError, ValueError):
            raise AccessError("`ca_certificate` is no certificate. Paste it with its BEGIN and END lines.") from None
        # Admins have the certificate of the authority that issued the server's, which is seldom a root.
        self._context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN

    def wrap_socket(self, connection: Any, do_handshake: bool = True) -> None:
        connection.socket = self._context.wrap_socket(connection.socket, server_hostname=connection.server.host)


class Directory:
    """A server that has accepted the login."""

    def __init__(self, settings: LdapSettings, server: LdapServer) -> None:
        self._settings = settings
        self._base = server.base_dn
        self.references: dict[str, str] = {}
        """The parts of the tree that the searches were told are elsewhere: each one's URL by its DN."""
        address = ldap3.Server(
            server.host,
            server.port,
            use_ssl=settings.security == "ldaps",
            tls=_VerifiedTls(settings.ca_certificate),
            get_info=ldap3.NONE,
            connect_timeout=settings.connect_timeout,
            allowed_referral_hosts=[],
        )
        self._connection = ldap3.Connection(
            address,
            settings.login or None,
            # As text, the password would be normalised, and no longer be the one that the server has.
            settings.password.encode() if settings.login else None,
            auto_referrals=False,
            auto_range=False,
            check_names=False,
            read_only=True,
            return_empty_attributes=False,
            receive_timeout=settings.connect_timeout,
        )

    def sign_in(self) -> None:
        settings, connection = self._settings, self._connection
        if settings.login and not settings.password:
            raise AccessError("There is a login but no password. Give the password.")
        try:
            connection.open(read_server_info=False)
            if settings.security == "starttls" and not connection.start_tls(read_server_info=False):
                raise AccessError("TLS could not be started. Check that the server offers StartTLS.")
            connection.bind(read_server_info=False)
        except (LDAPException, OSError) as error:
            raise failure_to_connect(connection.last_error or error, settings.password) from None
        self._check_result(self._base)
        connection.socket.settimeout(settings.timeout)

    @property
    def socket(self) -> socket.socket:
        """For requests that do not go through ldap3. None may be unanswered when another method is called."""
        connected: socket.socket = self._connection.socket
        return connected

    def check_base(self) -> None:
        if not self._search(self._base, _EVERYTHING, ldap3.BASE, [ldap3.NO_ATTRIBUTES]):
            raise AccessError(NO_BASE.format(base=self._base))

    def naming_contexts(self) -> list[str]:
        """The tops of its trees. Of Active Directory's, only the domain."""
        found = dict(self._search("", _EVERYTHING, ldap3.BASE, ["defaultNamingContext", "namingContexts"])).get("", {})
        return [dn.decode() for dn in found.get("defaultnamingcontext") or found.get("namingcontexts", []) if dn]

    def entries(self, search: LdapSearch, page_size: int, base: str = "") -> Iterator[tuple[str, Attributes]]:
        """Every entry that the search finds, with its attributes named in lower case."""
        wanted, cookie = search.attributes or [ldap3.ALL_ATTRIBUTES], None
        while True:
            page = self._search(
                base or self._base, search.filter, ldap3.SUBTREE, wanted, paged_size=page_size, paged_cookie=cookie
            )
            control = (self._connection.result.get("controls") or {}).get(_PAGING)
            if cookie and not control:
                raise AccessError("The server stopped paging before the end, so entries may be missing. Run again.")
            for dn, attributes in page:
                yield dn, self.with_all_ranges(dn, attributes)
            if not (cookie := control and control["value"]["cookie"]):
                return

    def close(self) -> None:
        with suppress(LDAPException, OSError):
            self._connection.unbind()
        if self._connection.socket:
            self._connection.socket.close()

    def with_all_ranges(self, dn: str, attributes: Attributes) -> Attributes:
        """Asks for the rest of each list that Active Directory cut short. `merge_ranges` notices any gap."""
        pending = [name for name in attributes if ";range=" in name]
        while pending:
            if part := _OPEN_RANGE.fullmatch(pending.pop()):
                rest = f"{part[1]};range={int(part[3]) + 1}-*"
                for _, more in self._search(dn, _EVERYTHING, ldap3.BASE, [rest]):
                    pending.extend(more.keys() - attributes.keys())
                    attributes |= more
        return attributes

    def _search(
        self, base: str, condition: str, scope: str, attributes: Sequence[str], **paging: object
    ) -> list[tuple[str, Attributes]]:
        try:
            self._connection.search(base, condition, scope, ldap3.DEREF_NEVER, list(attributes), **paging)
        except LDAPInvalidFilterError:
            raise AccessError(f"{condition} is not an LDAP filter such as (objectClass=person). Correct it.") from None
        except (LDAPException, OSError) as error:
            late = f"The server did not answer within {self._settings.timeout} s. Check it, or raise `timeout`."
            cause = late if "timed out" in str(error) else LOST
            raise AccessError(cause, quoted(error, self._settings.password)) from None
        self._check_result(base)
        for found in self._connection.response:
            if found["type"] == "searchResRef":
                # Its URLs are copies of one part. Without a DN, it stands for the base itself.
                url = found["uri"][0]
                self.references[unquote(url.partition("//")[2].partition("/")[2].partition("?")[0]) or base] = url
        return [
            (entry["dn"], {name.lower(): values or [] for name, values in entry["raw_attributes"].items()})
            for entry in self._connection.response
            if entry["type"] == "searchResEntry"
        ]

    def _check_result(self, base: str) -> None:
        result = self._connection.result
        if code := result["result"]:
            message = result["message"].replace("\0", "")
            said = quoted(f"{code} {result['description']} {message}", self._settings.password)
            if code not in LIMITS:
                raise AccessError(advice_on(code, message, base), said)
            limit = LimitError(LIMITS[code], said)
            limit.names = [entry["dn"] for entry in self._connection.response or () if "dn" in entry]
            raise limit


@contextmanager
def signed_in(settings: LdapSettings, server: LdapServer, *, to_base: bool = True) -> Iterator[Directory]:
    directory = Directory(settings, server)
    try:
        directory.sign_in()
        if to_base:
            directory.check_base()
        yield directory
    except AccessError as error:
        raise AccessError(f"{server.host}: {error.advice}", error.details) from None
    finally:
        directory.close()
