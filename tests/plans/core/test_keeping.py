"""Retention, key rotation, a restore, and what previews leave behind."""

import os
import shutil
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from collectorweb.keys import KEY_FILE
from lines.components.document import definition_of
from lines.engine.context import RunContext
from lines.engine.execution import execute
from lines.engine.plan import plan_line
from lines.runs.host import StoredHost
from operations.retention import apply_retention
from plans import review
from plans.models import Plan
from plans.undo import undo
from plans.upkeep import after_restore
from tests.plans.core.support import TWO_TARGETS, approve, configure, fresh, make_line, night, run_line, statuses, work


def test_evidence_outlives_its_run_and_the_rest_goes_with_it(system, settings, home):
    line = make_line(text=TWO_TARGETS)
    applied = approve(night(line, ada="gone"))
    run_line(line, {"bob": "gone"}, dry_run=True)
    night(line, ada="gone", bob="gone")
    current = night(line, ada="gone", bob="gone", cy="gone")
    line.runs.update(finished_at=timezone.now() - timedelta(days=400))
    settings.KEEP_RUNS_AT_LEAST = 1
    (home / "plans/stray").mkdir()
    (home / "plans/stray/operations.parquet").touch()
    for file in home.glob("plans/*/*"):
        os.utime(file, (0, 0))
    apply_retention()
    assert (list(Plan.objects.all()), fresh(applied).run) == ([current, applied], None)
    assert set(home.glob("plans/*")) == {current.folder, applied.folder}
    assert {file.stem for file in applied.folder.iterdir()} == {"operations", "wishes", "outcomes-1"}
    assert approve(undo(applied, None)).counts == {"done": 1}
    settings.KEEP_EVIDENCE_FOR = timedelta(0)
    for _ in ("the undo", "what it undid"):
        apply_retention()
    assert (list(Plan.objects.all()), statuses(current)) == ([current], {"bob": "pending", "cy": "pending"})


def test_plans_open_after_the_master_key_is_replaced(system, home):
    line = make_line(whole=True, does="request", encrypt=True)
    first = night(line, ada="gone", bob="gone")
    review.leave_out(first, [1], "Later", None)
    approve(first)
    call_command("rotate_key")
    (home / KEY_FILE).write_text((home / KEY_FILE).read_text().split()[0])
    assert statuses(first) == {"ada": "done", "bob": "left_out"}
    assert statuses(night(line, ada="gone", bob="gone")) == {"bob": "left_out"}


@pytest.mark.parametrize("approved", [False, True])
def test_after_a_restore_no_request_goes_again_without_a_person(system, home, tmp_path, approved):
    line = make_line(whole=True, does="request")
    plan = night(line, ada="gone")
    if approved:
        review.approve(plan, None, plan.version)
    configure(unattended_operations=["request"])
    shutil.copytree(home / "plans", tmp_path / "plans")
    with transaction.atomic():
        work(plan) if approved else approve(plan)
        night(line, ada="gone", bob="gone")
        transaction.set_rollback(True)
    shutil.rmtree(home / "plans")
    shutil.copytree(tmp_path / "plans", home / "plans")
    after_restore()
    assert work(plan).state == ("stopped" if approved else "waiting")
    review.resume(plan, None) if approved else approve(plan)
    assert statuses(work(plan)) == {"ada": "unknown"}
    for _ in range(2):
        later = night(line, ada="gone", bob="gone")
        assert (later.state, statuses(later)) == ("waiting", {"ada": "left_out", "bob": "pending"})
    assert ("backup" in later.caution, len(system.tickets)) == (True, 2)


def test_a_preview_asks_no_server_and_stores_nothing(system, home, tmp_path):
    line = make_line()
    (line.uploads / "hr.csv").write_text("id,title\nada,gone\n")
    system.is_down = True
    run = RunContext(StoredHost(line.id, None), tmp_path, tmp_path, timezone.now())
    execute(plan_line(run, definition_of(line.published.document), {}, listening=True))
    assert (run.tallies["out"].records_in, Plan.objects.count(), list(home.glob("plans/*"))) == (1, 0, [])
