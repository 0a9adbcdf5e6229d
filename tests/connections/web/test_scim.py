"""Against scim2-server, behind TLS. Where a test needs another server's habit, it rewrites that one's answers."""

import json
from contextlib import closing

import pytest

from connections.errors import AccessError
from connections.tables import Reading
from tests.connections.support import access, read
from tests.connections.watch import Watch
from tests.servers import PASSWORD
from tests.web_servers import Reply, Scim

CORE = "urn:ietf:params:scim:schemas:core:2.0:"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
NAMES = [f"user{number}" for number in range(8)]


def add_user(scim, name):
    mails = [{"value": f"{name}@example.com", "type": "work"}, {"value": f"{name}@example.org", "primary": True}]
    user = {"userName": name, "password": PASSWORD, "active": True, "name": {"familyName": "Ek"}, "emails": mails}
    return scim.create("Users", {"schemas": [f"{CORE}User", ENTERPRISE], **user, ENTERPRISE: {"department": "Sales"}})


@pytest.fixture
def scim(server):
    server.answer = made = Scim(most=3)
    made.ids = [add_user(made, name) for name in NAMES]
    members = [{"value": id, "type": "User"} for id in made.ids[:2]]
    made.create("Groups", {"schemas": [f"{CORE}Group"], "displayName": "Treasury", "members": members})
    return made


def connection(server, **settings):
    return access("scim", **server.settings("/v2", **settings))


def users(server, **table):
    return read(connection(server, tables=[{"name": "users", "resource": "user", **table}]), "C_users")


def rewriting(server, scim, path, change):
    def answer(asked):
        reply = scim(asked)
        return change(json.loads(reply.body)) if asked.path == path else reply

    server.answer = answer


def test_users_and_groups_are_read_whole_from_small_pages(server, scim):
    found = sorted(users(server), key=lambda user: user["userName"])
    assert [user["userName"] for user in found] == NAMES
    assert [asked.query["startIndex"] for asked in server.asked if asked.path == "/v2/Users"] == ["1", "3", "5", "7"]
    assert found[0].items() >= {
        "id": scim.ids[0], "active": "true", "name_familyName": "Ek", "enterprise_department": "Sales"
    }.items()  # fmt: skip
    assert (found[0]["emails_type"], found[0]["emails_primary"]) == (["work", ""], ["", "true"])
    [group] = read(connection(server), "C_groups")
    assert (group["displayName"], group["members_value"]) == ("Treasury", scim.ids[:2])


def test_the_schemas_give_the_columns_even_of_an_empty_table(server, scim):
    tables = [{"name": "none", "resource": "User", "filter": 'userName eq "a&b"'}]
    with closing(connection(server, tables=tables).read("C_none", Reading())) as opened:
        columns = opened.reader.columns
        assert list(opened.reader) == []
    assert (columns["title"], columns["phoneNumbers_value"], columns["enterprise_manager_value"]) == (
        False,
        True,
        False,
    )
    assert (opened.aligned["emails_type"], "password" in columns) == ("emails", False)


def test_a_filter_and_attributes_narrow_the_table(server, scim):
    table = {"filter": 'userName eq "user3"', "attributes": ["name.familyName", f"{ENTERPRISE}:department"]}
    assert users(server, **table) == [{"id": scim.ids[3], "name_familyName": "Ek", "enterprise_department": "Sales"}]
    with pytest.raises(AccessError, match="does not accept the request"):
        users(server, filter="userName is")
    with pytest.raises(AccessError, match='Did you mean "User"'):
        users(server, resource="Users")


def test_names_have_no_letter_case_and_a_password_is_dropped(server, scim):
    def shouted(node):
        if isinstance(node, list):
            return list(map(shouted, node))
        return {key.upper(): shouted(value) for key, value in node.items()} if isinstance(node, dict) else node

    usual = users(server)
    rewriting(
        server,
        scim,
        "/v2/Users",
        lambda page: shouted(page | {"Resources": [each | {"password": "x"} for each in page["Resources"]]}),
    )
    assert users(server) == usual


def test_members_that_a_list_leaves_out_are_read_one_by_one(server, scim):
    rewriting(server, scim, "/v2/Groups", lambda page: page | {"Resources": [{"id": page["Resources"][0]["id"]}]})
    assert users(server, resource="Group", read_each=True)[0]["members_value"] == scim.ids[:2]


def test_a_server_without_discovery_gives_the_same_records(server, scim):
    usual = users(server)
    server.answer = lambda asked: scim(asked) if asked.path in ("/v2/Users", "/v2/Groups") else Reply("", 404)
    assert users(server) == usual
    findings = connection(server).test()
    assert [finding.good for finding in findings] == [True] * 3
    assert "publishes no schema" in findings[1].message


def test_an_endpoint_at_another_origin_is_refused(server, scim, other):
    rewriting(server, scim, "/v2/ResourceTypes", lambda page: [{"name": "User", "endpoint": f"{other.url}/Users"}])
    with pytest.raises(AccessError, match="was not followed"):
        users(server)
    assert other.asked == []


def test_the_test_and_the_picker_name_the_servers_types(server, scim):
    assert connection(server).test()[0].message == "The server offers these resource types: User, Group."
    choices = connection(server).package.choices("resource").found
    assert [(choice.value, choice.beside["name"]) for choice in choices] == [("User", "users"), ("Group", "groups")]
    assert not all(finding.good for finding in access("scim", **server.settings("/wrong")).test())


def test_a_read_that_is_cut_short_deletes_nobody(server, scim, installed, tmp_path):
    tables = [{"name": "people", "resource": "User"}]
    sign_in = {"type": "bearer", "token": PASSWORD}
    watch = Watch("scim", server.settings("/v2", tables=tables, sign_in=sign_in), "id", tmp_path)
    assert watch.count == len(NAMES)

    def later(reply):
        server.answer = lambda asked: reply(asked) if int(asked.query.get("startIndex", 1)) > 3 else scim(asked)

    later(lambda asked: Reply(scim(asked).body, cut=100))
    watch.fails("connection was lost")
    later(lambda asked: Reply("", 500))
    watch.fails("page 3: The server failed")
    later(lambda asked: {"totalResults": len(NAMES), "Resources": []})
    watch.fails('ends after 3 records, but "totalResults" is 8', overlap=False)
    later(lambda asked: {"totalResults": 0})
    watch.fails("does not start with the last record")

    def after_a_leaver(asked):
        server.answer = scim
        scim.delete("Users", min(scim.ids))  # The server lists them by their IDs.
        return scim(asked)

    later(after_a_leaver)
    watch.fails("The list changed while it was read")
    add_user(scim, "joiner")
    assert len(users(server)) == len(NAMES)


def test_a_server_with_only_users_has_no_groups(server, scim):
    only_users = [each for each in scim.get("ResourceTypes")["Resources"] if each["name"] == "User"]
    rewriting(server, scim, "/v2/ResourceTypes", lambda listed: listed | {"Resources": only_users})
    with closing(connection(server).read("C_groups", Reading())) as opened:
        assert (list(opened.reader), list(opened.notes)) == (
            [],
            ["The server has no resource type Group, so there are no groups."],
        )
