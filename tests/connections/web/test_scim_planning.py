"""What is planned for scim2-server, and that applying and undoing it gives the right state."""

import json
from dataclasses import replace

import pytest

from connections.errors import AccessError
from connections.formats.scim import ENTERPRISE
from connections.formats.scim_paths import BY_PREFIX, Key
from connections.fulfilment import Result
from tests.connections.support import access
from tests.connections.web.changing import WIDE_BOUNDS, apply, membership, plan, results, reversal, wish, writes
from tests.web_servers import Reply

WORK_MAIL = 'emails[type eq "work"].value'
HOME = 'addresses[type eq "home"]'
ADA_AT_WORK = {"value": "ada@example.com", "type": "work", "primary": True}


@pytest.fixture
def app(server, application):
    return access("scim", **server.settings("/v2", **WIDE_BOUNDS))


def leaving_all(user, prefix="", *but):
    leaving = membership("remove_member", "", user, all_but=[f"Group displayName={name}" for name in but])
    return replace(leaving, entry=str(Key("Group", BY_PREFIX, prefix)))


def there_and_back(app, application, *wishes):
    """The state in between. The second plan must be empty, and the undo must restore the first state."""
    first, operations = application.state(), plan(app, *wishes)
    outcomes = apply(app, operations)
    assert {
        (each.problem, outcome.result, outcome.words) for each, outcome in zip(operations, outcomes, strict=True)
    } == {("", "done", "")}
    between = application.state()
    assert plan(app, *wishes) == []
    undo = reversal(app, operations, outcomes)
    assert (set(results(apply(app, undo.operations))), undo.lost) == ({Result.DONE}, {})
    assert application.state() == first
    return between


@pytest.mark.parametrize(
    ("action", "values", "changed"),
    [
        ("set", {"TITLE": "clerk", "name.familyName": "Ek"}, {"title": "clerk", "name": {"familyName": "Ek"}}),
        ("set", {"title": [], "enterprise:department": []}, {"title": None, ENTERPRISE: None}),
        ("set", {f"{ENTERPRISE}:manager": "7"}, {ENTERPRISE: {"department": "Sales", "manager": {"value": "7"}}}),
        ("set", {WORK_MAIL: "a@example.org"}, {"emails": [ADA_AT_WORK | {"value": "a@example.org"}]}),
        ("set", {WORK_MAIL: []}, {"emails": None}),
        ("set", {'emails[type eq "work"].primary': "FALSE"}, {"emails": [ADA_AT_WORK | {"primary": False}]}),
        ("set", {f"{HOME}.locality": "Ås", f"{HOME}.country": "NO"},
         {"addresses": [{"type": "home", "locality": "Ås", "country": "NO"}]}),
        ("set", {"roles": ['a "b" \\ or value pr', "c"]},
         {"roles": [{"value": 'a "b" \\ or value pr'}, {"value": "c"}]}),
        ("add", {"roles": ["READER", "x"]}, {"roles": [{"value": "reader", "display": "Reader"}, {"value": "x"}]}),
        ("remove", {"roles.value": ["reader", "other"]}, {"roles": None}),
        ("disable", {}, {"active": False}),
    ],
)  # fmt: skip
def test_values_are_changed_and_changed_back(app, application, action, values, changed):
    expected = {name: value for name, value in (application.state()["ada"] | changed).items() if value is not None}
    assert there_and_back(app, application, wish(action, "ADA", values))["ada"] == expected


def test_what_is_new_comes_first_however_it_is_wished_and_found(server, app, application):
    name = 'o\'neil "x" \\/ or userName pr'
    wishes = [
        membership("add_member", "Audit", name),
        wish("add", name, {"roles": "auditor"}),
        wish(
            "create",
            "E-7",
            {"userName": name, "active": "true", WORK_MAIL: "o@example.com", "title": []},
            by="externalId",
        ),
        wish("create", "Audit"),
    ]
    operations = plan(app, *wishes)
    assert [(each.action, each.name, each.wishes, each.needs) for each in operations] == [
        ("create", "Audit", [3], []), ("create", name, [1, 2], []), ("add_member", "Audit", [0], [0, 1])
    ]  # fmt: skip
    assert not writes(server)
    state = there_and_back(app, application, *wishes)
    mails, roles = [{"type": "work", "value": "o@example.com"}], [{"value": "auditor"}]
    assert state["Audit"] == [name]
    assert state[name] == {"userName": name, "externalId": "E-7", "active": True, "emails": mails, "roles": roles}


def test_a_membership_is_one_value(server, app, application):
    state = there_and_back(
        app, application, membership("remove_member", "Sales", "ada"), membership("add_member", "Treasury", "ada")
    )
    assert (state["Sales"], state["Treasury"]) == (["bob"], ["ada"])
    ada = application.ids["ada"]
    assert [asked.json["Operations"] for asked in writes(server)[:2]] == [
        [{"op": "add", "path": "members", "value": [{"value": ada}]}],
        [{"op": "remove", "path": f'members[value eq "{ada}"]'}],
    ]


