"""Unfinished work comes up again, and what is no longer wanted does not."""

import pytest

from collectorweb.errors import Refused
from connections.fulfilment import Action, Wish
from lines.runs import commit
from plans import review
from plans.inbox import needing_a_person
from plans.undo import undo
from plans.wishes import LineWish, Newer
from tests.plans.core.support import (
    LINE,
    approve,
    configure,
    fresh,
    make_line,
    night,
    position,
    rows,
    run_line,
    statuses,
    work,
)

either_kind = pytest.mark.parametrize("whole", [False, True])


def test_a_newer_plan_supersedes_a_waiting_one_and_has_its_work(system):
    line = make_line()
    first = night(line, ada="chief", bob="cook", cy="clerk")
    second = night(line, ada="chief", bob="baker", cy="pilot")
    assert (fresh(first).state, list(needing_a_person())) == ("superseded", [second])
    with pytest.raises(Refused, match=f"Plan {second.pk} has taken its place"):
        approve(first)
    assert [row["origin"] for row in rows(second).values()] == ["carried", "change", "change"]
    approve(second)
    assert system.writes == [("ada", "chief"), ("bob", "baker"), ("cy", "pilot")]


@pytest.mark.parametrize("tonight", [{"ada": "stays"}, {}], ids=["rehired", "no records"])
def test_what_a_whole_population_no_longer_asks_for_is_dropped(system, tonight):
    line = make_line(whole=True)
    first = night(line, ada="gone")
    assert (night(line, **tonight).state, fresh(first).state, list(needing_a_person())) == ("empty", "superseded", [])


def test_a_line_can_say_that_its_input_holds_only_changes(system):
    line = make_line(text=LINE.format(carries="all", does="set, gets: changes", encrypt="false", hold="false"))
    night(line, ada="gone")
    assert statuses(night(line)) == {"ada": "pending"}


def test_a_carried_wish_whose_record_has_changed_waits_for_a_person(system):
    line = make_line()
    night(line, ada="gone", bob="gone")
    configure(unattended_operations=["set"])
    for _ in range(2):
        plan = night(line, ada="stays", bob="gone")
        assert (rows(plan)["ada"]["status"], system.writes) == ("left_out", [("bob", "gone")])
        assert "has changed since" in rows(plan)["ada"]["reason"]
    review.take_in(plan, position(plan, "ada"), None)
    assert night(line, ada="stays", bob="gone").state == "applied"


@either_kind
def test_what_was_left_out_keeps_its_reason_and_never_slips_through(system, signed_in, whole):
    line, reviewer = make_line(whole), signed_in("reviewer").user
    first = night(line, ada="gone", bob="gone")
    review.leave_out(first, position(first, "ada"), "Her contract is being extended", reviewer)
    assert (approve(first).state, list(needing_a_person())) == ("applied", [first])
    configure(unattended_operations=["set"])
    night(line)
    later = night(line, ada="gone", bob="gone", cy="gone")
    assert (later.state, statuses(later)) == ("applied", {"ada": "left_out", "cy": "done"})
    assert [rows(later)["ada"][name] for name in ("reason", "decided_by")] == [
        "Her contract is being extended",
        "reviewer",
    ]
    last = night(line, ada="gone", bob="gone", cy="gone")
    with pytest.raises(Refused, match="nothing to send"):
        approve(last)
    review.take_in(last, [0], reviewer)
    assert (approve(last).state, system.titles["ada"]) == ("applied", "gone")


@either_kind
@pytest.mark.parametrize("fate", ["rejected", "conflict", "failed", "refused"])
def test_unfinished_work_comes_up_again(system, whole, fate):
    line = make_line(whole)
    if fate == "refused":
        del system.titles["ada"]
    first = night(line, ada="gone")
    system.titles["ada"], system.refusing = "by hand" if fate == "conflict" else "clerk", {"ada"}
    if fate == "rejected":
        review.reject(first, None, "Not this week")
    elif fate != "refused":
        approve(first)
    assert list(needing_a_person()) == [first]
    system.refusing = set()
    configure(unattended_operations=["set"])
    again = night(line, ada="gone")
    assert (rows(again)["ada"]["earlier"], rows(again)["ada"]["earlier_plan"]) == (fate, first.pk)
    if fate in ("rejected", "conflict"):
        again = night(line, ada="gone")
        assert (again.state, fate in again.caution, system.writes) == ("waiting", True, [])
        approve(again)
    assert (again.state, system.titles["ada"]) == ("applied", "gone")


@either_kind
def test_what_is_dismissed_leaves_the_inbox_and_is_not_applied(system, whole):
    line = make_line(whole)
    first = night(line, ada="gone")
    assert review.dismiss(first, None, "Done by the help desk", None) == 1
    configure(unattended_operations=["set"])
    for _ in range(2):
        later = night(line, ada="gone")
        assert (later.state, statuses(later)) == ("empty", {"ada": "dismissed"} if whole else {})
    assert (list(needing_a_person()), fresh(first).state) == ([], "empty")
    night(line, ada="stays")
    assert (statuses(night(line, ada="gone")), system.writes) == ({"ada": "left_out"}, [])


