"""The settings of an LDAP connection."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, Secret
from connections.formats.dn import normal_dn
from connections.settings.fields import HOST, Certificate, Seconds, refuse_repeats


class LdapServer(Declaration, title="Server"):
    """A server, and the part of its tree to read."""

    host: Annotated[str, Filled]
    """Its name as its certificate has it, such as dc1.example.com."""
    port: Annotated[int, Field(ge=1, le=65_535)] | None = None
    """If empty, 636 for LDAPS and otherwise 389."""
    base_dn: Annotated[str, Filled] = Field(title="Base DN")
    """This entry and all below it are searched, such as dc=example,dc=com."""

    @field_validator("host")
    @classmethod
    def _is_host(cls, host: str) -> str:
        if not HOST.fullmatch(host):
            raise ValueError("Give only the server's name or address, with no ldap:// and no port.")
        return host

    @field_validator("base_dn")
    @classmethod
    def _is_dn(cls, base_dn: str) -> str:
        normal_dn(base_dn)
        return base_dn


class LdapSearch(Declaration, title="Table"):
    """The entries that lines read under one name."""

    name: Identifier
    """Lines know it as the connection's identifier, an underscore and this name."""
    filter: Annotated[str, Filled] = "(objectClass=*)"
    """An LDAP filter, such as (objectClass=person)."""
    attributes: list[str] = []
    """The attributes to ask for. If empty, all but the operational ones; * stands for those too."""


class LdapSettings(Declaration):
    servers: Annotated[list[LdapServer], Field(min_length=1)]
    """Every server is read, one after another. If one fails, the run does."""
    login: str = ""
    """A DN, or user@domain for Active Directory. If empty, the directory is read anonymously."""
    password: Secret = Field("", repr=False)
    """The password of the login."""
    security: Literal["ldaps", "starttls", "none"] = "ldaps"
    """How the connection is encrypted. With none, the password crosses the network in the clear."""
    ca_certificate: Certificate = Field("", title="CA certificate")
    """The authority that issued the servers' certificates, or its root, as PEM text. If empty, the system's count."""
    tables: list[LdapSearch] = [LdapSearch(name="entries")]
    """Each is a search on every server."""
    references: Literal["ignore", "fail"] = "ignore"
    """What to do when a server says that a part of its tree is on another: note it on the run and go on, or fail."""
    page_size: Annotated[int, Field(ge=1, le=10_000)] = 500
    """How many entries to ask for at a time."""
    connect_timeout: Seconds = 10
    """Seconds to wait for a server to accept a connection and the password."""
    timeout: Seconds = 120
    """Seconds to wait for each answer of a search."""

    tabs: ClassVar = {
        "Servers": ["servers", "references"],
        "Sign-in": ["login", "password", "security", "ca_certificate"],
        "Tables": ["tables"],
        "Limits": ["page_size", "connect_timeout", "timeout"],
    }

    @field_validator("tables")
    @classmethod
    def _names_differ(cls, tables: list[LdapSearch]) -> list[LdapSearch]:
        refuse_repeats(table.name for table in tables)
        return tables
