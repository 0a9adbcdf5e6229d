"""An editor without the right, who could otherwise have a line copy a value anywhere."""

import json

import pytest
from django.urls import reverse

from collectorweb.sensitive.marks import as_an_outsider, mark, set_right
from collectorweb.sensitive.refusal import Withheld
from lines.components.document import LineFile
from lines.editor import sandbox as trials
from lines.editor.running import queue_draft
from lines.models import Line
from lines.runs.publishing import import_line
from lines.runs.queue import queue_run
from lines.runs.uploads import store_upload
from tests.ledger.support import load, publish, run

SOURCE = {"id": "in", "type": "csv_source", "path": "in.csv"}
FILES = {"in.csv": "id,salary\n1,71000\n"}


@pytest.fixture
def eve(signed_in):
    return signed_in("editor", name="eve")


def document(line="hr", source=SOURCE):
    return {"format": 1, "id": line, "start": "in", "end": "in", "components": [source], "transitions": []}


def publish_as(client, data):
    with as_an_outsider():
        return import_line(LineFile.parse(json.dumps(data).encode()), client.user)


def test_a_line_that_has_it_cannot_be_published_run_as_a_draft_or_copied(eve):
    line = run(publish("hr", [SOURCE]), FILES).line
    mark("salary")
    renaming = document(source=SOURCE | {"skip_lines": 1, "columns": ["a", "b"]})
    with pytest.raises(Withheld, match="the line has the sensitive attribute salary"):
        publish_as(eve, renaming)
    with as_an_outsider(), pytest.raises(Withheld):
        queue_draft(line, renaming, eve.user, {})
    assert eve.get(reverse("line_file", args=["hr", "in.csv"])).status_code == 403
    assert eve.post(reverse("line_duplicate", args=["hr"]), {"name": "Mine", "with_files": "on"}).status_code == 403
    assert Line.objects.count() == 1


def test_she_can_run_it_but_put_no_guess_to_it(eve):
    line = run(publish("hr", [SOURCE], variables={"least": "0"}), FILES).line
    mark("salary")
    with as_an_outsider():
        assert queue_run(line, "page", eve.user, {"least": "0"}).status == "queued"
        with pytest.raises(Withheld, match="Setting its variables"):
            queue_run(line, "page", eve.user, {"least": "70000"})
        with pytest.raises(Withheld, match="Uploading a file"):
            store_upload(line, "in.csv", [b"id,salary\n1,70000\n"])


def test_nor_can_a_line_that_it_calls(eve):
    publish("part", [{"id": "in", "type": "input_source"}], end="in")
    run(publish("hr", [SOURCE, {"type": "line_call", "line": "part"}]), FILES)
    mark("salary")
    with pytest.raises(Withheld, match="calls it"):
        publish_as(eve, document("part", {"id": "in", "type": "input_source"}))


def test_her_line_fails_when_its_input_has_it_until_she_gets_the_right(eve):
    mark("salary")
    revision = publish_as(eve, document())
    failed = run(revision, FILES)
    assert 'has the sensitive attribute "salary"' in failed.error
    assert "has the sensitive attribute" in eve.get(failed.get_absolute_url()).text
    assert eve.get(reverse("line_file", args=["hr", "in.csv"])).status_code == 403
    set_right(eve.user, True)
    assert run(revision, FILES).status == "succeeded"


def test_a_mark_stops_no_line_that_was_published_before_it(eve):
    revision = publish_as(eve, document())
    mark("salary")
    assert run(revision, FILES).status == "succeeded"


@pytest.mark.parametrize(
    "source",
    [{"type": "ledger_source", "concept": "identity"}, {"type": "ledger_query", "sql": "FROM identities"}],
)
def test_her_line_reads_the_ledger_without_it(eve, tmp_path, source):
    load("identity", "id,salary,site 1,71000,Paris")
    mark("salary")
    done = run(publish_as(eve, document("mine", {"id": "in", **source})), {}, output=tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_text()
    assert done.status == "succeeded"
    assert "Paris" in written
    assert "71000" not in written
    assert eve.get(reverse("run_log", args=[done.pk])).status_code == 200


def test_the_debugger(sandbox, eve):
    line = publish("hr", [SOURCE]).line
    line.uploads.mkdir(parents=True)
    (line.uploads / "in.csv").write_text(FILES["in.csv"])

    def debug():
        return str(trials.attempt("debug", line, eve.user, document(), limit=5, conditions={}, whole=False, find=""))

    assert "71000" in debug()
    mark("salary")
    with as_an_outsider():
        assert "71000" not in debug()
        assert "has the sensitive attribute" in debug()
    run(line.published, FILES)
    with as_an_outsider(), pytest.raises(trials.NotAllowed):
        debug()
