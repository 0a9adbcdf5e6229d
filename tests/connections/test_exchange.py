import json
import socket
from pathlib import Path

import pytest

from connections.audit import history_of
from connections.exchange import MAX_BYTES, ImportRefused
from connections.exchange.exporting import export_settings, export_xml
from connections.exchange.importing import import_connections
from connections.models import Connection, Connector
from tests.connections.support import stored

pytestmark = pytest.mark.usefixtures("db", "home")

SECRET = "Tr0ub;ad'our"


def element(package="Usercube.CSV@0000001", inside="", identifier="HR", more=""):
    names = f'Identifier="{identifier}" DisplayName_L1="People" Connector="Staff"'
    return f'<Connection {names} Package="{package}" {more}>{inside}</Connection>'


def imported(xml, section=None, folder=Path("/srv/agent")):
    settings = None if section is None else json.dumps({"Connections": {"hr": section}}).encode()
    notes = import_connections(xml.encode(), settings, folder, None).notes
    return Connection.find("HR"), notes


def test_names_deactivation_and_transformations_are_imported():
    steps = """
      <Transformation Type="WhereValue" Table="HR_a" Column="Site" WhereOperator="CotContains" WhereValue="x"/>
      <Transformation Type="TransformDate" Table="HR_a" Column="End" AddedDays="-0.5" MinYear="1900"/>
      <Transformation Type="TransformDate" Table="HR_a" Column="Path" InputColumn="A" InputColumn3="C"
                      ConcatSeparator="/" RemoveEmpty="true"/>"""
    inner = element(inside=steps, more='DisplayName_L16="Leute" DeactivationExportFulfill="2"')
    connection, notes = imported(f'<File xmlns="urn:x"><Group>{inner}</Group></File>', {"Path": "../in/a.csv"})
    assert (connection.display_names, connection.deactivated) == ({"1": "People", "16": "Leute"}, "fulfill")
    assert (connection.connector.identifier, connection.settings) == ("Staff", {"path": "/srv/in/a.csv"})
    assert [step.sentence() for step in connection.steps()] == [
        'Keep rows where Site does not contain "x"',
        "Set End to End minus 0.5 days, in the years 1900 to 9999",
        'Set Path to A, C joined by "/", no empties',
    ]
    assert notes == [
        "HR: the transformation on line 5 is a TransformDate with a ConcatSeparator, so it was read as ConcatColumns."
    ]


def test_a_directory_is_imported_without_contacting_it(monkeypatch):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *arguments, **options: pytest.fail("The network was used."))
    servers = [{"Server": "dc1.example.com:3269", "BaseDN": "DC=example,DC=com"}]
    section = {"Servers": servers, "Login": "me", "Password": SECRET, "Filter": "(cn=*)", "EnableSSL": "true", "Odd": 1}
    connection, notes = imported(element("Usercube.AD@0000001"), section)
    assert connection.settings == {
        "servers": [{"host": "dc1.example.com", "port": 3269, "base_dn": "DC=example,DC=com"}],
        "login": "me",
        "tables": [{"name": "entries", "filter": "(cn=*)"}],
    }
    assert connection.opened_secrets() == {"password": SECRET}
    assert notes == ["HR: the setting Odd was not carried over."]


@pytest.mark.parametrize(
    ("text", "url", "password"),
    [
        (f'Server=tcp:db,1444;Initial Catalog=hr;User ID=me;Password="{SECRET}"', "mssql://me@db:1444/hr", SECRET),
        ("Host=db;Database=hr;Username=me;Pwd=p;SSL Mode=VerifyFull", "postgresql://me@db/hr?sslmode=verify-full", "p"),
        ("postgresql://me:p%40ss@db/hr", "postgresql://me@db/hr", "p@ss"),
        ("Data Source=data\\hr.db", "sqlite:////srv/agent/data/hr.db", ""),
    ],
)
def test_a_connection_string_becomes_a_url_and_a_secret(text, url, password):
    connection, notes = imported(element("Usercube.SQL@0000001"), {"ConnectionString": text, "SqlCommand": "SELECT 1"})
    assert (connection.settings["url"], connection.access().package.password, notes) == (url, password, [])
    assert connection.access().tables() == ["HR_query"]


@pytest.mark.parametrize(
    "text", ["Password=hunter2", "postgresql://me@db/hr?password=hunter2", "Server=db;Password=hunter2;broken"]
)
def test_a_connection_string_that_is_refused_leaves_no_secret_in_the_clear(text):
    connection, notes = imported(element("Usercube.SQL@0000001"), {"ConnectionString": text})
    assert any("set `url`" in note for note in notes)
    assert "hunter2" not in str([notes, connection.settings, list(history_of(None).values())])


