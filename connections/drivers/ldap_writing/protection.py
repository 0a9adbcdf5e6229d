"""The entries that no plan may change, as the directory has them now."""

from collections.abc import Iterable

from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.finding import Servers
from connections.drivers.ldap_writing.pipeline import Dialogue, together
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.drivers.ldap_writing.server import Entry, Server, Unreadable
from connections.errors import AccessError
from connections.formats.directory import MEMBER_ATTRIBUTES
from connections.formats.dn import ancestors
from connections.settings.ldap import LdapSearch
from connections.settings.ldap_bounds import LdapBounds

_ADMINISTRATORS = "S-1-5-32-544"
_BUILT_IN_SIDS = (_ADMINISTRATORS, *(f"S-1-5-32-{number}" for number in (548, 549, 550, 551, 552)))
"""Administrators; Account, Server, Print and Backup Operators; Replicator."""
_DOMAIN_RIDS = (498, 500, 502, 512, 516, 517, 518, 519, 520, 521, 526, 527)
"""The accounts Administrator and krbtgt; Domain, Schema, Enterprise and Key Admins; the groups of domain controllers;
Cert Publishers; Group Policy Creator Owners."""
_OF_A_GROUP = (*MEMBER_ATTRIBUTES, "objectSid", "objectClass", "cn")
_LOGIN = "the connection's own login"


