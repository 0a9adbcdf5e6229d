"""What is stored of a run's inputs, and for how long."""

import errno
import os
import zipfile
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from lines.components.document import LineFile, content_hash, data_of
from lines.models import Run
from operations.backup.writing import write_backup
from operations.retention import apply_retention
from replays.kept import store
from replays.kept.presence import why_not_kept
from replays.kept.recording import Recorder
from replays.models import KeptContent, KeptRun
from tests.connections.support import chain
from tests.replays.support import MONDAY, STAFF, TUESDAY

READING = chain({"type": "csv_source", "path": "hr.csv"}, end="")


def files(home):
    return sorted(path.name for path in home.glob("kept/*"))


def grow_old(run):
    Run.objects.filter(pk=run.pk).update(finished_at=timezone.now() - timedelta(days=31))


def test_an_input_is_packed_encrypted_and_stored_once_for_all_lines(stage, home):
    stage.write("hr.csv", MONDAY + "4,Dorothea,red\n" * 5000)
    for line in (READING, READING, READING | {"id": "other"}):
        stage.run(line)
    content = KeptContent.objects.get()
    assert (files(home), KeptRun.objects.count()) == ([content.name], 3)
    assert content.size < 1000
    assert b"Dorothea" not in content.path.read_bytes()


def test_records_that_did_not_change_are_stored_once_too(stage, home):
    stage.write("hr.csv", MONDAY)
    stage.run(READING | {"end": "c1"})
    before = files(home)
    stage.run(READING | {"end": "c1"})
    assert (len(before), files(home)) == (2, before)


def test_the_setting_is_no_part_of_a_line_that_leaves_it_alone():
    document = data_of(LineFile.parse(STAFF.encode()).definition())
    assert "keep_inputs" not in document
    assert content_hash(data_of(LineFile.parse(f"{STAFF}keep_inputs: true".encode()).definition())) == content_hash(
        document
    )


def test_a_line_opts_out_and_retention_removes_what_it_had_kept(stage, home):
    stage.write("hr.csv", MONDAY)
    earlier = stage.run(READING)
    later = stage.run(READING | {"keep_inputs": False})
    assert list(KeptRun.objects.values_list("run", flat=True)) == [earlier.pk]
    assert "has keep_inputs off" in stage.replay(later).error
    apply_retention()
    assert (KeptRun.objects.count(), files(home)) == (0, [])


def test_a_called_line_that_opts_out_keeps_its_caller_from_keeping(stage, home):
    stage.write("hr.csv", MONDAY)
    stage.publish(chain({"type": "input_source"}, id="secret", keep_inputs=False))
    run = stage.run(chain({"type": "csv_source", "path": "hr.csv"}, {"type": "line_call", "line": "secret"}))
    assert (files(home), 'the line "secret" has keep_inputs off' in why_not_kept(run)) == ([], True)


def test_an_installation_that_keeps_none(stage, home, settings):
    settings.KEEP_INPUTS_FOR = timedelta(0)
    assert (why_not_kept(stage.two_nights()), files(home)) == (
        "This installation keeps no inputs (COLLECTOR_KEEP_INPUT_DAYS is 0).",
        [],
    )


def test_a_shared_input_stays_until_its_last_run_is_past_its_time(stage, home):
    stage.write("hr.csv", MONDAY)
    first, second = stage.run(READING), stage.run(READING)
    grow_old(first)
    apply_retention()
    assert "Inputs are kept for 30 days" in stage.replay(first).error
    assert stage.replay(second).verdict == "same"
    grow_old(second)
    apply_retention()
    assert (KeptContent.objects.count(), files(home), Run.objects.count()) == (0, [], 2)


def test_retention_leaves_what_a_running_run_has_found_or_written(stage, monkeypatch):
    stage.write("hr.csv", MONDAY)
    grow_old(stage.run(READING))
    gather = store.Contents.__init__

    def with_retention_around(*arguments):
        apply_retention()
        gather(*arguments)
        apply_retention()

    monkeypatch.setattr(store.Contents, "__init__", with_retention_around)
    run = stage.run(READING | {"end": "c1"})
    assert (KeptRun.objects.get().run, stage.replay(run).verdict) == (run, "same")


def test_what_a_killed_run_has_left_is_swept(stage, home):
    stage.two_nights()
    before, stray = files(home), home / "kept/stray.kept"
    stray.touch()
    os.utime(stray, (1, 1))
    apply_retention()
    assert files(home) == before


def test_a_run_succeeds_though_its_inputs_cannot_be_kept(stage, home):
    (home / "kept").touch()
    run = stage.two_nights()
    assert run.notes == ["Its inputs could not be kept, so it cannot be replayed or explained: File exists"]
    assert stage.replay(run).verdict == "unknown"


def test_the_last_room_on_the_disk_is_left_to_the_run(stage, home, monkeypatch):
    monkeypatch.setattr("replays.kept.recording._BYTES_LEFT_FREE", 2**62)
    run = stage.two_nights()
    assert "nearly full" in run.notes[-1]
    assert (files(home), KeptRun.objects.count()) == ([], 0)


def test_a_fault_in_keeping_frees_its_room_while_the_run_goes_on(tmp_path):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    recorder = Recorder(tmp_path)
    whole, broken = recorder.recording(), recorder.recording()
    whole.add(lambda: b"records")
    whole.close()
    broken.add(full)
    recorder.finish()
    assert (recorder.fault.errno, list(tmp_path.iterdir())) == (errno.ENOSPC, [])


def test_a_cancelled_run_leaves_nothing(stage, home):
    stage.write("hr.csv", TUESDAY)
    stage.run(STAFF, status="cancelled", cancel_requested=True)
    assert (files(home), KeptContent.objects.count()) == ([], 0)


@pytest.mark.django_db(transaction=True)
def test_a_backup_has_the_inputs_and_a_new_master_key_opens_them(stage, home, tmp_path):
    run = stage.two_nights()
    write_backup(tmp_path / "backup.zip", with_key=True)
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert {f"files/kept/{name}" for name in files(home)} < set(backup.namelist())
        assert len(backup.read("rows/replays.keptrun.jsonl").splitlines()) == 2
    call_command("rotate_key")
    (home / "master-key").write_text((home / "master-key").read_text().split()[0])
    assert stage.replay(run).verdict == "same"
