"""References that name a record by another key than its id."""

import json

import pytest

from ledger.concepts import Concept
from ledger.history import history
from ledger.queries.changes import changes
from ledger.queries.scopes import Scope
from ledger.queries.search import search
from lines.engine.errors import LineError
from tests.ledger.support import cells, counts, holders, ledger, load, march, publish, rows_of, run

pytestmark = pytest.mark.usefixtures("db", "home")

SID = "S-1-5-21-1-2-3-1001"
MEMBERS = "SELECT member, member_silo FROM memberships ORDER BY ALL"
PROBLEMS = "SELECT key, problem FROM unmatched_references ORDER BY ALL"


def with_aliases(concept, text, *aliases, **options):
    return load(concept, text, settings={"aliases": list(aliases or ["dn"])}, force=True, **options)


def test_a_dn_and_a_sid_find_their_record_from_any_silo_and_a_login_does_not():
    accounts = f"silo,id,dn,sid,sam ad,u1,CN=Ann,{SID},ann ad,u2,CN=Bob,S-1-5-32-544,bob app,own,,,"
    with_aliases("account", accounts, "dn", "sid", "sam")
    load("group", "silo,id app,g")
    load("membership", f"silo,group,member app,g,cn=BOB app,g,{SID} app,g,ann app,g,S-1-5-32-544")
    assert rows_of(MEMBERS) == [("S-1-5-32-544", None), ("ann", None), ("u1", "ad"), ("u2", "ad")]
    assert cells(holders("group", "g", silo="app"), "account") == ["u1", "u2"]
    assert cells(search(ledger(), SID), "id") == ["u1"]


def test_an_id_wins_over_an_alias_and_a_shared_alias_leads_nowhere():
    with_aliases("account", "id,dn,sid a,b,a b,CN=Same, c,cn=same, d,twice,twice", "dn", "sid")
    load("group", "id g")
    load("membership", "group,member g,b g,CN=Same g,twice")
    assert rows_of(MEMBERS) == [("CN=Same", None), ("b", "main"), ("d", "main")]
    assert rows_of(PROBLEMS) == [("CN=Same", "More than one account or group has this key")]


def test_the_aliases_of_two_loads_of_one_record_both_count():
    with_aliases("account", "id,dn a,CN=A")
    with_aliases("account", f"id,sid a,{SID}", "sid", line="sids")
    load("group", "id g h")
    load("membership", f"group,member g,CN=A h,{SID}")
    assert rows_of("SELECT id FROM access ORDER BY id") == [("g",), ("h",)]
    assert cells(history(ledger(), Concept.ACCOUNT, "main", "a"), "change")[:2] == ["gained", "gained"]


def test_an_account_that_names_a_vanished_person_by_an_alias_stays_theirs():
    with_aliases("identity", "id,badge 1,B1 2,B2", "badge")
    load("account", "id,identity a,B1")
    with_aliases("identity", "id,badge 2,B2", "badge")
    assert rows_of("SELECT identity, identity_silo FROM accounts") == [("1", "main")]
    assert cells(history(ledger(), Concept.IDENTITY, "main", "1"), "record", "change")[:2] == [
        ("1", "removed"),
        ("a", "added"),
    ]


def directory(entries, **options):
    """One line for accounts, groups and their members, all keyed by a GUID."""
    keyed = {"type": "ledger_target", "fields": {"id": "guid"}, "aliases": ["dn", "sids"]}
    components = [
        {"id": "in", "type": "json_source", "path": "in.json"},
        {
            "id": "members",
            "type": "ledger_target",
            "concept": "membership",
            "fields": {"group": "dn", "member": "member"},
        },
        {"id": "accounts", "concept": "account", **keyed},
        {"id": "groups", "concept": "group", **keyed},
    ]
    transitions = [
        {"from": "in", "to": "members", "condition": "dataset.guid.get()[0] == 'g'"},
        {"from": "members", "to": "groups"},
        {"from": "in", "to": "accounts", "condition": "dataset.guid.get()[0] == 'u'"},
    ]
    done = run(publish("ad", components, transitions=transitions), {"in.json": json.dumps(entries)}, **options)
    assert done.status == "succeeded", done.error
    return done


