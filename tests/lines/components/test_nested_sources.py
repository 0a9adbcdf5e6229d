"""Lists of objects, and pages of a list, in JSON and XML."""

import json

import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import chain

PAY, WIKI = {"app": "pay", "level": "read"}, {"app": "wiki", "level": "admin"}


def as_xml(name, value):
    if isinstance(value, list):
        return "".join(as_xml(name, item) for item in value)
    inside = "".join(as_xml(*part) for part in value.items()) if isinstance(value, dict) else value
    return f"<{name}>{inside}</{name}>"


@pytest.fixture(params=["json_source", "xml_source"])
def with_roles(bench, request):
    def run(roles, *filters, **settings):
        people = [{"id": "1", "roles": roles}, {"id": "2", "roles": [PAY, WIKI]}]
        bench.write("in", json.dumps(people) if request.param == "json_source" else as_xml("a", {"b": people}))
        return bench.run(chain({"type": request.param, "path": "in", **settings}, *filters))

    return run


def test_a_missing_value_keeps_its_place(with_roles):
    result = with_roles([{"app": "pay"}, {"level": "admin"}])
    assert result.records[0] == {"id": "1", "roles_app": ["pay", ""], "roles_level": ["", "admin"]}
    assert result.context.corrections == set()


@pytest.mark.parametrize(
    "settings",
    [{}, {"attributes": [{"name": "app", "column": "roles_app", "multivalued": True}]}, {"query": "FROM dataset"}],
)
@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        ([PAY, WIKI], [WIKI, PAY], False),
        ([PAY, WIKI], [PAY | {"level": "admin"}, WIKI | {"level": "read"}], True),
        ([{"app": "pay"}, WIKI], [PAY | {"level": "admin"}, {"app": "wiki"}], True),
        ([PAY], PAY, False),
        ([{"a": ["1", "2"], "b": ["x", "y"]}, PAY], [PAY, {"b": ["x", "y"], "a": ["2", "1"]}], False),
        ([PAY | {"a": ["1", "2"]}, WIKI | {"a": ["3"]}], [PAY | {"a": ["1"]}, WIKI | {"a": ["2", "3"]}], True),
    ],
)
def test_items_are_compared_whole(with_roles, settings, before, after, is_change):
    diff = {"id": "diff", "type": "data_filter", "unique": ["id"]}
    with_roles(before, diff, **settings)
    assert with_roles(after, diff, **settings).changes["diff"].get("changed", 0) == is_change


def test_two_lists_within_an_item_do_not_pair_up(with_roles):
    result = with_roles([{"app": "pay", "a": ["1", "2"], "b": ["x", "y"]}, {"app": "wiki"}])
    assert result.records[0] == {
        "id": "1",
        "roles_app": ["pay", "pay", "pay", "pay", "wiki"],
        "roles_a": ["1", "2", "", "", ""],
        "roles_b": ["", "", "x", "y", ""],
    }
    assert result.context.corrections == {"lists within lists"}


def page(*ids, **fields):
    return {**fields, "value": [{"id": each} for each in ids]}


NEXT = {"@odata.nextLink": "https://graph.example.test/users?$skiptoken=x"}


@pytest.fixture
def read_pages(bench):
    def read(pages, **settings):
        for name, content in pages.items():
            bench.write(f"page-{name}.json", content if isinstance(content, str) else json.dumps(content))
        source = {"type": "json_source", "path": "page-*", "files": "all", "record_path": "value"}
        return bench.run(chain(source | settings)).column("id")

    return read


@pytest.mark.parametrize(
    ("pages", "field"),
    [
        ({1: page("a", **NEXT)}, "@odata.nextLink"),
        ({1: page("a") | {"odata.nextLink": "users?$skiptoken=x"}}, "odata.nextLink"),
        ({1: page("a", **NEXT), 2: page("b", **NEXT)}, "@odata.nextLink"),
        ({1: page("a", **NEXT), 3: page("c")}, "@odata.nextLink"),
        ({2: page("b", **NEXT), 3: page("c")}, "@odata.nextLink"),
        ({1: page("a", **{"@odata.count": 2})}, "@odata.count"),
        ({1: page("a", __next="users?$skip=1")}, "__next"),
        ({1: page("a", __count="2")}, "__count"),
        ({1: page(totalResults=2)}, "totalResults"),
        ({1: page("a", totalResults=3, startIndex=1), 2: page("c", totalResults=3, startIndex=3)}, "startIndex"),
        ({1: page("a", totalResults=2, startIndex=1), 2: page("a", totalResults=2, startIndex=1)}, "totalResults"),
        ({1: page("a", links={"next": {"href": "/users?after=a"}})}, "links.next"),
        ({1: page("a", meta={"has_more": True})}, "meta.has_more"),
        ({1: [page("a", **NEXT), page("b", **NEXT)]}, "@odata.nextLink"),
    ],
)
def test_a_part_of_a_list_fails_and_names_the_field(read_pages, pages, field):
    with pytest.raises(LineError, match=f'part of a longer list: "{field}'):
        read_pages(pages)
    read_pages(pages, check_pages=False)


@pytest.mark.parametrize(
    "pages",
    [
        {1: page("a", **NEXT), 2: page("b", **{"@odata.deltaLink": "x"})},
        {1: page("a", "b", **{"@odata.nextLink": None, "@odata.count": 2})},
        {1: page("a", totalResults=2, startIndex=1), 2: page("b", totalResults=2, startIndex=2)},
        {1: json.dumps(page("a", **NEXT)) + "\n\ufeff" + json.dumps(page("b"))},
        {1: [page("a", **NEXT), page("b")]},
        {1: page("a", "b", licences={"total": 50, "next": "2025"})},
    ],
)
def test_all_the_pages_together_are_read(read_pages, pages):
    assert read_pages(pages) == ["a", "b"]


def test_a_total_may_be_a_sum(bench):
    text = '{"total": 30, "items": [{"price": 10}, {"price": 20}]}'
    assert bench.read("json_source", "in", text, record_path="items").column("price") == ["10", "20"]


def test_a_list_in_a_record_may_be_cut_short_too(read_pages):
    pages = {1: {"value": [{"id": "a", "members": ["x"], "members@odata.nextLink": "more"}]}}
    with pytest.raises(LineError, match=r"record 1: .*members@odata.nextLink"):
        read_pages(pages)
    assert read_pages(pages, check_pages=False) == ["a"]


@pytest.mark.parametrize("sign", ["<link rel='next' href='users?$skiptoken=1'/>", "<m:count>2</m:count>"])
def test_a_page_of_an_atom_feed_fails(bench, sign):
    feed = "<feed xmlns='urn:a' xmlns:m='urn:m'><link rel='self' href='x'/><entry><id>a</id></entry>{}</feed>"
    assert bench.read("xml_source", "in", feed.format(""), record_path="/feed/entry").column("id") == ["a"]
    with pytest.raises(LineError, match="part of a longer list"):
        bench.read("xml_source", "in", feed.format(sign), record_path="/feed/entry")