def test_a_large_group_is_not_read_for_each_member(server, app, application):
    for number in range(6):
        application.add_user(f"u{number}")
    operations = plan(app, *(membership("add_member", "Sales", f"u{number}") for number in range(6)))
    server.asked.clear()
    assert set(results(apply(app, operations))) == {Result.DONE}
    assert sum("/Groups" in asked.path and "excludedAttributes" not in asked.query for asked in server.asked) == 1


def test_of_wishes_that_contradict_the_later_counts(app, application):
    by_id = wish("set", application.ids["ada"], {"title": "Chief"}, by="id")
    there, back = membership("add_member", "Treasury", "bob"), membership("remove_member", "Treasury", "bob")
    [only] = plan(
        app, wish("set", "ada", {"title": "Cook"}), by_id, wish("disable", "bob"), wish("enable", "bob"), there, back
    )
    assert (only.name, only.before, only.after, only.wishes) == (
        "ada",
        {"title": ["Clerk"]},
        {"title": ["Chief"]},
        [0, 1],
    )


def test_one_that_exists_is_not_let_in_again(app, application):
    application.set("ada", "active", False)
    assert plan(app, wish("create", "ada", {"title": "Chief", "active": "true"})) == []


def test_all_other_groups_are_left(server, application):
    app = access("scim", **server.settings("/v2", **WIDE_BOUNDS, page_size=2))
    for name in ("Team A", "Team B", "Team C"):
        application.add_group(name, "ada", "bob")
    application.add_group("Team D")
    wishes = membership("add_member", "Team D", "ada"), leaving_all("ada", "team", "TEAM B"), leaving_all("bob")
    state = there_and_back(app, application, *wishes)
    assert [state[name] for name in ("Sales", "Team A", "Team B", "Team C", "Team D")] == [["ada"], [], ["ada"], [], []]


@pytest.mark.parametrize("name", ["ada", "new"])
def test_a_namesake_gets_no_groups(app, name):
    first, second = (wish("create", name, {"externalId": id}) for id in ("E-ada", "E-9"))
    operations = plan(app, first, second, membership("add_member", "Treasury", name))
    assert [each.wishes for each in operations] == [[0], [1], [2]]
    assert all('both the externalId "E-ada" and "E-9"' in each.problem for each in operations)


@pytest.mark.parametrize(
    ("wished", "problem"),
    [
        (wish("disable", "eve"), 'There is no user whose userName is "eve"'),
        (wish("disable", 'x" or userName eq "ada'), "There is no user"),
        (wish("disable", "e-ada", by="externalId"), "There is no user whose externalId"),
        (wish("disable", "", if_missing="skip"), "The record gives no userName"),
        (wish("delete", "..", by="id"), "the path would lead elsewhere"),
        (wish("delete", "x/../../Groups", by="id"), "the path would lead elsewhere"),
        (membership("remove_member", "Salse", "ada", if_missing="skip"), "There is no group"),
        (wish("set", "ada", {"name_familyName": "Ek"}), 'Did you mean "name.familyName"?'),
        (wish("set", "ada", {"name": "Ek"}), '"name" has parts'),
        (wish("set", "ada", {"addresses.locality": "Ås"}), "Say which item is meant"),
        (wish("set", "ada", {"title": ["a", "b"]}), "takes one value, and got 2"),
        (wish("set", "ada", {"urn:other:2.0:User:x": "a"}), "no extension urn:other:2.0:User"),
        (wish("set", "ada", {"enterprise:manager.displayName": "a"}), "lets nobody write"),
        (wish("add", "ada", {"title": "a"}), "holds one value"),
        (wish("create", "eve", {"active": "yes"}), "must be true or false"),
        (wish("create", "eve", {"PassWord": "x"}), "they set no password"),
        (wish("create", "E-9", by="externalId"), "needs a userName"),
        (wish("set", "Sales", {"members": []}), "never rewritten"),
    ],
)
def test_what_cannot_be_done_is_listed_with_the_reason(app, wished, problem):
    bad, good = sorted(plan(app, wished, wish("disable", "bob")), key=lambda each: each.wishes)
    assert problem in bad.problem
    assert (good.name, good.problem) == ("bob", "")


def test_two_that_fit_are_not_guessed_between(app, application):
    application.add_user(
        "twin", externalId="E-ada", emails=[{"type": "work", "value": mail} for mail in ("a@x.org", "b@x.org")]
    )
    item, user = plan(app, wish("disable", "E-ada", by="externalId"), wish("set", "twin", {WORK_MAIL: "c@x.org"}))
    assert "Several users have the externalId" in user.problem
    assert "It has 2 items that fit" in item.problem


