"""The entries of a directory that hold others, from which a base DN or a subtree is picked."""

from connections.choices import Choice, Choices
from connections.drivers.directory import Directory, signed_in
from connections.drivers.ldap_causes import LimitError
from connections.settings.ldap import LdapSearch, LdapSettings

MAX_CONTAINERS = 5_000
_CLASSES = "organizationalUnit organization container builtinDomain nsContainer domain dcObject country locality"
_HIDDEN = "showinadvancedviewonly"
"""Active Directory marks its own containers with this."""
_FILTER = "".join(f"(objectClass={name})" for name in _CLASSES.split())
_SEARCH = LdapSearch(name="containers", filter=f"(|{_FILTER})", attributes=[_HIDDEN])


def containers(settings: LdapSettings, *, below_bases: bool) -> Choices:
    """Each comes after the one that holds it."""
    names, whole = set[str](), True
    for server in settings.servers:
        with signed_in(settings, server, to_base=below_bases) as directory:
            tops = [server.base_dn] if below_bases else directory.naming_contexts()
            found, are_all = _names(directory, tops, settings.page_size)
        names, whole = names | found, whole and are_all
    return Choices([Choice(dn, dn) for dn in sorted(names, key=lambda dn: dn.lower().split(",")[::-1])], whole)


def _names(directory: Directory, tops: list[str], page_size: int) -> tuple[set[str], bool]:
    names, whole = set(tops), True
    for top in tops:
        try:
            for dn, attributes in directory.entries(_SEARCH, page_size, top):
                if len(names) >= MAX_CONTAINERS:
                    return names, False
                if attributes.get(_HIDDEN) != [b"TRUE"]:
                    names.add(dn)
        except LimitError as limit:
            names.update(limit.names)
            whole = False
    return names, whole
