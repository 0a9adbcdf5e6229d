"""Conflicts, faults and bounds, on scim2-server. A fault is put in front of it."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from connections.errors import AccessError
from connections.fulfilment import Action, NotSentError, Result
from tests.connections.support import access
from tests.connections.web.changing import (
    WIDE_BOUNDS,
    Application,
    apply,
    membership,
    plan,
    results,
    reversal,
    wish,
    writes,
)
from tests.web_servers import HANG_UP, Reply

PROMOTION = wish("set", "ada", {"title": "Chief"})
ONE_OF_EACH = [wish("create", "eve"), PROMOTION, membership("add_member", "Treasury", "ada"), wish("delete", "bob")]


def connection(server, **settings):
    return access("scim", **server.settings("/v2", **WIDE_BOUNDS | settings))


def on_writes(server, application, *faults):
    """Each of the first writes meets one of these."""
    waiting = list(faults)
    server.answer = lambda asked: (waiting.pop(0) if waiting and asked.method != "GET" else application)(asked)


def test_a_value_that_has_changed_is_a_conflict_and_another_is_not(server, application):
    app = connection(server)
    operations = plan(app, *ONE_OF_EACH, wish("disable", "ada"), wish("delete", "Operators"))
    application.add_user("EVE", externalId="E-other")
    application.set("ada", "title", "Cook")
    application.set("bob", "externalId", "E-rehired")
    application.patch(
        "Groups", application.ids["Operators"], {"op": "add", "path": "members", "value": [{"value": "7"}]}
    )
    operations[0] = replace(operations[0], after={"userName": ["eve"], "externalId": ["E-eve"]})
    outcomes = apply(app, operations)
    assert results(outcomes) == ["conflict", "conflict", "done", "done", "conflict", "conflict"]
    assert outcomes[1].words == 'It has changed since the plan was made. Its title is "Cook", not "Clerk".'
    assert "It has gained 1 member" in outcomes[5].words
    assert len(writes(server)) == 2


@pytest.mark.parametrize(("perhaps_sent", "result"), [(False, Result.ALREADY_SO), (True, Result.DONE)])
def test_nothing_is_sent_twice(server, application, perhaps_sent, result):
    app, first = connection(server), application.state()
    operations = plan(app, *ONE_OF_EACH[:3], wish("add", "bob", {"roles": "x"}))
    apply(app, operations)
    outcomes = apply(app, operations, perhaps_sent=perhaps_sent)
    assert (results(outcomes), len(writes(server))) == ([result] * 4, 4)
    apply(app, reversal(app, operations, outcomes).operations)
    assert (application.state() == first) is perhaps_sent


def test_an_undo_leaves_what_somebody_else_added(server, application):
    app = connection(server)
    operations = plan(app, wish("add", "ada", {"roles": ["x", "y"]}))
    application.patch("Users", application.ids["ada"], {"op": "add", "path": "roles", "value": [{"value": "x"}]})
    apply(app, reversal(app, operations, apply(app, operations)).operations)
    assert [role["value"] for role in application.state()["ada"]["roles"]] == ["reader", "x"]


@pytest.mark.parametrize(("path", "result", "title"), [("title", "conflict", "Cook"), ("nickName", "done", "Chief")])
def test_the_etag_catches_a_change_between_the_look_and_the_write(server, application, path, result, title):
    app = connection(server)
    on_writes(server, application, lambda asked: application.set("ada", path, "Cook") or application(asked))
    assert results(apply(app, plan(app, PROMOTION))) == [result]
    assert application.state()["ada"]["title"] == title


@pytest.mark.parametrize("etags", [True, False])
def test_a_version_is_sent_where_the_server_has_them(server, etags):
    server.answer, app = Application(etags=etags), connection(server)
    assert set(results(apply(app, plan(app, *ONE_OF_EACH)))) == {Result.DONE}
    assert ["If-Match" in asked.headers for asked in writes(server)] == [False, etags, etags, etags]


@pytest.mark.parametrize("fault", [HANG_UP, Reply(status=504)], ids=["hang-up", "504"])
@pytest.mark.parametrize("arrives", [True, False])
def test_after_a_passing_fault_it_looks_before_it_sends_again(server, application, fault, arrives):
    app = connection(server, retries=1)
    for operation in plan(app, *ONE_OF_EACH):
        on_writes(server, application, lambda asked: [arrives and application(asked), fault][1])
        assert results(apply(app, [operation])) == [Result.DONE]
    assert (len(writes(server)), plan(app, *ONE_OF_EACH)) == (4 if arrives else 8, [])


def test_an_unanswered_new_group_is_not_sent_again_at_once(server, application):
    app = connection(server, retries=3)
    on_writes(server, application, lambda asked: HANG_UP)
    with pytest.raises(AccessError) as caught:
        apply(app, plan(app, wish("create", "Audit")))
    assert (isinstance(caught.value, NotSentError), len(writes(server))) == (False, 1)


@pytest.mark.parametrize(
    ("reply", "result", "words"),
    [
        (
            Reply({"scimType": "mutability", "detail": "Not with t0ken"}, 400),
            "failed",
            "400: mutability: Not with ***.",
        ),
        (Reply(status=500), "failed", "Status 500"),
        (Reply(status=204), "failed", "it has not carried all of it out"),
        (Reply(status=307, headers={"Location": "/v2/Users"}), "failed", "follows no redirect"),
        (Reply(status=409), "conflict", "Status 409"),
    ],
)
def test_one_bad_entry_does_not_stop_the_next(server, application, reply, result, words):
    app = connection(server, sign_in={"type": "bearer", "token": "t0ken"})
    on_writes(server, application, lambda asked: reply)
    bad, good = apply(app, plan(app, PROMOTION, wish("disable", "bob")))
    assert (bad.result, good.result, good.read_back) == (result, "done", {"active": ["false"]})
    assert words in bad.words
    assert len(writes(server)) == 2


@pytest.mark.parametrize(("status", "is_certain"), [(401, True), (429, True), (503, False)])
def test_a_server_that_cannot_be_used_stops_the_attempt(server, application, status, is_certain):
    app = connection(server)
    on_writes(server, application, lambda asked: Reply(status=status))
    with pytest.raises(AccessError) as caught:
        apply(app, plan(app, PROMOTION))
    assert isinstance(caught.value, NotSentError) is is_certain


def test_a_value_that_the_server_rewrites_is_said_and_can_be_undone(server, application):
    app, first = connection(server), application.state()
    on_writes(
        server, application, lambda asked: application(replace(asked, body=asked.body.replace(b"Chief", b"CHIEF")))
    )
    [outcome] = apply(app, operations := plan(app, PROMOTION))
    assert (outcome.result, outcome.read_back) == ("done", {"title": ["CHIEF"]})
    assert 'Its title is "CHIEF", not "Chief"' in outcome.words
    apply(app, reversal(app, operations, [outcome]).operations)
    assert application.state() == first


@pytest.mark.parametrize(
    ("bounds", "wished", "reason"),
    [
        ({"allow_changes": False}, PROMOTION, "Changes are turned off"),
        ({"allowed_operations": ["disable"]}, PROMOTION, 'does not allow "set"'),
        ({"allowed_attributes": []}, PROMOTION, 'not let plans write "title"'),
        ({"allowed_attributes": ["name.givenName"]}, wish("create", "eve", {"name.familyName": "Ek"}), "family"),
        ({"allowed_attributes": ['emails[type eq "home"]']}, wish("set", "ada", {"emails": []}), "emails"),
        ({"change_groups": False}, wish("delete", "Treasury"), "only the members of groups"),
        ({"protected_users": ["ADA"]}, PROMOTION, '"ada" is protected'),
        ({"protected_users": ["E-ada"]}, membership("remove_member", "Sales", "ada"), '"ada" is protected'),
        ({"protected_users": ["admin"]}, wish("set", "ada", {"userName": "Admin"}), 'The name "Admin" is protected'),
        ({"protected_groups": ["admins"]}, membership("add_member", "Admins", "ada"), '"Admins" is protected'),
        ({"protected_groups": ["Admins"]}, membership("add_member", "Operators", "ada"), 'protected group "Admins"'),
        ({"protected_groups": ["Admins"]}, wish("disable", "root"), 'protected group "Operators"'),
        ({"protected_groups": ["Operators"]}, wish("delete", "Admins"), "has a protected member"),
        ({"protected_users": ["bob"]}, wish("delete", "Sales"), "has a protected member"),
        ({"sign_in": {"type": "basic", "login": "bob", "password": "x"}}, wish("delete", "bob"), "own login"),
    ],
)  # fmt: skip
def test_each_bound_holds_when_planning_and_when_applying(server, application, bounds, wished, reason):
    narrow = connection(server, **bounds)
    assert reason in plan(narrow, wished)[0].problem
    [planned_earlier] = plan(connection(server), wished)
    [outcome] = apply(narrow, [planned_earlier])
    assert (planned_earlier.problem, outcome.result, writes(server)) == ("", Result.REFUSED, [])
    assert reason in outcome.words


def test_the_user_behind_a_token_is_protected(server, application):
    server.answer = lambda asked: {"id": application.ids["ada"]} if asked.path == "/v2/Me" else application(asked)
    assert ["own login" in each.problem for each in plan(connection(server), PROMOTION, wish("disable", "bob"))] == [
        True,
        False,
    ]


def test_testing_the_connection_names_what_protects_nobody(server, application):
    names = {"protected_users": ["ada", "rooot"], "protected_groups": [application.ids["Admins"]]}
    assert connection(server, **names).test()[0].message.endswith("the server does not know them: rooot.")


@pytest.mark.parametrize("package", ["scim", "http"])
def test_changes_are_off_from_the_start_and_need_tls(package):
    with pytest.raises(AccessError, match="Changes are turned off"):
        access(package, base_url="https://127.0.0.1").check_fulfillable(Action.DISABLE)
    oauth = {"type": "oauth_secret", "token_url": "http://127.0.0.1", "client_id": "c"}
    for settings in ({"base_url": "HTTP://127.0.0.1"}, {"base_url": "https://127.0.0.1", "sign_in": oauth}):
        with pytest.raises(ValidationError, match="Changes need TLS"):
            access(package, allow_changes=True, **settings)
