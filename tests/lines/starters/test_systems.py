"""The starters that read a connection: scim2-server, PostgreSQL, and imitations of Entra ID and Okta."""

import json
from datetime import UTC, datetime

import pytest

from connections.models import Connection
from tests.ledger.support import rows_of
from tests.lines.starters.support import access, accounts, again, changes, connect, lost_references, problems, start
from tests.lines.starters.vendors import SECRET, Graph, Okta
from tests.web_servers import Asked, Reply, Scim, WebServer

CORE = "urn:ietf:params:scim:schemas:core:2.0:"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"


@pytest.fixture(scope="module")
def server():
    with WebServer() as server:
        yield server


def cut_short(server, run, is_cut):
    """Runs the line while the answers that `is_cut` picks end early, and then while they are whole again."""
    whole, before = server.answer, access()

    def answer(asked):
        reply = whole(asked)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        reply.cut = 1 if is_cut(asked) else None
        return reply

    server.answer = answer
    failed = again(run)
    server.answer = whole
    assert (failed.status, changes(failed), access()) == ("failed", {}, before)
    assert changes(again(run)) == {}


@pytest.fixture
def graph(server, admin):
    server.answer = graph = Graph(server.url)
    sign_in = {"type": "oauth_secret", "token_url": f"{server.url}/tenant/oauth2/v2.0/token", "client_id": "app"}
    sign_in |= {"client_secret": SECRET, "send_secret_in": "body", "scope": "https://graph.microsoft.com/.default"}
    connect("entra-id", "Tenant", **server.settings("/v1.0", sign_in=sign_in))
    activity = {"lastSignInDateTime": "2024-03-09T10:00:00Z", "lastSuccessfulSignInDateTime": "2024-03-01T08:00:00Z"}
    ada = {"displayName": "Ada Quill", "mail": "ada@example.org", "employeeId": "007", "signInActivity": activity}
    graph.add("user", "u1", userPrincipalName="ada", accountEnabled=True, userType="Member", **ada)
    graph.add("user", "u2", userPrincipalName="bob", accountEnabled=False, userType=None)
    graph.add("user", "u3", userPrincipalName="cy#EXT#", accountEnabled=True, userType="Guest")
    return graph


@pytest.fixture
def graph_groups(graph):
    graph.add("device", "d1", displayName="LAPTOP-1", accountEnabled=False)
    graph.add("orgContact", "c1", displayName="A contact")
    graph.add("servicePrincipal", "s1", displayName="Backup", accountEnabled=True)
    graph.add("servicePrincipal", "s2", displayName="In no group", accountEnabled=True)
    graph.add("directoryRole", "r1")
    for id, name in {"g1": "Admins", "g2": "Operators", "g3": "Empty"}.items():
        graph.add("group", id, displayName=name, securityEnabled=True)
    graph.members = {"g1": ["u1", "g2", "c1", "d1", "s1"], "g2": ["u2", "u3", "d1", "s1"], "r1": ["s2"]}
    return graph


def test_entra_id_has_every_kind_of_member_and_follows_nested_groups(graph_groups, admin):
    run = start(admin, "entra-id")
    assert (run.events, run.notes, lost_references(), problems(run)) == ({}, [], [], [])
    assert accounts("kind", "disabled", "last_login", "mail", "employee_number", "display_name") == {
        "ada": ("user", False, datetime(2024, 3, 1, 8, tzinfo=UTC), "ada@example.org", "007", "Ada Quill"),
        "bob": ("user", True, None, None, None, None),
        "cy#EXT#": ("guest", False, None, None, None, None),
        "LAPTOP-1": ("computer", True, None, None, None, "LAPTOP-1"),
        "Backup": ("service", False, None, None, None, "Backup"),
    }
    others = ["Backup", "LAPTOP-1", "bob", "cy#EXT#"]
    assert access() == {"Admins": sorted(["ada", *others]), "Operators": others}
    assert ("Empty",) in rows_of("SELECT name FROM groups")

    graph_groups.objects["u1"]["userPrincipalName"] = "ada.quill"
    graph_groups.objects["g1"]["displayName"] = "Administrators"
    assert changes(again(run)) == {"account changed": 1, "group changed": 1}


@pytest.mark.parametrize("path", ["/users", "/groups", "/members", "/memberOf"])
def test_entra_id_cut_short_deletes_nobody(graph_groups, server, admin, path):
    run = start(admin, "entra-id")
    cut_short(server, run, lambda asked: asked.path.endswith(path) and ("$skiptoken" in asked.query or "Of" in path))


