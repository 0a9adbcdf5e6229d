import json
import shutil
import stat
import zipfile

import pytest
from django.core.management import CommandError, call_command

from lines.models import Run
from operations.backup import writing
from tests.operations.processes import Installation
from tests.operations.support import fresh, make_line, people, run_here


@pytest.fixture
def line(transactional_db, home):
    line = make_line(encrypt=True)
    run_here(line)
    return line


@pytest.fixture
def backup(line, tmp_path):
    call_command("backup", tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


@pytest.fixture
def elsewhere(tmp_path):
    with Installation(tmp_path / "elsewhere") as installation:
        yield installation


def changed_by(title, installation):
    (installation.home / "uploads/hr/hr.csv").write_text(people(title))
    return installation.run_line("hr")["changes"]["diff"]["changed"]


def rewritten(backup, change):
    """A copy in which `change` has had its way with the manifest."""
    copy = backup.with_name("copy.zip")
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(copy, "w") as target:
        for member in source.infolist():
            data = source.read(member)
            target.writestr(member, json.dumps(change(json.loads(data))) if member.filename == "backup.json" else data)
    return copy


def test_a_backup_is_of_one_moment_while_runs_go_on(installation, line, elsewhere, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("lines.runs.foreground.deliver_due", lambda *_, **__: None)
        undelivered = run_here(line, "second")
    queued = Run.objects.create(line=line, revision=line.published)
    write_rows = writing.write_rows

    def write_rows_while_a_run_commits(model, file):
        write_rows(model, file)
        if model is Run:
            assert changed_by("third", installation) == 20

    monkeypatch.setattr(writing, "write_rows", write_rows_while_a_run_commits)
    call_command("backup", tmp_path / "backup.zip")
    assert fresh(undelivered).deliveries.get().status == "delivered"

    elsewhere.command("restore", tmp_path / "backup.zip")
    found = elsewhere.shell(
        "from lines.runs.outbox import deliver_due; deliver_due('hr')\n"
        f"print(Run.objects.count(), Commit.objects.count(), Run.objects.get(pk={queued.pk}).status)"
    )
    assert found.split() == ["3", "2", "cancelled"]
    assert (elsewhere.home / "uploads/hr/out.csv").read_text().count("second") == 20
    assert changed_by("second", elsewhere) == 0


def test_a_backup_without_the_key_is_restored_only_with_it(line, home, elsewhere, tmp_path):
    backup, key = tmp_path / "backup.zip", (home / "master-key").read_text()
    call_command("backup", backup, "--without-key")
    with zipfile.ZipFile(backup) as archive:
        assert not any(key.strip().encode() in archive.read(name) for name in archive.namelist())
    assert "needs the master key" in elsewhere.command("restore", backup, code=1)
    (elsewhere.home / "master-key").write_text(key)
    elsewhere.command("restore", backup)
    uploads = [(folder / "uploads/hr/hr.csv").stat().st_mtime_ns for folder in (home, elsewhere.home)]
    assert (uploads[0], changed_by("new", elsewhere)) == (uploads[1], 20)


def test_a_backup_is_private_and_overwrites_nothing(backup, home, tmp_path):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    refusals = {
        backup: "exists already",
        home / "b.zip": "inside the data folder",
        tmp_path / "no/b.zip": "not written",
    }
    for target, refusal in refusals.items():
        with pytest.raises(CommandError, match=refusal):
            call_command("backup", target)
    with pytest.raises(CommandError, match="a restore overwrites nothing"):
        call_command("restore", backup)


def test_a_backup_that_lacks_a_base_says_so(line, tmp_path):
    line.bases.get().snapshot.table().path.unlink()
    with pytest.raises(CommandError, match=r"lacks these tables.*runs/\d+/base-"):
        call_command("backup", tmp_path / "backup.zip")


def test_a_damaged_or_newer_backup_is_refused_and_the_folder_stays_usable(backup, elsewhere, tmp_path):
    whole, damaged = backup.read_bytes(), tmp_path / "damaged.zip"
    for content in (whole[:-100], whole.replace(b"PARE", b"PARX")):
        damaged.write_bytes(content)
        assert "is damaged" in elsewhere.command("restore", damaged, code=1)
    newer = rewritten(backup, lambda manifest: manifest | {"migrations": [["lines", "9999_later"]]})
    assert "newer Collectorweb" in elsewhere.command("restore", newer, code=1)
    assert "Restored" in elsewhere.command("restore", backup)


def test_a_backup_that_was_unpacked_and_packed_again_is_restored(backup, elsewhere, tmp_path):
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(tmp_path / "unpacked")
    elsewhere.command("restore", shutil.make_archive(tmp_path / "repacked", "zip", tmp_path / "unpacked"))
    assert changed_by("new", elsewhere) == 20


def test_a_folder_whose_restore_was_stopped_is_not_used(transactional_db, home):
    (home / "restore-unfinished").touch()
    with pytest.raises(CommandError, match="has not finished"):
        call_command("run_line", "hr")
