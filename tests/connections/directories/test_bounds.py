import pytest
from pydantic import ValidationError

from connections.errors import AccessError
from connections.fulfilment import Action
from connections.packages.ldap import LdapPackage
from tests.connections.directories.site import results, wish
from tests.connections.support import access
from tests.servers import PASSWORD

MINIMAL = {"servers": [{"host": "dc1", "base_dn": "dc=x"}], "login": "cn=me,dc=x"}
ON = MINIMAL | {"allow_changes": True, "allowed_subtrees": ["ou=a,dc=x"]}


def test_changes_are_off_until_turned_on():
    with pytest.raises(AccessError, match="turned off"):
        access("ldap", **MINIMAL).check_fulfillable(Action.DISABLE)
    access("ldap", **ON).check_fulfillable(Action.DISABLE)
    with pytest.raises(AccessError, match='does not allow "delete"'):
        access("ldap", **ON).check_fulfillable(Action.DELETE)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"security": "none"}, "need TLS"),
        ({"login": ""}, "need a login"),
        ({"allowed_subtrees": []}, "at least one subtree"),
        ({"allowed_subtrees": ["dc=y"]}, "not at or below the base DN"),
        ({"allowed_subtrees": [" "]}, "Give a distinguished name"),
        ({"protected_entries": ["Domain Admins"]}, "not a distinguished name"),
        ({"allowed_attributes": ["unicodePwd"]}, "holds a password"),
        ({"allowed_attributes": ["USERPASSWORD;binary"]}, "holds a password"),
        ({"allowed_attributes": ["2.5.4.35"]}, "not the name of"),
        ({"allowed_attributes": ["*"]}, "not the name of"),
        ({"allowed_attributes": ["member"]}, "Add or remove a member"),
        ({"allowed_attributes": ["primaryGroupID"]}, "Add or remove a member"),
        ({"allowed_attributes": ["userAccountControl"]}, "Disable or enable"),
        ({"disabled_attribute": "userPassword"}, "holds a password"),
        ({"disabled_value": "x", "enabled_value": "X"}, "also the value"),
    ],
)
def test_bounds_that_are_refused(settings, words):
    with pytest.raises(ValidationError, match=words):
        LdapPackage.model_validate(ON | settings)


def test_each_bound_shows_at_planning_and_holds_when_applying(site):
    jo = site.person("Jo")
    first = site.state()
    move, title = wish("move", jo, parent=site.leavers), wish("set", jo, title="A")
    new = wish("create", f"cn=Al,{site.people}", objectClass=site.person_class, sn="Al")
    for wished, bounds, words in [
        (title, {"allow_changes": False}, "turned off"),
        (title, {"allowed_operations": ["add"]}, 'does not allow "set"'),
        (title, {"allowed_attributes": ["mail"]}, "does not allow writing title"),
        (title, {"allowed_subtrees": [site.groups]}, "allowed_subtrees"),
        (title, {"protected_entries": [jo]}, "is protected"),
        (title, {"protected_entries": [site.people]}, "as it is below"),
        (move, {"allowed_subtrees": [site.people]}, "allowed_subtrees"),
        (move, {"allowed_subtrees": [site.leavers]}, "allowed_subtrees"),
        (move, {"protected_entries": [site.leavers]}, "is protected"),
        (new, {"allowed_attributes": []}, "does not allow writing sn"),
        (new, {"allowed_subtrees": [site.groups]}, "allowed_subtrees"),
        (wish("move", site.people, rdn="ou=x"), {"protected_entries": [jo]}, "as it holds"),
        (wish("delete", site.leavers), {"allowed_subtrees": [site.leavers]}, "allowed_subtrees"),
    ]:
        [problem] = site.problems(wished, **bounds)
        [outcome] = site.apply(site.plan(wished), **bounds)
        assert words in problem
        assert (outcome.result, outcome.words.lower()) == ("refused", problem.lower())
    assert site.state() == first


def test_the_bounds_hold_against_where_the_entry_is_when_applying(site):
    jo, al = site.person("Jo"), site.person("Al")
    inner, vips = site.group("Inner"), site.group("VIPs")
    base = [site.settings()["servers"][0] | {"base_dn": site.top}]
    bounds = {"allowed_subtrees": [site.people], "protected_entries": [vips], "servers": base}
    bo = site.person("Bo")
    operations = site.plan(wish("disable", jo), wish("disable", al), wish("delete", bo), **bounds)
    site.move(jo, "cn=Jo", site.leavers)
    site.modify(vips, "add", "member", inner)
    site.modify(inner, "add", "member", al)
    site.move(bo, "cn=Bo", site.server.new_unit())
    assert results(site.apply(operations, **bounds)) == ["refused"] * 3


