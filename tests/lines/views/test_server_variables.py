import json

import pytest
from django.core.management import call_command

from lines.runs.publishing import export_line
from lines.runs.queue import queue_run
from tests.operations.support import fresh, line_text, make_line


@pytest.fixture
def line(transactional_db, home):
    return make_line()


def site_of_a_run(line, **given):
    return queue_run(fresh(line), "api", variables=given).variables["site"]


def test_a_given_value_outranks_the_servers_and_that_the_documents(line, signed_in):
    editor = signed_in("editor")
    assert site_of_a_run(line) == "Lyon"
    editor.post("/lines/hr/variables/save/", {"value:site": "Lille"})
    assert (site_of_a_run(line), site_of_a_run(line, site="Nice")) == ("Lille", "Nice")
    editor.post("/lines/hr/variables/save/", {"empty:site": "on"})
    assert site_of_a_run(line) == ""
    editor.post("/lines/hr/variables/save/", {})
    assert site_of_a_run(line) == "Lyon"


def test_the_servers_values_outlive_an_import_and_are_not_exported(line, signed_in):
    signed_in("editor").post("/lines/hr/variables/save/", {"value:site": "Lille"})
    make_line(text=line_text().replace("Lyon", "Metz"))
    assert site_of_a_run(line) == "Lille"
    assert ("Metz" in export_line(line), "Lille" in export_line(line)) == (True, False)


def test_a_line_file_runs_with_the_servers_values(line, signed_in, capsys):
    signed_in("editor").post("/lines/hr/variables/save/", {"value:site": "Lille"})
    (line.uploads / "hr.yaml").write_text(line_text().replace("Lyon", "Metz"))
    call_command("run_line", str(line.uploads / "hr.yaml"), "--json")
    assert line.runs.get(pk=json.loads(capsys.readouterr().out)["run"]).variables["site"] == "Lille"


def test_a_value_for_a_variable_that_is_gone_is_pointed_out_and_stops_no_run(line, signed_in):
    line.server_variables = {"place": "Lille"}
    line.save()
    assert "no longer has this variable" in signed_in("reviewer").get("/lines/hr/variables/").text
    assert site_of_a_run(line) == "Lyon"
