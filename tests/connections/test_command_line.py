"""`run_line` in a process of its own, which starts without pandas."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.connections.support import chain, source, sqlite, target

ROOT = Path(__file__).parents[2]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) AS rows FROM n"
IMPATIENT = """
from collectorweb import __main__, startup

def prepare():
    startup.prepare_for_a_run()
    from lines.engine import query
    query.TIME_LIMIT_SECONDS = 1

__main__.prepare_for_a_run = prepare
__main__.main()
"""
XML = """
<Connection Identifier="Db" DisplayName_L1="Db" Connector="HR" Package="Usercube.SQL">
  <Transformation Type="WhereValue" Table="Db_people" Column="site" WhereOperator="Regex" WhereValue="^DE" />
  <Transformation Type="TransformDate" Table="Db_people" Column="last_day" AddedDays="1" />
  <Transformation Type="ConcatColumns" Table="Db_people" Column="path" InputColumn="site" InputColumn2="id"
                  ConcatSeparator="/" />
  <Transformation Type="TransformDate" Table="Db_copy" Column="last_day" AddedDays="1" />
</Connection>
"""


def python(folder, *arguments):
    environment = {**os.environ, "COLLECTOR_HOME": str(folder / "home"), "DATABASE_URL": "", "PYTHONPATH": str(ROOT)}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120, check=False
    )


def run_line(folder, *components, start=("-m", "collectorweb")):
    (folder / "line.yaml").write_text(json.dumps(chain(*components)))
    done = python(folder, *start, "run_line", "line.yaml", "--json", "--output", "out.jsonl")
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout)["error"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("command-line")
    sqlite(
        folder / "hr.db",
        "CREATE TABLE people (id, site, last_day)",
        "CREATE TABLE copy (id, last_day)",
        "INSERT INTO people VALUES ('1', 'DE_1', '2024-02-29'), ('2', 'FR_1', '2024-01-01')",
    )
    tables = [*({"name": name, "table": name} for name in ("people", "copy")), {"name": "endless", "query": ENDLESS}]
    settings = {"url": f"sqlite:///{folder}/hr.db", "tables": tables, "timeout": 3}
    (folder / "c.xml").write_text(XML)
    (folder / "c.json").write_text(json.dumps({"Connections": {"Db": {"Collectorweb": settings}}}))
    python(folder, "-m", "collectorweb", "import_connections", "c.xml", "--settings", "c.json").check_returncode()
    return folder


def test_transformations_apply_and_are_undone(folder):
    copy = target("Db_copy", keys=["id"], columns=[{"attribute": "id"}, {"attribute": "last_day"}])
    assert run_line(folder, source("Db_people"), copy) == (0, None)
    read = json.loads((folder / "out.jsonl").read_text())
    assert read == {"id": "1", "site": "DE_1", "last_day": "2024-03-01", "path": "DE_1/1"}
    assert sqlite(folder / "hr.db", "SELECT * FROM copy") == [("1", "2024-02-29")]


def test_a_connections_endless_query_is_stopped(folder):
    code, error = run_line(folder, source("Db_endless"))
    assert code == 1
    assert "did not answer within 3 s" in error


def test_a_sources_endless_query_is_stopped(folder):
    code, error = run_line(folder, source("Db_people", query=ENDLESS), start=("-c", IMPATIENT))
    assert code == 1
    assert "past the time limit of 1 s" in error
