import pytest

from connections.drivers.directory import Directory
from connections.errors import AccessError
from tests.connections.support import access, ldap_settings, people, read, write
from tests.programs import free_port
from tests.servers import Slapd, certificate, silent_server

BASE = Slapd.BASE
MORE = f"""dn: ou=south,{BASE}
objectClass: organizationalUnit
ou: south

dn: cn=Zoe,ou=south,{BASE}
objectClass: inetOrgPerson
cn: Zoe
sn: Z
mail: z@example.com
mail: zoe@example.com
description: 2024-01-31
jpegPhoto:: /9j/AA==

dn: ou=elsewhere,{BASE}
objectClass: referral
objectClass: extensibleObject
ou: elsewhere
ref: ldap://127.0.0.1:1/ou=elsewhere,{BASE}

dn: cn=cut,{BASE}
objectClass: device
cn: cut
description;range=0-1: a
description;range=0-1: b
"""


@pytest.fixture(scope="module")
def slapd():
    with Slapd(people(25) + MORE) as server:
        yield server


def directory(slapd, *steps, **settings):
    return access("ldap", *steps, **ldap_settings(slapd, **settings))


@pytest.mark.parametrize("security", ["ldaps", "starttls", "none"])
def test_every_page_is_read(slapd, security):
    port = slapd.tls_port if security == "ldaps" else slapd.port
    assert len(read(directory(slapd, port=port, security=security, page_size=4), "C_people")) == 26


def test_entries_look_like_those_of_an_ldif_file(slapd):
    assert read(directory(slapd, base_dn=f"ou=south,{BASE}"), "C_people") == [
        {
            "dn": f"cn=Zoe,ou=south,{BASE}",
            "objectclass": ["inetOrgPerson"],
            "cn": ["Zoe"],
            "sn": ["Z"],
            "mail": ["z@example.com", "zoe@example.com"],
            "description": ["2024-01-31"],
            "jpegphoto": ["/9j/AA=="],
        }
    ]


def test_passwords_are_left_out_unless_declared(slapd):
    assert not any("userpassword" in entry for entry in read(directory(slapd), "C_people"))
    assert any("userpassword" in entry for entry in read(directory(slapd), "C_people", declared=["userPassword"]))


def test_several_servers_give_each_entry_once(slapd):
    with Slapd(people(30)) as second:
        servers = [*ldap_settings(slapd)["servers"], *ldap_settings(second)["servers"]]
        both = directory(slapd, servers=servers, ca_certificate=slapd.certificate + second.certificate)
        assert len(read(both, "C_people")) == 31
        second.stop()
        with pytest.raises(AccessError, match="refused the connection"):
            read(both, "C_people")


def test_the_rest_of_a_ranged_attribute_is_fetched(slapd, monkeypatch):
    # slapd cannot store a closing range, so the later parts are answered here as Active Directory would.
    parts = {"description;range=2-*": {"description;range=2-2": [b"c"]}, "description;range=3-*": None}
    search = Directory._search

    def with_ranges(self, base, condition, scope, attributes, **paging):
        if attributes[0] in parts:
            return [(base, parts[attributes[0]] or {attributes[0]: [b"d"]})]
        return search(self, base, condition, scope, attributes, **paging)

    monkeypatch.setattr(Directory, "_search", with_ranges)
    [group] = read(directory(slapd, tables=[{"name": "g", "filter": "(cn=cut)"}]), "C_g")
    assert group["description"] == ["a", "b", "c", "d"]


def test_a_range_with_no_end_fails(slapd):
    with pytest.raises(AccessError, match=r"cn=cut.*incomplete"):
        read(directory(slapd, tables=[{"name": "g", "filter": "(cn=cut)"}]), "C_g")


def test_transformations_work_on_lists_and_in_any_letter_case(slapd):
    steps = [
        {"type": "TransformDate", "column": "Description", "added_days": 1},
        {"type": "TransformDate", "column": "absent", "added_days": 1},
        {"type": "WhereValue", "column": "Mail", "operator": "StartsWith", "value": "zoe@"},
        {"type": "ConcatColumns", "column": "all", "input_columns": ["sn", "mail"], "separator": " "},
    ]
    [zoe] = read(directory(slapd, *steps), "C_people")
    assert (zoe["description"], zoe["all"]) == (["2024-02-01"], "Z z@example.com zoe@example.com")


def test_the_test_names_the_cause(slapd):
    by_name = [{"host": "localhost", "port": slapd.tls_port, "base_dn": BASE}]
    with silent_server() as silent:
        causes = [
            ({"port": free_port()}, "refused the connection"),
            ({"port": silent, "connect_timeout": 1}, "did not answer in time"),
            ({"password": "wrong-Pa55"}, "refused the login or password"),
            ({"password": ""}, "no password"),
            ({"login": ""}, "cannot see it|may not read"),
            ({"ca_certificate": ""}, "certificate is not trusted"),
            ({"ca_certificate": certificate()[0]}, "certificate is not trusted"),
            ({"ca_certificate": "", "security": "starttls", "port": slapd.port}, "certificate is not trusted"),
            ({"ca_certificate": "junk"}, "is no certificate"),
            ({"servers": by_name}, "for another name"),
            ({"port": slapd.port}, "TLS could not be started"),
            ({"base_dn": "dc=example,dc=org"}, "does not exist"),
            ({"base_dn": f"ou=elsewhere,{BASE}"}, "referrals are not followed"),
            ({"tables": [{"name": "x", "filter": "objectClass"}]}, "is not an LDAP filter"),
        ]
        for settings, cause in causes:
            [message] = [finding.message for finding in directory(slapd, **settings).test() if not finding.good]
            assert any(part in message for part in cause.split("|")), message
            assert "Pa55" not in message


def test_a_directory_cannot_be_written(slapd):
    with pytest.raises(AccessError, match="cannot write to LDAP"):
        write(directory(slapd), "C_people", "delete", "id", ("1",))
