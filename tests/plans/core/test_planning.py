"""What a run makes of its targets' wishes."""

import pytest

from collectorweb.errors import Refused
from lines.runs import commit
from lines.runs.bases import roll_back
from lines.runs.readiness import Readiness
from plans import review
from plans.inbox import needing_a_person
from plans.models import Plan
from plans.reading import operations_of_records
from tests.plans.core.support import (
    TWO_TARGETS,
    approve,
    configure,
    fresh,
    make_line,
    night,
    position,
    rows,
    run_line,
    statuses,
)


def test_a_plan_has_what_would_change_and_the_next_one_is_empty(system):
    line = make_line(whole=True)
    plan = night(line, ada="chief", bob="clerk")
    assert (plan.state, plan.kinds, system.writes) == ("waiting", {"set": 1}, [])
    assert (rows(plan)["ada"]["before"], rows(plan)["ada"]["after"]) == ('{"title": ["clerk"]}', '{"title": ["chief"]}')
    assert list(needing_a_person()) == [plan]
    assert (approve(plan).state, plan.counts, system.writes) == ("applied", {"done": 1}, [("ada", "chief")])
    assert night(line, ada="chief", bob="clerk").state == "empty"
    assert not needing_a_person()
    [(found, row)] = operations_of_records(line.plans.all(), ["ada", "bob"])
    assert (found, row["status"], row["read_back"]) == (plan, "done", '{"title": ["chief"]}')
    assert len(operations_of_records(line.plans.all(), [], ["ada"])) == 1


def test_all_targets_on_one_connection_make_one_plan(system):
    plan = night(make_line(text=TWO_TARGETS), dan="cook")
    assert plan.kinds == {"create": 1, "set": 1}
    assert (approve(plan).state, system.titles["dan"], system.batches) == ("applied", "cook", [["dan"], ["dan"]])


def test_a_dry_run_shows_its_plan_and_touches_nothing(system):
    configure(unattended_operations=["set"], most_unattended=1)
    line = make_line()
    waiting = night(line, ada="chief", bob="chief")
    dry = run_line(line, {"ada": "clerk", "bob": "chief"}, dry_run=True).plans.get()
    assert (dry.state, statuses(dry), fresh(waiting).state) == ("dry", {"bob": "pending"}, "waiting")
    with pytest.raises(Refused, match="dry run"):
        approve(dry)
    assert (review.possible(dry), system.writes) == (set(), [])


@pytest.mark.parametrize("decide", [commit.approve, commit.reject])
def test_the_plan_of_a_held_run_follows_the_run(system, decide):
    line = make_line(hold=True)
    crowd = {f"p{number}": "stays" for number in range(200)}
    before = night(line, ada="chief", **crowd)
    run = run_line(line, {"ada": "chief", "bob": "chief"})
    plan = run.plans.get()
    assert (run.status, plan.state, fresh(before).state) == ("held", "staged", "waiting")
    with pytest.raises(Refused, match="is held"):
        approve(plan)
    review.leave_out(before, [0], "Not yet", None)
    decide(run, None, "Checked")
    if decide is commit.approve:
        assert (fresh(before).state, statuses(plan)) == ("superseded", {"ada": "left_out", "bob": "pending"})
    else:
        assert (fresh(before).state, fresh(plan).state) == ("waiting", "abandoned")


def test_a_system_that_cannot_be_read_fails_the_run_and_the_base_stays(system, home):
    line = make_line()
    system.is_down = True
    run = run_line(line, {"ada": "chief"})
    assert (run.status, Plan.objects.count(), list(home.glob("plans/*"))) == ("failed", 0, [])
    assert 'The connection "dir": The server does not answer.' in run.error
    assert night(line, ada="stays").state == "empty"  # With no wish, it is not asked.
    system.is_down = False
    assert statuses(night(line, ada="chief")) == {"ada": "pending"}


@pytest.mark.parametrize(("change", "words"), [({"deactivation": 2}, "deactivated"), ({"settings": {}}, "turned off")])
def test_a_connection_that_may_not_be_written_stops_the_line(system, change, words):
    line, connection = make_line(), configure()
    type(connection).objects.update(**change)
    assert words in run_line(line, {"ada": "chief"}).error
    assert words in Readiness().obstacles(line)[0].message


def test_a_damaged_record_is_refused_until_it_comes_whole(system):
    text = TWO_TARGETS.replace("hr.csv}", "hr.csv, attributes: [{name: id}, {name: title, type: Number}]}")
    plan = night(make_line(text=text), ada="x", bob="7")
    assert statuses(plan) == {"ada": "refused", "bob": "pending"}
    assert "conversion" in rows(plan)["ada"]["words"]
    assert (approve(plan).state, system.titles["ada"]) == ("troubled", "clerk")


def test_a_rollback_withdraws_later_wishes_and_brings_back_those_that_they_overrode(system):
    line = make_line()
    good = night(line, ada="chief", bob="clerk")
    bad = night(line, ada="garbled", bob="garbled")
    roll_back(good.run, None)
    assert (fresh(bad).state, list(needing_a_person())) == ("superseded", [good])
    with pytest.raises(Refused, match="rolled back"):
        approve(bad)
    configure(unattended_operations=["set"])
    after = night(line, ada="chief", bob="clerk")
    assert (after.state, after.caution) == (
        "waiting",
        "The line was rolled back, and nobody has approved a plan of it since.",
    )
    assert (approve(after).state, system.writes) == ("applied", [("ada", "chief")])


def test_an_encrypted_line_leaves_no_value_in_the_clear(system, home):
    line = make_line(encrypt=True)
    first = night(line, ada="secretary", bob="secretary")
    review.leave_out(first, position(first, "bob"), "Later", None)
    approve(first)
    carried = night(make_line(encrypt=False), ada="secretary", bob="secretary")
    files = list(home.glob("plans/*/*"))
    assert {file.name for file in files} == {"operations.parquet", "wishes.parquet", "journal-0", "outcomes-1.parquet"}
    assert all(file.read_bytes().startswith(b"PARE" if file.suffix else b"gAAAA") for file in files)
    assert statuses(carried) == {"bob": "left_out"}
