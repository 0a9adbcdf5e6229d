"""Faults, crashes and second thoughts while a plan is applied."""

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from collectorweb.errors import Refused
from connections.errors import AccessError
from connections.models import Connection
from lines.models import Line
from lines.models.stored import lock_if_free
from plans import review
from plans.applying.worker import WAITS
from plans.models import Plan
from plans.queue import lock_name, queue_due
from plans.reading import attempts_table
from plans.storage.journal import journal_path
from plans.undo import undo
from tests.plans.core.memory import Killed
from tests.plans.core.support import TWO_TARGETS, approve, configure, fresh, make_line, night, rows, statuses, work

ALL_GONE = dict.fromkeys(["ada", "bob", "cy"], "gone")


def once_at(name, act):
    """A hook that acts the first time that an operation is about this person."""
    waiting = [act]

    def hook(operation):
        if waiting and name in (operation.entry, *operation.after.get("id", ())):
            waiting.pop()()

    return hook


def raising(error):
    def act():
        raise error

    return act


def approved(line, **titles):
    plan = night(line, **titles)
    review.approve(plan, None, plan.version)
    return plan


def test_a_failure_skips_only_what_needs_it_and_can_be_tried_again(system):
    system.refusing = {"dan"}
    plan = approve(night(make_line(text=TWO_TARGETS), dan="cook", ada="chief"))
    assert (plan.state, plan.counts) == ("troubled", {"failed": 1, "skipped": 1, "done": 1})
    system.refusing = set()
    review.try_again(plan, None)
    assert (work(plan).state, system.writes) == ("applied", [("ada", "chief"), ("dan", ""), ("dan", "cook")])
    assert attempts_table(plan)["words"].to_pylist() == ["Insufficient access", "", "", ""]


def test_a_conflict_is_not_forced_by_trying_again(system):
    plan = night(make_line(), ada="gone")
    system.titles["ada"] = "chief"
    review.try_again(approve(plan), None)
    assert (statuses(work(plan)), system.writes) == ({"ada": "conflict"}, [])


def test_a_passing_fault_is_retried_later_and_then_left_to_a_person(system):
    plan = approved(make_line(does="request"), **ALL_GONE)
    system.after_write = once_at("ada", lambda: setattr(system, "is_down", True))
    for wait in WAITS:
        assert (work(plan).state, plan.counts) == ("approved", {"done": 1, "pending": 2})
        assert wait / 2 < work(plan).due_at - timezone.now() <= wait
        Plan.objects.update(due_at=timezone.now())
    assert (work(plan).state, plan.error) == ("stopped", 'The connection "dir": The server does not answer.')
    system.is_down = False
    review.resume(plan, None)
    assert (work(plan).counts, [name for name, _ in system.tickets]) == ({"done": 3}, ["ada", "bob", "cy"])


@pytest.mark.parametrize("moment", ["before_write", "after_write"])
@pytest.mark.parametrize("fault", [Killed(), AccessError("The connection was cut.")], ids=["killed", "cut"])
def test_an_interrupted_plan_carries_on_and_can_be_wholly_undone(system, moment, fault):
    plan = approved(make_line(), **ALL_GONE)
    setattr(system, moment, once_at("bob", raising(fault)))
    if isinstance(fault, Killed):
        with pytest.raises(Killed):
            work(plan)
        assert statuses(plan) == {"ada": "done", "bob": "pending", "cy": "pending"}
        with journal_path(plan).open("ab") as file:
            file.write(b'["outcomes", "20')
    else:
        work(plan)
    assert (work(plan, at_once=True).counts, system.writes) == ({"done": 3}, list(ALL_GONE.items()))
    approve(undo(plan, None))
    assert set(system.titles.values()) == {"clerk"}