def test_what_was_undone_does_not_go_by_itself_again(system):
    configure(unattended_operations=["set"])
    line = make_line(whole=True)
    approve(undo(night(line, ada="gone"), None))
    again = night(line, ada="gone")
    assert (again.state, system.titles["ada"]) == ("waiting", "clerk")
    approve(again)
    system.titles["ada"] = "clerk"
    assert night(line, ada="gone").state == "applied"


def test_an_approved_plan_loses_what_a_newer_one_no_longer_wants(system):
    line = make_line(whole=True)
    first = night(line, ada="gone", bob="gone")
    review.approve(first, None, first.version)
    second = night(line, ada="stays", bob="gone")
    assert (work(first).state, statuses(first)) == ("applied", {"ada": "dismissed", "bob": "done"})
    assert (statuses(approve(second)), system.writes) == ({"bob": "already_so"}, [("bob", "gone")])


@pytest.mark.parametrize("rejected", [False, True])
def test_an_earlier_approval_does_not_send_what_a_reviewer_has_turned_down_since(system, rejected):
    line = make_line()
    first = night(line, ada="gone")
    review.approve(first, None, first.version)
    night(line, ada="gone")
    third = night(line, ada="gone")
    review.reject(third, None, "No") if rejected else review.leave_out(third, [0], "No", None)
    assert (statuses(work(first)), system.writes) == ({"ada": "dismissed"}, [])


def test_a_wish_that_was_right_until_the_plan_before_was_applied_is_not_lost(system):
    line = make_line(hold=True)
    first = night(line, ada="gone", **{f"p{number}": "stays" for number in range(200)})
    held = run_line(line, {"ada": "clerk"})
    approve(first)
    commit.approve(held, None, "")
    approve(night(line, ada="clerk"))
    assert system.titles["ada"] == "clerk"


@either_kind
def test_the_same_request_for_the_same_record_is_sent_once(system, whole):
    configure(unattended_operations=["request"])
    line = make_line(whole, does="request")
    for title in ("gone", "gone", "stays", "gone", "back", "gone"):
        night(line, ada=title)
    assert system.tickets == [("ada", "gone"), ("ada", "back"), ("ada", "gone")]


def test_a_request_that_an_earlier_plan_sent_meanwhile_is_not_sent_again(system):
    line = make_line(does="request")
    first = night(line, ada="gone")
    review.approve(first, None, first.version)
    second = approve(night(line, ada="gone"))
    assert (system.tickets, rows(second)["ada"]["words"]) == ([("ada", "gone")], f"Plan {first.pk} has sent it.")


def test_requests_to_another_system_are_new_but_need_a_person(system):
    configure(unattended_operations=["request"])
    line = make_line(whole=True, does="request")
    night(line, ada="gone")
    configure(host="two")
    for _ in range(2):
        plan = night(line, ada="gone")
        assert (plan.state, statuses(plan)) == ("waiting", {"ada": "pending"})


@pytest.mark.parametrize(
    ("older", "newer", "remains"),
    [
        (Wish(Action.DISABLE, "Jo"), Wish(Action.ENABLE, "jo"), None),
        (Wish(Action.DISABLE, "jo"), Wish(Action.ENABLE, "al"), {}),
        (Wish(Action.DELETE, "jo"), Wish(Action.ENABLE, "jo"), None),
        (Wish(Action.DELETE, "jo"), Wish(Action.CREATE, "jo"), None),
        (Wish(Action.SET, "jo", {"a": ["1"]}), Wish(Action.DELETE, "jo"), None),
        (Wish(Action.SET, "jo", {"a": ["1"], "b": []}), Wish(Action.SET, "jo", {"A": ["2"]}), {"b": []}),
        (Wish(Action.ADD, "jo", {"a": ["1", "2"]}), Wish(Action.REMOVE, "jo", {"a": ["1"]}), {"a": ["2"]}),
        (Wish(Action.ADD_MEMBER, "g", member="jo"), Wish(Action.REMOVE_MEMBER, "g", member="jo"), None),
        (Wish(Action.ADD_MEMBER, "g", member="jo"), Wish(Action.REMOVE_MEMBER, "g", member="al"), {}),
        (Wish(Action.ADD_MEMBER, "g", member="jo"), Wish(Action.DELETE, "jo"), None),
        (Wish(Action.REQUEST, "t", {"a": ["1"]}), Wish(Action.REQUEST, "t", {"a": ["2"]}), {"a": ["1"]}),
        (Wish(Action.REQUEST, "t", {"a": ["1"]}, record="7"), Wish(Action.REQUEST, "t", record="7"), None),
    ],
)
def test_a_newer_wish_overrides_only_what_is_about_the_same_thing(older, newer, remains):
    left, _ = Newer([LineWish(newer, "out", 2)]).what_remains(LineWish(older, "out", 1))
    assert (left and left.wish.values) == remains
