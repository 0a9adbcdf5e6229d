"""Pages that Arrow parses give what Python's parser gives, and it leaves alone whatever it would read otherwise."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats import alike_pages
from connections.formats.alike_pages import AlikePages, ArrowContent
from connections.formats.answers import JsonContent
from connections.formats.gathered import NestedPages
from tests.connections.formats.test_gathered import outcome, seen
from tests.connections.web.support import failure, paged, people, table
from tests.web_servers import WebServer

FULL = {"s": "x", "n": 1, "b": True, "z": None, "o": {"s": "x"}, "l": ["x"], "m": [{"n": 1, "s": "x", "e": []}]}
TEXT = st.sampled_from([None, "", "x", "e\u0301", "2024-01-01T00:00:00Z", "007", "System.Object[]", "a\0\n😀"])
NUMBER = st.sampled_from([None, 0, -7, 2**63 - 1])
ALIKE = st.fixed_dictionaries(
    {},
    optional={
        "s": TEXT,
        "n": NUMBER,
        "b": st.none() | st.booleans(),
        "z": st.none(),
        "o": st.none() | st.fixed_dictionaries({}, optional={"s": TEXT}),
        "l": st.none() | st.lists(TEXT, max_size=3),
        "m": st.lists(
            st.none() | st.fixed_dictionaries({}, optional={"n": NUMBER, "s": TEXT, "e": st.just([])}), max_size=3
        ),
    },
)


@pytest.fixture(autouse=True)
def small_pages_count(monkeypatch):
    monkeypatch.setattr(alike_pages, "FEWEST_RECORDS", 1)


def read(bodies, parse):
    reader = NestedPages(None)
    try:
        for body in bodies:
            if isinstance(content := parse(body), ArrowContent):
                reader.add_structs(content.structs, len(body), content.parse)
            else:
                reader.add(content.records, len(body), content.again)
        reader.finish()
        return seen(reader)
    finally:
        reader.close()


def assert_same(bodies):
    slowly = outcome(lambda: read(bodies, lambda body: JsonContent(body, "", "")))
    assert outcome(lambda: read(bodies, AlikePages("").read)) == slowly


@settings(max_examples=60)
@given(st.lists(st.lists(ALIKE, min_size=1, max_size=3), min_size=1, max_size=3), st.sampled_from([None, 1]))
def test_pages_of_a_known_layout_are_parsed_by_arrow_with_the_same_result(pages, indent):
    bodies = [json.dumps(page, indent=indent).encode() for page in [[FULL], *pages]]
    assert [type(content) for content in map(AlikePages("").read, bodies)][1:] == [ArrowContent] * len(pages)
    assert_same(bodies)
    assert_same(bodies[::-1])


@pytest.mark.parametrize(
    "odd",
    [
        *(
            b'[{"n": %b}]' % value
            for value in (b"-0", b"1.50", b"1.0", b"1e2", b'"12"', b"true", b"NaN", b"9" * 20, b"01")
        ),
        *(
            b'[{"s": %b}]' % value
            for value in (b"1", b"false", b"[]", b"{}", b'"\\ud800"', b'"\\udc00"', b'"\xe9"', b'"\n"')
        ),
        *(b'[{"b": 1}]', b'[{"b": "true"}]', b'[{"z": "x"}]', b'[{"new": null}]', b'[{"s": "a", "s": "b"}]'),
        *(b'[{"l": "x"}]', b'[{"o": [{"s": "x"}]}]', b'[{"m": [{"e": [null]}]}]', b'[{"m": [{"e": [1]}]}]'),
        *(
            b"[null, {}]",
            b'["x"]',
            b"[]",
            b"null",
            b"{}",
            b"",
            b'[{"s": "x"}',
            b'[{"s": "x"}] x',
            b'[{}]}\n{"page": [{}]',
        ),
        *(b"[{}]}", b'\xef\xbb\xbf[{"s": "x"}]', b'[{"s": "x"},]', b'[{}], "page": [{}]', b"[{}]}\0"),
    ],
)
def test_any_other_page_is_read_as_ever(odd):
    usual = json.dumps([FULL]).encode()
    assert_same([usual, usual, odd, usual, odd])


def test_a_page_of_over_a_million_bytes_is_parsed_in_parts():
    records = [{"id": f"{number:0200}", "l": ["x"]} for number in range(7_000)]
    body = json.dumps({"count": 7_000, "data": {"kind": "x", "users": records, "next": "more"}}).encode()
    pages = AlikePages("data.users")
    pages.read(body)
    content = pages.read(body)
    assert content.structs.to_pylist() == records
    assert content.document == {"count": "7000", "data": {"kind": "x", "users": [], "next": "more"}}


@pytest.mark.parametrize(
    "page",
    [
        {"value": [{"id": "a"}, {"id": "b"}], "included": [{"id": "c"}, {"id": "d"}]},
        {"value": [{"id": "a", "m": [{"id": "b"}, {"id": "c"}]}, {"id": "d"}]},
        {"value": [{"id": 'a}, {"id": "b'}, {"id": "}, {"}, {"id": "c"}]},
    ],
)
def test_a_page_is_never_cut_elsewhere_than_between_its_records(page, monkeypatch):
    monkeypatch.setattr(alike_pages, "_ROW_BYTES", 1)
    bodies = [json.dumps(page).encode()] * 2
    assert read(bodies, AlikePages("value").read) == read(bodies, lambda body: JsonContent(body, "", "value"))


@pytest.fixture(scope="module")
def server():
    with WebServer() as server:
        yield server


@pytest.mark.parametrize("way", ["link_header", "next_link", "cursor", "page_number"])
def test_paging_and_its_checks_hold_on_such_pages(server, way):
    server.answer = whole = paged(way, totalCount=10)
    assert [person["id"] for person in people(server, table(way))] == [f"u{number}" for number in range(10)]

    server.answer = paged(way, totalCount=11)
    assert 'ends after 10 records, but "totalCount" is 11' in failure(server, table(way))

    for repeated in (0, 1):
        answers = []

        def answer(asked, answers=answers, repeated=repeated):
            answers.append(reply := whole(asked))
            if len(answers) == 3:
                reply.body["value"] = answers[repeated].body["value"]
            return reply

        server.answer = answer
        assert "page 3: The server repeats a page" in failure(server, table(way))
