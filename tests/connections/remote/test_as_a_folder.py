"""SFTP and S3 serve wherever a Folder does."""

import gzip
import hashlib
import io
import threading
import zipfile
from dataclasses import replace

import pytest
import xlsxwriter

from connections.audit import history_of
from connections.errors import AccessError
from connections.exchange.exporting import export_settings, export_xml
from connections.exchange.importing import import_connections
from connections.files import FileError
from lines.editor.trials.offers import offers
from lines.models import BaseSnapshot, Commit
from lines.runs.host import StoredHost
from lines.runs.outbox import deliver_due
from lines.runs.readiness import Readiness
from tests.connections.remote.support import connect, finding, ids, reading, store, writing
from tests.connections.support import chain, publish, run
from tests.lines.editor.support import Desk
from tests.programs import free_port
from tests.servers import relay, silent_server

pytestmark = pytest.mark.usefixtures("installed")

MANY = "id\n" + "".join(f"{number:099}\n" for number in range(25_000))
DIFF = {"type": "data_filter", "unique": ["id"], "hold": False, "stop_when_empty": False}


def test_wildcards_the_newest_file_and_the_record_of_inputs(remote, monkeypatch):
    monkeypatch.setattr("connections.drivers.s3.PAGE_SIZE", 2)
    names = ["hr_2.csv", "hr_3 é+%[1].csv", "hr_1.csv", ".hr_4.csv", "de/hr.csv", "fr/hr.csv", "hr_dir.csv/x"]
    for number, name in enumerate(names):
        remote.put(name, f"id\n{number}\n")
    connect(remote)
    assert ids(run(chain(reading("*hr_*.csv", files="all")))) == ["2", "0", "1"]
    assert ids(run(chain(reading("*/h?.csv", files="all")))) == ["4", "5"]
    newest = run(chain(reading("hr_*.csv", files="newest", min_files=3)))
    assert newest.inputs == [{"name": "hr_1.csv", "size": 5, "sha256": hashlib.sha256(b"id\n2\n").hexdigest()}]
    assert not newest.spill.exists()
    assert 'There is no file "hr1.csv". Did you mean "hr_1.csv"?' in run(chain(reading("hr1.csv"))).error
    assert "Check that the export still runs" in run(chain(reading("hr_1.csv", max_age_hours=0))).error
    offered = offers(StoredHost("line", None), reading(""), [])["path"]
    assert [offer["name"] for offer in offered] == sorted(names[:3])
    assert "The folder holds 3 files." in finding(remote).message


def test_packed_files_and_workbooks(remote):
    archive, workbook = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packing:
        packing.writestr("in.json", '[{"id": "z"}]')
    with xlsxwriter.Workbook(workbook) as book:
        book.add_worksheet().write_column(0, 0, ["id", "x"])
    remote.put("a.zip", archive.getvalue())
    remote.put("a.xlsx", workbook.getvalue())
    remote.put("a.csv.gz", gzip.compress(b"id\ng\n"))
    connect(remote)
    assert ids(run(chain(reading("a.zip", "json_source")))) == ["z"]
    assert ids(run(chain(reading("a.xlsx", "excel_source")))) == ["x"]
    assert ids(run(chain(reading("a.csv.gz")))) == ["g"]


def test_the_editor_offers_the_connection_and_previews_its_file(remote, sandbox, signed_in):
    remote.put("in.csv", "id\nfar\n")
    connect(remote)
    desk = Desk(signed_in("admin", "editor"), publish(chain(reading("*.csv"), DIFF)).line)
    assert '<option value="R" selected>R</option>' in desk.form("component:c1")
    answer = desk.post("preview", subject="component:c2", path='["name"]', kind="macro", value="{dataset.id}")
    assert answer["text"] == "in.csv, line 2 gives “far”"


def test_no_name_leads_out(remote, tmp_path):
    remote.put("in/a.csv", "id\n1\n")
    (tmp_path / "new").write_text("x")
    files = store(remote)
    for name in [
        "../secret.csv",
        "in/../../secret.csv",
        "../*",
        "*/../../*",
        "/secret.csv",
        "..\\secret.csv",
        ".. /x",
        "\0",
    ]:
        for use in (files.find, files.remove, lambda name: files.put(name, tmp_path / "new", "t")):
            with pytest.raises(FileError, match=r"is outside the folder|not a usable file name"):
                use(name)
    for name in ["%2e%2e/secret.csv", ".", "in", "2.csv"]:
        with pytest.raises(FileError, match="There is no file"):
            files.find(name)
    assert [file.size for file in files.find("./in//a.csv")] == [5]
    assert list(remote.files()) == ["in/a.csv"]


