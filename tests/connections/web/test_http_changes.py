"""Declared requests, against a server that each test scripts."""

import threading
from contextlib import closing
from urllib.parse import unquote

import pytest
from pydantic import ValidationError

from connections.errors import AccessError
from connections.fulfilment import Action, NotSentError, Result, Wish
from tests.connections.support import access
from tests.connections.web.changing import apply, plan, results, reversal
from tests.servers import certificate
from tests.web_servers import HANG_UP, Reply, WebServer

OPEN = {"name": "open", "path": "tickets", "body": '{"title": "Disable {login}"}'}
CLOSE = {"name": "close", "method": "DELETE", "path": "tickets/{ticket}", "query": {"for": "{login}"}}


def connection(server, *more, settings=None, **operation):
    return access(
        "http",
        **server.settings(**{"allow_changes": True, "operations": [OPEN | operation, *more], **(settings or {})}),
    )


def request(**values):
    lists = {name: [texts] if isinstance(texts, str) else texts for name, texts in values.items()}
    return Wish(Action.REQUEST, "open", lists or {"login": ["ada"]})


def answering(server, *replies):
    """The last one stays."""
    server.answer = lambda asked: replies[min(len(server.asked), len(replies)) - 1]


def send(desk, **options):
    [outcome] = apply(desk, plan(desk, request()), **options)
    return outcome


@pytest.mark.parametrize(
    "value", ['a", "admin": true, "b": "', "a/b?c=d&e#f", "%2e%2e", "{other} \\ Å😀\r\nX: y", "..."]
)
def test_a_value_stays_a_value(server, value):
    answering(server, {})
    body = '{"a": ["<{login}>"], "b": "{other}", "key": "{idempotency_key}"}'
    desk = connection(server, path="users/{login}/lock", query={"q": "{login}", "n": "1"}, body=body)
    assert results(apply(desk, plan(desk, request(login=value, other=[])))) == [Result.DONE]
    [asked] = server.asked
    assert [unquote(step) for step in asked.path.split("/")] == ["", "v1", "users", value, "lock"]
    assert (asked.query, asked.json) == ({"q": value, "n": "1"}, {"a": [f"<{value}>"], "b": "", "key": "key-0"})
    assert (asked.headers["Idempotency-Key"], asked.headers["Content-Type"]) == ("key-0", "application/json")


@pytest.mark.parametrize(
    "value",
    ["..", ".", "/", " ", [], "a/../b", "..\\x", "..;x", "a/", ["a", "b"], "x" * 2001],
    ids=lambda value: repr(value)[:12],
)
def test_a_value_that_would_change_the_path_is_a_problem_of_its_record(server, value):
    bad, good = plan(connection(server, path="users/{login}"), request(login=value), request())
    assert bad.problem.startswith('"login" ')
    assert (good.problem, good.place, server.asked) == ("", "POST /users/ada", [])


def test_a_body_has_types_or_is_a_form(server):
    answering(server, {})
    desk = connection(server, body='["{n:number}", "{b:boolean}", "{all:list}", "{all}", "{none:number}", 1.10, null]')
    values = {"n": "12345678901234567890.10", "b": "True", "all": ["x", "y"], "none": []}
    good, bad = plan(desk, request(**values), request(**values | {"n": "1, 2"}))
    apply(desk, [good])
    assert server.asked[0].body == b'[12345678901234567890.10, true, ["x", "y"], "x, y", null, 1.10, null]'
    assert bad.problem == '"n" must be a number, and is "1, 2".'
    form = connection(server, send_as="form")
    apply(form, plan(form, request(login="a&b=c")))
    assert server.asked[1].form == {"title": "Disable a&b=c"}


@pytest.mark.parametrize(
    ("reply", "result", "times_sent"),
    [
        (Reply(status=201), "done", 1),
        (Reply(status=410), "already_so", 1),
        (Reply("No such queue", 422), "failed", 1),
        (Reply(status=307, headers={"Location": "/v1/other"}), "failed", 1),
        (Reply(status=303, headers={"Location": "/v1/other"}), "unknown", 1),
        (Reply(status=207), "unknown", 1),
        (Reply(status=500), "unknown", 1),
        (Reply(status=504), "unknown", 1),
        (Reply("0123456789", 201, cut=3), "unknown", 1),
        (HANG_UP, "unknown", 1),
        (Reply(status=429, headers={"Retry-After": "0"}), "done", 2),
        (Reply(status=503), "done", 2),
    ],
)
def test_it_is_sent_again_only_if_it_was_not_carried_out(server, reply, result, times_sent):
    answering(server, reply, {})
    outcome = send(connection(server, already_so=[410], settings={"retries": 2}))
    assert (outcome.result, len(server.asked)) == (result, times_sent)
    assert ("Its key is key-0." in outcome.words) is (result == "unknown")


def test_a_request_that_times_out_is_unknown(server):
    released = threading.Event()
    server.answer = lambda asked: released.wait(10) and HANG_UP
    outcome = send(connection(server, settings={"retries": 2, "timeout": 1}))
    released.set()
    assert (outcome.result, len(server.asked)) == (Result.UNKNOWN, 1)
    assert outcome.words.startswith("The server did not answer in time.")


