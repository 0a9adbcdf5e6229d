from connections.formats.dn import escape_dn_value
from tests.connections.directories.site import kinds, results, wish

UNIT = {"objectClass": "organizationalUnit"}


def test_parents_come_first_and_entries_before_their_memberships(site):
    unit = f"ou=new,{site.top}"
    jo, boss, team = f"cn=Jo,ou=inner,{unit}", f"cn=Boss,ou=inner,{unit}", f"cn=Team,{unit}"
    operations, between = site.there_and_back(
        wish("add_member", team, jo),
        wish("set", jo, title="Clerk"),
        wish("create", jo, objectClass=site.person_class, sn="Doe", manager=boss),
        wish("create", boss, objectClass=site.person_class, sn="Boss"),
        wish("create", team, objectClass=site.group_class),
        wish("create", f"ou=inner,{unit}", **UNIT),
        wish("create", unit, **UNIT),
    )
    assert kinds(operations) == [f"create {name}" for name in "new Team inner Boss Jo".split()] + ["add_member Team Jo"]
    assert [operation.needs for operation in operations] == [[], [0], [0], [2], [2, 3], [1, 4]]
    assert between[jo.lower()]["title"] == ["Clerk"]
    assert [member.lower() for member in between[team.lower()]["member"]] == [jo.lower()]


def test_a_new_account_in_a_domain_is_disabled_and_needs_a_password(domain):
    jo = f"cn=Jo,{domain.people}"
    domain.fulfil(wish("create", jo, objectClass="user"), wish("disable", jo))
    assert domain.entry(jo)["useraccountcontrol"] == ["514"]


def test_a_new_account_can_start_disabled(openldap):
    jo = f"cn=Jo,{openldap.people}"
    operations, _ = openldap.there_and_back(wish("disable", jo), wish("create", jo, objectClass="person", sn="Doe"))
    assert (kinds(operations), operations[1].needs) == (["create Jo", "disable Jo"], [0])


def test_a_name_with_every_special_character(site):
    name = '#Doe, Jo+"Z" <ü> (*);\\ou=x'
    escaped = escape_dn_value(name).replace("=", r"\3D")
    jo, team = f"cn={escaped},{site.people}", site.group("Team")
    site.fulfil(wish("create", jo, objectClass=site.person_class, sn="Doe"), wish("add_member", team, jo))
    assert site.entry(jo)["cn"] == [name]
    site.there_and_back(wish("remove_member", site.groups, jo, {"all_but": []}), wish("disable", jo))
    site.there_and_back(wish("move", site.guid(jo), parent=site.leavers))


def test_a_namesake_is_not_taken_for_the_joiner(site):
    jo = site.person("Jo", employeeNumber=f"{site.tag}1")

    def joiner(number, dn):
        details = {"find_by": "employeeNumber", "dn": dn}
        return wish("create", f"{site.tag}{number}", details=details, objectClass=site.person_class, sn="Doe")

    al = f"cn=Al,{site.people}"
    assert site.plan(joiner(1, al)) == []
    assert "Another entry is at" in site.problems(joiner(2, jo))[0]
    assert ["more than once" in problem for problem in site.problems(joiner(2, al), joiner(3, al))] == [True, True]
    site.fulfil(joiner(2, al))
    assert site.entry(al)["employeenumber"] == [f"{site.tag}2"]


def test_a_move_changes_the_dns_of_what_comes_later(site):
    sales = site.unit("sales")
    jo, al, bo = site.person("Jo", sales), site.person("Al", sales), site.person("Bo")
    team, trade = site.group("Team"), f"ou=trade,{site.top}"
    _, between = site.there_and_back(
        wish("create", f"cn=Cy,{trade}", objectClass=site.person_class, sn="Cy"),
        wish("add_member", team, f"cn=Al,{trade}"),
        wish("set", site.guid(al), title="Chief"),
        wish("set", site.guid(jo), cn="Joan"),
        wish("move", site.guid(jo), rdn="cn=Joan"),
        wish("move", site.guid(bo), parent=trade),
        wish("move", site.guid(sales), rdn="ou=trade"),
    )
    assert sorted(dn.split(",")[0] for dn in between if dn.endswith(f",{trade}".lower())) == [
        f"cn={name}" for name in ("al", "bo", "cy", "joan")
    ]
    assert [member.lower() for member in between[team.lower()]["member"]] == [f"cn=al,{trade}".lower()]