@pytest.mark.parametrize("name", ["userPassword", "member", "memberUid", "pwdAccountLockedTime", "2.5.4.35"])
def test_what_has_operations_of_its_own_or_is_secret_is_not_written_by_other_ways(openldap, name):
    jo = openldap.person("Jo")
    allowed = {"allowed_attributes": ["sn", "pwdAccountLockedTime"]}
    for wished in [
        wish("set", jo, **{name: "hunter2"}),
        wish("create", f"cn=Al,{openldap.people}", objectClass="person", sn="Al", **{name: "hunter2"}),
        wish("create", f"cn=Al+{name}=x,{openldap.people}", objectClass="person", sn="Al"),
        wish("move", jo, rdn=f"{name}=x"),
    ]:
        [operation] = openldap.plan(wished, **allowed)
        assert operation.problem
        assert name != "userPassword" or "hunter2" not in repr(operation)


def test_the_login_is_protected(openldap):
    server = openldap.server
    team = openldap.group("Team")
    wishes = [wish("disable", server.LOGIN), wish("add_member", team, server.LOGIN)]
    problems = openldap.problems(*wishes, allowed_subtrees=[server.BASE], login=server.LOGIN.replace("cn=", "2.5.4.3="))
    assert ["the connection's own login" in problem for problem in problems] == [True, True]


def test_the_login_is_protected_in_each_form_that_a_domain_takes(domain):
    name = f"svc{domain.tag}"
    password = f'"{PASSWORD}"'.encode("utf-16-le").decode()
    values = {"sAMAccountName": name, "userPrincipalName": f"upn{name}@corp.example.test", "unicodePwd": password}
    login = domain.person("Service", **values)
    for form in (login, f"CORP\\{name}", f"{name}@corp.example.test", values["userPrincipalName"]):
        assert "own login" in domain.problems(wish("disable", login), login=form)[0]


def test_the_members_of_a_protected_posix_group_are_protected(openldap):
    jo = openldap.person("Jo", uid=f"jo{openldap.tag}")
    wheel = openldap.group("wheel", objectClass="posixGroup", gidNumber="0", memberUid=f"jo{openldap.tag}")
    assert "protected group wheel" in openldap.problems(wish("disable", jo), protected_entries=[wheel])[0]


def test_a_protected_entry_that_is_gone_stops_all_changes(site):
    with pytest.raises(AccessError, match="Correct `protected_entries`"):
        site.plan(wish("disable", site.person("Jo")), protected_entries=[f"cn=Renamed,{site.groups}"])


def test_administrative_groups_are_known_by_sid_with_all_their_members(domain):
    users = f"CN=Users,{domain.server.BASE}"
    nested, primary, other = map(domain.person, ["Nested", "Primary", "Other"])
    marked = domain.person("Marked", adminCount="1")
    inner = domain.group("Inner", nested, primary)
    domain.modify(primary, "replace", "primaryGroupID", domain.entry(inner)["objectsid"][0].rpartition("-")[2])
    # This one lacks adminCount, so only its SID gives it away.
    original = f"CN=Group Policy Creator Owners,{users}"
    renamed = domain.move(original, "CN=Richtlinien-Ersteller-Besitzer", users)
    domain.modify(renamed, "add", "member", inner)
    try:
        wishes = [
            wish("add_member", renamed, other),
            wish("add_member", f"CN=Domain Admins,{users}", other),
            wish("add_member", f"CN=Administrators,CN=Builtin,{domain.server.BASE}", other),
            wish("add_member", inner, other),
            wish("remove_member", inner, nested),
            wish("delete", inner),
            wish("move", domain.people, rdn="ou=elsewhere"),
            wish("set", f"CN=AdminSDHolder,CN=System,{domain.server.BASE}", description="x"),
            wish("set", f"CN=DC1,OU=Domain Controllers,{domain.server.BASE}", description="x"),
            wish("enable", f"CN=krbtgt,{users}"),
            *(wish("disable", dn) for dn in (nested, primary, marked)),
        ]
        everywhere = {"allowed_subtrees": [domain.server.BASE]}
        deletion = wishes.pop(5)
        problems = domain.problems(*wishes, **everywhere) + domain.problems(deletion, **everywhere)
        assert ["is protected" in problem for problem in problems] == [True] * 13
        assert domain.problems(wish("disable", other), **everywhere) == [""]
    finally:
        domain.modify(renamed, "delete", "member", inner)
        domain.move(renamed, original.partition(",")[0], users)


def test_a_subtree_is_picked_from_below_the_base_while_the_bounds_are_incomplete(openldap):
    servers = [openldap.settings()["servers"][0] | {"base_dn": openldap.top}]
    form = openldap.settings(servers=servers, allowed_subtrees=[""])
    package = LdapPackage.model_validate(LdapPackage.settings_to_reach(form, ("allowed_subtrees", 0)))
    offered = [choice.value for choice in package.choices("allowed_subtrees").found]
    assert offered == [openldap.top, openldap.groups, openldap.leavers, openldap.people]


def test_testing_the_connection_checks_the_bounds(site):
    def finding(**settings):
        return access("ldap", **site.settings(**settings), tables=[]).test()[0]

    assert " protected. " in finding().message
    assert "Correct `allowed_subtrees`" in finding(allowed_subtrees=[f"ou=none,{site.top}"]).message
    assert "no attribute titel" in finding(allowed_attributes=["titel"]).message
