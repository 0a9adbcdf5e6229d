import os
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from collectorweb.errors import Refused
from ledger.concepts import Concept
from ledger.queries import find
from ledger.reading import Ledger
from lines.models import Commit, Delivery, Revision, Run
from lines.models.review import SignOff
from lines.models.stored import lock_file
from lines.runs.bases import roll_back
from lines.runs.commit import approve, reject
from lines.runs.outbox import deliver_due
from operations.retention import apply_retention
from tests.operations.support import LEDGER_LINE, ago, delivered_titles, fresh, make_line, run_here, titles_in_base

YEAR, DECADE = 365, 3650


@pytest.fixture(autouse=True)
def _only_the_newest_is_sure_to_stay(settings):
    settings.KEEP_RUNS_AT_LEAST = 1


def signed(run):
    SignOff.objects.create(run=run, author=User.objects.get_or_create(username="rita")[0])
    return run


def aged(days, *runs):
    moment = ago(days=days)
    Run.objects.filter(pk__in=[run.pk for run in runs]).update(finished_at=moment)
    Run.objects.filter(pk__in=[run.pk for run in runs], decided_at__isnull=False).update(decided_at=moment)
    SignOff.objects.filter(run__in=runs).update(at=moment)
    Commit.objects.filter(run__in=runs).update(at=moment)


def kept():
    apply_retention()
    return list(Run.objects.order_by("pk"))


def test_runs_go_by_age_and_by_count_with_their_files(line, settings, capsys):
    runs = [run_here(line, dry_run=True) for _ in range(6)]
    aged(91, runs[0])
    aged(89, runs[1])
    call_command("apply_retention")
    assert capsys.readouterr().out == "Removed 1 run and 0 snapshots.\n"
    settings.KEEP_RUNS_AT_MOST = 4
    assert kept() == runs[2:]
    settings.KEEP_RUNS_AT_LEAST = 2
    aged(DECADE, *runs)
    assert kept() == runs[4:]
    assert [run.folder.exists() for run in runs] == [False] * 4 + [True] * 2


def test_the_current_base_and_the_revisions_outlive_their_runs(line):
    first = signed(run_here(line))
    line = make_line(encrypt=True)
    second, last = signed(run_here(line, "new")), run_here(line, dry_run=True)
    aged(DECADE, first, second, last)
    assert kept() == [last]
    assert (first.folder.exists(), [file.name[:5] for file in second.folder.iterdir()]) == (False, ["base-"])
    assert (titles_in_base(line), Revision.objects.count()) == (["new"] * 20, 2)


def test_an_unsigned_report_stays_and_a_signed_one_for_the_longer_period(line, signed_in):
    ancient, old, unsigned = signed(run_here(line, "a")), signed(run_here(line, "b")), run_here(line, "c")
    last = run_here(line, "d")
    aged(DECADE, ancient, unsigned)
    aged(YEAR, old)
    assert kept() == [old, unsigned, last]
    reviewer = signed_in("reviewer")
    for run in (old, unsigned):
        report = f"/runs/{run.pk}/changes/{run.change_sets.get().pk}/"
        for url in (run.get_absolute_url(), report, f"{report}changed/", f"{report}records/0/"):
            page = reviewer.get(url)
            assert (page.status_code, "has been removed" in page.text) == (200, False), url


def test_a_rollback_to_a_base_that_was_removed_is_refused(line):
    runs = [signed(run_here(line, title)) for title in "abc"]
    aged(YEAR, *runs)
    assert kept() == runs
    with pytest.raises(Refused, match="no longer all there"):
        roll_back(runs[0], None)
    roll_back(runs[1], None)
    assert titles_in_base(line) == ["b"] * 20


def test_a_held_run_stays_and_can_be_approved(line):
    first, held = signed(run_here(line)), run_here(line, "new", count=3)
    last = run_here(line, dry_run=True)
    aged(DECADE, first, held, last)
    assert kept() == [held, last]
    approve(held, None, "Three are left.")
    deliver_due("hr")
    assert titles_in_base(line) == delivered_titles(line) == ["new"] * 3


def test_a_rejection_is_evidence_but_its_base_goes(line):
    run_here(line)
    rejected = run_here(line, "new", count=3)
    reject(rejected, None, "The export was cut short.")
    run_here(line, "old")
    aged(YEAR, rejected)
    assert rejected in kept()
    assert not list(rejected.folder.glob("base-*"))


def test_an_undelivered_output_stays_and_can_be_delivered(line):
    first = signed(run_here(line))
    (line.uploads / "out.csv").unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lines.runs.foreground.deliver_due", lambda *_, **__: None)
        waiting = signed(run_here(line, "new"))
    waiting.deliveries.update(status=Delivery.Status.FAILED)
    last = run_here(line, dry_run=True)
    aged(DECADE, first, waiting, last)
    assert kept() == [waiting, last]
    deliver_due("hr", at_once=True)
    assert delivered_titles(line) == ["new"] * 20


def test_the_ledger_can_be_read_as_of_any_day_of_the_longer_period(transactional_db, home):
    line = make_line(text=LEDGER_LINE)
    runs = [signed(run_here(line, title)) for title in ("first", "second", "third", "fourth")]
    for run, days in zip(runs, (DECADE + 1, DECADE, YEAR, 100), strict=True):
        aged(days, run)
    assert kept() == runs[1:]
    days = [ago(days=2500).date(), ago(days=200).date(), None]
    surnames = [find(Ledger.at(day), Concept.IDENTITY, "hr", "7").fields["surname"] for day in days]
    assert (surnames, runs[0].folder.exists()) == (["second", "third", "fourth"], False)


def test_the_files_of_killed_runs_are_cleared_and_those_of_live_ones_are_not(line, home):
    killed, live = (
        Run.objects.create(line=line, revision=line.published, status=status, finished_at=finished)
        for status, finished in (("failed", ago(hours=1)), ("running", None))
    )
    stray, recent = home / "spill/scratch-old", home / "spill/scratch-new"
    for folder in (killed.folder, killed.spill, live.folder, live.spill, stray, recent):
        folder.mkdir(parents=True)
        (folder / "part.parquet").touch()
    killed.log_file.touch()
    os.utime(stray, (0, (ago(days=1) - timedelta(minutes=1)).timestamp()))
    # A run of the command line takes its lock before its row can be seen.
    locks = [lock_file(f"run-{number}") for number in (killed.pk, live.pk, live.pk + 1)]
    for lock in locks:
        lock.touch()
    apply_retention()
    assert {path.parent for path in home.rglob("part.parquet")} == {live.folder, live.spill, recent}
    assert (killed.log_file.exists(), [lock.exists() for lock in locks]) == (True, [False, True, True])
    assert fresh(live).status == "running"