class Protection:
    """Raises `AccessError` if it cannot tell who is protected."""

    def __init__(self, settings: LdapBounds, servers: Servers) -> None:
        self._servers = servers
        self._page_size = settings.page_size
        self._reasons: dict[str, str] = {}
        """What each protected entry is, by its normal DN."""
        self._expanded: set[str] = set()
        try:
            for server in servers.all:
                self._protect_login(server, settings.login)
                if server.is_active_directory:
                    self._protect_administrators(server)
            self._protect_listed(settings.protected_entries)
        except Unreadable as error:
            raise AccessError(f"The protected entries cannot be read, so nothing is changed. {error}") from None
        self._holders = {above: dn for dn in self._reasons for above in ancestors(dn)}

    def __len__(self) -> int:
        return len(self._reasons)

    def why_protected(self, entry: Entry, *, with_children: bool = False) -> str:
        """Empty if it is not. `with_children` is for a move or deletion, which affects what is below the entry too."""
        if reason := self.why_place_protected(entry.dn):
            return reason
        if entry.first("adminCount") not in ("", "0"):
            return f"{entry.dn} is protected, as Active Directory marks it as administrative (adminCount)."
        if with_children and (below := self._holders.get(entry.normal)):
            return f"{entry.dn} is protected, as it holds {below}, which is {self._reasons[below]}."
        return ""

    def why_place_protected(self, dn: str) -> str:
        normal = comparable_dn(dn)
        if reason := self._reasons.get(normal):
            return f"{dn} is protected, as it is {reason}."
        for above in ancestors(normal):
            if reason := self._reasons.get(above):
                return f"{dn} is protected, as it is below {above}, which is {reason}."
        return ""

    def _protect(self, dn: str, reason: str) -> None:
        if normal := comparable_dn(dn):
            self._reasons.setdefault(normal, reason)

    def _protect_login(self, server: Server, login: str) -> None:
        kind, _, name = server.pipeline.ask(messages.who_am_i()).value.partition(":")
        for dn in [login] * ("=" in login) + [name] * (kind == "dn"):
            self._protect(dn, _LOGIN)
        if server.is_active_directory:
            [accounts] = together([_accounts_named(server, name if kind == "u" else login)])
            for account in accounts:
                self._protect(account.dn, _LOGIN)

    def _protect_administrators(self, server: Server) -> None:
        [domain] = together([server.read(server.domain, ("objectSid",))])
        if not domain or not (domain_sid := domain.first("objectSid")):
            raise Unreadable(f"The login cannot read objectSid of {server.domain}. Grant it the right.")
        sids = [*_BUILT_IN_SIDS, *(f"{domain_sid}-{rid}" for rid in _DOMAIN_RIDS)]
        # DnsAdmins has no fixed SID, and the same name in every language.
        known = [*(messages.equal("objectSid", sid.encode()) for sid in sids), _named("DnsAdmins")]
        [entries] = together([server.search(server.domain, messages.any_of(known), _OF_A_GROUP)])
        by_sid = {entry.first("objectSid"): entry for entry in entries}
        if f"{domain_sid}-512" not in by_sid or not (
            _ADMINISTRATORS in by_sid and by_sid[_ADMINISTRATORS].get("member")
        ):
            raise Unreadable(
                "The login cannot read Administrators, Domain Admins or their members. Grant it the right."
            )
        self._protect_with_members(entries, "one of Active Directory's administrative groups and accounts")
        others = [dn for dn in server.partitions if comparable_dn(dn) != comparable_dn(server.domain)]
        for dn in (f"CN=System,{server.domain}", *others):
            self._protect(dn, "a part of Active Directory's own configuration")

    def _protect_listed(self, dns: list[str]) -> None:
        entries = together(self._servers.read(dn, _OF_A_GROUP) for dn in dns)
        for dn, entry in zip(dns, entries, strict=True):
            if entry is None:
                # It may have been renamed, and would then be without protection.
                raise Unreadable(f"{dn} is not there, or the login cannot see it. Correct `protected_entries`.")
        self._protect_with_members(filter(None, entries), "one of the connection's protected entries")

    def _protect_with_members(self, entries: Iterable[Entry], reason: str) -> None:
        level = [(entry, entry.name) for entry in entries]
        for entry, _ in level:
            self._protect(entry.dn, reason)
        primary_groups: dict[Server, dict[str, str]] = {}
        while level:
            asked = []
            for entry, group in level:
                if entry.normal in self._expanded:
                    continue
                self._expanded.add(entry.normal)
                if "group" in entry.classes and (sid := entry.first("objectSid")).startswith("S-1-5-21-"):
                    primary_groups.setdefault(entry.server, {})[sid.rpartition("-")[2]] = group
                for dn in filter(None, entry.get("member") + entry.get("uniqueMember")):
                    self._protect(dn, _member_of(group))
                    asked.append((self._member(dn), group))
                for uid in entry.get("memberUid"):
                    condition = messages.equal("uid", uid.encode())
                    asked += [(each.search(each.top, condition), group) for each in self._servers.all]
            answers = together(dialogue for dialogue, _ in asked)
            level = [(member, group) for (_, group), members in zip(asked, answers, strict=True) for member in members]
            for member, group in level:
                self._protect(member.dn, _member_of(group))
        for server, groups in primary_groups.items():
            self._protect_primary_members(server, groups)

    def _member(self, dn: str) -> Dialogue[list[Entry]]:
        """One that is gone, or in another domain, has no members that plans could reach through it."""
        try:
            entry = yield from self._servers.read(dn, _OF_A_GROUP)
        except Unreadable:
            if self._servers.with_base_above(dn) and not self._servers.holder_of(dn).is_active_directory:
                raise
            return []
        return [entry] if entry else []

    def _protect_primary_members(self, server: Server, groups: dict[str, str]) -> None:
        """A group's `member` leaves out the accounts whose primary group it is. `groups` are names by RID."""
        condition = "".join(f"(primaryGroupID={rid})" for rid in groups)
        search = LdapSearch(name="members", filter=f"(|{condition})", attributes=["primaryGroupID"])
        for dn, attributes in server.directory.entries(search, self._page_size, server.domain):
            self._protect(dn, _member_of(groups[attributes["primarygroupid"][0].decode()]))


def _member_of(group: str) -> str:
    return f"a member of the protected group {group}"


def _named(account: str) -> bytes:
    return messages.equal("sAMAccountName", account.encode())


def _accounts_named(server: Server, login: str) -> Dialogue[list[Entry]]:
    """Active Directory takes a login in several forms, and tries them in this order."""
    name = login.rpartition("\\")[2]
    for condition in (
        messages.equal("userPrincipalName", login.encode()),
        _named(name if name != login else login.partition("@")[0]),
        messages.equal("displayName", login.encode()),
    ):
        if accounts := (yield from server.search(server.domain, condition)):
            return accounts
    return []
