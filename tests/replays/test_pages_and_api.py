"""Replays that a worker carries out, as the editor, the pages and the API show them."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags
from django_q.models import OrmQ

from collectorweb.models import AuditEntry
from collectorweb.sensitive.marks import mark
from lines.components.document import LineFile
from lines.models import Line, Run
from operations.retention import apply_retention
from replays.jobs import upkeep, worker
from replays.jobs.queue import queue_replay
from replays.models import KeptRun, Replay
from tests.lines.editor.support import Desk
from tests.replays.support import STAFF, edited, finished

SHOUTING = edited(STAFF, "toLowerCase", "toUpperCase")


def draft(text):
    line = Line.objects.get()
    line.replace_draft(LineFile.parse(text.encode()).data)
    return line


def text_of(response):
    return " ".join(strip_tags(response.content.decode().replace("<", " <")).split())


@pytest.fixture
def run(stage):
    return stage.two_nights()


@pytest.fixture
def editor(signed_in):
    return signed_in("editor")


def replayed(editor, text, *runs, **variables):
    line = draft(text)
    return finished(queue_replay(line, line.draft(), runs, editor.user, variables))


def test_a_worker_replays_what_the_editor_asks_for(sandbox, run, editor, home):
    desk = Desk(editor, draft(SHOUTING))
    assert "has not been replayed" in desk.post("review")["html"]
    number = desk.post("start-replay", which="last:3")["replay"]
    assert desk.post("start-replay", which="last:3") == {"replay": number}
    assert "Waiting for a worker" in desk.post("follow-replay")["result"]
    worker.work(number)
    answer = desk.post("follow-replay")
    assert not answer["active"]
    assert f"In run {run.pk}, 1 more record would reach" in answer["verdict"]
    assert f"run {run.pk - 1} would have been different too" in desk.post("review")["html"]
    assert (str(AuditEntry.objects.first()), list(home.glob("spill/replay-*"))) == (
        "editor replayed the line staff",
        [],
    )
    assert "no run 999999" in desk.post("start-replay", which="run:999999")["refused"]


def test_a_result_goes_stale_with_an_edit_but_not_with_a_move(run, editor):
    replayed(editor, SHOUTING, run)

    def is_stale(text):
        return "Stale" in Desk(editor, draft(text)).post("follow-replay")["verdict"]

    assert not is_stale(edited(SHOUTING, "path: hr.csv", "path: hr.csv, position: {x: 5, y: 5}"))
    assert is_stale(STAFF)
    assert is_stale(edited(SHOUTING, "path: hr.csv", "path: ''"))


def test_the_pages_show_records_as_a_change_report_does(run, editor):
    replay = replayed(editor, SHOUTING, run)
    summary = editor.get(replay.get_absolute_url())
    assert "2 changed Differs 1 in the run" in text_of(summary)
    assert "Would reach it id 3 name Cy" in text_of(summary)
    start = f"{replay.get_absolute_url()}runs/{run.pk}"
    assert "4 Di DI login di → DI" in text_of(found := editor.get(f"{start}/differences/1/changed/?q=di&sort=id"))
    assert "Ada" not in text_of(found)
    assert "team red → green" in text_of(editor.get(f"{start}/reports/1/changed/"))
    for wrong in (f"{start}/differences/9/new/", f"{start}/differences/1/odd/", f"{start}0/reports/1/new/"):
        assert editor.get(wrong).status_code == 404
    for path in replay.folder.rglob("*.parquet"):
        path.unlink()
    assert editor.get(f"{start}/reports/1/changed/").status_code == 409


def test_one_run_that_cannot_be_replayed_keeps_the_others_from_being_all_clear(run, editor):
    first = Run.objects.last()
    KeptRun.objects.filter(run=first).delete()
    page = text_of(editor.get(replayed(editor, STAFF, run, first).get_absolute_url()))
    assert f"Run {first.pk} cannot be replayed: The file hr.csv" in page
    assert "Nothing would" not in page


def test_the_api(sandbox, run, api):
    client = api("editor")
    document = LineFile.parse(SHOUTING.encode()).data
    started = client.post("/api/lines/staff/replays/", {"document": document})
    assert (started.status_code, started.json()["verdict"], started.json()["stale"]) == (202, None, True)
    finished(Replay.objects.get())
    result = client.get(started["Location"]).json()
    assert (result["verdict"], result["results"][0]["parts"][0]["gained"]) == ("differs", 1)
    records = client.get(f"{started['Location']}runs/{run.pk}/differences/1/?difference=changed&search=ada").json()
    assert records["results"] == [
        {
            "difference": "changed",
            "record": {"id": "1", "name": "Ada", "team": "green", "login": "ADA"},
            "changes": [{"attribute": "login", "before": "ada", "after": "ADA"}],
        }
    ]
    assert client.post(f"{started['Location']}cancel/").json()["code"] == "replay_ended"
    for body in ({"last": 1, "runs": [1]}, {"document": {"id": "other"}}, {"document": {"id": "staff"}}, {"last": 11}):
        assert client.post("/api/lines/staff/replays/", body).status_code == 400
    assert client.post("/api/lines/staff/replays/", {"runs": [999999]}).json()["code"] == "no_run_to_replay"


def test_nothing_is_shown_or_started_without_the_right_to_sensitive_values(run, editor, signed_in):
    replay = replayed(editor, SHOUTING, run)
    mark("team")
    assert editor.get(replay.get_absolute_url()).status_code == 403
    for action in ("start-replay", "follow-replay"):
        assert "sensitive attribute team" in Desk(editor, replay.line).post(action)["refused"]
    assert signed_in("admin").get(replay.get_absolute_url()).status_code == 200


def test_a_draft_cannot_bring_out_a_sensitive_column_that_the_line_leaves_out(stage, editor):
    run = stage.two_nights(ignoring := edited(STAFF, "hr.csv", "hr.csv, ignored_columns: [team]", "team}", "name}"))
    mark("team")
    assert stage.replay(run, ignoring, author=editor.user).verdict == "same"
    assert 'has the sensitive attribute "team"' in stage.replay(run, STAFF, author=editor.user).error


def test_another_request_ends_the_one_before_and_a_cancelled_one_gives_no_verdict(run, editor):
    line = draft(STAFF)
    first = queue_replay(line, line.draft(), [run], editor.user, {})
    second = queue_replay(line, draft(SHOUTING).draft(), [run], editor.user, {})
    Desk(editor, line).post("cancel-replay", replay=second.pk)
    worker.work(first.pk)
    assert set(Replay.objects.values_list("status", flat=True)) == {"cancelled"}
    assert "The replay was cancelled." in text_of(editor.get(second.get_absolute_url()))


def test_a_replay_past_its_limit_is_stopped(sandbox, run, editor, settings):
    settings.RUN_TIME_LIMIT_SECONDS = 0.05
    replay = queue_replay(run.line, run.line.draft(), [run], editor.user, {})
    worker.work(replay.pk)
    assert "passed the time limit" in Replay.objects.get(status="failed").error


def test_a_lost_task_is_sent_again_and_a_dead_workers_replay_fails(run, editor, django_capture_on_commit_callbacks):
    queue_replay(run.line, run.line.draft(), [run], editor.user, {})
    for status in ("queued", "running"):
        Replay.objects.update(status=status, heartbeat_at=timezone.now() - timedelta(minutes=3))
        with django_capture_on_commit_callbacks(execute=True):
            upkeep.queue_due()
    assert (OrmQ.objects.count(), Replay.objects.get().error) == (1, worker.STOPPED)


def test_a_replay_goes_whole_when_one_of_its_runs_loses_its_inputs(run, editor):
    staying, going = replayed(editor, SHOUTING, run), replayed(editor, SHOUTING, run, first := Run.objects.last())
    Run.objects.filter(pk=first.pk).update(finished_at=timezone.now() - timedelta(days=31))
    apply_retention()
    assert (list(Replay.objects.all()), staying.folder.exists(), going.folder.exists()) == ([staying], True, False)


def test_the_status_page_shows_the_space(run, signed_in):
    assert "in 4 files Runs that have them 2 Kept for 30 days" in text_of(signed_in("admin").get("/status/"))
