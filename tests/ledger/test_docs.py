"""docs/ledger.md and docs/ledger-sql.md say what the code does."""

import re
from pathlib import Path

import pytest

from ledger.concepts import Concept
from ledger.sql_views import describe_views
from lines.components.document import LineFile
from lines.runs.publishing import import_line
from tests.ledger.support import ledger, load, run, stored

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "ledger.md").read_text("utf-8")
SQL_PAGE = (ROOT / "docs" / "ledger-sql.md").read_text("utf-8")


def test_the_table_has_every_field():
    for concept in Concept:
        row = re.search(rf"^\| `{concept}` \|(.*)$", PAGE, re.MULTILINE)[1]
        assert re.findall(r"`(\w+)`", row) == list(concept.fields)


@pytest.mark.usefixtures("db", "home")
def test_the_line_loads_the_example_directory():
    revision = import_line(LineFile.parse(re.search(r"```yaml\n([^`]+)```", PAGE)[1].encode()), None)
    done = run(revision, {"directory.ldif": (ROOT / "examples" / "directory.ldif").read_text("utf-8")})
    assert done.status == "succeeded"
    assert stored("membership", "silo") == ["directory"] * 3


@pytest.mark.usefixtures("db", "home")
def test_the_table_has_every_view_and_its_columns():
    for view in describe_views(ledger()):
        row = re.search(rf"^\| `{view['name']}` \|(.*)$", SQL_PAGE, re.MULTILINE)[1]
        assert re.findall(r"`(\w+)`", row) == [column["name"] for column in view["columns"]]


@pytest.mark.usefixtures("db", "home")
def test_the_page_on_owners_has_the_columns_of_their_view_and_a_query_that_runs():
    section = (ROOT / "docs" / "owners.md").read_text("utf-8").partition("## In SQL")[2].partition("\n## ")[0]
    named = [name for cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE) for name in re.findall(r"\w+", cell)]
    assert named == ledger().select("FROM account_owners").column_names
    assert ledger().select(re.search(r"```sql\n([^`]+)```", section)[1]).column_names == ["silo", "id", "owner"]


@pytest.mark.usefixtures("db", "home")
def test_the_line_writes_the_accounts_of_leavers():
    load("identity", "id,surname,active 1,Ash,false 2,Birch,true")
    load("account", "id,login,identity a,ann,1 b,bob,2")
    revision = import_line(LineFile.parse(re.search(r"```yaml\n([^`]+)```", SQL_PAGE)[1].encode()), None)
    assert run(revision, {}).status == "succeeded"
    assert (revision.line.uploads / "leavers.csv").read_text("utf-8-sig").split() == ["silo,login,name", "main,ann,Ash"]
