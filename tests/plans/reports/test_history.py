from datetime import timedelta

import pytest
from django.utils import timezone

from plans.reports import history
from plans.reports.history import history_of
from tests.lines.reports import support as reports
from tests.pages import words
from tests.plans.made_up import applied, disabling, plan_of, removal

pytestmark = pytest.mark.usefixtures("db", "home")
GUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


def found(*question, **more):
    return [(each.text, each.status) for _, each in history_of(*question, **more).entries]


def test_a_record_has_what_was_done_and_what_waits_but_not_what_was_superseded():
    applied(plan_of(disabling("Ada"), disabling("Bram")))
    plan_of(removal("Ada", "Sales"))
    plan_of(removal("Ada", "Treasury"))
    assert found("Ada", "leavers") == [("Remove Ada from Treasury", "pending"), ("Disable Ada", "done")]
    assert found("id-Treasury") == [("Remove Ada from Treasury", "pending")]
    assert found("Ada", "another-line") == found("Ada", day=timezone.localdate() - timedelta(days=1)) == []


def test_a_short_id_is_not_taken_for_that_of_another_system():
    plan_of(disabling("42"), disabling(GUID), scope="directory")
    assert found("42", silo="payroll") == []
    assert found("42", silo="directory") == found("42", silo="leavers") == [("Disable 42", "pending")]
    assert found(GUID, silo="payroll") == [(f"Disable {GUID}", "pending")]


def test_a_long_history_is_searched_a_part_at_a_time(monkeypatch, signed_in):
    monkeypatch.setattr(history, "MOST_PLANS", 2)
    first, *_ = (applied(plan_of(disabling(name))) for name in ("Ada", "Bram", "Cleo"))
    viewer = signed_in("viewer")
    assert "in the plans that were searched Search" in words(viewer.get("/plans/history/?record=Ada")).replace(
        ".", " "
    ).replace("  ", " ")
    assert history_of("Ada").go_on_before == first.pk + 1
    assert "Disable Ada" in words(viewer.get("/plans/history/", {"record": "Ada", "before": first.pk + 1}))


def test_a_change_report_shows_a_records_operations(signed_in):
    run = reports.nights(reports.publish(), "id\n1\n", "id\n1\n2\n")
    applied(plan_of(disabling("2"), run=run))
    report = f"/runs/{run.pk}/changes/{run.change_sets.get().pk}/"
    viewer = signed_in("viewer")
    assert "In plansDetails Disable 2 Done" in words(viewer.get(f"{report}history/?key=2"))
    assert "Disable 2 Done" in words(viewer.get(f"{report}records/0/"))
    assert "In plans" not in words(viewer.get(f"{report}history/?key=1"))
