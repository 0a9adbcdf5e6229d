"""The wishes that an LDAP target makes of records. No server is needed."""

import pytest

from lines.engine.errors import LineError
from plans.components.ldap import LdapTarget
from tests.connections.support import access
from tests.lines.engine.support import Bench, chain

SETTINGS = {
    "servers": [{"host": "dc1", "base_dn": "dc=x"}],
    "login": "me",
    "allow_changes": True,
    "allowed_subtrees": ["dc=x"],
    "allowed_attributes": ["title", "manager", "mail"],
    "allowed_operations": ["create", "set", "add", "add_member", "remove_member", "move", "disable"],
}
JO = {"uid": "jo", "name": "Doe, Jo+ou=x", "teams": ["a,b", "c"], "title": "", "unit": "ou=u,dc=x"}


def target(*actions, entry="uid={dataset.uid},dc=x", **settings):
    return {"id": "out", "type": "ldap_target", "connection": "C", "entry": entry, "actions": actions, **settings}


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    bench.connection = lambda identifier: access("ldap", **SETTINGS)
    return bench


@pytest.fixture
def wishes(bench, monkeypatch):
    made, wisher = [], LdapTarget.wisher

    def watching(self, step):
        make = wisher(self, step)

        def watched(batch):
            batch, wishes = make(batch)
            made.extend(wish for _, wish in wishes)
            return batch, wishes

        return watched

    def of(rows, *actions, **settings):
        made.clear()
        bench.through(rows, target(*actions, **settings))
        return list(made)

    monkeypatch.setattr(LdapTarget, "wisher", watching)
    return of


def test_a_records_values_are_escaped_in_every_dn(wishes):
    escaped = r"cn=Doe\, Jo\+ou\3Dx"
    create, move, *joins = wishes(
        [JO],
        {
            "action": "create",
            "classes": ["person"],
            "values": {"manager": "cn={dataset.name},dc=x", "title": "{dataset.name}"},
        },
        {"action": "move", "name": "cn={dataset.name}", "under": "ou={dataset.uid},{dataset.unit}"},
        {"action": "join_groups", "groups": ["cn={dataset.teams},dc=x", "cn={dataset.title},dc=x"]},
        entry="cn={dataset.name},dc=x",
    )
    assert create.entry == f"{escaped},dc=x"
    assert create.values == {"objectClass": ["person"], "manager": [f"{escaped},dc=x"], "title": [JO["name"]]}
    assert move.values == {"parent": ["ou=jo,ou=u,dc=x"], "rdn": [escaped]}
    assert [(wish.entry, wish.member) for wish in joins] == [
        (r"cn=a\,b,dc=x", create.entry),
        ("cn=c,dc=x", create.entry),
    ]


def test_text_that_only_resembles_a_dn_is_not_escaped(wishes):
    [wish] = wishes([JO], {"action": "set", "values": {"title": "name={dataset.name},from={dataset.uid}"}})
    assert wish.values == {"title": ["name=Doe, Jo+ou=x,from=jo"]}


def test_an_empty_value_clears_only_if_asked(wishes):
    values = {"title": "{dataset.title}", "mail": "{dataset.teams}@x"}
    assert wishes([JO], {"action": "set", "values": values})[0].values == {"mail": ["a,b@x", "c@x"]}
    assert wishes([JO], {"action": "set", "values": values, "when_empty": "clear"})[0].values["title"] == []
    assert wishes([JO], {"action": "add", "values": {"title": "{dataset.title}"}}) == []


def test_an_action_is_only_for_the_records_that_meet_its_condition(wishes):
    rows = [JO, JO | {"uid": ""}, JO | {"uid": "al"}]
    made = wishes(
        rows, {"action": "disable", "when": "dataset.uid?.get() === 'al'"}, entry="{dataset.uid}", find_by="uid"
    )
    assert [(wish.entry, wish.details) for wish in made] == [("al", {"find_by": "uid"})]


def test_leaving_other_groups_names_those_that_the_record_joins(wishes):
    leave = {"action": "leave_other_groups", "under": "dc=x", "groups": ["cn=all,dc=x"]}
    made = wishes([JO], leave, {"action": "join_groups", "groups": ["{dataset.teams}"], "find_groups_by": "cn"})
    assert made[0].details == {"all_but": [["cn=all,dc=x", ""], ["a,b", "cn"], ["c", "cn"]]}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{dataset.teams}", "entry: in.csv, line 2: This gives 2 names"),
        ("uid=jo,{dataset.uid}", '"jo" is not a distinguished name'),
    ],
)
def test_a_record_must_name_one_entry(wishes, entry, message):
    with pytest.raises(LineError, match=message):
        wishes([JO], {"action": "disable"}, entry=entry)


@pytest.mark.parametrize(
    ("action", "settings", "message"),
    [
        ({"action": "disable"}, {"entry": "{dataset.uid}@x"}, "does not make a DN"),
        ({"action": "delete"}, {}, 'does not allow "delete"'),
        ({"action": "set", "values": {"sn": "x"}}, {}, "does not allow writing sn"),
        ({"action": "set", "values": {"userPassword": "x"}}, {}, "holds a password"),
        ({"action": "set", "values": {"member": "x"}}, {}, "Add or remove a member"),
        ({"action": "set", "values": {}}, {}, "at least one attribute"),
        ({"action": "move"}, {}, "Give a new parent"),
        ({"action": "join_groups", "groups": ["Sales"]}, {}, "name the attribute that has this value"),
        ({"action": "create", "classes": ["person"]}, {"find_by": "mail"}, "which DN a new one gets"),
        ({"action": "create", "classes": ["person"], "dn": "cn=a,dc=x"}, {"find_by": "uid"}, "writing uid"),
    ],
)
def test_problems(bench, action, settings, message):
    [problem] = bench.check(chain(bench.source([JO]), target(action, **settings)))
    assert message in problem
