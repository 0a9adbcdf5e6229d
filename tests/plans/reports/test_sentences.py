import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connections.fulfilment import Action, Operation
from plans.reports.sentences import MOST_FOR_AN_ACTION, fold
from tests.plans.made_up import disabling, removal

TEXTS = ("action", "entry", "name", "place", "member")


def folded(operations, package="ldap"):
    columns = {name: [str(getattr(each, name)) for each in operations] for name in TEXTS}
    columns |= {name: [json.dumps(getattr(each, name)) for each in operations] for name in ("before", "after")}
    return fold(pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))), package)


def texts(*operations, package="ldap"):
    return [sentence.text for sentence in folded(operations, package)]


def on(action, before=None, after=None, place=""):
    return Operation(Action(action), "id", "Ada", place, before=before or {}, after=after or {})


def test_accounts_and_members():
    leavers = [disabling(f"u{number}") for number in range(14)]
    removals = [removal(member, "Treasury") for member in "abc"] + [removal("a", "Sales")]
    assert texts(*removals, *leavers) == [
        "disable 14 accounts",
        "remove 3 members from Treasury",
        "remove 1 member from Sales",
    ]


def test_someone_who_leaves_many_groups_is_one_sentence():
    assert texts(*(removal("Ada", f"g{number}") for number in range(40))) == ["remove Ada from 40 groups"]


def test_two_groups_of_one_name_stay_apart():
    other = Operation(Action.REMOVE_MEMBER, "another id", "Admins", member="b")
    first, second = folded([removal("a", "Admins"), other])
    assert first.text == second.text
    assert first.id != second.id


def test_the_largest_groups_are_named_and_the_rest_counted():
    small = [removal(f"u{number}", f"g{number}") for number in range(100)]
    first, *_, last = found = texts(*small, removal("a", "Pair"), removal("b", "Pair"))
    assert (first, last, len(found)) == ("remove 2 members from Pair", "remove 86 other memberships", 16)


@pytest.mark.parametrize(
    ("operations", "expected"),
    [
        ([on("set", {"l": ["a"]}, {"l": ["Lyon"]}), on("set", {}, {"l": ["Lyon"]})], "set l to “Lyon” on 2 entries"),
        ([on("set", {}, {"mail": ["a"]}), on("set", {}, {"mail": ["b"]})], "set mail on 2 entries"),
        ([on("set", {"title": ["Clerk"]}, {"title": []})], "clear title on 1 entry"),
        ([on("set", {}, {"sn": ["a"], "cn": []})], "set cn and sn on 1 entry"),
        ([on("set", {}, dict.fromkeys("abcdef", ("x",)))], "set a, b, c and 3 more on 1 entry"),
        ([on("add", {"badge": ["old"]}, {"badge": ["old", "vpn"]})] * 2, "add “vpn” to badge of 2 entries"),
        ([on("remove", {"badge": ["old", "vpn"]}, {"badge": ["old"]})] * 2, "remove “vpn” from badge of 2 entries"),
        ([on("remove", {"badge": ["vpn"]})], "remove values from badge of 1 entry"),
        ([on("set")], "make 1 change of values"),
        ([on("move", {"dn": ["cn=Doe\\, Jo,ou=a"]}, {"dn": ["cn=Doe\\, Jo,ou=b"]})], "move 1 entry to ou=b"),
        ([on("move", {"dn": ["cn=a,OU=x"]}, {"dn": ["cn=b,ou=x"]})], "rename 1 entry"),
        ([on("move", {}, {"parent": ["ou=x"]})], "move or rename 1 entry"),
        ([on("delete", place="cn=a,ou=x"), on("delete", place="cn=b,ou=x")], "delete 2 entries in ou=x"),
        ([on("create", place="no DN")], "create 1 entry"),
        ([Operation(Action.REQUEST, "open_ticket", "E1")], "send 1 request “open_ticket”"),
    ],
)
def test_wording(operations, expected):
    assert texts(*operations) == [expected]


_WORDS = st.text("ab=,\\", max_size=4)
_VALUES = st.dictionaries(st.sampled_from(["dn", "a", "b"]), st.lists(_WORDS, max_size=2), max_size=2)


@given(st.lists(st.builds(Operation, st.sampled_from(Action), *[_WORDS] * 4, _VALUES, _VALUES), max_size=40))
def test_each_operation_is_in_exactly_one_sentence_of_its_action(operations):
    sentences = folded(operations)
    assert sorted(row for sentence in sentences for row in sentence.rows) == list(range(len(operations)))
    assert all(operations[row].action is sentence.action for sentence in sentences for row in sentence.rows)
    assert len({sentence.id for sentence in sentences}) == len(sentences) <= len(Action) * (MOST_FOR_AN_ACTION + 1)
