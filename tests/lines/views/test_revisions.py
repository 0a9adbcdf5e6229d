import pytest

from lines.editor.differences import Difference, differences
from lines.editor.palette import palette
from lines.models import Line, Run
from tests.lines.views.support import HR_LINE, download, publish, text_of

SECOND = HR_LINE.replace("unique: [id]}", "unique: [id, site]}\n  - {id: done, type: route}") + (
    "  - {from: diff, to: done, carries: new}\n"
)


@pytest.fixture
def revised(editor, line):
    return publish(SECOND, editor.user)


def test_the_list_says_who_changed_what(editor, revised):
    text = text_of(editor.get("/lines/hr/revisions/"))
    assert "Revision 2 Published editor" in text
    assert 'Component "diff" changed; Component "done" added; Transitions changed' in text
    assert "Revision 1 the command line" in text


def test_a_revision_is_compared_with_the_one_before_or_any_other(editor, revised):
    page = editor.get("/lines/hr/revisions/2/").content.decode()
    assert "<del>unique: [id]</del>" in page
    assert "<ins>unique: [id, site]</ins>" in page
    assert "<ins>diff → done, carries: new</ins>" in page
    assert b"<del>unique: [id, site]</del>" in editor.get("/lines/hr/revisions/1/?against=2").content
    assert b"site]" not in download(editor.get("/lines/hr/revisions/1/export/"))


def test_the_draft_is_compared_with_what_is_published(editor, line):
    line.replace_draft(line.draft() | {"name": "<b>Staff"}, editor.user)
    assert "Draft Not published editor" in text_of(editor.get("/lines/hr/revisions/"))
    assert b"<ins>name: &lt;b&gt;Staff</ins>" in editor.get("/lines/hr/revisions/draft/").content


def test_an_empty_draft_has_these_pages_too(editor):
    Line.objects.create(id="blank")
    assert "Not published" in text_of(editor.get("/lines/blank/revisions/"))
    assert "No setting differs" in text_of(editor.get("/lines/blank/revisions/draft/"))
    assert editor.get("/lines/blank/revisions/1/").status_code == 404


def test_the_order_of_transitions_differs_and_a_place_on_the_canvas_does_not():
    ways = [{"from": "a", "to": "b"}, {"from": "a", "to": "c"}]
    before = {"components": [{"id": "a", "type": "route"}], "transitions": ways}
    after = {"components": [{"id": "a", "type": "route", "position": {"x": 1, "y": 2}}], "transitions": ways[::-1]}
    assert [found.title for found in differences(before, after)] == ["Transitions"]


def test_only_the_lines_near_a_difference_are_shown():
    before = list("abcdefghijklmno")
    shown = list(Difference("Script", before, ["A", *before[1:-1]]).lines())
    assert "".join(text for _, text in shown) == "aAbcd⋯lmno"
    assert (shown[0][0], shown[1][0], shown[-1][0]) == ("removed", "added", "removed")


def test_restoring_as_the_draft_leaves_runs_alone(editor, revised):
    editor.post("/lines/hr/revisions/1/restore/", {"version": revised.version})
    revised.refresh_from_db()
    assert revised.published.number == 2
    assert revised.draft() == revised.revisions.get(number=1).document


def test_restoring_and_publishing_adds_a_revision(sandbox, editor, revised):
    answer = editor.post("/lines/hr/revisions/1/restore/", {"version": revised.version, "publish": ""})
    assert answer.url == "/lines/hr/"
    revised.refresh_from_db()
    assert (revised.published.number, revised.published.hash) == (3, revised.revisions.get(number=1).hash)


def test_restoring_does_not_overwrite_an_edit_unnoticed(editor, revised, signed_in):
    seen = revised.version
    revised.replace_draft(revised.draft() | {"name": "Staff"}, signed_in("editor", name="ada").user)
    answer = editor.post("/lines/hr/revisions/1/restore/", {"version": seen}, follow=True)
    assert "ada changed this line while you had it open" in text_of(answer)
    assert Line.objects.get().name == "Staff"


def test_a_package_stays_at_its_revision_until_it_is_moved(editor, line):
    def offered():
        return [entry.settings["revision"] for entry in palette(Line(id="other")) if entry.key == "line:hr"]

    editor.post("/lines/hr/package/", {"packaged": "on"})
    second = publish(SECOND).published
    assert offered() == [line.published.hash]
    assert "Offer revision 2 instead" in text_of(editor.get("/lines/hr/"))
    editor.post("/lines/hr/package/", {"packaged": "on"})
    assert offered() == [second.hash]
    editor.post("/lines/hr/package/")
    assert offered() == []


def test_an_archived_line_does_not_run_until_it_is_restored(editor, line):
    editor.post("/lines/hr/archive/", {"archived": "on"})
    assert "is archived" in text_of(editor.post("/lines/hr/run/"))
    assert not Run.objects.exists()
    editor.post("/lines/hr/archive/")
    editor.post("/lines/hr/run/")
    assert "has not ended" in text_of(editor.post("/lines/hr/archive/", {"archived": "on"}, follow=True))
    assert not Line.objects.get().archived