def test_a_read_that_is_cut_short_reports_nobody_as_deleted(remote):
    remote.put("in.csv", MANY)
    connect(remote)
    line = chain(reading("in.csv"), DIFF, writing("leavers.csv"), carries="deleted")
    assert run(line).summary()["changes"]["c2"]["new"] == 25_000
    base = BaseSnapshot.objects.get().snapshot
    with relay(remote.server.port, len(MANY) // 2, lambda: None) as port:
        connect(remote, **remote.through(port))
        failed = run(line)
    assert failed.status == "failed"
    assert 'The connection "R": in.csv cannot be read. The connection was lost' in failed.error
    assert (failed.summary()["changes"], failed.deliveries.count(), remote.files()["leavers.csv"]) == ({}, 0, b"id\n")
    assert (BaseSnapshot.objects.get().snapshot, Commit.objects.count()) == (base, 1)
    connect(remote)
    assert run(line).summary()["changes"]["c2"] == {"new": 0, "changed": 0, "deleted": 0, "unchanged": 25_000}


@pytest.mark.parametrize("content", [MANY[:1000], MANY + "x\n", MANY.replace("1", "2")], ids=["less", "more", "other"])
@pytest.mark.parametrize("blocks_before", [0, 1])
def test_a_file_that_changes_while_it_is_read(remote, content, blocks_before):
    remote.put("in.csv", MANY)
    files = store(remote)
    blocks = files.content(*files.find("*"))
    for _ in range(blocks_before):
        next(blocks)
    remote.put("in.csv", content)
    with pytest.raises(FileError, match=r"in\.csv changed while it was read"):
        list(blocks)


def test_writing_and_when_empty(remote):
    remote.put("in.csv", "id\n1\n")
    connect(remote)

    def night(when_empty, **options):
        diff = DIFF | {"stop_when_empty": True}
        line = chain(reading("in.csv"), diff, writing("a/b/new.csv", when_empty=when_empty), carries="new")
        return run(line, **options).notes, remote.files().get("a/b/new.csv")

    assert night("nothing", dry_run=True) == ([], None)
    assert night("nothing") == ([], b"id\n1\n")
    [note], content = night("nothing")
    assert (note.startswith("R: a/b/new.csv is still the file of 20"), content) == (True, b"id\n1\n")
    assert night("header") == ([], b"id\n")
    assert night("remove") == night("remove") == night("nothing") == ([], None)
    assert list(remote.files()) == ["in.csv"]
    assert "This run also reads" in run(chain(reading("*.csv"), writing("./in.csv"))).error


def test_a_delivery_that_breaks_off_leaves_the_old_file_and_is_tried_again(remote):
    remote.put("in.csv", MANY)
    remote.put("out.csv", "old")
    connect(remote)
    with relay(remote.server.port, 2**62, lambda: None, most_sent=len(MANY) // 2) as port:
        connect(remote, **remote.through(port))
        done = run(chain(reading("in.csv"), writing("out.csv")))
    delivery = done.deliveries.get()
    assert (done.status, delivery.status, delivery.attempts) == ("succeeded", "pending", 1)
    assert "out.csv cannot be written. The connection was lost" in delivery.error
    assert remote.files()["out.csv"] == b"old"
    connect(remote)
    deliver_due("line", at_once=True)
    assert remote.files() == {"in.csv": MANY.encode(), "out.csv": MANY.encode()}


def test_a_server_that_is_down_or_silent(remote):
    assert "refused the connection" in finding(remote, **remote.through(free_port())).message
    with silent_server() as port:
        assert "did not answer" in finding(remote, **remote.through(port), connect_timeout=1, timeout=1).message


def test_a_server_that_falls_silent_in_mid_read(remote, tmp_path):
    remote.put("in.csv", MANY)
    over = threading.Event()
    with relay(remote.server.port, len(MANY) // 2, over.wait) as port:
        file = replace(*store(remote).find("in.csv"), store=store(remote, **remote.through(port), timeout=1))
        with pytest.raises(AccessError, match="did not answer"):
            file.fetch(tmp_path)
        over.set()


def test_secrets_grants_and_what_would_stop_a_line(remote, signed_in, monkeypatch):
    secret = "password" if remote.package == "sftp" else "secret_key"
    remote.put("in.csv", "id\n1\n")
    monkeypatch.setenv("REMOTE_SECRET", remote.settings[secret])
    connection, editor = connect(remote, **{secret: "env:REMOTE_SECRET"}), signed_in("editor").user
    connection.editors.add(editor)
    line = chain(reading("in.csv"))
    assert ids(run(line, editor)) == ["1"]
    stored_line = publish(line, editor).line
    assert Readiness().obstacles(stored_line) == []
    connection = connect(remote, **{secret: ""})
    assert "settings are incomplete" in Readiness().obstacles(stored_line)[0].message
    connect(remote).editors.clear()
    assert "not granted" in Readiness().obstacles(stored_line)[0].message


def test_export_and_import(remote):
    connection = connect(remote, pgp_passphrase="Pa55 too")
    files, before = (export_xml([connection]), export_settings([connection])), connection.access().package
    assert (f"Collectorweb.{connection.package_title}@".encode() in files[0], b"Pa55" in files[1]) == (True, False)
    [same] = import_connections(*files, None, None).updated
    assert same.access().package == before
    connection.delete()
    [note] = import_connections(*files, None, None).notes
    assert note.startswith(("R: set `password`", "R: set `secret_key`"))
    assert "Pa55" not in str(list(history_of(None).values()))