def test_settings_may_have_comments_and_gaps_in_any_encoding():
    text = '{\n ...\n // note\n "Connections": { "HR": {"Path": "/a//b.csv", /* x */ }, ...\n "Other": {} },\n}'
    notes = import_connections(element().encode(), text.encode("utf-16"), None, None).notes
    assert Connection.objects.get().settings == {"path": "/a//b.csv"}
    assert notes == ["The settings of Other were left out, as no such connection came."]


@pytest.mark.parametrize(("path", "note"), [("C:\\in\\a.csv", "a Windows path"), ("a.csv", "is relative")])
def test_a_path_that_means_nothing_here_is_listed(path, note):
    connection, notes = imported(element(), {"Path": path}, folder=None)
    assert connection.settings == {}
    assert note in notes[0]


def test_importing_again_keeps_editors_and_settings(django_user_model):
    before = stored("hr", "sql", {"type": "WhereValue", "column": "a"}, url="postgresql://db/hr", password=SECRET)
    before.editors.add(django_user_model.objects.create(username="eve"))
    connection, notes = imported(element("Usercube.SQL@0000001"))
    assert (connection.pk, connection.transformations, connection.editors.count(), notes) == (before.pk, [], 1, [])
    assert connection.readable_settings() == {"url": "postgresql://db/hr", "password": SECRET}


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("id,name", "not XML"),
        ("<File/>", "no Connection element"),
        (element("Usercube.SAP@1"), "no package like Usercube.SAP@1"),
        (f"<!DOCTYPE a [<!ENTITY e 'x'>]><a>{element()}</a>", "DOCTYPE"),
        (element() + "\n" + element(identifier="hr"), 'Line 2: "hr" is there twice'),
        (element() + element(identifier="1st"), 'Identifier "1st"'),
        (element(more='DeactivationExportFulfill="3"'), "None, Export or Fulfill"),
        (element(inside='<Transformation Type="Trim"/>'), 'The Type "Trim"'),
        (element(inside='<Transformation Type="TransformDate" Column="a" AddedDays="x"/>'), "AddedDays: This must"),
        (element() + " " * MAX_BYTES, "larger than 10 MB"),
    ],
    ids=range(10),
)
def test_a_faulty_file_imports_nothing(xml, message):
    with pytest.raises(ImportRefused, match=message):
        imported(xml)
    assert not Connector.objects.exists()


def test_an_export_imports_as_the_same_connections_without_secrets():
    steps = [
        {"type": "WhereValue", "table": "Db_q", "column": "a", "operator": "Regex", "value": '^<"é&\n'},
        {"type": "TransformDate", "column": "b", "input_column": "a", "added_days": 0.25, "date_pattern": "dd.MM.yyyy"},
        {"type": "ConcatColumns", "column": "c", "input_columns": ["a", "b"], "sort_values": True},
    ]
    tables = [{"name": "q", "query": "SELECT '...' // 2, ]"}]
    stored("Db", "sql", *steps, deactivation=1, url="postgresql://db/hr", password=SECRET, tables=tables)
    stored("Dir", "ldap", servers=[{"host": "dc", "base_dn": "dc=a"}], password="env:DIR_PASSWORD")
    stored("Share", "folder", path="/srv/share")
    fields = ["identifier", "display_names", "connector__identifier", "package", "deactivation", "transformations"]
    before = list(Connection.objects.values(*fields, "settings"))
    files = [export(list(Connection.objects.all())) for export in (export_xml, export_settings)]
    assert b"Tr0ub" not in b"".join(files)
    Connection.objects.all().delete()
    assert import_connections(*files, None, None).notes == []
    assert list(Connection.objects.values(*fields, "settings")) == before


def test_an_import_never_turns_changes_on():
    def again(settings):
        notes = import_connections(xml, settings, None, None).notes
        return Connection.find("Dir").allowed, any("changes are off" in note for note in notes)

    bounds = {"allow_changes": True, "allowed_subtrees": ["ou=a,dc=x"]}
    original = stored("Dir", "ldap", servers=[{"host": "dc1", "base_dn": "dc=x"}], login="me", password="x", **bounds)
    xml, settings = export_xml([original]), export_settings([original])
    assert again(settings) == ("Read and plan changes", False)
    assert again(settings.replace(b"ou=a,dc=x", b"dc=x")) == ("Read", True)
    original.delete()
    assert again(settings) == ("Read", True)
