from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from django.utils import timezone

from lines.models import Delivery, Line, Run
from lines.runs.bases import clear_bases
from lines.runs.commit import approve
from lines.runs.outbox import deliver_due
from operations.cron import is_cron, times_after
from operations.models import Schedule
from operations.scheduling import arm, missed_schedules, start_due
from tests.operations.processes import eventually
from tests.operations.support import ago, fresh, make_line, run_here

NIGHTLY = {"kind": "cron", "cron": "30 2 * * *", "time_zone": "Europe/Paris", "enabled": "on"}


def schedule_of(line, due=None, **settings):
    schedule = Schedule(line=line, **(settings if "after" in settings else {"cron": "0 0 1 1 *", **settings}))
    arm(schedule)
    if due:
        Schedule.objects.filter(pk=schedule.pk).update(next_at=due)
    return fresh(schedule)


def queued():
    return list(Run.objects.filter(status="queued").order_by("pk").values_list("line", "trigger"))


@pytest.mark.parametrize(
    ("cron", "start", "times"),
    [
        ("30 2 * * *", "2024-03-29T12:00", ["03-30 01:30", "03-31 01:30", "04-01 00:30"]),
        ("30 2 * * *", "2024-10-25T12:00", ["10-26 00:30", "10-27 00:30", "10-28 01:30"]),
        ("30 2 * * *", "2024-10-27T01:10", ["10-28 01:30"]),
        ("0 6 * * mon-fri", "2024-04-05T05:00", ["04-08 04:00", "04-09 04:00"]),
        ("@daily", "2024-04-05T05:00", ["04-05 22:00"]),
    ],
    ids=["spring", "autumn", "in the repeated hour", "weekdays", "a name"],
)
def test_times_follow_the_clock_of_their_zone(cron, start, times):
    found = times_after(cron, "Europe/Paris", datetime.fromisoformat(start).replace(tzinfo=UTC))
    assert [f"{time:%m-%d %H:%M}" for time in islice(found, len(times))] == times


@pytest.mark.parametrize("text", ["", "nightly", "0 0 31 2 *", "* * * * * *", "R 2 * * *", "61 * * * *", "0 0 * *"])
def test_what_names_no_sure_time_is_no_cron(text):
    assert not is_cron(text)


@pytest.mark.parametrize(
    "text", ["0 0 29 2 *", "0 0 L * *", "0 0 * * 5#5", "0 0 31 2 1", "0 0 1 * 1#2", "0 0 30 2 1#5"]
)
def test_every_accepted_cron_has_next_times(text):
    assert not is_cron(text) or len(list(islice(times_after(text, "UTC", timezone.now()), 5))) == 5


def test_a_due_schedule_queues_one_run_with_its_variables(line):
    schedule = schedule_of(line, ago(seconds=1), variables={"site": "Lille"})
    schedule_of(line)
    start_due()
    start_due()
    assert queued() == [("hr", "schedule")]
    assert (fresh(schedule).last_run.variables["site"], schedule.missed_reason) == ("Lille", "")
    assert schedule.next_at > timezone.now()


def test_missed_times_make_one_run_and_one_entry_in_the_inbox(line, signed_in):
    reviewer = signed_in("reviewer")
    schedule = schedule_of(line, ago(days=3), cron="0 * * * *")
    assert "nothing has started it" in reviewer.get("/").text
    start_due()
    start_due()
    assert queued() == [("hr", "schedule")]
    assert "Collectorweb was not running. Run" in reviewer.get("/").text
    reviewer.post(f"/lines/hr/schedules/{schedule.pk}/dismiss/")
    assert "Did not run on time" not in reviewer.get("/").text


def test_no_run_is_added_while_the_last_still_waits_and_a_long_wait_is_a_miss(line):
    schedule = schedule_of(line, ago(seconds=1))
    start_due()
    Schedule.objects.update(next_at=ago(seconds=1))
    start_due()
    assert (len(queued()), list(missed_schedules())) == (1, [])
    Run.objects.update(queued_at=ago(hours=2))
    start_due()
    assert "has waited for more than an hour" in fresh(schedule).missed_reason


def test_a_schedule_that_cannot_start_says_why_and_holds_up_no_other(line, signed_in):
    draft = schedule_of(Line.objects.create(id="draft"), ago(seconds=1))
    outdated = schedule_of(line, ago(seconds=1), variables={"place": "Lille"})
    schedule_of(line, ago(seconds=1))
    assert "Take it out of the schedule" in signed_in("editor").get("/lines/hr/schedules/").text
    start_due()
    assert "has not been published" in fresh(draft).missed_reason
    assert 'has no variable "place"' in fresh(outdated).missed_reason
    assert queued() == [("hr", "schedule")]


def test_nothing_starts_when_switched_off_or_archived(line):
    schedule_of(line, ago(days=1), enabled=False)
    schedule_of(Line.objects.create(id="old", archived=True), ago(days=1))
    start_due()
    assert (queued(), list(missed_schedules())) == ([], [])


