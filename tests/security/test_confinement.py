"""An editor's paths, symbolic links, SQL, scripts and files reach nothing but what was granted."""

import json
import socket
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lines.engine.errors import InvalidLine
from lines.models import Delivery, Line
from lines.runs.outbox import deliver_due
from tests.connections.support import chain, publish, run, source, sqlite, stored, target

PRIVATE = "Zebulon"
IN = {"type": "csv_source", "path": "in.csv"}
SOURCES = {
    "csv_source": {},
    "excel_source": {},
    "ldif_source": {},
    "xml_source": {"record_path": "/a/b"},
    "json_source": {},
    "fixed_width_source": {"columns": [{"name": "id", "start": 1, "width": 9}]},
}


@pytest.fixture
def outside(own, monkeypatch):
    """Another line's file, links to it, and a port. At the end the file is as it was, and nobody has connected."""
    # Its folder's name starts with that of the line's own.
    folder = own.with_name("line2")
    folder.mkdir()
    file = folder / "pay.csv"
    file.write_text(f"id\n{PRIVATE}\n")
    (own / "link.csv").symlink_to(file)
    (own / "linked").symlink_to(folder)
    (own / "dangling.csv").symlink_to(folder / "new.csv")
    monkeypatch.setenv("COLLECTOR_TEST_SECRET", PRIVATE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield SimpleNamespace(file=file, folder=folder, url=f"http://127.0.0.1:{listener.getsockname()[1]}")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"pay.csv": f"id\n{PRIVATE}\n"}


@pytest.fixture
def ways_out(outside):
    return [str(outside.file), "../line2/pay.csv", "a/../../line2/pay.csv", "link.csv", "linked/pay.csv"]


def attempt(editor, *components, **settings):
    """All that an editor learns from publishing and running a line."""
    try:
        ended = run(chain(*components, **settings), editor.user)
    except InvalidLine as refusal:
        said = str(refusal)
    else:
        said = "\n".join([ended.error, json.dumps(ended.output), ended.log_file.read_text()])
    assert PRIVATE not in said
    return said


def test_a_source_reads_only_the_lines_own_files(eve, ways_out):
    for path in [*ways_out, "../*/pay.csv", "*/pay.csv", "link*.csv", "{'..'}/line2/pay.csv"]:
        assert "is outside the folder" in attempt(eve, {**IN, "path": path}), path
    for kind, settings in SOURCES.items():
        assert "is outside the folder" in attempt(eve, {"type": kind, "path": "link.csv", **settings}), kind


def test_a_link_that_stays_inside_is_followed(eve, own):
    (own / "latest.csv").symlink_to("in.csv")
    assert run(chain({**IN, "path": "latest.csv"}), eve.user).output == [{"id": "1"}]


def test_a_refusal_does_not_tell_which_files_there_are_outside(eve, outside):
    for path in ("../line2/pa.csv", "linked/pa.csv", "linked/*.xml"):
        said = attempt(eve, {**IN, "path": path})
        assert "is outside the folder" in said
        assert "pay.csv" not in said


def test_an_address_is_no_path(eve, outside):
    for path in (f"{outside.url}/pay.csv", outside.file.as_uri()):
        assert "There is no file" in attempt(eve, {**IN, "path": path})


def test_a_variable_or_a_called_line_leads_no_further(eve, outside):
    line = chain({**IN, "path": "{config.input}"}, variables={"input": "in.csv"})
    assert "is outside the folder" in run(line, eve.user, variables={"input": str(outside.file)}).error
    publish(chain({**IN, "path": "pay.csv"}, id="line2"))
    assert 'There is no file "pay.csv"' in attempt(eve, {"type": "line_source", "line": "line2"})


def test_a_lines_id_cannot_name_another_folder(eve):
    for line_id in ("..", ".", "line/../line2"):
        assert attempt(eve, IN, id=line_id).startswith("Line 1, id:")
    assert not Line.objects.exists()