@pytest.mark.parametrize("whole", [False, True])
def test_a_request_of_unknown_outcome_is_sent_again_only_by_a_person(system, whole):
    line = make_line(whole, does="request")
    plan, system.batch_size = approved(line, **ALL_GONE), 1
    system.after_write = once_at("bob", raising(Killed()))
    with pytest.raises(Killed):
        work(plan)
    configure(unattended_operations=["request"])
    made_meanwhile = night(line, **ALL_GONE)
    assert statuses(plan) == {"ada": "done", "bob": "unknown", "cy": "done"}
    assert statuses(made_meanwhile)["bob"] == "unknown"
    assert "try_again" not in review.possible(made_meanwhile)
    later = night(line, **ALL_GONE)
    assert (statuses(later), len(system.tickets)) == ({"bob": "left_out"}, 3)
    assert f"Plan {plan.pk} may have sent it" in rows(later)["bob"]["reason"]
    review.take_in(later, [0], None)
    assert (approve(later).state, system.tickets[3:]) == ("applied", [("bob", "gone")])
    assert night(line, **ALL_GONE).state == "empty"


def test_a_plan_that_kills_its_worker_every_time_is_stopped(system):
    plan = approved(make_line(), ada="gone")
    system.before_write = lambda operation: raising(Killed())()
    for _ in range(len(WAITS) + 1):
        with pytest.raises(Killed):
            work(plan)
    assert (work(plan).state, statuses(plan)) == ("stopped", {"ada": "unknown"})


OBSTACLES = {
    "turned off": lambda: configure(allow_changes=False),
    "deactivated": lambda: Connection.objects.update(deactivation=2),
    "now leads to two": lambda: configure(host="two"),
    "allows 2 operations": lambda: configure(most_operations=2),
    "no such connection": lambda: Connection.objects.all().delete(),
    "is archived": lambda: Line.objects.update(archived=True),
    "not granted to editor": lambda: Connection.objects.get().editors.clear(),
}


@pytest.mark.parametrize("words", OBSTACLES)
def test_the_connection_as_it_is_now_decides(system, signed_in, words):
    editor = signed_in("editor").user
    configure().editors.add(editor)
    plan = approved(make_line(author=editor), **ALL_GONE)
    Plan.objects.update(author=editor)  # As a worker's run has it.
    OBSTACLES[words]()
    assert (work(plan).state, words in plan.error, system.batches) == ("stopped", True, [])


@pytest.mark.parametrize("by", ["reviewer", "admin"])
def test_a_plan_shows_its_progress_and_is_stopped_half_way(system, monkeypatch, by):
    monkeypatch.setattr("plans.applying.sending.REPORT_SECONDS", 0)
    plan, system.batch_size, seen = approved(make_line(), **ALL_GONE), 1, []

    def intervene():
        seen.append(fresh(plan).counts)
        review.stop(plan, None) if by == "reviewer" else configure(allow_changes=False)

    system.before_write = once_at("bob", intervene)
    assert (work(plan).state, plan.counts, seen) == ("stopped", {"done": 2, "pending": 1}, [{"done": 1, "pending": 2}])
    configure(allow_changes=True)
    review.resume(plan, None)
    assert (work(plan).state, len(system.writes)) == ("applied", 3)
    with pytest.raises(Refused, match="cannot be stopped"):
        review.stop(plan, None)


def test_one_applier_at_a_time_and_a_lost_task_is_made_up_for(system, django_capture_on_commit_callbacks):
    plan = approved(make_line(), ada="gone")
    with django_capture_on_commit_callbacks(execute=True), lock_if_free(lock_name("DIR")):
        queue_due()
        assert work(plan).state == "approved"
    assert not OrmQ.objects.exists()
    with django_capture_on_commit_callbacks(execute=True):
        queue_due()
    assert OrmQ.objects.get().func() == "plans.applying.worker.apply_due"


def test_a_fault_of_the_package_stops_the_plan_and_loses_nothing(system):
    plan = approved(make_line(), **ALL_GONE)
    system.before_write = once_at("bob", raising(KeyError("secret")))
    assert (work(plan).state, plan.error) == ("stopped", "Collectorweb met a fault of its own (KeyError). See its log.")
    review.resume(plan, None)
    assert work(plan).counts == {"done": 3}
