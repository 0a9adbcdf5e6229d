"""What the comparison takes as equal, and which of several records with one key counts."""

import json
import re

import pytest

from lines.engine import compare
from lines.engine.errors import LineError
from lines.reports.changes import ChangeTable
from tests.lines.components.nights import carried, counts, night
from tests.lines.engine.support import add, chain, update

DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"]}


def changes_of(result):
    return list(ChangeTable(result.context.change_sets[0].changes).select())


def test_the_example_of_the_package(bench):
    tables = re.findall(r"(?:^    .*\n)+", compare.__doc__, re.MULTILINE)
    base, records, expected = ([row.split() for row in table.splitlines()] for table in tables)
    lists = {"attributes": [{"name": "groups", "multivalued": True, "separator": "|"}]}
    for table in (base, records):
        result = night(bench, "\n".join(map(",".join, table)), source=lists)
    found = [
        [change.kind, change.key["id"], *part]
        for change in changes_of(result)
        for part in [(each.attribute, each.before, each.after) for each in change.differences] or ["---"]
    ]
    assert found == expected[1:]


def with_roles(bench, roles, *filters, kind="json", **source):
    items = [dict(zip(("app", "level", "site"), role.split(), strict=False)) for role in roles]
    if kind == "xml":
        parts = ("".join(f"<{name}>{value}</{name}>" for name, value in item.items()) for item in items)
        bench.write("in", f"<all><one><id>1</id>{''.join(f'<roles>{part}</roles>' for part in parts)}</one></all>")
        source["record_path"] = "/all/one"
    else:
        bench.write("in", json.dumps([{"id": 1, "roles": items}]))
    return bench.run(chain({"id": "in", "type": f"{kind}_source", "path": "in", **source}, *filters, DIFF))


def modify(attribute, value):
    return update({"action": "modify", "attribute": attribute, "value": value})


@pytest.mark.parametrize(
    ("filters", "source"),
    [
        ([], {"kind": "xml"}),
        ([], {"query": "FROM dataset WHERE id <> ''", "sort": [{"attribute": "id"}]}),
        ([], {"query": "SELECT id, roles_app AS app, ROLES_LEVEL AS level FROM dataset"}),
        ([], {"attributes": [{"name": "level", "column": "roles_level", "multivalued": True}]}),
        ([update({"action": "rename", "attribute": "roles_app", "new_name": "app"}, add("x", "y"))], {}),
        ([modify("roles_level", "{[...dataset.roles_level].map(level => level.toUpperCase())}")], {}),
        ([{"type": "group", "criterion": "{dataset.id}", "aggregate": ["roles_app", "roles_level"]}], {}),
    ],
)
def test_the_items_of_a_list_stay_whole_on_the_way(bench, filters, source):
    nights = (["pay read", "wiki admin"], ["wiki admin", "pay read"], ["pay admin", "wiki read"])
    found = [counts(with_roles(bench, roles, *filters, **source)) for roles in nights]
    assert found == [{"new": 1}, {"unchanged": 1}, {"changed": 1}]


def test_a_list_that_a_filter_has_shortened_is_compared_alone(bench):
    distinct = modify("roles_site", "{[...new Set(dataset.roles_site)]}")
    nights = (["pay read Lyon", "wiki admin Lyon"], ["wiki admin Lyon", "pay read Lyon"])
    nights += (["wiki read Lyon", "pay admin Lyon"], ["wiki read Nice", "pay admin Nice"])
    found = [counts(with_roles(bench, roles, distinct)) for roles in nights]
    assert found == [{"new": 1}, {"unchanged": 1}, {"changed": 1}, {"changed": 1}]


def test_the_report_has_the_item_that_went_and_the_one_that_came(bench):
    with_roles(bench, ["pay read Lyon", "wiki admin"])
    (change,) = changes_of(with_roles(bench, ["wiki admin", "pay admin"]))
    found = {(each.parts, *each.removed, *each.added) for each in change.differences}
    assert found == {(("roles_app", "roles_level", "roles_site"), "pay / read / Lyon", "pay / admin / ")}


