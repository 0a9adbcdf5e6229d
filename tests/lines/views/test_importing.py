"""The pages import a line as a draft, and export the draft or a revision by name."""

import lxml.html
import pytest

from lines.models import Line
from tests.lines.editor.support import Desk
from tests.lines.views.support import HR_LINE, MONDAY, download, file, run_on, text_of

RENAMED = HR_LINE.replace("People", "Staff")


def send(client, content, **fields):
    return client.post("/new-line/import/", {"file": file("line.yaml", content), **fields}, follow=True)


def confirm(client, page):
    [form] = [form for form in lxml.html.fromstring(page.content).forms if form.action == "/lines/hr/import/"]
    return client.post(form.action, dict(form.fields), follow=True)


def test_a_new_line_is_a_draft(editor):
    assert "Imported line.yaml as a draft" in text_of(send(editor, HR_LINE))
    line = Line.objects.get()
    assert (line.published, len(line.draft()["components"])) == (None, 2)


def test_the_differences_come_before_the_draft_is_replaced(editor, line):
    Desk(editor, line).save("line", description="Unpublished work")
    shown = send(editor, RENAMED)
    page = lxml.html.fromstring(shown.content)
    assert page.xpath("//del/text()") == ["name: People", "description: Unpublished work"]
    assert "The draft has changes that are not published" in text_of(shown)
    assert Line.objects.get().name == "People"
    assert "Runs use revision 1 until you publish it" in text_of(confirm(editor, shown))
    line.refresh_from_db()
    assert (line.name, line.published.document["name"]) == ("Staff", "People")


def test_a_draft_that_changed_meanwhile_is_compared_again(editor, line):
    shown = send(editor, RENAMED)
    Desk(editor, line).save("line", name="Newer")
    again = confirm(editor, shown)
    assert lxml.html.fromstring(again.content).xpath("//del/text()") == ["name: Newer"]
    confirm(editor, again)
    assert Line.objects.get().name == "Staff"


def test_an_unfinished_draft_is_exported_as_it_is_and_comes_back(editor, line):
    desk = Desk(editor, line)
    desk.do("move", positions={"people": {"x": 10, "y": 20}})
    desk.save("component:people", limit="a few")
    assert b"a few" not in download(editor.get("/lines/hr/export/"))
    exported = download(editor.get("/lines/hr/export/draft/"))
    assert 'component "people", limit' in text_of(send(editor, exported, id="copy"))
    assert Line.objects.get(pk="copy").draft() == line.draft() | {"id": "copy"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HR_LINE.replace("csv_source", "csv_sorce"), 'There is no type "csv_sorce"'),
        (HR_LINE.replace("to: diff", "to: dif"), "Line 10, "),
        (HR_LINE.replace("id: hr", "id: ../hr"), "An id has 1 to 64"),
        (HR_LINE.replace("format: 1", "format: 2"), "reads format 1"),
    ],
)
def test_what_no_editor_could_show_is_refused(editor, content, message):
    assert message in text_of(send(editor, content))
    assert not Line.objects.exists()


def test_a_draft_takes_bases_only_for_a_new_line(editor, line):
    run_on(line, MONDAY)
    bundle = download(editor.get("/lines/hr/export/with-bases/"))
    assert "its bases are no part of its draft" in text_of(send(editor, bundle, with_bases="on"))
    send(editor, bundle, with_bases="on", id="copy")
    assert Line.objects.get(pk="copy").bases.get().snapshot.records == 3


def test_the_editor_shows_what_a_file_would_change(editor, line):
    answer = Desk(editor, line).post("import", file=file("other.yaml", RENAMED.replace("id: hr", "id: other")))
    assert (answer["document"]["id"], answer["document"]["name"], line.name) == ("hr", "Staff", "People")
    assert "<ins>name: Staff</ins>" in answer["html"]