def test_entra_id_without_groups_and_then_with_only_empty_ones(graph, admin):
    run = start(admin, "entra-id")
    assert changes(run) == {"account new": 3}
    graph.add("group", "g1", displayName="Admins")
    graph.members = {"g1": ["u1"]}
    assert changes(again(run)) == {"group new": 1, "membership new": 1}
    graph.members = {}
    assert changes(again(run)) == {"membership deleted": 1}


def test_entra_id_without_a_premium_licence_works_as_its_advice_says(graph, admin):
    run, graph.has_premium = start(admin, "entra-id"), False
    assert "NonPremiumTenant" in again(run).error
    connection = Connection.objects.get()
    connection.settings = json.loads(json.dumps(connection.settings).replace(",signInActivity", ""))
    connection.save()
    assert again(run).status == "succeeded"
    assert accounts("last_login")["ada"] == (None,)


@pytest.fixture
def okta(server, admin):
    server.answer = okta = Okta(server.url)
    sign_in = {"type": "header", "header": "Authorization", "prefix": "SSWS", "key": SECRET}
    connect("okta", "Org", **server.settings("/api/v1", sign_in=sign_in))
    okta.add_user(
        "00u1", "ada", last_login="2024-03-01T08:00:00.000Z", firstName="Ada", lastName="Quill", employeeNumber="007"
    )
    for status in "STAGED PROVISIONED RECOVERY PASSWORD_EXPIRED LOCKED_OUT SUSPENDED DEPROVISIONED".split():
        okta.add_user(f"00u{status}", status.lower(), status)
    return okta


def test_okta_has_its_deprovisioned_users_and_disables_only_what_an_admin_must_end(okta, server, admin):
    okta.add_group("00g1", "Everyone", list(okta.users), "BUILT_IN")
    okta.add_group("00g2", "Empty", [])
    okta.add_group("00g3", "Admins", ["00u1", "00uSUSPENDED"])
    run = start(admin, "okta")
    assert (run.events, run.notes, lost_references(), problems(run)) == ({}, [], [], [])
    assert changes(run) == {"account new": 8, "group new": 3, "membership new": 10}
    assert {login for login, [disabled] in accounts("disabled").items() if disabled} == {
        "staged",
        "suspended",
        "deprovisioned",
    }
    assert accounts("last_login", "mail", "employee_number", "display_name", "kind")["ada"] == (
        datetime(2024, 3, 1, 8, tzinfo=UTC), "ada", "007", "Ada Quill", "user"
    )  # fmt: skip
    assert access()["Admins"] == ["ada", "suspended"]

    okta.users["00u1"]["status"] = "DEPROVISIONED"
    okta.users["00u1"]["profile"]["login"] = "ada.quill"
    assert changes(again(run)) == {"account changed": 1}
    for path in ("/v1/users", "/groups", "00g1/users"):
        cut_short(server, run, lambda asked, path=path: asked.path.endswith(path) and "after" in asked.query)


def test_okta_without_groups(okta, admin):
    assert changes(start(admin, "okta")) == {"account new": 8}


@pytest.fixture
def scim(server, admin):
    server.answer = scim = Scim(most=2)
    connect("scim", "Wiki", **server.settings("/v2"))
    mails = [{"value": "home@example.net", "type": "home"}, {"value": "ada@example.org", "primary": True}]
    ada = {"name": {"givenName": "Ada", "familyName": "Quill"}, "emails": mails, ENTERPRISE: {"employeeNumber": "007"}}
    bob = {"displayName": "Bob", "emails": [mails[0], {"value": "bob@example.org", "type": "work"}]}
    users = {"ada": ada | {"active": True}, "bob": bob | {"active": False}, "cy": {}}
    scim.ids = {
        login: scim.create("Users", {"schemas": [CORE + "User", ENTERPRISE], "userName": login, **more})
        for login, more in users.items()
    }
    return scim


def add_group(scim, name, *members):
    listed = [{"value": scim.ids[member]} for member in members]
    scim.ids[name] = scim.create("Groups", {"schemas": [CORE + "Group"], "displayName": name, "members": listed})


