"""A line's work stays in view, and goes only while it is wanted, when the line or its variables change."""

import pytest

from collectorweb.errors import Refused
from lines.engine.errors import InvalidLine
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from plans import review
from plans.inbox import needing_a_person
from plans.undo import undo
from tests.plans.core.support import (
    LINE,
    approve,
    configure,
    fresh,
    give,
    make_line,
    night,
    rows,
    run_line,
    statuses,
    work,
)

CHANGES = LINE.format(carries="new_or_changed", does="set", encrypt="false", hold="false")
TARGET = "type: memory_target, connection: dir, does: set"
WITHOUT_TARGET = CHANGES.replace(TARGET, "type: script")
SITES = """
format: 1
id: hr
start: hr
variables: {site: north}
components:
  - {id: hr, type: csv_source, path: hr.csv}
  - {id: out, type: memory_target, connection: dir, record_key: id}
transitions: [{from: hr, to: out}]
"""


def night_at(site, line, **titles):
    give(line, titles)
    line.refresh_from_db()
    return run_in_foreground(Run(line=line, revision=line.published, variables={"site": site})).plans.get()


def test_a_plan_of_a_line_that_has_lost_its_target_stays_in_view_and_is_not_sent(system):
    line = make_line()
    plan = night(line, ada="gone")
    make_line(text=WITHOUT_TARGET)
    with pytest.raises(Refused, match='no longer has a target for "dir"'):
        approve(plan)
    assert list(needing_a_person()) == [plan]
    make_line()
    approve(night(line, ada="gone"))
    assert system.writes == [("ada", "gone")]


def test_a_plan_is_not_sent_once_a_run_has_gone_without_its_target(system):
    line = make_line()
    plan = night(line, ada="gone")
    review.approve(plan, None, plan.version)
    make_line(text=WITHOUT_TARGET)
    run_line(line, {"ada": "stays"})
    make_line()
    assert (work(plan).state, "no longer has a target" in plan.error, system.writes) == ("stopped", True, [])


def test_another_change_of_the_line_leaves_its_plan_and_an_undo_needs_no_target(system):
    plan = night(make_line(), ada="gone")
    make_line(whole=True)
    assert approve(plan).state == "applied"
    run_line(make_line(text=WITHOUT_TARGET), {"ada": "gone"})
    approve(undo(plan, None))
    assert system.titles["ada"] == "clerk"


def test_a_run_with_other_variables_neither_drops_nor_sends_what_is_owed(system):
    line = make_line(text=SITES)
    night_at("north", line, ada="gone", cy="gone")
    configure(unattended_operations=["set"])
    for _ in range(2):
        plan = night_at("south", line, bob="gone")
        assert (statuses(plan)["ada"], system.writes) == ("left_out", [("bob", "gone")])
        assert "other variables" in rows(plan)["ada"]["reason"]
    assert statuses(night_at("north", line, ada="gone")) == {"ada": "done"}


def test_what_a_run_with_other_variables_asked_for_outlasts_that_run(system):
    line = make_line(text=SITES)
    first = night_at("north", line, ada="gone")
    night_at("south", line)
    Run.objects.filter(pk=first.run_number).delete()
    assert statuses(night_at("south", line)) == {"ada": "left_out"}


def test_a_target_behind_marked_records_must_say_whether_it_gets_only_changes(system):
    text = CHANGES.replace("unique: [id]", "unique: [id], annotate: true").replace("new_or_changed", "all")
    text = text.replace('dataset.title.get() !== "stays"', 'dataset.change.get() !== "unchanged"')
    with pytest.raises(InvalidLine, match="unfinished work would be dropped"):
        make_line(text=text)
    line = make_line(text=text.replace("does: set", "gets: changes"))
    night(line, ada="gone")
    assert statuses(night(line, ada="gone")) == {"ada": "pending"}


@pytest.mark.parametrize("key", ["unique: [id, title]", "unique: [title], watched: [title]"])
def test_what_is_carried_without_a_way_to_its_record_does_not_go_by_itself(system, key):
    text = CHANGES.replace("unique: [id]", key)
    line = make_line(text=text.replace("does: set", "record_key: id") if "watched" in key else text)
    night(line, ada="gone")
    configure(unattended_operations=["set"])
    plan = night(line, ada="stays")
    assert (plan.state, "may have changed since" in plan.caution, system.writes) == ("waiting", True, [])


def test_a_dry_run_plans_while_changes_are_turned_off(system):
    line = make_line()
    configure(allow_changes=False)
    run = run_line(line, {"ada": "gone"}, dry_run=True)
    plan = run.plans.get()
    assert (plan.state, statuses(plan), "as if they were on" in run.notes[0]) == ("dry", {"ada": "pending"}, True)
    configure(allow_changes=True)
    with pytest.raises(Refused, match="dry run"):
        approve(fresh(plan))
    assert system.writes == []


def test_requests_for_one_key_in_two_scopes_are_each_sent_once(system):
    configure(unattended_operations=["request"])
    text = SITES.replace("record_key: id", "record_key: id, does: request") + 'scope: "{config.site}"\n'
    line = make_line(text=text)
    for site in ("north", "south", "north", "south"):
        night_at(site, line, e7=f"left {site}")
    assert system.tickets == [("e7", "left north"), ("e7", "left south")]
