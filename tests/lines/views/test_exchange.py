import zipfile
from io import BytesIO

import pytest

from lines.models import Line, Snapshot
from tests.lines.views.support import HR_LINE, MONDAY, TUESDAY, download, file, publish, run_on, text_of

ONE_OF_EACH = {"diff": {"new": 1, "changed": 1, "deleted": 1, "unchanged": 1}}


def send(client, content, **fields):
    fields |= {"file": file("line.yaml", content), "publish": "on"}
    return text_of(client.post("/new-line/import/", fields, follow=True))


def test_an_exported_line_comes_back_as_the_same_bytes(sandbox, editor):
    assert "published it as revision 1" in send(editor, HR_LINE)
    assert Line.objects.get().published.author == editor.user
    exported = download(editor.get("/lines/hr/export/"))
    assert "published it as revision 1" in send(editor, exported, replaces="on")
    assert download(editor.get("/lines/hr/export/")) == exported


def test_an_import_replaces_a_line_only_when_asked(sandbox, editor, line):
    renamed = HR_LINE.replace("People", "Staff")
    assert 'There is already a line "hr"' in send(editor, renamed)
    assert 'There is already a line "hr"' in send(editor, renamed, id="HR", replaces="on")
    assert Line.objects.get().name == "People"
    assert "revision 2" in send(editor, renamed, replaces="on")
    assert Line.objects.get().name == "Staff"
    Line.objects.update(archived=True)
    assert "is archived" in send(editor, HR_LINE, replaces="on")


def test_a_wrong_line_file_says_where_and_stores_nothing(sandbox, editor):
    faults = {
        "": "The submitted file is empty",
        "id,name\n1,Ada\n": "This is not a line file",
        b"\xff\xd8\xff\xe0": "This is not a YAML file",
        b"PK\3\4 cut short": "This ZIP file is damaged",
        HR_LINE.replace("csv_source", "csv_sorce"): 'Line 7, component "people", type: There is no type "csv_sorce"',
        HR_LINE.replace("to: diff", "to: dif"): "Line 10, ",
        HR_LINE + "script: 'function ('\n": "Line 11, script",
    }
    for content, message in faults.items():
        assert message in send(editor, content)
    assert "has no base snapshots" in send(editor, HR_LINE, with_bases="on")
    assert "An id has 1 to 64" in send(editor, HR_LINE, id="../hr")
    assert not Line.objects.exists()


@pytest.mark.parametrize("encrypt", ["false", "true"])
def test_bases_travel_with_a_line_when_asked(sandbox, editor, encrypt):
    run_on(publish(HR_LINE.replace("unique:", f"encrypt: {encrypt}, unique:")), MONDAY)
    bundle = download(editor.get("/lines/hr/export/with-bases/"))
    send(editor, bundle, id="without")
    send(editor, bundle, id="with", with_bases="on")
    assert not Line.objects.get(pk="without").bases.exists()
    copy = Line.objects.get(pk="with")
    assert bool(copy.bases.get().snapshot.key) == (encrypt == "true")
    assert run_on(copy, TUESDAY).summary()["changes"] == ONE_OF_EACH


def test_a_bundle_with_a_damaged_table_is_refused_whole(editor, line, home):
    run_on(line, MONDAY)
    damaged = BytesIO()
    with zipfile.ZipFile(BytesIO(download(editor.get("/lines/hr/export/with-bases/")))) as bundle:
        members = {name: bundle.read(name) for name in bundle.namelist()}
    with zipfile.ZipFile(damaged, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content[:-20] if name.endswith(".parquet") else content)
    assert "This ZIP file is damaged" in send(editor, damaged.getvalue(), id="copy", with_bases="on")
    assert (Line.objects.count(), Snapshot.objects.count(), list(home.glob("imported/*"))) == (1, 1, [])


def test_a_damaged_base_is_not_exported(editor, line):
    run_on(line, MONDAY)
    line.bases.get().snapshot.table().path.write_bytes(b"")
    assert "is damaged" in text_of(editor.get("/lines/hr/export/with-bases/", follow=True))


def test_a_duplicate_takes_what_was_asked_and_then_goes_its_own_way(editor, line):
    run_on(line, MONDAY)
    editor.post("/lines/hr/duplicate/", {"name": "Bare"})
    editor.post("/lines/hr/duplicate/", {"name": "Full", "with_files": "on", "with_bases": "on"})
    bare, full = Line.objects.get(pk="bare"), Line.objects.get(pk="full")
    assert bare.draft() == line.draft() | {"id": "bare", "name": "Bare"}
    assert (bare.published, bare.bases.count(), bare.uploads.exists()) == (None, 0, False)
    assert (full.uploads / "hr.csv").read_bytes() == MONDAY
    publish(HR_LINE.replace("id: hr", "id: full"))
    assert run_on(full, TUESDAY).summary()["changes"] == ONE_OF_EACH
    assert run_on(line, TUESDAY).summary()["changes"] == ONE_OF_EACH


def test_a_duplicate_needs_an_id_of_its_own(editor, line):
    assert "There is already a line" in text_of(editor.post("/lines/hr/duplicate/", {"name": "Other", "id": "hr"}))
    assert Line.objects.get().name == "People"