def test_one_xml_element_is_the_same_item_as_in_a_list(bench):
    with_roles(bench, ["pay read"], kind="xml")
    (change,) = changes_of(with_roles(bench, ["wiki read", "pay read"], kind="xml"))
    assert {(*each.removed, *each.added) for each in change.differences} == {("wiki / read",)}


@pytest.mark.parametrize("heading", ["COST CENTRE", "cost  centre", '"Cost\ncentre"', "CostCentre"])
def test_a_heading_in_another_spelling_is_still_compared(bench, heading):
    night(bench, "id,Cost centre\n1,7\n2,8\n")
    result = night(bench, f"id,{heading}\n1,9\n2,8\n")
    assert (counts(result), result.holds, result.raised) == ({"changed": 1, "unchanged": 1}, [], [])


@pytest.mark.parametrize(
    ("before", "now", "same"),
    [
        ("CN=Al Oak,OU=Sales,DC=x", "cn=al oak, ou=SALES, dc=x", True),
        (r"CN=Oak\, Zoë,DC=x", r"cn=OAK\2c ZO\C3\8B,dc=x", True),
        ("CN=a+UID=b,DC=x", "uid=b+cn=a,dc=x", True),
        ("CN=a,OU=b,DC=x", r"CN=a\,OU=b,DC=x", False),
        ("ref=aB", "ref=Ab", False),
        ("one\r\ntwo", "one\ntwo", True),
    ],
)
def test_the_spellings_of_one_key(bench, before, now, same):
    night(bench, [{"id": before}])
    assert counts(night(bench, [{"id": now}])) == ({"unchanged": 1} if same else {"new": 1, "deleted": 1})


def test_line_breaks_are_equal_in_values_and_in_lists(bench):
    night(bench, [{"id": "1", "a": "x\r\ny", "b": ["k", "x\r\ny"]}])
    assert counts(night(bench, [{"id": "1", "a": "x\ny", "b": ["x\ny", "k"]}])) == {"unchanged": 1}


def test_an_unreadable_cell_keeps_its_value_and_hides_no_other_change(bench):
    night(bench, "id,groups,mail\n1,vpn,x\n")
    (change,) = changes_of(night(bench, "id,groups,mail\n1,System.Object[],\n"))
    assert (change.values["groups"], [each.attribute for each in change.differences]) == ("vpn", ["mail"])
    assert counts(night(bench, "id,groups,mail\n1,vpn,\n")) == {"unchanged": 1}


@pytest.mark.parametrize(
    ("settings", "versions", "dept"),
    [
        ({}, "9 10 2", None),
        ({"winner": "first"}, "9 10 2", "Ops"),
        ({"winner": "last"}, "9 10 2", "Tax"),
        ({"winner": "highest", "winner_by": "version"}, "9 10 2", "Law"),
        ({"winner": "highest", "winner_by": "version"}, "2024-02-01 2023-12-31 ", "Ops"),
        ({"winner": "highest", "winner_by": "version"}, "9 9 2", None),
    ],
)
def test_the_winner_among_records_that_disagree(bench, settings, versions, dept):
    rows = zip(("Ops", "Law", "Tax"), versions.split(" "), strict=True)
    result = night(bench, "id,dept,version\n" + "".join(f"1,{name},{version}\n" for name, version in rows), **settings)
    (found,) = result.context.change_sets
    assert [record["dept"] for record in carried(result, "new")] == [dept] * bool(dept)
    assert (found.disputed_keys, found.settled_keys) == ((0, 1) if dept else (1, 0))
    assert result.context.events.counts == {"duplicate key": 2}


def test_the_highest_of_texts_that_only_look_like_dates_is_not_guessed(bench):
    with pytest.raises(LineError, match="Declare the attribute as a Date or a Number"):
        night(bench, "id,at\n1,31/01/2024\n1,01/02/2024\n", winner="highest", winner_by="at")


def test_the_winner_and_its_attribute_go_together(bench):
    for settings in ({"winner": "highest"}, {"winner_by": "id"}, {"winner": "highest", "winner_by": "nothing"}):
        (problem,) = bench.check(chain(bench.source("id\n1\n"), DIFF | settings))
        assert "winner_by" in problem
