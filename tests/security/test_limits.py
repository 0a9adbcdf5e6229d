"""Past a limit, the refusal names it. Those that would take long or much room to reach are lowered for the test."""

import json
import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.module_loading import import_string

from lines.engine.errors import InvalidLine
from tests.connections.support import chain, publish, run

IN = {"type": "csv_source", "path": "in.csv"}
STEP = {"type": "script", "on_write": "look"}


@pytest.fixture
def failure(eve, own):
    """The error of a run, which must have failed."""

    def failure(*components, **settings):
        ended = run(chain(*components, **settings), eve.user)
        assert ended.status == "failed"
        return ended.error

    return failure


def numbered(count):
    return "id\n" + "".join(f"{number}\n" for number in range(count))


def test_upload_size(eve, own, monkeypatch):
    monkeypatch.setattr("lines.runs.uploads.MAX_UPLOAD_BYTES", 1 << 20)
    publish(chain(IN))
    content = b"x" * ((1 << 20) + 1)
    for answer in (
        eve.put("/api/lines/line/files/in.csv", content, "text/csv"),
        eve.post("/lines/line/upload/", {"files": SimpleUploadedFile("in.csv", content)}, follow=True),
        eve.post("/lines/line/edit/upload/", {"file": SimpleUploadedFile("in.csv", content)}),
    ):
        assert "in.csv is over the limit of 1 MB" in answer.text
    assert {file.name: file.read_text() for file in own.iterdir()} == {"in.csv": "id\n1\n"}
    assert eve.put("/api/lines/line/files/in.csv", content[1:], "text/csv").status_code == 200


def one_record(kind, values):
    match kind:
        case "csv":
            return f"{','.join(values)}\n{','.join(values.values())}\n"
        case "json":
            return json.dumps([values])
        case "xml":
            return "<a><b>" + "".join(f"<{name}>{value}</{name}>" for name, value in values.items()) + "</b></a>"
        case "ldif":
            return "".join(f"{name}: {value}\n" for name, value in values.items())


def reading(own, kind, text):
    (own / f"in.{kind}").write_text(text)
    return {"type": f"{kind}_source", "path": f"in.{kind}"} | ({"record_path": "/a/b"} if kind == "xml" else {})


@pytest.mark.parametrize("kind", ["csv", "json", "xml", "ldif"])
def test_cell_size_and_columns(eve, own, failure, kind):
    def source(**values):
        return reading(own, kind, one_record(kind, {"dn": "cn=a", **values}))

    assert "longer than 10,000,000" in failure(source(photo="x" * 10_000_001))
    assert "2,000" in failure(source(**{f"c{number}": "x" for number in range(2_000)}))
    assert len(run(chain(source(**{f"c{number}": "x" for number in range(1_999)})), eve.user).output[0]) == 2_000


@pytest.mark.parametrize("depth", [101, 100_000])
def test_nesting(own, failure, depth):
    assert "more than 100 levels" in failure(reading(own, "json", "[" + '{"a":' * depth + "1" + "}" * depth + "]"))
    assert "more than 100 levels" in failure(reading(own, "xml", f"<a><b>{'<c>' * depth}1{'</c>' * depth}</b></a>"))


def test_components(eve, own):
    assert run(chain(IN, *[{"type": "route"}] * 199), eve.user).output == [{"id": "1"}]
    with pytest.raises(InvalidLine, match="at most 200 components"):
        publish(chain(IN, *[{"type": "route"}] * 200))


def test_depth_of_called_lines(eve, own):
    def calling(depth):
        return chain({"type": "line_source", "line": f"level{depth - 1}"}, id=f"level{depth}")

    publish(chain({"type": "script_source", "on_read": "read"}, id="level0", script="function read() { return false }"))
    for depth in range(1, 10):
        publish(calling(depth))
    assert run(calling(10), eve.user).status == "succeeded"
    with pytest.raises(InvalidLine, match="nested past the limit of 10: level11 → level10"):
        publish(calling(11))


@pytest.mark.parametrize("code", ["for (;;);", "for (;;) try { for (;;); } catch {}", "/(a+)+b/.test('a'.repeat(99))"])
def test_script_time(failure, monkeypatch, code):
    monkeypatch.setattr("lines.engine.javascript.runtime.TIME_LIMIT_SECONDS", 0.1)
    assert "time limit of 0.1 s" in failure(IN, STEP, script=f"function look() {{ {code} }}", on_script_error="event")


def test_script_memory(failure, monkeypatch):
    monkeypatch.setattr("lines.engine.javascript.runtime.MEMORY_LIMIT_MB", 16)
    script = "const kept = []; function look() { for (;;) kept.push(new Array(1e4).fill(kept.length)); }"
    assert "memory limit of 16 MB" in failure(IN, STEP, script=script, on_script_error="event")


COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1::BIGINT UNION ALL SELECT i + 1 FROM n)"


def test_query_time(failure, monkeypatch):
    monkeypatch.setattr("lines.engine.query.TIME_LIMIT_SECONDS", 1)
    assert "query: It ran past the time limit of 1 s" in failure(
        IN | {"query": f"{COUNTING} SELECT max(i) AS v FROM n"}
    )


def test_query_memory(own, failure, monkeypatch):
    for module in ("sql", "query"):
        monkeypatch.setattr(f"lines.engine.{module}.MEMORY_LIMIT", "20MB")
    (own / "in.csv").write_text(numbered(3_000))
    query = "SELECT list(a.id + b.id) AS v FROM dataset a, dataset b"
    assert "query: It needs more than the memory limit of 20MB" in failure(IN | {"query": query})


def test_records_that_a_query_adds(own, failure, monkeypatch):
    monkeypatch.setattr("lines.engine.query.MAX_ADDED_RECORDS", 1_000)
    (own / "in.csv").write_text(numbered(3_000))
    assert "limit of 1,000 records" in failure(IN | {"query": "SELECT a.id FROM dataset a, dataset b, dataset c"})


def test_events(eve, own, failure, monkeypatch):
    monkeypatch.setattr("lines.engine.events.MAX_EVENTS", 1_000)
    noted = {"type": "route", "event": "seen", "log": True}
    (own / "in.csv").write_text(numbered(1_000))
    assert run(chain(IN, noted), eve.user).events == {"seen": 1_000}
    assert failure(IN, noted, noted).startswith('Component "c3": The run is over the limit of 1,000 events.')


def test_event_names(own, failure):
    (own / "in.csv").write_text(numbered(1_001))
    assert "limit of 1,000 event names" in failure(
        IN, STEP, script="function look() { dataset.addEvent(dataset.id.get()) }"
    )
    assert "limit of 1,000 characters" in failure(
        IN, STEP, script="function look() { dataset.addEvent('x'.repeat(1001)) }"
    )


def test_the_log_stops_at_its_limit_and_the_run_goes_on(eve, own, monkeypatch):
    monkeypatch.setattr("lines.runs.log.MAX_LOG_CHARACTERS", 1_000)
    ended = run(chain(IN, STEP, script="function look() { print('x'.repeat(2000)) }"), eve.user)
    assert ended.status == "succeeded"
    assert ended.log_file.read_text().endswith("limit of 1,000 characters. The rest is left out.\n")


