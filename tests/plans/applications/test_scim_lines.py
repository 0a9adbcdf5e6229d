"""The manual's line for joiners, movers and leavers, against scim2-server."""

import json

import pytest

from collectorweb.errors import Refused
from connections.formats.scim import ENTERPRISE
from lines.engine.errors import LineError
from plans import review
from plans.undo import undo
from tests.connections.support import chain, stored
from tests.connections.web.changing import EVERY_KIND, writes
from tests.plans.applications.support import (
    APP,
    STAFF_LINE,
    approve,
    carry_on,
    change_settings,
    column,
    local,
    planned,
    run,
    steps,
)
from tests.web_servers import HANG_UP, Reply

JOINER, MOVER, LEAVER = "E-eve,eve,Ek,Clerk,Sales,", "E-ada,ada,,Chief,Audit,", "E-bob,bob,,,,left"
STAFF = {"type": "csv_source", "path": "staff.csv"}


@pytest.fixture
def app(db, home, server, application):
    application.add_group("Team Sales", "ada", "bob")
    application.add_group("Team Audit")
    return stored("App", "scim", **local(server, APP, "/v2"))


def line_of(*actions, before=(), **target):
    target = {"type": "scim_target", "connection": "App", "entry": "{dataset.login}", "actions": actions, **target}
    return json.dumps(chain(STAFF, *before, target))


def test_joiners_movers_and_leavers_there_and_back(server, app, application):
    first, rows = application.state(), (JOINER, MOVER, LEAVER, "E-zed,zed,,,,left")
    plan = planned(STAFF_LINE, *rows)
    assert steps(plan) == [
        "create eve",
        "set ada",
        "add_member Team Sales eve",
        "add_member Team Audit ada",
        "remove_member Team Sales ada",
        "remove_member Sales bob",
        "remove_member Team Sales bob",
        "disable bob",
    ]
    assert (plan.state, column(plan, "records")[:2], writes(server)) == ("waiting", [["E-eve"], ["E-ada"]], [])

    assert approve(plan).state == "applied"
    state = application.state()
    assert state["eve"] == {
        "userName": "eve",
        "externalId": "E-eve",
        "active": True,
        "title": "Clerk",
        "name": {"familyName": "Ek"},
        "emails": [{"type": "work", "value": "eve@example.com"}],
        ENTERPRISE: {"department": "Sales"},
    }
    assert state["ada"] == first["ada"] | {"title": "Chief", ENTERPRISE: {"department": "Audit"}}
    assert state["bob"] == first["bob"] | {"active": False}
    assert [state[name] for name in ("Sales", "Team Sales", "Team Audit")] == [["ada"], ["eve"], ["ada"]]
    assert column(plan, "read_back")[1] == {"title": ["Chief"], "enterprise:department": ["Audit"]}
    assert planned(STAFF_LINE, *rows).state == "empty"

    assert approve(undo(plan, None)).state == "applied"
    assert application.state() == first


def test_a_conflict_and_a_refusal_stop_only_what_needs_them(server, app, application):
    plan = planned(STAFF_LINE, JOINER, MOVER)
    application.set("ada", "title", "Cook")
    server.answer = lambda asked: (
        Reply({"detail": "No seats left"}, 403) if asked.method == "POST" else application(asked)
    )
    assert (approve(plan).state, column(plan, "status")) == (
        "troubled",
        ["failed", "conflict", "skipped", "done", "done"],
    )
    assert (column(plan, "words")[0], application.state()["ada"]["title"]) == ("Status 403: No seats left.", "Cook")
    assert steps(planned(STAFF_LINE, JOINER, MOVER)) == ["create eve", "set ada", "add_member Team Sales eve"]


@pytest.mark.parametrize("last_write", [1, 3])
def test_a_plan_carries_on_after_the_server_stopped_half_way(server, app, application, last_write):
    def dying(asked):
        if len(writes(server)) < last_write:
            return application(asked)
        return [asked.method != "GET" and application(asked), HANG_UP][1]

    first, plan = application.state(), planned(STAFF_LINE, JOINER, MOVER)
    server.answer = dying
    assert (approve(plan).state, column(plan, "status").count("done")) == ("approved", last_write - 1)
    server.answer = application
    assert (carry_on(plan).state, column(plan, "status"), len(writes(server))) == ("applied", ["done"] * 5, 5)
    approve(undo(plan, None))
    assert application.state() == first


