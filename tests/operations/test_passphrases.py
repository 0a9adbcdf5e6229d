"""Backups and exported lines under a passphrase."""

import tracemalloc
import zipfile
from io import BytesIO, StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from collectorweb.errors import Refused
from collectorweb.management.passphrase import VARIABLE
from collectorweb.passphrases import MARK, decrypted, encrypting
from lines.components.document import LineFile
from lines.models import Line
from lines.runs.publishing import import_line
from tests.operations.processes import Installation
from tests.operations.support import make_line, people, run_here, titles_in_base

PASSPHRASE = " crème brûlée on Tuesdays "


@pytest.fixture
def line(transactional_db, home):
    line = make_line(encrypt=True)
    run_here(line, "astronaut")
    return line


@pytest.fixture
def passphrase_file(tmp_path):
    """As Notepad saves it."""
    (tmp_path / "passphrase").write_bytes(f"{PASSPHRASE}\r\n".encode("utf-8-sig"))
    return tmp_path / "passphrase"


def encrypted(content):
    with encrypting(file := BytesIO(), PASSPHRASE) as stream:
        stream.write(content)
    return file.getvalue()


def opened(content, folder, passphrase=PASSPHRASE):
    with decrypted(BytesIO(content), passphrase, folder) as plain:
        return plain.read()


def imported_titles(line_id):
    copy = Line.objects.get(pk=line_id)
    copy.uploads.mkdir(parents=True)
    (copy.uploads / "hr.csv").write_text("")
    assert copy.bases.get().snapshot.key
    return set(titles_in_base(copy))


def test_a_wrong_passphrase_is_told_from_a_damaged_file(tmp_path):
    whole = encrypted(b"record\n" * 10_000)
    assert opened(whole, tmp_path, PASSPHRASE.replace("è", "e\u0300")) == b"record\n" * 10_000
    with pytest.raises(Refused, match="does not open"):
        opened(whole, tmp_path, PASSPHRASE.strip())
    one_chunk = len(MARK) + 16 + 56 + 16 * 1024 + 16
    for damaged in (whole[:50], whole[:one_chunk], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]):
        with pytest.raises(Refused, match="damaged or cut short"):
            opened(damaged, tmp_path)


def test_a_large_file_is_never_held_in_memory(tmp_path):
    tracemalloc.start()
    with (tmp_path / "large").open("w+b") as file:
        with encrypting(file, PASSPHRASE) as stream:
            for _ in range(64):
                stream.write(bytes(1 << 20))
        with decrypted(file, PASSPHRASE, tmp_path) as plain:
            size = plain.seek(0, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (size, peak < 8 << 20) == (64 << 20, True)


@pytest.mark.slow
def test_a_backup_with_a_passphrase_shows_nothing_and_is_restored_only_with_it(line, home, passphrase_file, tmp_path):
    backup = tmp_path / "backup.zip.enc"
    call_command("backup", backup, "--passphrase-file", passphrase_file, stdout=(said := StringIO()))
    assert "It is encrypted" in said.getvalue()
    assert not zipfile.is_zipfile(backup)
    assert b"master-key" not in backup.read_bytes()
    with Installation(tmp_path / "elsewhere") as elsewhere:
        assert "This file is encrypted" in elsewhere.command("restore", backup, code=1)
        elsewhere.command("restore", backup, variables={VARIABLE: PASSPHRASE})
        (elsewhere.home / "uploads/hr/hr.csv").write_text(people("astronaut"))
        assert elsewhere.run_line("hr")["changes"]["diff"]["unchanged"] == 20


def test_a_backup_says_when_it_has_no_passphrase(line, tmp_path):
    call_command("backup", tmp_path / "backup.zip", stdout=(said := StringIO()))
    assert "no passphrase, so it is not encrypted" in said.getvalue()


def test_a_passphrase_that_did_not_arrive_leaves_no_backup(line, tmp_path, monkeypatch):
    def refusal(*options):
        with pytest.raises(CommandError) as caught:
            call_command("backup", tmp_path / "backup.zip", *options)
        assert not (tmp_path / "backup.zip").exists()
        return str(caught.value)

    assert "sesame" not in refusal("--passphrase", "open sesame now")
    assert "no terminal" in refusal("--ask-passphrase")
    for value, words in {"": "is empty", "short": "at least 10"}.items():
        monkeypatch.setenv(VARIABLE, value)
        assert words in refusal()
    typed = iter([PASSPHRASE, PASSPHRASE.upper()])
    monkeypatch.setattr("collectorweb.management.passphrase._ask", lambda prompt: next(typed))
    assert "differ" in refusal("--ask-passphrase")


def test_the_commands_export_and_import_with_a_passphrase(line, passphrase_file, tmp_path, capsysbinary):
    call_command("export_line", "hr", "--with-base")
    plain = capsysbinary.readouterr()
    assert zipfile.is_zipfile(BytesIO(plain.out))
    assert b"although this line encrypts them here" in plain.err

    call_command("export_line", "hr", "--with-base", "--passphrase-file", passphrase_file)
    exported = capsysbinary.readouterr()
    assert (exported.err, b"astronaut" in plain.out, b"astronaut" in exported.out) == (b"", True, False)
    (file := tmp_path / "hr.zip.enc").write_bytes(exported.out)
    run_here(line, "baker")
    with pytest.raises(CommandError, match=r"is encrypted.*--ask-passphrase"):
        call_command("import_line", file, "--with-base")
    call_command("import_line", file, "--with-base", "--passphrase-file", passphrase_file)
    assert set(titles_in_base(line)) == {"astronaut"}


def test_the_pages_export_and_import_with_a_passphrase(sandbox, line, signed_in):
    editor, url = signed_in("editor"), "/lines/hr/export/with-passphrase/"
    assert "although this line encrypts them here" in editor.get(url).text
    refused = editor.post(url, {"passphrase": PASSPHRASE, "again": "another one"}).text
    assert ("The two passphrases differ" in refused, "Tuesdays" in refused) == (True, False)
    exported = editor.post(url, {"passphrase": PASSPHRASE, "again": PASSPHRASE}).getvalue()

    def send(passphrase):
        data = {"file": SimpleUploadedFile("hr.zip.enc", exported), "id": "copy", "with_bases": "on"}
        return editor.post("/new-line/import/", data | {"passphrase": passphrase}, follow=True).text

    assert "This file is encrypted" in send("")
    assert "as a draft. Publish it" in send(PASSPHRASE)
    import_line(LineFile(Line.objects.get(pk="copy").draft()), None)
    assert imported_titles("copy") == {"astronaut"}


def test_the_api_exports_and_imports_with_a_passphrase(line, api):
    editor = api("editor")
    plain = editor.post("/api/lines/hr/export/", {})
    assert "not encrypted" in plain["Collector-Warning"]
    assert zipfile.is_zipfile(BytesIO(plain.getvalue()))
    assert editor.post("/api/lines/hr/export/", {"passphrase": ""}).status_code == 400
    exported = editor.post("/api/lines/hr/export/", {"passphrase": PASSPHRASE}).getvalue()

    def send(line_id, passphrase):
        data = {"file": SimpleUploadedFile("hr.zip.enc", exported), "with_bases": True, "passphrase": passphrase}
        return editor.post(f"/api/lines/{line_id}/import/", data, format="multipart").json()

    assert "does not open" in send("copy", "not the right one")["detail"]
    assert "There is already a line" in send("hr", PASSPHRASE)["detail"]
    assert send("copy", PASSPHRASE)["number"] == 1
    assert imported_titles("copy") == {"astronaut"}
