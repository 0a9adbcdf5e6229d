"""The manual's line that opens tickets, against a help desk of our own."""

import json
import threading

import pytest

from plans.undo import undo
from tests.connections.support import stored
from tests.operations.processes import Installation, kill, migrated
from tests.plans.applications.support import DESK, TICKET_LINE, approve, carry_on, column, local, planned, run
from tests.web_servers import HANG_UP, Reply

STAFF = ["1,ada,,,,left", "2,bob,,,,", '3,"c""y",,,,left', "4,dee,,,,left"]


class Desk:
    def __init__(self):
        self.tickets = {}
        self.by_key = {}
        self.honours_keys = False

    def __call__(self, asked):
        if asked.method == "PATCH":
            self.tickets[asked.path.rpartition("/")[2]] |= asked.json
            return {}
        key = asked.headers["Idempotency-Key"]
        if not (self.honours_keys and key in self.by_key):
            self.by_key[key] = f"T-{len(self.tickets) + 1}"
            self.tickets[self.by_key[key]] = asked.json
        return Reply({"result": {"number": self.by_key[key]}}, 201)

    def employees(self):
        return [ticket["fields"]["employee"] for ticket in self.tickets.values()]


@pytest.fixture
def desk(server):
    server.answer = made = Desk()
    return made


@pytest.fixture
def connection(db, home, server, desk):
    return stored("Desk", "http", **local(server, DESK, "/api"))


def test_tickets_are_opened_once_and_cancelled_by_an_undo(connection, desk):
    plan = planned(TICKET_LINE, *STAFF)
    assert (column(plan, "name"), column(plan, "place")[0], desk.tickets) == (["1", "3", "4"], "POST /tickets", {})
    assert column(approve(plan), "read_back") == [{"ticket": [number]} for number in ("T-1", "T-2", "T-3")]
    assert desk.tickets["T-2"]["subject"] == 'Close the payroll account of c"y'
    assert [ticket["fields"]["reference"] for ticket in desk.tickets.values()] == list(desk.by_key)
    assert planned(TICKET_LINE, *STAFF).state == "empty"
    assert approve(undo(plan, None)).state == "applied"
    assert [ticket["state"] for ticket in desk.tickets.values()] == ["cancelled"] * 3
    assert desk.tickets["T-1"]["comment"] == "ada is staying."


def test_a_record_that_comes_twice_gets_one_ticket(connection, desk):
    approve(planned(TICKET_LINE, STAFF[0], STAFF[0]))
    assert desk.employees() == ["1"]


def test_a_desk_that_is_down_gets_each_ticket_later(server, connection, desk):
    plan = planned(TICKET_LINE, *STAFF)
    server.answer = lambda asked: Reply(status=503) if desk.tickets else desk(asked)
    assert column(approve(plan), "status") == ["done", "pending", "pending"]
    server.answer = desk
    assert (carry_on(plan).state, desk.employees()) == ("applied", ["1", "3", "4"])


def test_an_unknown_request_is_not_sent_by_the_next_plan(server, connection, desk):
    server.answer = lambda asked: [desk(asked), HANG_UP][len(desk.tickets) == 1]
    assert column(approve(planned(TICKET_LINE, *STAFF)), "status") == ["unknown", "done", "done"]
    approve(planned(TICKET_LINE, *STAFF, "5,eve,,,,left"))
    assert desk.employees() == ["1", "3", "4", "5"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("open_ticket", "open_tickets", 'Did you mean "open_ticket"?'),
        ("{login:", "{logn:", '"open_ticket" needs a value for login.'),
        ("{login:", "{url: x, login:", 'has no placeholder "url"'),
    ],
)
def test_a_line_that_does_not_fit_the_operation_says_why(connection, old, new, said):
    assert said in run(TICKET_LINE.replace(old, new), *STAFF).error


@pytest.mark.slow
def test_a_kill_between_sending_and_recording_opens_no_second_ticket(tmp_path, server, desk):
    """First at a desk that does not honour keys, then at one that does."""
    arrived, killed = threading.Semaphore(0), threading.Semaphore(0)

    def stalling(asked):
        is_new, reply = asked.headers["Idempotency-Key"] not in desk.by_key, desk(asked)
        if is_new and asked.json["fields"]["employee"] == "3":
            arrived.release()
            killed.acquire(timeout=120)
        return reply

    server.answer = stalling
    plain = local(server, DESK, "/api")
    honouring = plain | {"operations": [each | {"honours_key": True} for each in plain["operations"]]}
    connections = {"Plain": plain, "Honouring": honouring}
    with Installation(migrated(tmp_path / "home")) as installation:
        installation.shell(
            "from tests.connections.support import stored\n"
            "from tests.plans.applications.support import TICKET_LINE, planned\n"
            f"for name, settings in {connections}.items():\n"
            "    stored(name, 'http', **settings)\n"
            f"    planned(TICKET_LINE.replace('Desk', name).replace('leaver-tickets', name), *{STAFF})"
        )
        for plan, statuses in ((1, ["done", "unknown", "done"]), (2, ["done"] * 3)):
            desk.tickets, desk.honours_keys = {}, plan == 2
            applying = installation.start("approve_plan", plan)
            assert arrived.acquire(timeout=120)
            kill(applying.pid)
            killed.release()
            installation.command("apply_plan", plan, code=4 if "unknown" in statuses else 0)
            operations = json.loads(installation.command("show_plan", plan, "--json"))["operations"]
            assert ([each["status"] for each in operations], desk.employees()) == (statuses, ["1", "3", "4"])
