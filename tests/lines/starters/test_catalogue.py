"""What holds for every starter, and how the command and the API give them."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from django.core.management import CommandError, call_command

from connections.packages import PACKAGES
from lines.components.document import LineFile
from lines.runs.publishing import import_line
from lines.starters.catalogue import starters
from lines.starters.filling import file_sources

ROOT = Path(__file__).parents[3]


def printed(*arguments):
    call_command("starter", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


@pytest.mark.parametrize("starter", starters(), ids=lambda starter: starter.name)
def test_a_starter_is_a_line_file_that_agrees_with_what_is_said_about_it(starter, db, home):
    about = starter.about
    assert printed(starter.name) == starter.text
    assert import_line(LineFile.parse(starter.text.encode()), None).line_id == starter.name
    assert f".bi-{about.icon}::before" in next(ROOT.glob("static/**/bootstrap-icons*.css")).read_text()
    text = printed(starter.name, "--id", "007", *(["--connection", "Other.one"] if about.connection else []))
    document = LineFile.parse(text.encode()).data
    assert document["id"] == "007"
    assert {asked.name for asked in about.variables} <= set(document.get("variables", ()))
    if about.file:
        assert file_sources(starter, document)
        return
    used = [component for component in document["components"] if "connection" in component]
    assert {component["connection"] for component in used} == {"Other.one"}
    tables = {f"Other.one_{table['name']}" for table in about.connection.tables}
    assert {component["table"] for component in used if "table" in component} == tables
    assert set(about.connection.settings) <= set(PACKAGES[about.connection.package].model_fields)
    assert yaml.safe_load(printed(starter.name, "--tables")) == {"tables": about.connection.tables}


def test_the_command_lists_them_all():
    assert [row.split()[0] for row in printed().splitlines()] == [starter.name for starter in starters()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["octa"], 'Did you mean "okta"'),
        (["okta", "--id", "a: b"], "--id takes"),
        (["okta", "--connection", "a_b"], "An identifier is"),
        (["hr-file", "--connection", "Files"], "uses no connection"),
        (["--tables"], "Name the starter"),
    ],
)
def test_the_command_refuses(arguments, message):
    with pytest.raises(CommandError, match=message):
        printed(*arguments)


HR = "Employee number,First name,Last name,Email,Start date,End date,Status,Manager number,Department\n"
EXPORT = "User ID,Login,Name,Email,Status,Last login,Roles\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "concept"),
    [
        ("hr-file", f"{HR}1,Ada,Quill,,2020-01-31,,Active,,IT\n", "identity"),
        ("application-export", f"{EXPORT}1,ada,,,Active,,a\n", "right"),
    ],
)
def test_a_printed_starter_runs_in_a_new_installation(name, content, concept, tmp_path):
    def command(*arguments):
        environment = {"COLLECTOR_HOME": str(tmp_path / "home"), "PYTHONPATH": str(ROOT)}
        given = [sys.executable, "-m", "collectorweb", *arguments]
        return subprocess.run(given, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True).stdout

    (tmp_path / "line.yaml").write_text(command("starter", name))
    assert not list(tmp_path.glob("home/*.sqlite3"))
    (tmp_path / "in.csv").write_text(content)
    summary = json.loads(command("run_line", "line.yaml", "--set", "input=in.csv", "--json"))
    assert summary["changes"][f"ledger/{concept}"]["new"] == 1


def test_the_api_lists_and_gives_them(api):
    client = api("reviewer")
    listed = {each["name"]: each for each in client.get("/api/starters/").json()["results"]}
    assert list(listed) == [starter.name for starter in starters()]
    assert (listed["hr-file"]["connection"], listed["hr-file"]["file_variable"]) == (None, "input")
    assert (listed["scim"]["connection"]["package"], listed["scim"]["file_variable"]) == ("scim", None)
    assert client.get("/api/starters/okta/").json()["text"] == printed("okta")
    assert client.get("/api/starters/octa/").status_code == 404