def test_a_deletion_comes_last_and_cannot_be_undone(app, application):
    wishes = (
        wish("delete", "ada"),
        wish("disable", "ada"),
        membership("remove_member", "Sales", "ada"),
        wish("disable", "eve", if_missing="skip"),
    )
    operations = plan(app, *wishes)
    outcomes = apply(app, operations)
    assert [each.action for each in operations] == ["remove_member", "disable", "delete"]
    assert (set(results(outcomes)), "ada" in application.state(), plan(app, *wishes)) == ({Result.DONE}, False, [])
    undo = reversal(app, operations, outcomes)
    assert (undo.operations, sorted(undo.lost)) == ([], [0, 1, 2])


def test_numbers_dates_and_plain_lists_take_the_types_of_the_schema(server, application):
    urn, stored = "urn:example:2.0:User", {"grade": 3, "since": "2026-01-31T01:00:00+01:00", "tags": ["a", "b"]}
    types = {"grade": "integer", "rate": "decimal", "since": "dateTime", "tags": "string"}
    attributes = [{"name": name, "type": type, "multiValued": name == "tags"} for name, type in types.items()]

    def answer(asked):
        if asked.method == "PATCH" or urn in asked.path:
            return {"id": urn, "attributes": [*attributes, {"name": "pin", "mutability": "writeOnly"}]}
        if (reply := application(asked)).status != 200:
            return reply
        for each in (document := json.loads(reply.body)).get("Resources", [document]):
            each |= {urn: stored, "schemaExtensions": [{"schema": urn}]}
        return document

    server.answer = answer
    app = access(
        "scim", **server.settings("/v2", **WIDE_BOUNDS | {"allowed_attributes": [f"{urn}:{name}" for name in types]})
    )

    def planned(**values):
        return plan(app, wish("set", "ada", {f"{urn}:{name}": value for name, value in values.items()}))

    assert planned(grade="3.0", since="2026-01-31", tags=["B", "a"]) == []
    assert "must be a whole number" in planned(grade="3.5")[0].problem
    assert "secret like a password" in planned(pin="1234")[0].problem
    apply(app, planned(grade="4", rate="0.5", since="2026-02-01T12:00:00+02:00", tags=["a"]))
    assert [each["value"] for each in writes(server)[0].json["Operations"]] == [4, 0.5, "2026-02-01T10:00:00Z", ["a"]]


def test_a_server_that_publishes_nothing_is_taken_to_be_usual(server, app, application):
    server.answer = lambda asked: application(asked) if "/Users" in asked.path else Reply(status=404)
    values = {"active": "true", WORK_MAIL: "e@example.com", "roles": ["a", "b"], "enterprise:manager": "7"}
    eve = there_and_back(app, application, wish("create", "eve", values), wish("disable", "ada"))["eve"]
    assert (eve["active"], len(eve["roles"]), eve[ENTERPRISE]) == (True, 2, {"manager": {"value": "7"}})


@pytest.mark.parametrize("habit", ["hides members", "has no filter on members", "lists only names"])
def test_what_a_server_leaves_out_is_not_taken_for_gone(server, app, application, habit):
    def answer(asked):
        if habit == "has no filter on members" and "members" in asked.query.get("filter", ""):
            return Reply(status=400)
        if habit == "hides members" and asked.method == "GET" and "/Groups/" in asked.path:
            asked = replace(asked, target=f"{asked.path}?excludedAttributes=members")
        if habit == "lists only names" and "filter" in asked.query and "/Users" in asked.path:
            asked = replace(asked, target=f"{asked.target}&attributes=userName")
        return application(asked)

    server.answer = answer
    state = there_and_back(
        app, application, membership("remove_member", "Sales", "ada"), wish("remove", "ada", {"roles": "reader"})
    )
    assert (state["Sales"], "roles" in state["ada"]) == (["bob"], False)
    assert there_and_back(app, application, leaving_all("bob"))["Sales"] == ["ada"]


@pytest.mark.parametrize(
    ("answer", "by", "said"),
    [
        (lambda asked, real: real(replace(asked, target=asked.path)), "userName", "does not filter by userName"),
        (lambda asked, real: Reply(status=404), "userName", "has nothing there"),
        (lambda asked, real: Reply(status=404), "id", "has nothing there"),
        (lambda asked, real: "<html>Sign in</html>", "userName", "is no SCIM answer"),
        (lambda asked, real: {"error": "try later"}, "userName", "gave no list"),
    ],
)
def test_a_fault_of_the_server_is_not_taken_for_a_user_who_is_gone(server, app, application, answer, by, said):
    server.answer = lambda asked: answer(asked, application) if "/Users" in asked.path else application(asked)
    with pytest.raises(AccessError, match=said):
        plan(app, wish("delete", "ada", by=by))
