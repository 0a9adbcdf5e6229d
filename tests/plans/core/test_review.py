"""Who may approve what, and what goes by itself."""

import pytest

from collectorweb.dependants import WouldStop, asking_first
from collectorweb.errors import Refused
from notifications.models import Destination, Topic
from plans import review
from plans.reading import lost_table, operations_table
from plans.undo import undo
from tests.plans.core.support import (
    TWO_TARGETS,
    approve,
    configure,
    fresh,
    make_line,
    night,
    position,
    run_line,
    statuses,
    work,
)


@pytest.mark.parametrize(
    ("kinds", "most", "state"), [(["set"], 2, "applied"), (["set"], 1, "waiting"), (["create"], 9, "waiting")]
)
def test_only_small_plans_of_named_kinds_go_by_themselves(system, kinds, most, state):
    configure(unattended_operations=kinds, most_unattended=most)
    plan = night(make_line(), ada="gone", bob="gone")
    assert (plan.state, len(system.writes)) == (state, 2 * (state == "applied"))


def test_a_plan_that_was_to_go_by_itself_waits_if_the_admin_has_changed_their_mind(system, monkeypatch):
    configure(unattended_operations=["set"])
    with monkeypatch.context() as patch:
        patch.setattr("plans.applying.worker.apply_due", lambda *given, **named: None)
        plan = night(make_line(), ada="gone")
    configure(unattended_operations=[])
    assert (plan.state, work(plan).state, system.writes) == ("approved", "waiting", [])


def test_the_approver_is_a_reviewer_and_if_so_set_a_second_person(system, signed_in):
    publisher, other, editor = (signed_in(role).user for role in ("admin", "reviewer", "editor"))
    configure(second_person=True)
    plan = night(make_line(author=publisher), ada="gone")
    for user, words in [(editor, "role reviewer"), (publisher, "You published"), (None, "second person")]:
        assert words in review.why_not_approve(plan, user)
        with pytest.raises(Refused, match=words):
            approve(plan, user)
    assert (approve(plan, other).state, plan.approved_by) == ("applied", other)
    reverse = undo(plan, other)
    with pytest.raises(Refused, match="You asked for this undo"):
        approve(reverse, other)
    assert approve(reverse, publisher).state == "applied"


def test_an_approval_covers_what_the_approver_saw_and_counts_once(system):
    plan = night(make_line(), ada="gone", bob="gone")
    review.leave_out(plan, position(plan, "bob"), "Not him", None)
    in_another_tab = type(plan).objects.get()
    review.take_in(plan, position(plan, "bob"), None)
    with pytest.raises(Refused, match="since you looked"):
        review.approve(in_another_tab, None, 2)
    review.approve(plan, None, 3)
    with pytest.raises(Refused, match="approved already"):
        review.approve(in_another_tab, None, 3)
    for late in (review.reject, review.take_in):
        with pytest.raises(Refused, match="cannot"):
            late(in_another_tab, *((None, "No") if late is review.reject else ([0], None)))


@pytest.mark.parametrize(
    ("positions", "reason", "words"),
    [([0], " ", "Give a reason"), ([0], "\0", "is text"), ([1], "x", "no operation 2"), ([-1], "x", "no operation 0")],
)
def test_a_bad_request_to_leave_out_changes_nothing(system, positions, reason, words):
    plan = night(make_line(), ada="gone")
    with pytest.raises(Refused, match=words):
        review.leave_out(plan, positions, reason, None)
    assert (statuses(plan), plan.version) == ({"ada": "pending"}, 1)


def test_what_needs_a_left_out_operation_is_skipped(system):
    plan = night(make_line(text=TWO_TARGETS), dan="cook", ada="chief")
    review.leave_out(plan, [0], "He starts later", None)
    assert plan.counts == {"left_out": 1, "skipped": 1, "pending": 1}
    assert operations_table(plan)["words"][1].as_py() == "It needs operation 1 (left out)."
    assert (approve(plan).state, system.writes) == ("applied", [("ada", "chief")])


def test_a_changed_table_is_not_approved_and_can_be_given_up(system):
    line = make_line()
    plan = night(line, ada="gone")
    with (plan.folder / "operations.parquet").open("ab") as file:
        file.write(b" ")
    with pytest.raises(Refused, match="is damaged"):
        approve(plan)
    assert "is damaged" in run_line(line, {"bob": "gone"}).error
    review.dismiss(plan, None, "The disk failed", None)
    assert statuses(night(line, bob="gone")) == {"bob": "pending"}


def test_an_undo_reverses_what_was_done_and_says_what_it_cannot(system):
    system.refusing = {"bob"}
    plan = approve(night(make_line(text=TWO_TARGETS), ada="gone", bob="gone", cy="gone", dan="cook"))
    reverse = undo(plan, None, "Wrong file")
    assert (reverse.state, reverse.operations, reverse.lost) == ("waiting", 3, 1)
    assert lost_table(reverse).select(["action", "name"]).to_pylist() == [{"action": "create", "name": "dan"}]
    with pytest.raises(Refused, match="undoes it already"):
        undo(plan, None)
    with pytest.raises(Refused, match="an undo of it"):
        review.try_again(plan, None)
    system.refusing = {"cy"}
    assert statuses(approve(reverse)) == {"ada": "done", "cy": "failed", "dan": "done"}
    system.refusing = set()
    assert statuses(approve(undo(plan, None))) == {"cy": "done"}
    assert system.titles == {"ada": "clerk", "bob": "clerk", "cy": "clerk", "dan": ""}


def test_a_change_that_would_strand_a_plan_asks_first(system):
    plan = night(make_line(), ada="gone")
    with pytest.raises(WouldStop) as stop, asking_first(""):
        configure(host="two")
    assert [(each.kind, each.url) for each in stop.value.stopped] == [("plan", plan.get_absolute_url())]


def test_notices_have_counts_and_a_link_and_are_not_repeated(system, monkeypatch, django_capture_on_commit_callbacks):
    posted = []
    monkeypatch.setattr("plans.notices.post", lambda listeners, *message: posted.append(message))
    Destination.objects.create(name="chat", topics=[Topic.PLAN])
    line, system.refusing = make_line(), {"ada"}
    for act in (lambda: night(line, ada="gone"), lambda: night(line, ada="gone"), lambda: approve(line.plans.first())):
        with django_capture_on_commit_callbacks(execute=True):
            plan = act()
    # In a test's transaction, all of a step's signals come at its end.
    assert [topics for topics, *_ in posted[:2]] == [[Topic.PLAN], [Topic.PLAN_TROUBLE]]
    assert "1 operation: 1 failed" in posted[-1][2]
    assert posted[-1][2].endswith(fresh(plan).get_absolute_url())
    assert not any(word in str(posted) for word in ("ada", "gone", "Insufficient"))
