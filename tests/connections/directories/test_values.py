import pytest

from tests.connections.directories.site import kinds, results, wish


def test_only_what_differs_is_planned_with_its_values_before_and_after(site):
    jo = site.person("Jo", title="Clerk", description="old", telephoneNumber="1")
    wishes = [wish("set", site.guid(jo).upper(), title="Chief", sn="Jo", description=[], employeeNumber="7")]
    [operation], between = site.there_and_back(*wishes)
    assert (operation.entry, operation.name, operation.place.lower()) == (site.guid(jo), "Jo", jo.lower())
    assert operation.before == {"title": ["Clerk"], "description": ["old"], "employeeNumber": []}
    assert operation.after == {"title": ["Chief"], "description": [], "employeeNumber": ["7"]}
    assert between[jo.lower()]["title"] == ["Chief"]
    assert "description" not in between[jo.lower()]


def test_values_are_added_and_removed_among_others(site):
    name = site.multivalued
    jo = site.person("Jo", **{name: ["a@x", "b@x"]})
    operations = site.plan(wish("add", jo, **{name: ["A@X", "c@x"]}), wish("remove", jo, **{name: ["B@x", "z@x"]}))
    assert kinds(operations) == ["add Jo", "remove Jo"]
    site.modify(jo, "add", name, "meanwhile@x")
    outcomes = site.apply(operations)
    assert site.entry(jo)[name.lower()] == ["a@x", "c@x", "meanwhile@x"]
    site.undo(list(zip(operations, outcomes, strict=True)))
    assert site.entry(jo)[name.lower()] == ["a@x", "b@x", "meanwhile@x"]


def test_letter_case_can_be_corrected_but_a_dn_is_the_same_in_any_spelling(site):
    boss = site.person("Boss")
    jo = site.person("Jo", title="clerk", manager=boss)
    [operation], _ = site.there_and_back(wish("set", jo, title="Clerk", manager=boss.upper().replace(",", ", ")))
    assert operation.after == {"title": ["Clerk"]}


def test_an_attribute_is_known_by_its_other_names(openldap):
    jo = openldap.person("Jo")
    [operation], _ = openldap.there_and_back(wish("set", jo, surname="Doe"), allowed_attributes=["surname"])
    assert operation.before == {"surname": ["Jo"]}


def test_bytes_are_given_as_base64(openldap):
    jo, allowed = openldap.person("Jo"), {"allowed_attributes": ["jpegPhoto"]}
    openldap.fulfil(wish("set", jo, jpegPhoto="/9j/AA=="), **allowed)
    _, between = openldap.there_and_back(wish("set", jo, jpegPhoto="/9j/AQ=="), **allowed)
    assert between[jo.lower()]["jpegphoto"] == ["/9j/AQ=="]
    assert "not their base64" in openldap.problems(wish("set", jo, jpegPhoto="a photo"), **allowed)[0]


def test_disabling_changes_one_bit_and_keeps_those_that_changed_meanwhile(domain):
    jo = domain.person("Jo")
    [operation] = domain.plan(wish("disable", jo))
    assert (operation.before, operation.after) == ({"userAccountControl": ["66080"]}, {"userAccountControl": ["66082"]})
    domain.modify(jo, "replace", "userAccountControl", 66080 + 0x100000)
    [outcome] = domain.apply([operation])
    assert outcome.read_back == {"userAccountControl": [str(66082 + 0x100000)]}
    domain.undo([(operation, outcome)])
    assert domain.entry(jo)["useraccountcontrol"] == [str(66080 + 0x100000)]


def test_a_passing_lockout_is_not_a_disabled_account(openldap):
    jo = openldap.person("Jo", pwdAccountLockedTime="20260101000000Z")
    assert openldap.plan(wish("enable", jo)) == []
    _, between = openldap.there_and_back(wish("disable", jo))
    assert between[jo.lower()]["pwdaccountlockedtime"] == ["000001010000Z"]


def test_the_admin_says_what_disabling_means(openldap):
    meaning = {"disabled_attribute": "employeeType", "disabled_value": "left", "enabled_value": "active"}
    jo = openldap.person("Jo", employeeType="intern")
    openldap.there_and_back(wish("disable", jo), **meaning)
    openldap.fulfil(wish("disable", jo), **meaning)
    planned = openldap.plan(wish("enable", jo), **meaning)
    assert results(openldap.apply(planned)) == ["conflict"]
    openldap.apply(planned, **meaning)
    assert openldap.entry(jo)["employeetype"] == ["active"]
    assert "no attribute nsAccountLock" in openldap.problems(wish("disable", jo), disabled_attribute="nsAccountLock")[0]


def test_entries_are_found_by_a_value_which_stays_a_value(site):
    odd = f"{site.tag}*)(cn=\\2a"
    site.person("Jo", employeeNumber=odd)
    site.person("Al", employeeNumber=f"{site.tag}1")
    for twin in ("Bo", "Cy"):
        site.person(twin, employeeNumber=f"{site.tag}2")
    values = [odd.upper(), f"{site.tag}*", f"{site.tag}2"]
    jo, star, twins = site.plan(*(wish("disable", value, details={"find_by": "employeeNumber"}) for value in values))
    assert (jo.name, jo.problem) == ("Jo", "")
    assert "No entry has employeeNumber" in star.problem
    assert "Several entries have" in twins.problem


def test_a_missing_entry_is_listed_unless_the_line_expects_that(site):
    nobody, guid = f"cn=nobody,{site.people}", "00000000-0000-4000-8000-000000000000"
    problems = site.problems(wish("disable", nobody), wish("disable", guid), wish("disable", "jo"))
    assert [problem.split()[:3] for problem in problems] == [
        ["There", "is", "no"],
        ["No", "entry", "has"],
        ['"jo"', "is", "neither"],
    ]
    assert site.plan(wish("disable", nobody, details={"optional": True})) == []


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (("disable", {}), ("enable", {}), "both disables and enables"),
        (("set", {"title": "A"}), ("set", {"title": "B"}), "different values"),
        (("add", {"mail": "a@x"}), ("remove", {"mail": "A@x"}), "both adds and removes"),
        (("move", {"rdn": "cn=A"}), ("move", {"rdn": "cn=B"}), "more than one place"),
        (("delete", {}), ("set", {"title": "A"}), "deletes the entry, and also"),
    ],
)
def test_of_two_wishes_that_contradict_each_other_neither_is_applied(openldap, one, other, words):
    jo, al = openldap.person("Jo"), openldap.person("Al")
    wishes = [wish(one[0], jo, **one[1]), wish(other[0], openldap.guid(jo), **other[1]), wish("disable", al)]
    problems = {operation.wishes[0]: operation.problem for operation in openldap.plan(*wishes)}
    assert words in problems[0]
    assert problems == {0: problems[0], 1: problems[0], 2: ""}


def test_wishes_that_agree_share_an_operation(openldap):
    jo = openldap.person("Jo")
    wishes = [wish("set", jo, mail="a@x"), wish("set", jo, mail="a@x", title="A"), wish("add", jo, mail="b@x")]
    [operation], _ = openldap.there_and_back(*wishes)
    assert (operation.after, operation.wishes) == ({"mail": ["a@x", "b@x"], "title": ["A"]}, [0, 1, 2])


def test_a_misspelt_attribute_and_the_naming_one_are_problems(site):
    jo = site.person("Jo")
    misspelt, naming = site.problems(
        wish("set", jo, titel="A"), wish("set", jo, cn="Al"), allowed_attributes=["titel", "cn"]
    )
    assert "no attribute titel" in misspelt
    assert "Rename it with a move" in naming
