"""The example plug-in, really installed, and what is left of its lines and connections when it is gone."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from collectorweb.declarations.catalogue import Catalogue
from connections.exchange.exporting import export_settings, export_xml
from connections.exchange.importing import import_connections
from connections.models import Connection, Connector
from connections.packages import PACKAGES
from lines.components import REGISTRY, _check_plug_in
from lines.models import Line, Revision
from tests.connections.support import stored
from tests.lines.editor.support import Desk
from tests.operations.processes import Installation, migrated

EXAMPLE = Path(__file__).parents[2] / "examples/plug-in"
LINE = """\
format: 1
id: unix
start: accounts
end: kind
components:
  - {id: accounts, type: connection_source, connection: Web, table: Web_accounts,
     attributes: [{name: uid, type: Number}]}
  - {id: kind, type: unix_account_kind, first_person: 500}
transitions:
  - {from: accounts, to: kind}
"""
SET_UP = """
from connections.models import Connection, Connector
web = Connector.objects.create(identifier="Servers")
Connection.objects.create(identifier="Web", connector=web, package="passwd", settings={"path": "%s"})
"""


@pytest.mark.slow
def test_an_installed_plug_in_runs_and_its_line_says_so_when_it_is_gone(tmp_path):
    source, packages = shutil.copytree(EXAMPLE, tmp_path / "source"), tmp_path / "packages"
    options = "--quiet", "--no-index", "--no-build-isolation", "--target", packages
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    (tmp_path / "passwd").write_text("root:x:0:0::/root:/bin/sh\nada:secret:500:500:Ada Lovelace:/home/ada:/bin/sh\n")
    (tmp_path / "unix.yaml").write_text(LINE)

    with Installation(migrated(tmp_path / "home"), PYTHONPATH=str(packages)) as installation:
        installation.command("import_line", tmp_path / "unix.yaml")
        installation.shell(SET_UP % (tmp_path / "passwd"))
        installation.run_line("unix", "--output", tmp_path / "out.jsonl")
        records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
        assert [(record["login"], record["kind"]) for record in records] == [("root", "system"), ("ada", "person")]
        assert "password" not in records[1]

        del installation.variables["PYTHONPATH"]
        error = installation.run_line("unix", code=1)["error"]
        assert 'There is no type "unix_account_kind"' in error
        assert "ask an admin to install" in error
        exported = yaml.safe_load(installation.command("export_line", "unix"))
        assert exported["components"][1] == {"id": "kind", "type": "unix_account_kind", "first_person": 500}


@pytest.fixture
def orphan(sandbox):
    """A published line of which two components came from a plug-in."""
    document = yaml.safe_load(LINE)
    document["components"][0] = {"id": "accounts", "type": "unix_source", "host": "web1"}
    line = Line.objects.create(id="unix")
    line.replace_draft(document)
    line.published = Revision.objects.create(line=line, number=1, hash="0" * 12, text=json.dumps(document))
    line.save()
    return line


def test_the_pages_of_a_line_whose_plug_in_is_gone_say_so(orphan, signed_in):
    client = signed_in("editor")
    for page in ("lines/", "lines/unix/", "lines/unix/revisions/1/", "lines/unix/revisions/draft/", "api/lines/unix/"):
        assert client.get(f"/{page}").status_code == 200, page
    assert "ask an admin to install" in client.get("/lines/unix/problems/").text


def test_the_editor_keeps_the_settings_of_a_missing_type(orphan, signed_in):
    desk = Desk(signed_in("editor"), orphan)
    before = desk.component("accounts"), desk.component("kind")
    assert desk.state["components"][1]["kind"] == "unix_account_kind (not installed)"
    assert "is not installed" in desk.form("component:kind")
    assert "is not installed" in desk.post("save", subject="component:kind")["refused"]
    assert "refused" not in desk.do("add", entry="route")
    assert "refused" not in desk.connect("kind", "route")
    assert (desk.component("accounts"), desk.component("kind")) == before

    problems = desk.post("inspect")["problems"]
    assert [(found["subject"], "is not installed" in found["message"]) for found in problems] == [
        ("component:accounts", True),
        ("component:kind", True),
    ]
    assert desk.post("publish")["problems"]
    assert orphan.revisions.count() == 1


def test_a_connection_whose_plug_in_is_gone_keeps_its_settings(signed_in):
    connector = Connector.objects.create(identifier="Servers")
    web = Connection.objects.create(identifier="Web", connector=connector, package="passwd", settings={"path": "/p"})
    admin = signed_in("admin")
    listing = admin.get("/connections/").text
    assert ("Plug-in missing" in listing, "Settings to finish" in listing) == (True, False)
    for tab in ("", "tables/", "transformations/"):
        assert "is not installed" in admin.get(f"/connections/{web.pk}/{tab}").text
    assert ">/p</td>" in admin.get(f"/connections/{web.pk}/").text
    assert "is not installed" in admin.get("/api/connections/Web/").json()["fault"]
    assert b'Package="Collectorweb.PlugIn.passwd@' in admin.get("/connections/export/xml/").content
    assert "is not installed" in admin.post(f"/connections/{web.pk}/edit/", {"identifier": "Web"}, follow=True).text
    web.refresh_from_db()
    assert web.settings == {"path": "/p"}


def test_a_plug_ins_connection_is_exported_and_imported(db, home, monkeypatch):
    with monkeypatch.context() as installed:
        installed.setitem(PACKAGES._paths, "share", "connections.packages.folder:FolderPackage")
        connections = [stored("Web", "share", path="/p"), stored("Own", "folder", path="/q")]
        files = export_xml(connections), export_settings(connections)
        Connection.objects.all().delete()
        assert import_connections(*files, None, None).notes == []
    assert "Web was left out" in import_connections(*files, None, None).notes[0]
    assert Connection.objects.values_list("package", "settings").get(identifier="Web") == ("share", {"path": "/p"})


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("odd = no_such_module:Odd", "No module named 'no_such_module'"),
        ("odd = json:JSONDecoder", "It is no Source, Filter or Target"),
        ("odd = lines.components.filters.route:Route", 'It must declare type: Literal["odd"]'),
        ("Odd = lines.components.filters.route:Route", "small letters"),
    ],
)
def test_a_faulty_plug_in_is_left_out_with_its_cause(entry, cause, tmp_path, monkeypatch):
    catalogue = catalogue_with(entry, tmp_path, monkeypatch)
    assert list(catalogue) == ["route"]
    assert cause in catalogue.why_missing(entry.split()[0])


def test_a_plug_in_cannot_replace_a_type(tmp_path, monkeypatch, caplog):
    catalogue = catalogue_with("route = json:JSONDecoder", tmp_path, monkeypatch)
    assert dict(catalogue) == {"route": REGISTRY["route"]}
    assert "Another type has this name" in caplog.text


def catalogue_with(entry, folder, monkeypatch):
    (folder / "odd-1.dist-info").mkdir()
    (folder / "odd-1.dist-info/METADATA").write_text("Name: odd\nVersion: 1\n")
    (folder / "odd-1.dist-info/entry_points.txt").write_text(f"[collectorweb.components]\n{entry}\n")
    monkeypatch.syspath_prepend(folder)
    catalogue = Catalogue("collectorweb.components", 50, _check_plug_in)
    catalogue.register("route", "lines.components.filters.route.Route")
    return catalogue
