import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from django.contrib.auth.models import User

from configuration.folder.naming import kind_at
from configuration.kinds import KINDS
from connections.exchange.importing import import_connections
from connections.models import Connection
from findings.models import Check
from lines.models import Line
from notifications.models import Destination
from operations.models import Schedule
from tests.configuration.support import (
    another_installation,
    apply,
    build_everything,
    command,
    contents,
    edit,
    every_row,
    export,
    put,
)

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def from_elsewhere(folder):
    with another_installation():
        build_everything()
        return export(folder)


def test_an_empty_installation_exports_the_bytes_that_it_was_given(from_elsewhere, folder, secrets_given, tmp_path):
    assert {kind_at(place) for place in from_elsewhere} == {*KINDS, None}
    assert not Line.objects.exists()
    apply(folder)
    assert export(tmp_path / "again") == from_elsewhere

    before = every_row()
    assert apply(folder) == apply(folder, "--plan") == apply(folder, "--remove") == "Nothing to change.\n"
    assert every_row() == before


def test_what_is_applied_is_what_was_exported(from_elsewhere, folder, secrets_given):
    apply(folder)
    database = Connection.find("hr-db")
    assert (database.access().package.password, database.deactivated) == ("db-secret", "fulfill")
    assert "db-secret" not in json.dumps(database.settings)
    assert [user.username for user in database.editors.all()] == ["eve"]
    assert Connection.find("AD").access().package.allowed_subtrees == ["ou=people,dc=example,dc=org"]
    assert Destination.objects.get(name="hook").opened_secrets()["authorization"] == "Bearer header-secret"
    assert [(user.username, user.has_usable_password(), user.groups.count()) for user in User.objects.all()] == [
        (name, False, 0) for name in ("eve", "mia@example.org", "rita")
    ]
    tidy = Line.objects.get(pk="tidy")
    assert (tidy.packaged.number, tidy.published.number, Line.objects.get(pk="legacy").archived) == (1, 2, True)
    assert Line.objects.get(pk="staff").published.document["variables"] == {"region": "NO", "code": "007"}
    assert Schedule.objects.get(cron="30 2 * * *").next_at
    dormant = Check.objects.get(pk="dormant").definition
    assert (dormant.severity, dormant.parameters[0].value) == ("critical", "45")
    assert list(Check.objects.filter(enabled=False).values_list("pk", flat=True)) == ["movers"]
    assert Check.objects.get(pk="generic-logins").current.reads_encrypted


def test_files_hold_references_and_no_secret(from_elsewhere):
    assert not [
        place
        for place, content in from_elsewhere.items()
        if re.search(rb"(db|okta|mail|hook|header|directory)-secret", content)
    ]
    assert from_elsewhere["connections/HR-DB.yaml"].decode().splitlines()[:16] == [
        "# yaml-language-server: $schema=../schemas/connection.json",
        "# export_all rewrites or removes this file.",
        "format: 1",
        "id: HR-DB",
        "name: The HR-DB",
        "other_names:",
        "  '10': Zehn",
        "  '2': Deux",
        "connector: Systems",
        "package: sql",
        "deactivated: fulfill",
        "settings:",
        "  url: postgresql://hr@db.example.org/hr",
        "  password: secret:CONNECTION_HR_DB__PASSWORD",
        "  tables:",
        "    - name: people",
    ]
    assert b"password: env:AD_PASSWORD" in from_elsewhere["connections/AD.yaml"]


def faults_by_schema(path):
    header = path.read_text().splitlines()[0]
    schema = json.loads((path.parent / header.removeprefix("# yaml-language-server: $schema=")).read_text())
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(path.read_text()))]


def test_every_file_fits_the_schema_that_it_names_and_a_mistake_does_not(from_elsewhere, folder):
    lines = [path for path in EXAMPLES.glob("*.yaml") if not path.name.endswith(".cases.yaml")]
    assert command("import_line", *lines).code == 0
    export(folder / "examples")
    for path in folder.glob("schemas/*.json"):
        jsonschema.Draft7Validator.check_schema(json.loads(path.read_text()))
    paths = [path for path in folder.rglob("*.yaml") if path.name != "collectorweb.yaml"]
    assert (folder / "examples/lines/hr-changes.yaml") in paths
    assert {path: faults for path in paths if (faults := faults_by_schema(path))} == {}

    for place, right, wrong in [
        ("lines/staff.yaml", "table:", "tabel:"),
        ("lines/staff.yaml", "notify_target", "mail_target"),
        ("connections/AD.yaml", "allow_changes: true", "allow_changes: often"),
        ("destinations/iam.yaml", "security: tls", "security: ssl"),
        ("built-in-checks/dormant.yaml", "critical", "urgent"),
    ]:
        edit(folder / place, right, wrong)
        assert wrong.rstrip(":").split()[-1] in " ".join(faults_by_schema(folder / place))


def test_a_connection_that_an_import_left_incomplete_travels_too(folder, tmp_path):
    xml = b'<Connection Identifier="HR" Connector="HR" DisplayName_L1="HR" Package="Usercube.SQL@0000001"/>'
    with another_installation():
        import_connections(xml, None, None, None)
        Connection.objects.update(settings={"timeout": 5})
        first = export(folder)
    assert b"incomplete: true\nsettings:\n  timeout: 5\n" in first["connections/HR.yaml"]
    apply(folder)
    assert export(tmp_path / "again") == first


def test_what_lacks_its_plug_in_is_exported_with_a_warning_and_blocks_nothing(in_step, folder):
    Connection.objects.filter(identifier="okta").update(package="gone")
    assert "okta.yaml cannot be applied elsewhere as it is" in command("export_all", folder).text
    assert b"okta-secret" not in contents(folder)["connections/okta.yaml"]
    edit(folder / "lines/plain.yaml", "First name", "Second name")
    assert "Applied 1 change." in apply(folder)
    assert Connection.find("okta").opened_secrets() == {"sign_in.key": "okta-secret"}


def test_files_as_people_write_them_mean_the_same(folder, tmp_path):
    line = "format: 1\r\nid: plain\r\nstart: hr\r\ncomponents: [{type: csv_source, id: hr, path: hr.csv}]\r\n"
    put(folder, "lines/hr/Any name.YML", "")
    (folder / "lines/hr/Any name.YML").write_bytes(line.encode("utf-16"))
    put(
        folder,
        "schedules/x.yaml",
        "\ufeff---\nformat: 1\nline: plain\nschedules:\n- cron: weekdays at 06:00\n  after:\n",
    )
    put(folder, "lines/.#lock.yaml", "{")
    put(folder, "lines/notes.md", "{")
    put(folder, "built-in-checks/leavers.yaml", "format: 1\nid: leavers\ndays_to_fix:\nseverity: low")
    apply(folder)
    assert Check.objects.get(pk="leavers").tuning == {"severity": "low"}
    assert Schedule.objects.get().words == "weekdays at 06:00"
    assert apply(folder) == "Nothing to change.\n"