def test_scim_follows_nested_groups_and_outlasts_a_rename(scim, server, admin):
    add_group(scim, "Operators", "bob", "cy")
    add_group(scim, "Admins", "ada", "Operators")
    add_group(scim, "Empty")
    run = start(admin, "scim")
    assert (run.events, run.notes, lost_references(), problems(run)) == ({}, [], [], [])
    assert changes(run) == {"account new": 3, "group new": 3, "membership new": 4}
    assert accounts("disabled", "mail", "employee_number", "display_name") == {
        "ada": (False, "ada@example.org", "007", "Ada Quill"),
        "bob": (True, "bob@example.org", None, "Bob"),
        "cy": (None, None, None, None),
    }
    assert access() == {"Admins": ["ada", "bob", "cy"], "Operators": ["bob", "cy"]}

    renamed = json.dumps({"schemas": [CORE + "User"], "userName": "cyril"}).encode()
    assert scim(Asked("PUT", f"/v2/Users/{scim.ids['cy']}", {}, renamed)).status == 200
    assert changes(again(run)) == {"account changed": 1}
    for path in ("/Users", "/Groups"):
        cut_short(server, run, lambda asked, path=path: asked.path.endswith(path) and asked.query["startIndex"] != "1")


def test_scim_without_groups(scim, admin):
    assert changes(start(admin, "scim")) == {"account new": 3}


def test_scim_on_a_server_that_knows_no_groups(scim, server, admin):
    def answer(asked):
        found = json.loads(scim(asked).body)
        if asked.path.endswith("/ResourceTypes"):
            found["Resources"] = [each for each in found["Resources"] if each["name"] != "Group"]
        return found

    server.answer = answer
    run = start(admin, "scim")
    assert changes(run) == {"account new": 3}
    assert "no resource type Group" in run.notes[0]


def test_scim_takes_the_users_word_where_groups_list_nobody(scim, server, admin):
    add_group(scim, "Admins", "ada")

    def answer(asked):
        found = json.loads(scim(asked).body)
        for resource in found.get("Resources", ()) if "startIndex" in asked.query else ():
            resource.pop("members", None)
            if resource.get("userName") == "ada":
                resource["groups"] = [{"value": scim.ids["Admins"], "type": "direct"}]
        return found

    server.answer = answer
    start(admin, "scim")
    assert access() == {"Admins": ["ada"]}


def test_postgresql_roles_are_accounts_groups_or_both(postgresql, admin):
    postgresql.execute("""
        CREATE ROLE collector LOGIN PASSWORD 'plain';
        CREATE ROLE dba SUPERUSER; CREATE ROLE readers; CREATE ROLE unused;
        CREATE ROLE app LOGIN CREATEDB IN ROLE readers VALID UNTIL '2020-01-01 00:00Z';
        CREATE ROLE "Ada Quill" LOGIN IN ROLE dba, app VALID UNTIL 'infinity';
        CREATE ROLE bob LOGIN CONNECTION LIMIT 0 IN ROLE pg_read_all_data;
        COMMENT ON ROLE bob IS 'On leave';
    """)
    connect("postgresql-roles", "Db", url=f"postgresql://collector:plain@127.0.0.1:{postgresql.port}/postgres")
    run = start(admin, "postgresql-roles")
    assert (run.events, run.notes, lost_references(), problems(run)) == ({}, [], [], [])
    assert accounts("disabled", "password_valid_until", "comment") == {
        "tester": (False, None, None),
        "collector": (False, None, None),
        "Ada Quill": (False, None, None),
        "app": (False, "2020-01-01", None),
        "bob": (True, None, "On leave"),
        "unused": (True, None, None),
    }
    found = access()
    assert found["SUPERUSER"] == ["Ada Quill", "tester"]
    assert found["CREATEDB"] == ["Ada Quill", "app", "tester"]
    assert (found["readers"], found["pg_read_all_data"]) == (["Ada Quill", "app"], ["bob"])
    assert ("unused",) in rows_of("SELECT name FROM groups")

    postgresql.execute('ALTER ROLE "Ada Quill" RENAME TO ada; ALTER ROLE readers RENAME TO viewers')
    assert changes(again(run)) == {"account changed": 1, "group changed": 1}
    postgresql.execute("ALTER ROLE ada NOLOGIN")
    assert not [kind for kind in changes(again(run)) if "deleted" in kind]
    assert accounts("disabled")["ada"] == (True,)

    before = access()
    postgresql.execute("REVOKE SELECT ON pg_auth_members FROM PUBLIC")
    failed = again(run)
    assert (failed.status, access()) == ("failed", before)
