"""Each way of paging reaches the end of its list, or fails."""

import gzip
import itertools

import pytest

from connections.drivers.web import paging, transport
from tests.connections.support import read
from tests.connections.web.support import PAGING, PEOPLE, failure, http, paged, people, table
from tests.web_servers import Reply


@pytest.mark.parametrize("way", PAGING)
@pytest.mark.parametrize(("count", "size"), [(0, 3), (1, 3), (9, 3), (10, 3), (3, 1), (5, 2)])
def test_every_record_comes_once_though_pages_are_small(server, way, count, size):
    server.answer = paged(way, PEOPLE[:count], size, n=count)
    assert people(server, table(way)) == PEOPLE[:count]
    assert people(server, table(way, total="n", key="id")) == PEOPLE[:count]


def test_a_query_goes_with_each_page_as_text(server):
    server.answer = paged("cursor")
    people(server, table("cursor", path="/people?a=b%20c", query={"$filter": "x eq 'a&b+ü'"}))
    assert {asked.path for asked in server.asked} == {"/v1/people"}
    assert server.asked[-1].query == {"a": "b c", "$filter": "x eq 'a&b+ü'", "after": "9"}


def test_a_sample_does_not_read_on(server):
    server.answer = paged("cursor", [{"id": str(number)} for number in range(300)])
    assert len(read(http(server, table("cursor")), "C_people", sample=5)) == 6
    assert len(server.asked) < 8


@pytest.mark.parametrize("way", PAGING)
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("down", 500), "The server failed"),
        (Reply("", 404), "nothing there"),
        (Reply({"value": []}, 206), "not give a whole answer"),
        (Reply({"value": PEOPLE}, cut=20), "connection was lost"),
        (Reply({"value": PEOPLE}, cut=20, has_length=False), "ends early"),
        (Reply(""), "empty or ends early"),
        (Reply("<html>Sign in</html>"), "web page"),
        (Reply({"error": "quota"}), 'no list at "value"'),
        (Reply({"value": None}), 'no list at "value"'),
    ],
)
def test_a_bad_second_page_fails(server, way, reply, cause):
    server.answer = lambda asked: reply if len(server.asked) == 2 else paged(way)(asked)
    message = failure(server, table(way, when_absent="empty"))
    assert message.startswith("/v1/people, page 2: ")
    assert cause in message


@pytest.mark.parametrize("way", PAGING)
def test_a_total_that_is_not_reached_fails_named_or_not(server, way):
    server.answer = paged(way, totalCount=11)
    assert 'after 10 records, but "totalCount" is 11' in failure(server, table(way, total="totalCount"))
    assert "turn `check_pages` off" in failure(server, table(way))
    assert people(server, table(way, check_pages=False)) == PEOPLE
    assert 'no number at "all"' in failure(server, table(way, total="all"))


@pytest.mark.parametrize("way", ["link_header", "next_link"])
def test_paging_that_is_missing_or_wrong_fails(server, way):
    server.answer = paged(way)
    for settings in (table(), table("cursor"), table(paging={"type": "next_link", "link": "nextLink"})):
        assert "another page follows" in failure(server, settings)


def test_a_repeated_cursor_fails(server):
    cursors = itertools.cycle("ab")
    server.answer = lambda asked: {"value": [{"id": str(len(server.asked))}], "meta": {"after": next(cursors)}}
    assert "repeats a cursor" in failure(server, table("cursor"))


@pytest.mark.parametrize("way", ["offset", "page_number"])
def test_a_server_that_ignores_the_paging_fails(server, way):
    server.answer = lambda asked: {"value": PEOPLE[:3], "n": 6}
    assert "page 2" in failure(server, table(way, total="n"))


def test_endless_pages_end(server, monkeypatch):
    monkeypatch.setattr(paging, "MAX_PAGES", 5)
    server.answer = lambda asked: {"value": [], "meta": {"after": len(server.asked)}}
    assert "more than 5 pages" in failure(server, table("cursor"))


def changing(server, way, later, with_total=False):
    def answer(asked):
        now = PEOPLE if len(server.asked) == 1 else later
        return paged(way, now, **({"n": len(now)} if with_total else {}))(asked)

    server.asked.clear()
    server.answer = answer


def test_a_list_that_shifts_under_an_offset_fails_even_with_the_same_total(server):
    changing(server, "offset", [*PEOPLE[1:], {"id": "new"}], with_total=True)
    assert "does not start with the last record" in failure(server, table("offset", total="n"))
    changing(server, "offset", [*PEOPLE, {"id": "new"}], with_total=True)
    assert len(people(server, table("offset", total="n"))) == 11