def test_a_name_is_freed_before_it_is_taken_and_a_swap_is_a_problem(site):
    jo, al = site.guid(site.person("Jo")), site.guid(site.person("Al"))
    operations, _ = site.there_and_back(wish("move", jo, rdn="cn=Al"), wish("move", al, rdn="cn=Bo"))
    assert kinds(operations) == ["move Al", "move Jo"]
    assert all("swap" in each for each in site.problems(wish("move", jo, rdn="cn=Al"), wish("move", al, rdn="cn=Jo")))


def test_the_letter_case_of_a_name_can_be_corrected(site):
    jo = site.person("jo")
    _, between = site.there_and_back(wish("move", jo, rdn="cn=Jo"))
    assert between[jo.lower()]["cn"] == ["Jo"]


def test_an_old_dn_makes_no_second_plan_and_changes_no_namesake(site):
    jo = site.person("Jo")
    wishes = [wish("disable", jo), wish("move", jo, parent=site.leavers)]
    site.fulfil(*wishes)
    [problem] = site.problems(*wishes, wish("set", jo, title="Gone"))
    assert "or a namesake" in problem


def test_moves_that_cannot_work(site):
    jo, al = site.person("Jo"), site.person("Al")
    assert "Another entry is at" in site.problems(wish("move", jo, rdn="cn=Al"))[0]
    assert "create it first" in site.problems(wish("move", jo, parent=f"ou=none,{site.top}"))[0]
    assert "below itself" in site.problems(wish("move", site.people, parent=jo))[0]
    assert "one part of a DN" in site.problems(wish("move", jo, rdn="cn=Jo,ou=x"))[0]
    assert "several entries" in site.problems(wish("move", jo, rdn="cn=X"), wish("move", al, rdn="cn=x"))[1]


def test_deletions_come_last_and_children_first(site):
    unit = site.unit("old")
    jo, al = site.person("Jo", unit, title="Clerk"), site.person("Al", unit)
    team = site.group("Team", jo, al)
    wishes = [wish("delete", unit), wish("delete", jo), wish("remove_member", team, jo), wish("disable", jo)]
    assert "holds other entries" in "".join(site.problems(*wishes))
    done = site.fulfil(*wishes, wish("move", site.guid(al), parent=site.people))
    operations = [operation for operation, _ in done]
    assert kinds(operations) == ["disable Jo", "remove_member Team Jo", "move Al", "delete Jo", "delete old"]
    assert (operations[3].before["title"], operations[4].needs) == (["Clerk"], [2, 3])
    reversal = site.package().reversal(done)
    assert (kinds(reversal.operations), sorted(reversal.lost)) == (["move Al"], [0, 1, 3, 4])


def test_a_deletion_keeps_no_password(openldap):
    [operation] = openldap.plan(wish("delete", openldap.person("Jo", userPassword="hunter2")))
    assert "hunter2" not in repr(operation)


def test_an_entry_that_has_changed_or_moved_is_not_deleted(site):
    jo, al, bo, cy = people = [site.person(name) for name in ("Jo", "Al", "Bo", "Cy")]
    team = site.group("Team")
    operations = site.plan(*(wish("delete", dn) for dn in [*people, team]))
    site.modify(jo, "add", "title", "Rehired")
    site.move(al, "cn=Al", site.leavers)
    site.server.tool("ldapdelete", bo, cy)
    site.person("Cy")
    site.modify(team, "add", "member", jo)
    assert results(site.apply(operations)) == ["conflict", "conflict", "already_so", "already_so", "conflict"]
    assert cy.lower() in site.state()


def test_an_undo_can_be_undone(site):
    jo, team = site.person("Jo", title="A"), site.group("Team")
    guid = site.guid(jo)
    done = site.fulfil(
        wish("set", guid, title="B"),
        wish("disable", guid),
        wish("move", guid, rdn="cn=Al"),
        wish("add_member", team, guid),
    )
    between = site.state()
    site.undo(site.undo(done))
    assert site.state() == between
