import threading
from urllib.parse import unquote

import pytest

from connections.preview import preview
from tests.connections.web.support import PEOPLE, failure, http, paged, people, table
from tests.web_servers import Reply

GROUPS = table(name="groups", path="groups")
MEMBERS = table("cursor", parent="groups", path="groups/{id}/members")


def serve(server, ids, members):
    groups = {"value": [{"id": id} for id in ids]}
    server.answer = lambda asked: groups if asked.path == "/v1/groups" else members(asked)


def test_each_parent_is_paged_once_and_in_order(server):
    serve(server, ["a", "b", "a"], paged("cursor"))
    assert people(server, GROUPS, MEMBERS) == [{"groups_id": id, **person} for id in "ab" for person in PEOPLE]


def test_requests_are_parallel_and_bounded(server):
    together, open_now, seen = threading.Barrier(3, timeout=30), [], []

    def members(asked):
        open_now.append(asked)
        together.wait()
        seen.append(len(open_now))
        together.wait()
        open_now.remove(asked)
        return {"value": ["u1"]}

    serve(server, "abcdefghi", members)
    assert people(server, GROUPS, MEMBERS, requests_at_once=3) == [
        {"groups_id": id, "value": "u1"} for id in "abcdefghi"
    ]
    assert set(seen) == {3}


def test_a_parents_value_stays_a_value(server):
    odd = "../a/b?c=d&e#ü {id}"
    serve(server, [odd], lambda asked: {"value": []})
    people(server, GROUPS, MEMBERS | {"query": {"of": "{id}"}})
    assert (unquote(server.asked[1].path.split("/")[3]), server.asked[1].query) == (odd, {"of": odd})


@pytest.mark.parametrize(
    ("ids", "cause"), [([".."], "only points"), (["a", None], 'has no "id"'), ([["a"]], "is a list")]
)
def test_a_parent_without_a_usable_value_fails(server, ids, cause):
    serve(server, ids, lambda asked: {"value": []})
    assert cause in failure(server, GROUPS, MEMBERS)


def test_one_failed_parent_fails_all_unless_absence_is_allowed(server):
    serve(server, "abc", lambda asked: Reply("", 404) if "/b/" in asked.path else {"value": PEOPLE[:1]})
    assert failure(server, GROUPS, MEMBERS).startswith("/v1/groups/b/members: The server has nothing there.")
    assert [row["groups_id"] for row in people(server, GROUPS, MEMBERS | {"when_absent": "empty"})] == ["a", "c"]
    assert 'no column "ID". Did you mean "id"?' in failure(server, GROUPS, MEMBERS | {"path": "groups/{ID}"})


def test_a_table_may_depend_on_a_dependent_one_of_another_format(server):
    serve(server, "ab", lambda asked: "id\nu1\n" if asked.path.endswith("members") else {"at": asked.path})
    members = MEMBERS | {"name": "members", "format": "csv", "paging": None}
    roles = table(parent="members", path="{groups_id}/{id}", record_path=".")
    assert people(server, GROUPS, members, roles) == [
        {"members_groups_id": id, "members_id": "u1", "at": f"/v1/{id}/u1"} for id in "ab"
    ]


def test_a_column_of_the_parents_name_is_not_overwritten(server):
    serve(server, "a", lambda asked: {"value": [{"groups_id": "own"}]})
    assert "Rename the parent" in failure(server, GROUPS, MEMBERS)


def test_a_preview_asks_for_few_parents_and_says_so(server):
    serve(server, map(str, range(100)), lambda asked: {"value": PEOPLE[:1]})
    shown = preview(http(server, GROUPS, MEMBERS), "C_people")
    assert (shown.before.count, shown.is_whole, len(server.asked)) == (25, False, 26)