@pytest.mark.parametrize(
    ("bounds", "statuses"),
    [
        ({"protected_users": ["ada"]}, ["done", "refused", "done", "refused", "refused"]),
        ({"protected_groups": ["Team Audit"]}, ["done", "done", "done", "refused", "done"]),
        ({"allowed_attributes": ["title", "enterprise:department"]}, ["refused", "done", "skipped", "done", "done"]),
    ],
)
def test_a_bound_that_is_set_after_planning_refuses_single_operations(app, bounds, statuses):
    plan = planned(STAFF_LINE, JOINER, MOVER)
    change_settings(app, **bounds)
    assert column(approve(plan), "status") == statuses


@pytest.mark.parametrize(
    ("bounds", "said"),
    [
        ({"allow_changes": False}, "Changes are turned off"),
        ({"allowed_operations": ["disable"]}, "does not allow"),
        ({"most_operations": 4}, "most_operations"),
        ({"base_url": "https://127.0.0.1:1/other"}, "/other"),
    ],
)
def test_a_bound_that_is_set_after_approval_stops_the_plan(server, app, bounds, said):
    plan = planned(STAFF_LINE, JOINER, MOVER)
    review.approve(plan, None, plan.version)
    change_settings(app, **bounds)
    assert (carry_on(plan).state, writes(server)) == ("stopped", [])
    assert said in plan.error


def test_a_dry_run_needs_changes_to_be_prepared_but_not_turned_on(server, app):
    change_settings(app, allow_changes=False)
    plan = run(STAFF_LINE, LEAVER, dry_run=True).plans.get()
    assert (plan.state, steps(plan)[-1], set(column(plan, "status"))) == ("dry", "disable bob", {"pending"})
    assert writes(server) == []
    change_settings(app, allowed_attributes=[], protected_groups=[])
    assert "must first fill in the tab Changes" in run(STAFF_LINE, LEAVER, dry_run=True).error


def test_a_removal_that_was_left_out_stays_so_when_its_user_moves_again(app, application):
    application.add_group("Team Legal")
    first = planned(STAFF_LINE, MOVER)
    review.leave_out(first, [steps(first).index("remove_member Team Sales ada")], "She hands over first", None)
    later = planned(STAFF_LINE, MOVER.replace("Audit", "Legal"))
    assert dict(zip(steps(later), column(later, "status"), strict=True))["remove_member Team Sales ada"] == "left_out"


def test_groups_lists_conditions_and_clearing(app, application):
    change_settings(app, allowed_operations=EVERY_KIND, allowed_attributes=["title", "roles"], change_groups=True)
    groups = {"type": "scim_target", "connection": "App", "resource": "Group", "entry": "{dataset.department}"}
    line = line_of(
        {"action": "join_groups", "groups": ["{dataset.department}"]},
        {"action": "add", "values": {"roles": "is-{dataset.surname.get().split('|')}"}},
        {
            "action": "set",
            "values": {"title": "{dataset.title}"},
            "when_empty": "clear",
            "when": "!!dataset.status?.get()",
        },
        before=[groups | {"actions": [{"action": "create"}]}],
    )
    plan = approve(planned(line, "1,ada,a|b,,Legal,x", "2,bob,c,,Legal,", "3,,d,,Legal,"))
    state = application.state()
    assert (state["Legal"], "title" in state["ada"], state["bob"]["title"]) == (["ada", "bob"], False, "Clerk")
    assert [role["value"] for role in state["ada"]["roles"]] == ["reader", "is-a", "is-b"]
    assert set(column(plan, "problem")) == {"", "The record gives no userName for the user."}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (line_of({"action": "create", "values": {"password": "x"}}), "they set no password"),
        (line_of({"action": "set", "values": {"active": "false"}}), "disable and enable"),
        (line_of({"action": "set", "values": {"work mail": "x"}}), "is no SCIM attribute"),
        (line_of({"action": "set", "values": {"title": "x", "TITLE": "y"}}), "two spellings"),
        (line_of({"action": "create"}, find_by="externalId"), "needs a userName"),
        (line_of({"action": "create"}, find_by="id"), "gives out the ids"),
        (line_of({"action": "create", "values": {"userName": "x"}}), "Take userName out"),
        (line_of({"action": "disable"}, resource="Group"), "disable is for users"),
        (line_of({"action": "add", "values": {"roles": "x"}}), 'does not allow "add"'),
        (line_of({"action": "disable"}, entry="{['a', 'b']}"), "gives 2 values"),
    ],
    ids=lambda value: "line" if value.startswith("{") else value,
)
def test_a_line_that_cannot_work_says_why(app, line, said):
    try:
        error = run(line, JOINER).error
    except (LineError, Refused) as refusal:
        error = str(refusal)
    assert said in error