def test_within_one_run_a_move_makes_no_membership_new_or_deleted():
    def entries(unit):
        return [
            {"guid": "u1", "dn": f"CN=Ann,OU={unit}", "sids": []},
            {"guid": "u2", "dn": f"CN=Bob,OU={unit}", "sids": ["S-1-5-21-9-9", SID]},
            {"guid": "u3", "dn": "CN=Twin", "sids": []},
            {"guid": "u4", "dn": "CN=Twin", "sids": []},
            {"guid": "g1", "dn": f"CN=G,OU={unit}", "sids": [], "member": [f"cn=ann, ou={unit}", SID, "CN=Twin"]},
        ]

    first = directory(entries("Old"), at=march(1))
    assert counts(directory(entries("New"), at=march(2)), "membership") == {"unchanged": 3}
    assert rows_of(MEMBERS) == [("CN=Twin", None), ("u1", "ad"), ("u2", "ad")]
    assert [row["since"]["run"] for row in holders("group", "g1", silo="ad")] == [first.pk] * 2


def rename(day, name, minute=0):
    with_aliases("account", f"silo,id,dn ad,u1,CN={name} ad,u2,CN=Other", at=march(day, 2, minute))


def grant(day, *names, minute=0):
    rights = " ".join(f"app,pay,CN={name}" for name in names)
    return load("right", f"silo,permission,holder {rights}", at=march(day, 2, minute), force=True)


def access_history():
    rows = history(ledger(), Concept.ACCOUNT, "ad", "u1")
    return [(row["at"].day, row["change"]) for row in rows if row["path"]]


@pytest.mark.parametrize("directory_first", [True, False])
def test_a_renaming_is_no_loss_and_no_gain_whichever_line_sees_it_first(directory_first):
    load("permission", "silo,id app,pay", at=march(1))
    rename(1, "Ash")
    grant(1, "Other")
    granted = grant(2, "Other", "Ash")
    for day, name in ((3, "Birch"), (4, "Cedar")):
        if directory_first:
            rename(day, name)
            assert cells(holders("permission", "pay", silo="app"), "account") == ["u1", "u2"]
            assert access_history() == [(2, "gained")]
        grant(day, "Other", name, minute=5)
        if not directory_first:
            rename(day, name, minute=10)
    assert access_history() == [(2, "gained")]
    assert list(changes(ledger(2), ledger(4), Scope())) == []
    assert holders("permission", "pay", silo="app")[0]["since"]["run"] == granted.pk


def test_a_reference_that_is_loaded_again_with_the_old_name_leads_nowhere():
    load("permission", "silo,id app,pay", at=march(1))
    rename(1, "Ash")
    grant(1, "Ash")
    rename(2, "Birch")
    grant(3, "Ash")
    assert [len(holders("permission", "pay", day, "app")) for day in (1, 2, 3)] == [1, 1, 0]
    assert access_history() == [(2, "lost"), (1, "gained")]


def test_a_name_that_passes_to_another_account_takes_the_access_with_it():
    load("permission", "silo,id app,pay", at=march(1))
    rename(1, "Ash")
    grant(1, "Ash")
    with_aliases("account", "silo,id,dn ad,u1,CN=Birch ad,u2,CN=Ash", at=march(2))
    assert cells(holders("permission", "pay", silo="app"), "account") == ["u2"]
    assert access_history() == [(2, "lost"), (1, "gained")]


def test_a_history_follows_nested_groups_by_their_aliases():
    with_aliases("account", "id,dn u,CN=U", at=march(1))
    with_aliases("group", "id,dn g1,CN=Inner g2,CN=Outer", at=march(1))
    load("membership", "group,member CN=Inner,CN=U CN=Outer,CN=Inner", at=march(2))
    rows = history(ledger(), Concept.ACCOUNT, "main", "u")
    assert cells(rows, "change", "path") == [("gained", ["g1"]), ("gained", ["g1", "g2"]), ("added", None)]


def test_a_link_has_no_aliases():
    with pytest.raises((LineError, AssertionError), match="Nothing refers to memberships"):
        with_aliases("membership", "group,member,dn g,a,x")