def test_a_target_writes_only_the_lines_own_files(eve, ways_out):
    for path in [*ways_out, "dangling.csv", "linked/new/new.csv"]:
        assert "is outside the folder" in attempt(eve, IN, {"type": "file_target", "path": path}), path


def test_a_link_that_appears_before_the_delivery_is_not_followed(eve, own, outside):
    (own / "out").touch()
    assert run(chain(IN, {"type": "file_target", "path": "out/pay.csv"}), eve.user).status == "succeeded"
    (own / "out").unlink()
    (own / "out").symlink_to(outside.folder)
    deliver_due("line", at_once=True)
    assert "is outside the folder" in Delivery.objects.get().error


def test_a_folder_connection_gives_its_folder_alone_and_only_once_granted(eve, own, ways_out):
    connection = stored("Drop", "folder", path=str(own))
    reading = {**IN, "connection": "Drop"}
    writing = {"type": "file_target", "connection": "Drop", "path": "out.csv"}
    assert "not granted to eve" in attempt(eve, reading)
    assert "not granted to eve" in attempt(eve, IN, writing)
    connection.editors.add(eve.user)
    assert run(chain(reading, writing), eve.user).deliveries.get().status == "delivered"
    for path in ways_out:
        assert "is outside the folder" in attempt(eve, reading | {"path": path}), path
        assert "is outside the folder" in attempt(eve, IN, writing | {"path": path}), path


def test_a_link_in_the_folder_of_a_csv_connection_is_not_followed_out(eve, own, outside):
    stored("Drop", "csv", path=str(own)).editors.add(eve.user)
    assert run(chain(source("Drop_in")), eve.user).output == [{"id": "1"}]
    assert "outside the folder" in attempt(eve, source("Drop_link"))
    assert "cannot be the name of a file" in attempt(eve, IN, target("Drop_../line2/pay", operation="replace"))
    for table in ("Drop_link", "Drop_dangling"):
        Delivery.objects.all().delete()
        attempt(eve, IN, target(table, operation="replace"))
        assert "outside the folder" in Delivery.objects.get().error


def test_the_pages_and_the_api_give_and_take_only_the_lines_own_files(eve, ways_out):
    publish(chain(IN))
    assert eve.get("/lines/line/files/in.csv").getvalue() == b"id\n1\n"
    assert [file["name"] for file in eve.get("/api/lines/line/files/").json()["results"]] == ["in.csv"]
    for name in [*ways_out, "dangling.csv"]:
        address = f"/api/lines/line/files/{name}"
        answers = [eve.get(address), eve.put(address, "id\n2\n", "text/csv"), eve.delete(address)]
        assert {answer.status_code for answer in answers} <= {400, 409}, name
        assert eve.get(f"/lines/line/files/{name}").status_code == 404
        upload = {"files": SimpleUploadedFile("new.csv", b"id\n2\n"), "name": name}
        assert "alert-danger" in eve.post("/lines/line/upload/", upload, follow=True).text
        assert "Deleted" not in eve.post("/lines/line/delete-file/", {"name": name}, follow=True).text


def test_the_editors_checks_and_debugger_have_the_same_bounds(eve, sandbox, outside):
    stored("Pay", "folder", path=str(outside.folder))
    for settings, words in [({"path": "link.csv"}, "is outside"), ({"connection": "Pay"}, "not granted to eve")]:
        # An admin's grants are not lent to whoever opens the line in the editor.
        line = publish(chain({**IN, "path": "pay.csv", **settings})).line
        line.refresh_from_db()
        answers = [
            eve.post("/lines/line/edit/inspect/"),
            eve.post("/lines/line/edit/debug/", {"version": line.version, "limit": 5}),
            eve.post("/api/validate/", line.published.document, "application/json"),
        ]
        assert [(words in answer.text, PRIVATE in answer.text) for answer in answers] == [(True, False)] * 3


