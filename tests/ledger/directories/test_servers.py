"""The starter lines for directories, on Samba and on OpenLDAP."""

import pytest

from tests.connections.support import ldap_settings
from tests.ledger.directories.support import accounts, logins_in, new_or_deleted, night, on_connection, published
from tests.ledger.support import rows_of, run
from tests.servers import Slapd, WritableSlapd

pytestmark = pytest.mark.usefixtures("db", "home")

BASE = Slapd.BASE


def user(dn, login, control=544):
    return f"dn: {dn}\nobjectClass: user\nsAMAccountName: {login}\nuserAccountControl: {control}\n\n"


def change(dn, *steps):
    return f"dn: {dn}\nchangetype: modify\n" + "".join(f"{how}: {name}\n{name}: {to}\n-\n" for how, name, to in steps)


def test_a_domain_controller_and_its_export_give_the_same_admins_also_after_a_move(samba):
    unit, elsewhere, admins = samba.new_unit(), samba.new_unit(), f"CN=Domain Admins,CN=Users,{samba.BASE}"
    ann, bob, team = rf"CN=Quill\, Ann,{unit}", f"CN=Bob,{unit}", f"CN=Starter team,{unit}"
    samba.change(
        user(ann, "starter-ann", 546)
        + user(bob, "starter-bob")
        + f"dn: CN=PC,{unit}\nobjectClass: computer\nsAMAccountName: starter-pc$\nuserAccountControl: 4128\n\n"
        + f"dn: {team}\nobjectClass: group\nmember: {ann}\n\n"
        + change(admins, ("add", "member", team), ("add", "member", bob))
    )
    samba.change(change(bob, ("replace", "primaryGroupID", 512)))
    assert "CN=Bob," not in samba.tool("ldapsearch", "-b", admins, "member")
    line = on_connection("active-directory", samba.settings())

    night(line)
    assert {"Administrator", "starter-ann", "starter-bob"} <= set(logins_in("Domain Admins"))
    found = accounts("kind", "disabled")
    assert [found[f"starter-{name}"] for name in ("ann", "bob", "pc$")] == [
        ("user", True),
        ("user", False),
        ("computer", False),
    ]
    assert rows_of("FROM unmatched_references WHERE concept = 'membership'") == []

    samba.change(f"dn: {ann}\nchangetype: modrdn\nnewrdn: CN=Ann Reed\ndeleteoldrdn: 1\nnewsuperior: {elsewhere}\n")
    moved = night(line)
    assert new_or_deleted(moved) == {}
    assert moved.summary()["changes"]["ledger/account"]["changed"] == 1

    from_file = night(published("active-directory-ldif"), samba.tool("ldapsearch", "-b", samba.BASE))
    assert [found["changed"] for found in from_file.summary()["changes"].values()] == [0, 0, 0]
    assert new_or_deleted(from_file) == {}


def entry(rdn, classes, **attributes):
    values = {"objectClass": classes.split(), rdn.partition("=")[0]: rdn.partition("=")[2], **attributes}
    pairs = ((name, value) for name, given in values.items() for value in (given if type(given) is list else [given]))
    return f"dn: {rdn},{BASE}\n" + "".join(f"{name}: {value}\n" for name, value in pairs) + "\n"


def person(login, group=100, **attributes):
    unix = {"uidNumber": 1000, "gidNumber": group, "homeDirectory": "/"}
    return entry(f"uid={login}", "inetOrgPerson posixAccount shadowAccount", cn=login, sn=login, **unix, **attributes)


@pytest.fixture
def slapd():
    entries = (
        person("ann", mail=["z@example.com", "a@example.com"], pwdLastSuccess="20250101120000Z")
        + person("bob", pwdAccountLockedTime="000001010000Z")
        + person("cy", group=200, pwdAccountLockedTime="20250101120000Z", shadowExpire=-1)
        + person("di", shadowExpire=1)
        + entry("cn=unique", "groupOfUniqueNames", uniqueMember=f"uid=bob,{BASE}#'0101'B")
        + entry("cn=names", "groupOfNames", member=[f"UID=Ann, {BASE}", f"cn=unique,{BASE}"])
        + entry("cn=empty", "groupOfNames", member="")
        + entry("cn=unix", "posixGroup", gidNumber=200, memberUid=["di", "nobody"])
    )
    with WritableSlapd(entries) as server:
        yield server


def test_a_directory_gives_its_three_kinds_of_group_and_its_locks(slapd):
    night(on_connection("ldap", ldap_settings(slapd)))

    groups = {name: logins_in(name) for name in ("names", "unique", "empty", "unix")}
    assert groups == {"names": ["ann", "bob"], "unique": ["bob"], "empty": [], "unix": ["cy", "di"]}
    assert accounts("disabled") == {"reader": False, "ann": False, "bob": True, "cy": False, "di": True}
    assert accounts("mail", "year(last_login)", "length(id)")["ann"] == ("a@example.com", 2025, 36)
    assert rows_of("SELECT key FROM unmatched_references") == [("nobody",)]


def test_a_search_that_the_server_cuts_short_deletes_nobody(slapd):
    line = on_connection("ldap", ldap_settings(slapd))
    night(line)
    slapd.stop()
    slapd.size_limit = 4
    slapd.start()

    assert run(line, {}).status == "failed"
    assert len(accounts("id")) == 5
