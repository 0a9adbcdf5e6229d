"""`run_line` in a process of its own, which starts without pandas."""

import json
import sys

import pytest
from django.urls import reverse

from lines.models import Line
from tests.connections.support import chain, source, sqlite, target
from tests.operations.processes import MANAGE, Installation, migrated

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) AS rows FROM n"
pytestmark = pytest.mark.slow

IMPATIENT = """
from collectorweb import __main__, startup

def prepare():
    startup.prepare_for_a_run()
    from lines.engine import query
    query.TIME_LIMIT_SECONDS = 1

__main__.prepare_for_a_run = prepare
__main__.main()
"""
WITHOUT_PAGES = """
import sys
from collectorweb import __main__

sys.modules["collectorweb.urls"] = None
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


def run_line(folder, *components, code=0, start=("-m", "collectorweb")):
    """Gives the run's error."""
    (folder / "line.yaml").write_text(json.dumps(chain(*components)))
    with Installation(folder / "home", (sys.executable, *start), PYTHONPATH=str(MANAGE.parent)) as installation:
        return installation.run_line("line.yaml", "--output", "out.jsonl", code=code, cwd=folder)["error"]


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
    with Installation(migrated(folder / "home")) as installation:
        installation.command("import_connections", "c.xml", "--settings", "c.json", cwd=folder)
    return folder


def test_transformations_apply_and_are_undone(folder):
    copy = target("Db_copy", keys=["id"], columns=[{"attribute": "id"}, {"attribute": "last_day"}])
    assert run_line(folder, source("Db_people"), copy) is None
    read = json.loads((folder / "out.jsonl").read_text())
    assert read == {"id": "1", "site": "DE_1", "last_day": "2024-03-01", "path": "DE_1/1"}
    assert sqlite(folder / "hr.db", "SELECT * FROM copy") == [("1", "2024-02-29")]


def test_a_new_line_is_published_and_run_without_importing_the_pages(folder):
    assert run_line(folder, source("Db_copy"), start=("-c", WITHOUT_PAGES)) is None
    assert Line(id="a.b-1").get_absolute_url() == reverse("line", args=["a.b-1"])


def test_a_connections_endless_query_is_stopped(folder):
    error = run_line(folder, source("Db_endless"), code=1)
    assert "did not answer within 3 s" in error


def test_a_sources_endless_query_is_stopped(folder):
    error = run_line(folder, source("Db_people", query=ENDLESS), code=1, start=("-c", IMPATIENT))
    assert "past the time limit of 1 s" in error