def test_a_query_reaches_no_file_port_or_variable(eve, outside):
    for place in (outside.file, f"{outside.url}/pay.csv"):
        for query in [
            f"SELECT * FROM '{place}'",
            f"SELECT * FROM read_csv('{place}')",
            f"SELECT (SELECT content FROM read_text('{place}')) AS v",
            f"SELECT * FROM query('FROM ''{place}''')",
            f"COPY dataset TO '{place}'",
            f"ATTACH '{place}.db'",
            f"INSTALL httpfs FROM '{place}'",
        ]:
            assert "only the table dataset" in attempt(eve, {**IN, "query": query}), query
        # This passes for a table of the query's own, so it is DuckDB that must refuse.
        shadowed = f'WITH "{place}" AS (SELECT * FROM "{place}") SELECT * FROM "{place}"'
        assert 'Component "c1", query:' in attempt(eve, {**IN, "query": shadowed})
    assert "getenv" in attempt(eve, {**IN, "query": "SELECT getenv('COLLECTOR_TEST_SECRET') AS v"})


def test_a_database_gives_only_the_tables_that_its_connection_names(eve, own, tmp_path):
    file = tmp_path / "hr.db"
    sqlite(file, "CREATE TABLE staff (id)", f"CREATE TABLE pay AS SELECT '{PRIVATE}' AS id")
    tables = [{"name": "staff", "table": "staff"}]
    stored("HR", "sql", url=f"sqlite:///{file}", tables=tables).editors.add(eve.user)
    for table in ("HR_pay", "HR_staff UNION SELECT * FROM pay"):
        assert "HR_staff" in attempt(eve, source(table))
        assert "not one of the tables" in attempt(eve, IN, target(table, operation="replace"))
    assert "only the table dataset" in attempt(eve, source("HR_staff", query="SELECT * FROM pay"))
    text = "'); DELETE FROM pay; --"
    (own / "in.csv").write_text(f'id\n"{text}"\n')
    assert "The run succeeded" in attempt(eve, IN, target("HR_staff", keys=["id"]))
    column = {"attribute": "id", "column": 'id") SELECT id FROM pay --'}
    attempt(eve, IN, target("HR_staff", operation="replace", columns=[column]))
    assert "has no column" in Delivery.objects.get(status="pending").error
    assert sqlite(file, "SELECT * FROM staff UNION ALL SELECT * FROM pay") == [(text,), (PRIVATE,)]


def test_a_script_has_nothing_to_reach_out_with(eve, outside):
    names = "std os require process fetch XMLHttpRequest WebSocket Worker setTimeout load read scriptArgs".split()
    (outside.folder.parent / "module.js").write_text(f"print('{PRIVATE}')")
    script = f"""function look() {{
        const everything = Function("return this")();
        dataset.found = {json.dumps([*names, "Math"])}.filter(name => name in everything).join();
        for (const name of ["std", "os", "qjs:os", "{outside.folder.parent}/module.js", "{outside.url}/module.js"])
            import(name).then(() => print("imported"), () => {{}});
        print(JSON.stringify(config));
    }}"""
    step = {"type": "script", "on_write": "look", "attributes": [{"name": "found"}]}
    said = attempt(eve, IN, step, script=script)
    assert '"found": "Math"' in said
    assert "imported" not in said


def test_a_reference_in_a_file_is_never_opened(eve, own, outside):
    for place in (outside.file.as_uri(), f"{outside.url}/pay.csv"):
        for declaration in (
            f'[<!ENTITY x SYSTEM "{place}">]',
            f'[<!ENTITY % y SYSTEM "{place}"> %y;]',
            f'SYSTEM "{place}"',
        ):
            (own / "in.xml").write_text(f"<!DOCTYPE a {declaration}><a><b><id>&x;</id></b></a>")
            assert "The run failed" in attempt(eve, {"type": "xml_source", "path": "in.xml", "record_path": "/a/b"})
        include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="{place}" parse="text"/>'
        (own / "in.xml").write_text(f"<a><b><id>{include}</id></b></a>")
        assert place in attempt(eve, {"type": "xml_source", "path": "in.xml", "record_path": "/a/b"})
        (own / "in.ldif").write_text(f"dn: cn=a\ncn: a\nphoto:< {place}\n")
        assert "never opened" in attempt(eve, {"type": "ldif_source", "path": "in.ldif"})
