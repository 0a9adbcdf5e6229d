"""LDIF change records, as the real ldapmodify takes them."""

from datetime import datetime

import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import Bench, chain

ODD = [" lead", "trail ", ":colon", "<file:///x", "Zoë", "x\n\ndn: cn=other\nchangetype: delete", "#hash", "x" * 300]


@pytest.fixture
def changes(tmp_path):
    def written(rows, change, source=None, **settings):
        target = {"id": "out", "type": "file_target", "path": "out.ldif", "change": change, **settings}
        bench = Bench(tmp_path)
        line = chain(bench.source(rows, trim=False, **(source or {})), target, time_zone="Europe/Paris")
        return bench.run(line).files["out.ldif"].decode("ascii")

    return written


def columns(*names):
    return [{"attribute": name} for name in names]


def test_each_kind_of_change(site, changes):
    def apply(*arguments, **settings):
        site.server.tool("ldapmodify", given=changes(*arguments, **settings))

    named, many = f"cn={{dataset.cn}},{site.people}", site.multivalued
    jo = {"cn": "Doe, Zoë+1", "sn": "Doe", "objectClass": site.person_class, "title": "Clerk", many: ["1", "2", "1"]}
    dn = f"cn=Doe\\, Zoë\\+1,{site.people}"
    apply([jo], "create", dn=named)
    apply([{"dn": dn, "title": "", "sn": "Roe"}], "set")
    edits = [("add", "3"), ("remove", "1"), ("remove", "")]
    apply([{"dn": dn, "do": do, many: value} for do, value in edits], "{dataset.do}", columns=columns(many))
    entry = site.entry(dn)
    assert (entry["sn"], entry[many.lower()], "title" in entry) == (["Roe"], ["2", "3"], False)
    apply([{"dn": dn, "name": "Al"}], "move", new_dn=f"cn={{dataset.name}},{site.leavers}")
    assert site.entry(f"cn=Al,{site.leavers}")["cn"] == ["Al"]
    apply([{"dn": f"cn=Al,{site.leavers}", "not_an_ldap_name": "x"}], "delete")
    assert len(site.state()) == 4


def test_values_stay_values(openldap, changes):
    jo = openldap.person("Jo")
    rows = [{"dn": jo, "description": value} for value in ODD]
    openldap.server.tool("ldapmodify", given=changes(rows, "add"))
    assert openldap.entry(jo)["description"] == sorted(ODD)
    openldap.server.tool("ldapmodify", given=changes([{"dn": jo, "description": ""}], "remove"))
    assert openldap.entry(jo)["description"] == sorted(ODD)


def test_dates_flags_numbers_and_bytes_are_spelt_as_directories_want_them(changes):
    row = {"dn": "cn=a", "day": datetime(2024, 4, 3, 8, 30), "on": True, "n": 514, "jpegPhoto": "/9j/AA=="}
    values = [line for line in changes([row], "set").splitlines()[4:] if line != "-" and "replace" not in line]
    assert values == ["day: 20240403063000.0Z", "on: TRUE", "n: 514", "jpegPhoto:: /9j/AA=="]


@pytest.mark.parametrize(
    ("row", "change", "settings", "message"),
    [
        ({"dn": "cn=a"}, "", {}, "Say what each record does"),
        ({"dn": "cn=a"}, "modify", {}, "is not one of create, set"),
        ({"dn": "cn=a", "do": "x"}, "{dataset.do}", {}, 'row 1: The change "x"'),
        ({"id": "a"}, "delete", {}, 'no attribute "dn"'),
        ({"dn": "nonsense"}, "delete", {}, "not a distinguished name"),
        ({"id": "", "x": "1"}, "delete", {"dn": "cn={dataset.id},dc=x"}, "gives no DN"),
        ({"dn": "cn=a", "cn": "a"}, "create", {}, "needs an objectClass"),
        ({"dn": "cn=a", "first name": "a"}, "set", {}, "cannot be the name"),
        ({"dn": "cn=a"}, "move", {}, "which DN the entry gets"),
    ],
)
def test_refusals(changes, row, change, settings, message):
    with pytest.raises(LineError, match=message):
        changes([row], change, **settings)


def test_a_value_that_could_not_be_read_clears_no_attribute(changes):
    with pytest.raises(LineError, match="conversion or script error"):
        changes(
            "dn;uidNumber\ncn=a;x\n", "set", {"separator": ";", "attributes": [{"name": "uidNumber", "type": "Number"}]}
        )
