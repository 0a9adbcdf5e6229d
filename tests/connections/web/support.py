"""A list of people, served in each way of paging."""

import pytest

from connections.errors import AccessError
from tests.connections.support import access, read
from tests.web_servers import Reply

PEOPLE = [{"id": f"u{number}", "name": f"User {number}"} for number in range(10)]
PAGING = {
    "link_header": {"type": "link_header"},
    "next_link": {"type": "next_link", "link": "@odata.nextLink"},
    "cursor": {"type": "cursor", "cursor": "meta.after", "parameter": "after"},
    "offset": {"type": "offset"},
    "page_number": {"type": "page_number"},
}


def paged(way, people=PEOPLE, size=3, **around):
    """Pages of `size`, whatever is asked for."""

    def answer(asked):
        query = asked.query
        start = (int(query["page"]) - 1) * size if "page" in query else int(query.get("after", query.get("offset", 0)))
        body, end = {"value": people[start : start + size], **around}, start + size
        more = end < len(people)
        links = f'<people?a=1,2;3>; rel="self", <?after={end}>; title="rel=last, <x>"; rel="later next"'
        extra = {"next_link": {"@odata.nextLink": f"/v1/people?after={end}"}, "cursor": {"meta": {"after": end}}}
        return Reply(
            body | extra.get(way, {}) if more else body,
            headers={"Link": links} if more and way == "link_header" else {},
        )

    return answer


def table(way=None, **settings):
    return {"name": "people", "path": "people", "record_path": "value", "paging": PAGING.get(way), **settings}


def http(server, *tables, **settings):
    return access("http", **server.settings(tables=list(tables or [table()]), **settings))


def people(server, *tables, **settings):
    return read(http(server, *tables, **settings), "C_people")


def failure(server, *tables, **settings):
    with pytest.raises(AccessError) as caught:
        people(server, *tables, **settings)
    return str(caught.value)
