import pytest

from tests.connections.directories.site import kinds, ldif, results, wish


def test_a_membership_is_one_value_so_other_changes_to_the_group_stay(site):
    jo, al, bo, cy = map(site.person, ["Jo", "Al", "Bo", "Cy"])
    team = site.group("Team", al, bo)
    wishes = [wish("add_member", team, site.guid(jo)), wish("remove_member", site.guid(team), al)]
    operations = site.plan(*wishes, wish("add_member", team, bo), wish("remove_member", team, cy))
    assert kinds(operations) == ["remove_member Team Al", "add_member Team Jo"]
    site.modify(team, "add", "member", cy)
    assert results(site.apply(operations)) == ["done", "done"]
    assert site.members(team) == [dn.lower() for dn in (bo, cy, jo)]


@pytest.mark.parametrize(("kind", "attribute"), [("groupOfNames", "member"), ("groupOfUniqueNames", "uniqueMember")])
@pytest.mark.parametrize("placeholder", ["", "cn=nobody,dc=example,dc=com"])
def test_a_placeholder_stands_in_for_the_last_members(openldap, kind, attribute, placeholder):
    people = [openldap.person(f"P{number}") for number in range(6)]
    team = openldap.group("Team", objectClass=kind, **{attribute: people})
    wishes = [wish("remove_member", team, person) for person in people]
    _, between = openldap.there_and_back(*wishes, placeholder_member=placeholder)
    assert between[team.lower()][attribute.lower()] == [placeholder]


def test_a_posix_group_lists_uids(openldap):
    jo, al, bo = openldap.person("Jo", uid="jo"), openldap.person("Al", uid="al"), openldap.person("Bo")
    team = openldap.group("Team", objectClass="posixGroup", gidNumber="1", memberUid=["al", "other"])
    _, between = openldap.there_and_back(wish("add_member", team, jo), wish("remove_member", team, al))
    assert between[team.lower()]["memberuid"] == ["jo", "other"]
    assert "by uid" in openldap.problems(wish("add_member", team, bo))[0]


def test_leaving_all_other_groups(site):
    jo, al = site.person("Jo"), site.person("Al")
    old, kept, joined, _ = (site.group(name, jo, al) for name in ("Old", "Kept", "Joined", "Other"))
    leaving = wish("remove_member", site.groups, jo, {"all_but": [[kept, ""]]})
    operations, between = site.there_and_back(leaving, wish("add_member", joined, jo))
    assert kinds(operations) == ["remove_member Old Jo", "remove_member Other Jo"]
    assert [member.lower() for member in between[old.lower()]["member"]] == [al.lower()]


def test_a_member_that_has_moved_since_the_plan_is_still_removed(site):
    jo, al = site.person("Jo"), site.person("Al")
    team = site.group("Team", jo, al)
    operations = site.plan(wish("remove_member", team, jo))
    site.move(jo, "cn=Jo", site.leavers)
    assert results(site.apply(operations)) == ["done"]
    assert site.members(team) == [al.lower()]


def test_a_namesake_who_took_the_members_place_is_not_removed(openldap):
    jo, al = openldap.person("Jo"), openldap.person("Al")
    team = openldap.group("Team", jo, al)
    operations = openldap.plan(wish("remove_member", team, jo))
    openldap.server.tool("ldapdelete", jo)
    openldap.person("Jo")
    assert results(openldap.apply(operations)) == ["conflict"]


def test_a_member_whose_entry_is_gone_is_removed_but_never_taken_to_be_no_member(openldap):
    gone, al = f"cn=Gone,{openldap.people}", openldap.person("Al")
    team = openldap.group("Team", gone, al)
    assert results(openldap.apply(openldap.plan(wish("remove_member", team, gone)))) == ["done"]
    assert openldap.members(team) == [al.lower()]
    assert openldap.problems(wish("remove_member", team, gone)) == [f"There is no entry {gone}."]


def test_the_primary_group_counts_as_a_membership_and_cannot_be_left(domain):
    jo = domain.person("Jo")
    team = domain.group("Team", jo)
    planned = domain.plan(wish("remove_member", team, jo))
    domain.modify(jo, "replace", "primaryGroupID", domain.entry(team)["objectsid"][0].rpartition("-")[2])
    assert domain.members(team) == []
    assert results(domain.apply(planned)) == ["conflict"]
    assert domain.plan(wish("add_member", team, jo)) == []
    assert "is the primary group" in domain.problems(wish("remove_member", team, jo))[0]


def test_what_is_no_group_and_contradicting_memberships_are_problems(site):
    jo = site.person("Jo")
    team = site.group("Team")
    assert "is not a group" in site.problems(wish("add_member", site.groups, jo))[0]
    problems = site.problems(wish("add_member", team, jo), wish("remove_member", team, site.guid(jo)))
    assert problems == ["The line both adds Jo to Team and removes it. Correct it."] * 2


def test_a_group_of_more_members_than_one_range_holds(openldap):
    jo = openldap.person("Jo")
    team = f"cn=All,{openldap.groups}"
    others = [f"cn=P{number},{openldap.people}" for number in range(4_000)]
    openldap.server.change(ldif(team, objectClass="groupOfNames", member=[*others, jo]))
    [operation], between = openldap.there_and_back(wish("remove_member", team, jo))
    assert operation.before == {"member": [jo]}
    assert between[team.lower()]["member"] == sorted(others)
