"""What **Test connection** can tell of a connection that allows changes. It writes nothing."""

from contextlib import closing

from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.finding import NotFound, Reference, Servers
from connections.drivers.ldap_writing.pipeline import together
from connections.drivers.ldap_writing.protection import Protection
from connections.drivers.ldap_writing.server import Server, Unreadable
from connections.errors import AccessError
from connections.settings.ldap_bounds import LdapBounds

_LOCKED_TIME = "pwdaccountlockedtime"


def readiness(settings: LdapBounds) -> str:
    with closing(Servers(settings)) as servers:
        for subtree in servers.find(map(Reference, settings.allowed_subtrees), ()).values():
            if isinstance(subtree, NotFound):
                raise AccessError(f"{subtree.reason} Correct `allowed_subtrees`.")
        for name in settings.allowed_attributes:
            if not any(server.schema.knows(name) for server in servers.all):
                raise AccessError(f"The directory has no attribute {name}. Correct `allowed_attributes`.")
        protected = len(Protection(settings, servers))
        doubts = [_doubt_about_disabling(settings, server) for server in servers.all]
    count = "1 entry is" if protected == 1 else f"{protected:,} entries are"
    return " ".join([f"{count} protected. The login's rights to write were not tried.", *filter(None, doubts)])


def _doubt_about_disabling(settings: LdapBounds, server: Server) -> str:
    name = settings.disabled_attribute
    if server.is_active_directory or "disable" not in settings.allowed_operations:
        return ""
    if not server.schema.knows(name):
        raise AccessError(f"{server.host} has no attribute {name}. Load ppolicy there, or set `disabled_attribute`.")
    if name.lower() != _LOCKED_TIME:
        return ""
    try:
        [policies] = together([server.search(server.top, messages.equal("pwdLockout", b"TRUE"))])
    except Unreadable:
        policies = []
    if policies:
        return ""
    return f"The login sees no password policy with pwdLockout on {server.host}. Without one, {name} locks nobody out."