def test_a_line_follows_only_the_commits_of_runs(line):
    run_here(line)
    schedule_of(make_line("next"), after=line)
    run_here(line, "new", dry_run=True)
    clear_bases(line, None)
    start_due()
    assert queued() == []

    run_here(line)
    run_here(line)
    start_due()
    start_due()
    assert queued() == [("next", "line")]

    Run.objects.filter(status="queued").update(status="cancelled")
    held = run_here(line, "new", count=2)
    start_due()
    assert (held.status, queued()) == ("held", [])
    approve(held, None, "Two are left.")
    deliver_due("hr")
    start_due()
    assert queued() == [("next", "line")]


def test_a_line_that_follows_waits_for_the_outputs(line):
    schedule = schedule_of(make_line("next"), after=line)
    run_here(line)
    Delivery.objects.update(status="failed")
    start_due()
    assert (queued(), fresh(schedule).missed_reason) == ([], "")
    line.commits.update(at=ago(hours=2))
    start_due()
    assert "has delivered" in fresh(schedule).missed_reason
    Delivery.objects.update(status="delivered")
    start_due()
    assert (queued(), fresh(schedule).missed_reason) == ([("next", "line")], "")


def test_real_workers_run_a_due_line_and_the_one_that_follows(installation, line):
    follower = make_line("next")
    schedule_of(line, ago(seconds=1))
    schedule_of(follower, after=line)
    installation.start("qcluster")
    eventually(follower.commits.exists)
    runs = Run.objects.order_by("pk").values_list("line", "trigger", "status")
    assert list(runs) == [("hr", "schedule", "succeeded"), ("next", "line", "succeeded")]


def test_an_editor_adds_changes_and_deletes_a_schedule(line, signed_in):
    editor = signed_in("editor")
    page = editor.post("/lines/hr/schedules/new/", NIGHTLY | {"value:site": "<b>Lille</b>"}, follow=True)
    schedule = Schedule.objects.get()
    assert (schedule.variables, schedule.edited_by) == ({"site": "<b>Lille</b>"}, editor.user)
    assert timedelta(0) < schedule.next_at - timezone.now() <= timedelta(hours=25)
    assert (page.text.count(":30 CE"), "&lt;b&gt;Lille" in page.text) == (3, True)

    editor.post(f"/lines/hr/schedules/{schedule.pk}/", NIGHTLY | {"enabled": "", "empty:site": "on"})
    assert (fresh(schedule).next_at, schedule.variables) == (None, {"site": ""})
    editor.post(f"/lines/hr/schedules/{schedule.pk}/delete/")
    assert not Schedule.objects.exists()


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"cron": "0 0 31 2 *"}, "a time which exists"),
        ({"cron": ""}, "a time which exists"),
        ({"time_zone": "Mars/Olympus"}, "Select a valid choice"),
        ({"kind": "after"}, "Choose the line that goes first"),
        ({"kind": "after", "after": "last"}, "start each other for ever"),
        ({"value:site": "Lille", "empty:site": "on"}, "not both"),
    ],
)
def test_a_bad_schedule_is_refused_beside_its_field(line, signed_in, given, error):
    schedule_of(make_line("last"), after=schedule_of(make_line("next"), after=line).line)
    assert error in signed_in("editor").post("/lines/hr/schedules/new/", NIGHTLY | given).text
    assert not line.schedules.exists()


def test_the_next_times_are_shown_while_typing(line, signed_in):
    editor, url = signed_in("editor"), "/lines/hr/schedules/next-times/"
    assert editor.get(url, {"cron": "0 6 * * mon", "time_zone": "Asia/Tokyo"}).text.count("06:00 JST") == 5
    assert "None" in editor.get(url, {"cron": "0 6", "time_zone": "Asia/Tokyo"}).text


def test_a_schedule_is_given_and_shown_in_words(line, signed_in):
    editor = signed_in("editor")
    page = editor.post("/lines/hr/schedules/new/", NIGHTLY | {"cron": "mon to fri at 6am"}, follow=True).text
    assert ("Weekdays at 06:00" in page, page.count("06:00 CE")) == (True, 3)
    assert 'value="weekdays at 06:00"' in editor.get(f"/lines/hr/schedules/{Schedule.objects.get().pk}/").text
    typing = {"cron": "every 45 minutes", "time_zone": "UTC"}
    assert "The gaps would be uneven" in editor.get("/lines/hr/schedules/next-times/", typing).text


def test_resuming_makes_up_for_nothing(line, signed_in):
    editor = signed_in("editor")
    schedules = [schedule_of(line, ago(days=3)), schedule_of(make_line("next"), after=line)]

    def press(button):
        for schedule in schedules:
            page = editor.post(f"/lines/{schedule.line_id}/schedules/{schedule.pk}/{button}/", follow=True).text
        start_due()
        return page

    assert ">Paused<" in press("pause")
    run_here(line)
    start_due()
    assert ">Paused<" not in press("resume")
    assert (queued(), list(missed_schedules())) == ([], [])

    run_here(line)
    Schedule.objects.filter(line=line).update(next_at=ago(seconds=1))
    press("resume")  # From a page that was left open.
    assert queued() == [("hr", "schedule"), ("next", "line")]