def test_a_list_that_shifts_under_page_numbers_fails(server):
    changing(server, "page_number", PEOPLE[1:], with_total=True)
    assert "went from 10 to 9" in failure(server, table("page_number", total="n"))
    changing(server, "page_number", [{"id": "new"}, *PEOPLE])
    assert '"u2" came twice' in failure(server, table("page_number", key="id"))


def test_a_total_that_only_counts_the_page_does_not_end_the_list(server):
    server.answer = paged("offset", n=3)
    assert people(server, table(paging={"type": "offset", "size": 3}, total="n")) == PEOPLE


def test_a_cursor_that_is_the_last_id_goes_by_a_flag(server):
    def answer(asked):
        start = int(asked.query.get("cursor", "u-1")[1:]) + 1
        return {"value": PEOPLE[start : start + 4], "has_more": start + 4 < len(PEOPLE)}

    server.answer = answer
    cursor = {"type": "cursor", "cursor": "value.-1.id", "more": "has_more"}
    assert people(server, table(paging=cursor)) == PEOPLE
    assert "has no cursor" in failure(server, table(paging=cursor | {"cursor": "next"}))
    assert "neither true nor false" in failure(server, table(paging=cursor | {"more": "hasMore"}))


def test_xml_is_paged_by_a_link_and_a_lone_element_is_a_list_of_one(server):
    first = '<link rel="next" href="?p=2"/><entry id="1"><mail>a</mail></entry>'
    second = '<entry id="2"><mail>b</mail><mail>é</mail></entry>'
    feed = '<?xml version="1.0" encoding="iso-8859-1"?><feed xmlns="urn:x" n="2">{}</feed>'
    server.answer = lambda asked: feed.format(second if asked.query else first).encode("latin-1")
    link = {"type": "next_link", "link": "/feed/link[@rel='next']/@href"}
    settings = table(format="xml", record_path="/feed/entry", paging=link, total="/feed/@n", key="id")
    assert people(server, settings) == [{"id": "1", "mail": ["a"]}, {"id": "2", "mail": ["b", "é"]}]
    assert "another page follows" in failure(server, settings | {"paging": None, "total": ""})
    assert "is no XPath" in failure(server, settings | {"total": "@@"})
    server.answer = lambda asked: "<error><text>Busy</text></error>"
    assert "No element matches" in failure(server, settings)


def test_csv_is_paged_in_its_stated_encoding(server):
    pages = {"1": "id;name\n1;Zoë\n", "2": "name;id\nÅsa;2\n", "3": "id;name\n"}
    headers = {"Content-Type": "text/csv; charset=windows-1252", "Content-Encoding": "gzip"}
    server.answer = lambda asked: Reply(gzip.compress(pages[asked.query["page"]].encode("cp1252")), headers=headers)
    assert people(server, table("page_number", format="csv")) == [
        {"id": "1", "name": "Zoë"},
        {"id": "2", "name": "Åsa"},
    ]
    pages["2"] = "id;mail\n2;x\n"
    with pytest.raises(Exception, match="not have the same columns: mail, name"):
        people(server, table("page_number", format="csv"))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply("id\n1\n2\n", has_length=False), "neither a length nor chunks"),
        (Reply("id\n1\n2\n", cut=5), "connection was lost"),
        (Reply("5\r\nid\n1\n\r\n", headers={"Transfer-Encoding": "chunked"}, has_length=False), "connection was lost"),
        (Reply("id\n1\n", headers={"X-Total-Count": 2}), "X-Total-Count is 2"),
        (Reply({"error": "quota"}), "not CSV"),
        (Reply(""), "without even a header"),
    ],
)
def test_csv_that_may_not_be_whole_fails(server, reply, cause):
    server.answer = lambda asked: reply
    assert cause in failure(server, table(format="csv"))


def test_an_answer_over_the_limit_is_refused_as_it_unpacks(server, monkeypatch):
    monkeypatch.setattr(transport, "MAX_ANSWER_BYTES", 2**20)
    server.answer = lambda asked: Reply(gzip.compress(b" " * 2**22), headers={"Content-Encoding": "gzip"})
    assert "over 1 MB" in failure(server)


def test_a_wrong_record_path_names_the_lists(server):
    server.answer = lambda asked: {"data": {"users": PEOPLE}}
    assert 'one that it has: "data.users"' in failure(server)


@pytest.mark.parametrize("none", [None, "", False, 0, -1])
def test_the_last_page_may_spell_out_that_it_has_no_cursor(server, none):
    server.answer = lambda asked: {"value": PEOPLE, "meta": {"after": none}}
    assert people(server, table("cursor")) == PEOPLE
