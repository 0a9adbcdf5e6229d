import pytest

from lines.models import Delivery, Run
from lines.runs.outbox import deliver_due
from lines.runs.queue import queue_run
from tests.lines.views.support import HR_LINE, MONDAY, TUESDAY, download, publish, run_on, text_of

SCRIPTED = """\
format: 1
id: hr
script: |
  let seen = 0;
  function note() { print("<b>" + dataset.name.get()); return ++seen; }
start: people
components:
  - {id: people, type: csv_source, path: hr.csv}
  - {id: first, type: update, actions: [{action: add, attribute: a, value: "{note()}"}]}
  - {id: second, type: update, actions: [{action: add, attribute: b, value: "{note()}"}]}
transitions:
  - {from: people, to: first}
  - {from: first, to: second, condition: dataset.id != 2}
"""
WRITING = HR_LINE.replace("transitions:", "  - {id: out, type: file_target, path: out.csv}\ntransitions:") + (
    "  - {from: diff, to: out}\n"
)


@pytest.fixture
def undelivered(editor):
    """Two runs whose file cannot be written, as a folder has its name."""
    line = publish(WRITING)
    (line.uploads / "out.csv").mkdir(parents=True)
    return run_on(line, MONDAY), run_on(line, TUESDAY)


def test_a_run_shows_its_components_its_log_and_why_it_was_slow(editor):
    run = run_on(publish(SCRIPTED), MONDAY)
    response = editor.get(run.get_absolute_url())
    text = text_of(response)
    assert "first Update 3 3 " in text
    assert "second Update 2 2 " in text
    assert "ran one record at a time, which is slower: the script may keep state" in text
    assert b"&lt;b&gt;Ada" in response.content
    assert b"<b>Cy" in download(editor.get(f"/runs/{run.pk}/log/"))


def test_a_failed_run_says_what_and_where(editor, line):
    text = text_of(editor.get(run_on(line, MONDAY + b"4,Di,x\n").get_absolute_url()))
    assert "The run failed. Nothing of it counts" in text
    assert "hr.csv, line 5: 3 cells, but the header has 2." in text


def test_a_queued_run_is_polled_until_it_is_cancelled(editor, line):
    run = queue_run(line, Run.Trigger.PAGE, editor.user)
    assert "Waiting for a worker" in text_of(editor.get(f"/runs/{run.pk}/progress/"))
    assert "The run was cancelled" in text_of(editor.post(f"/runs/{run.pk}/cancel/", follow=True))
    assert editor.get(f"/runs/{run.pk}/progress/").headers["HX-Refresh"] == "true"
    assert "has ended already" in text_of(editor.post(f"/runs/{run.pk}/cancel/", follow=True))


def test_a_failed_delivery_is_named_by_those_it_blocks_and_is_retried(editor, undelivered):
    first, second = undelivered
    assert "Not delivered" in text_of(editor.get(first.get_absolute_url()))
    assert f"of run {first.pk} has not gone yet" in text_of(editor.get(second.get_absolute_url()))
    (first.line.uploads / "out.csv").rmdir()
    editor.post(f"/deliveries/{first.deliveries.get().pk}/retry/")
    deliver_due("hr")
    assert "Delivered" in text_of(editor.get(f"/runs/{second.pk}/deliveries/"))
    assert "Robert" in (first.line.uploads / "out.csv").read_text()


def test_only_an_admin_discards_a_delivery(editor, signed_in, undelivered):
    address = f"/deliveries/{undelivered[0].deliveries.get().pk}/discard/"
    assert editor.post(address).status_code == 403
    assert "Discarded by admin" in text_of(signed_in("admin").post(address, follow=True))
    assert [delivery.status for delivery in Delivery.objects.all()] == ["discarded", "pending"]


def test_the_list_is_filtered(editor, line):
    good, dry, bad = run_on(line, MONDAY), run_on(line, TUESDAY, dry_run=True), run_on(line, b"")
    wanted = {
        "": [bad, dry, good],
        "status=failed": [bad],
        "line=hr&dry_run=False": [bad, good],
        "dry_run=True&page=x": [dry],
        "until=2001-01-01": [],
        "line=%00&since=soon": [],
    }
    for query, runs in wanted.items():
        assert list(editor.get(f"/runs/?{query}").context["page"]) == runs


def test_a_reviewer_reads_but_changes_nothing(signed_in, line):
    reviewer, run = signed_in("reviewer"), run_on(line, MONDAY)
    for address in ("/lines/", "/lines/hr/", "/lines/hr/revisions/", "/lines/hr/revisions/1/", f"/runs/{run.pk}/"):
        assert reviewer.get(address).status_code == 200
    for action in "run clear-base upload delete-file duplicate archive package revisions/1/restore".split():
        assert reviewer.post(f"/lines/hr/{action}/").status_code == 403
    for address in "/lines/hr/files/hr.csv /lines/hr/export/with-bases/ /new-line/import/ /new-line/from-file/".split():
        assert reviewer.get(address).status_code == 403
