import pytest

from collectorweb.errors import Refused
from lines.runs import uploads
from tests.lines.views.support import MONDAY, TUESDAY, download, file, text_of


def send(client, *files, name=""):
    return text_of(client.post("/lines/hr/upload/", {"files": files, "name": name}, follow=True))


def test_a_file_is_uploaded_replaced_downloaded_and_deleted(editor, line):
    assert "Uploaded hr.csv." in send(editor, file("hr.csv", MONDAY))
    assert "Uploaded tuesday.csv as hr.csv." in send(editor, file("tuesday.csv", TUESDAY), name="hr.csv")
    assert download(editor.get("/lines/hr/files/hr.csv")) == TUESDAY
    assert "Not uploaded yet" in text_of(editor.post("/lines/hr/delete-file/", {"name": "hr.csv"}, follow=True))
    assert editor.get("/lines/hr/files/hr.csv").status_code == 404


def test_a_file_that_no_source_reads_is_pointed_out(editor, line):
    assert "No source reads it: the line reads hr.csv." in send(editor, file("HR export.csv", MONDAY))


def test_two_files_cannot_take_one_name(editor, line):
    assert "Only one file" in send(editor, file("a.csv", MONDAY), file("b.csv", TUESDAY), name="hr.csv")
    assert uploads.list_uploads(line) == []


@pytest.mark.parametrize("name", ["../hr.csv", "/hr.csv", ".hidden", "a\0b", "*.csv", "x" * 201])
def test_a_name_that_is_no_file_of_the_line_is_refused(editor, line, home, name):
    assert "cannot be a file's name" in send(editor, file("a.csv", MONDAY), name=name)
    assert list(home.glob("uploads/**/*")) == []


def test_an_upload_over_the_limit_leaves_the_old_file(line, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", len(MONDAY))
    uploads.store_upload(line, "hr.csv", [MONDAY])
    with pytest.raises(Refused, match="over the limit"):
        uploads.store_upload(line, "hr.csv", [MONDAY, b"4,Di\n"])
    assert [path.read_bytes() for path in line.uploads.iterdir()] == [MONDAY]