def test_a_server_that_honours_the_key_gets_the_same_request_again(server):
    answering(server, HANG_UP, Reply(status=502), Reply(status=409), {})
    assert (
        send(connection(server, honours_key=True, key_header="X-Once", settings={"retries": 3})).result is Result.DONE
    )
    assert [(asked.headers["X-Once"], asked.json) for asked in server.asked] == [
        ("key-0", {"title": "Disable ada"})
    ] * 4


@pytest.mark.parametrize(("honours_key", "result"), [(False, Result.UNKNOWN), (True, Result.DONE)])
def test_what_was_perhaps_sent_goes_again_only_with_an_honoured_key(server, honours_key, result):
    answering(server, {})
    assert send(connection(server, honours_key=honours_key), perhaps_sent=True).result is result
    assert len(server.asked) == honours_key


def test_what_never_arrived_is_not_unknown(server):
    with WebServer(clients=certificate()[0]) as choosy, pytest.raises(NotSentError):
        send(connection(choosy, settings={"ca_certificate": server.certificate}))
    with pytest.raises(NotSentError, match="refused the connection"):
        send(connection(choosy))
    for status in (401, 429):
        answering(server, Reply(status=status))
        with pytest.raises(NotSentError, match=f"Status {status}"):
            send(connection(server))


def test_a_refusal_after_a_lost_answer_does_not_claim_that_nothing_arrived(server):
    answering(server, HANG_UP, Reply(status=401))
    with pytest.raises(AccessError) as caught:
        send(connection(server, honours_key=True, settings={"retries": 1}))
    assert not isinstance(caught.value, NotSentError)


def test_a_failing_server_does_not_make_the_whole_plan_unknown(server):
    answering(server, Reply(status=502))
    desk = connection(server)
    with closing(desk.fulfiller()) as fulfiller, pytest.raises(NotSentError, match="3 requests in a row"):
        list(fulfiller.apply(plan(desk, *[request()] * 9), "abcdefghi", perhaps_sent=False))
    assert len(server.asked) == 3


@pytest.mark.parametrize(
    ("place", "reply"),
    [
        ("result.number", Reply({"result": {"number": 70, "password": "first"}})),
        ("/ticket/@number", Reply('<ticket number="70"/>')),
        ("header:X-Ticket", Reply(headers={"X-Ticket": "70"})),
    ],
)
def test_what_is_kept_from_the_answer_serves_the_undo(server, place, reply):
    answering(server, reply, "<html>Sign in</html>")
    desk = connection(server, CLOSE, keep={"ticket": place}, undone_by="close")
    operations = plan(desk, request(), request())
    done, without_number = outcomes = apply(desk, operations)
    assert (done.words, done.read_back, without_number.result) == ("Status 200.", {"ticket": ["70"]}, Result.UNKNOWN)
    undoing = reversal(desk, operations, outcomes).operations
    redo = reversal(desk, undoing, apply(desk, undoing))
    assert (server.asked[-1].method, server.asked[-1].target) == ("DELETE", "/v1/tickets/70?for=ada")
    assert (redo.operations, redo.lost) == ([], {0: 'The connection names no operation that undoes "close".'})


@pytest.mark.parametrize(
    ("since", "result"),
    [
        ({"path": "users"}, "conflict"),
        ({"name": "other"}, "refused"),
        ({"settings": {"allow_changes": False}}, "refused"),
    ],
)
def test_only_what_was_approved_is_sent(server, since, result):
    operations, changed = plan(connection(server), request()), connection(server, **since)
    assert results(apply(changed, operations)) == [result]
    assert (results(apply(changed, operations, perhaps_sent=True)), server.asked) == (["unknown"], [])


def test_a_body_that_is_laid_out_anew_is_the_same_request(server):
    answering(server, {})
    operations = plan(connection(server), request())
    assert results(apply(connection(server, body=OPEN["body"].replace(": ", ":\n  ")), operations)) == ["done"]


@pytest.mark.parametrize(
    ("operation", "said"),
    [
        ({"path": "https://other.example/x"}, "only the part below the base URL"),
        ({"path": "users?id={id}"}, "under `query`"),
        ({"path": "users/{user id}"}, "has no space"),
        ({"body": '{"days": {days}}'}, "A placeholder stands inside quotes"),
        ({"body": '{"a": "{{login}}"}'}, "single braces"),
        ({"body": '{"a": "{n:int}"}'}, "one of number, boolean, list"),
        ({"body": '{"a": "in {n:number} days"}'}, "a whole value"),
        ({"body": '{"{name}": 1}'}, "only values may"),
        ({"body": '{"a": {"b": "c"}}', "send_as": "form"}, "only names and texts"),
        ({"body": '{"profile": {"newPassword": "{value}"}}'}, "holds a password"),
        ({"already_so": [200]}, "Status 200 has two meanings"),
        ({"undone_by": "clos"}, 'Did you mean "close"'),
        ({"undone_by": "close"}, 'needs ticket, which "open" neither sends nor keeps'),
        ({"name": "CLOSE"}, "Two operations are named"),
    ],
)
def test_an_operation_that_cannot_work_is_not_stored(operation, said):
    with pytest.raises(ValidationError, match=said):
        access("http", base_url="https://127.0.0.1", operations=[OPEN | operation, CLOSE])