LISTED = {
    "Entries of an SFTP or S3 folder": "connections.drivers.remote.MAX_ENTRIES",
    "File written to S3": "connections.drivers.s3.MAX_WRITTEN_BYTES",
    "One answer of a web API, unpacked": "connections.drivers.web.transport.MAX_ANSWER_BYTES",
    "Pages of one list": "connections.drivers.web.paging.MAX_PAGES",
    "Redirects of one request": "connections.drivers.web.client.MAX_REDIRECTS",
    "Upload": "lines.runs.uploads.MAX_UPLOAD_BYTES",
    "Name of an upload": "lines.runs.uploads.MAX_NAME_BYTES",
    "Cell": "connections.formats.records.MAX_CELL_CHARACTERS",
    "Columns": "connections.formats.records.MAX_COLUMNS",
    "Nesting in XML and JSON": "connections.formats.records.MAX_NESTING",
    "Size of an LDIF, XML or JSON record": "connections.formats.sparse.MAX_RECORD_CHARACTERS",
    "Values in such a record": "connections.formats.sparse.MAX_RECORD_VALUES",
    "A .gz or .zip file, unpacked": "connections.formats.packed.MAX_UNPACKED_BYTES",
    "Packing of such a file": "connections.formats.packed.MAX_EXPANSION",
    "Decrypted OpenPGP file": "connections.formats.packed.MAX_EXPANSION",
    "An .xls workbook": "connections.formats.workbooks.xls.MAX_XLS_BYTES",
    "Repeated cells of an .ods sheet": "connections.formats.workbooks.ods.MAX_REPEATED_CELLS",
    "Repeated merged cells of an .ods file": "connections.formats.workbooks.ods.MAX_REPEATED_MERGES",
    "Sheet that a connection writes, unpacked": "connections.drivers.workbook.parts.MAX_CHANGED_BYTES",
    "Sheet of a workbook, unpacked": "connections.formats.workbooks.package.MAX_SHEET_BYTES",
    "Shared texts of a workbook, unpacked": "connections.formats.workbooks.package.MAX_STRINGS_BYTES",
    "Packing of a workbook": "connections.formats.workbooks.package.MAX_EXPANSION",
    "Rows of a written sheet": "connections.formats.excel_writer.MAX_ROWS",
    "Cell of a written sheet": "connections.formats.excel_writer.MAX_CHARACTERS",
    "Line file": "lines.components.document.MAX_DOCUMENT_BYTES",
    "Components": "lines.engine.definition.MAX_COMPONENTS",
    "Transitions": "lines.engine.definition.MAX_TRANSITIONS",
    "Depth of called lines": "lines.engine.plan.MAX_CALL_DEPTH",
    "Script or query": "collectorweb.declarations.fields.MAX_SCRIPT_CHARACTERS",
    "Macro, condition or pattern": "collectorweb.declarations.fields.MAX_CODE_CHARACTERS",
    "Value of a variable": "lines.runs.queue.MAX_VARIABLE_CHARACTERS",
    "Scope": "lines.engine.plan.MAX_SCOPE_CHARACTERS",
    "Cases of a line": "cases.declaration.MAX_CASES",
    "Nights of a case": "cases.declaration.MAX_NIGHTS",
    "Records in a list of a case": "cases.declaration.MAX_RECORDS",
    "Size of a case": "cases.declaration.MAX_CASE_CHARACTERS",
    "Time of a run": "collectorweb.settings.RUN_TIME_LIMIT_SECONDS",
    "Memory of a run": "collectorweb.settings.RUN_MEMORY_LIMIT_MB",
    "Script time": "lines.engine.javascript.runtime.TIME_LIMIT_SECONDS",
    "Script memory": "lines.engine.javascript.runtime.MEMORY_LIMIT_MB",
    "Query time": "lines.engine.query.TIME_LIMIT_SECONDS",
    "Query memory": "lines.engine.sql.MEMORY_LIMIT",
    "Records that a query adds": "lines.engine.query.MAX_ADDED_RECORDS",
    "Extra matches of a join": "lines.components.filters.join.settings.MAX_EXTRA_MATCHES",
    "Events in a run": "lines.engine.events.MAX_EVENTS",
    "Event names in a run": "lines.engine.events.MAX_EVENT_NAMES",
    "Name of an event": "lines.engine.events.MAX_EVENT_NAME_CHARACTERS",
    "Log of a run": "lines.runs.log.MAX_LOG_CHARACTERS",
    "Time of a check": "lines.editor.sandbox.TIME_LIMIT_SECONDS",
    "Memory of a check": "lines.editor.sandbox.MEMORY_LIMIT_MB",
    "Checks at once": "lines.editor.sandbox.MOST_AT_ONCE",
    "Records read for a preview": "lines.editor.trials.samples.FIRST_RECORDS",
    "The same, if none gets to its field": "lines.editor.trials.samples.MOST_RECORDS",
    "Records in the debugger": "lines.editor.canvas_views.MOST_DEBUGGED",
    "Records found in a whole input": "lines.editor.trials.searching.MOST_FOUND",
    "Condition of a breakpoint": "lines.editor.canvas_views.MOST_CONDITION_CHARACTERS",
    "Notes on a canvas": "lines.engine.definition.MAX_NOTES",
    "Comment or reason": "lines.views.reports.common.MAX_COMMENT_CHARACTERS",
    "Term of a standing decision": "lines.reports.standing.deciding.MAX_DAYS",
    "Evidence pack to verify, unpacked": "findings.evidence.manifest.MAX_BYTES",
    "Files of a form that waits for a sign-in": "collectorweb.submissions.holding.MAX_FILE_BYTES",
    "Tables in a list to pick from": "connections.drivers.sql_catalogue.MAX_LISTED_TABLES",
    "Containers in a list to pick from": "connections.drivers.ldap_containers.MAX_CONTAINERS",
    "Recipients of a mail destination": "notifications.forms.MAX_RECIPIENTS",
    "Results on a page of the API": "collectorweb.api.endpoint.MAX_LIMIT",
    "Nesting in a request": "collectorweb.api.bodies.MAX_DEPTH",
}


def test_the_manual_gives_the_real_figures():
    manual = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    stated = {}
    for what, figure, unit in re.findall(r"^\| (.+?) \| ([\d,]+) ?(\w*) \|", manual, re.MULTILINE):
        in_bytes = unit == "MB" and LISTED[what].endswith("BYTES")
        stated[what] = int(figure.replace(",", "")) * (2**20 if in_bytes else 3600 if unit == "hours" else 1)
    assert stated == {what: float(str(import_string(name)).removesuffix("MB")) for what, name in LISTED.items()}
