"""docs/checks.md and the views of docs/ledger-sql.md are as the code has them."""

import io
import re
from pathlib import Path

import pytest

from findings import rules
from findings.checks.documents import STARTER
from findings.checks.revisions import BUILTIN_FOLDER, shipped
from findings.declaration import CheckDefinition
from findings.querying.readable import describe_check_views
from ledger.added_views import all_views
from ledger.sql_views import VIEWS, describe_views
from tests.findings.support import load
from tests.ledger.support import ledger

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "checks.md").read_text("utf-8")


def row_of(name, page=PAGE):
    return re.search(rf"^\| `{name}` \|(.*)$", page, re.MULTILINE)[1]


def test_the_table_has_every_built_in_check():
    for definition in (shipped(path.stem) for path in BUILTIN_FOLDER.glob("*.yaml")):
        _, parameters, urgency, *_ = row_of(definition.id).split("|")
        assert re.findall(r"`(\w+)`", parameters) == [parameter.name for parameter in definition.parameters]
        assert re.fullmatch(rf" {definition.severity}.*, {definition.days_to_fix} ", urgency.lower())


def test_every_setting_is_explained_and_the_examples_are_good():
    assert [
        name for name, field in CheckDefinition.model_fields.items() if f"`{field.alias or name}`" not in PAGE
    ] == []
    assert STARTER in PAGE
    tables = re.findall(r"```csv\n([^`]+)```", PAGE)
    assert [len(rules.read_rules(io.BytesIO(table.encode()), "rules.csv")) for table in tables] == [2, 3]


@pytest.mark.usefixtures("clock")
def test_every_added_view_is_as_described():
    load("account", "id a")
    page, read = (DOCS / "ledger-sql.md").read_text("utf-8"), ledger()
    for view in describe_views(read, {name: view for name, view in all_views().items() if name not in VIEWS}):
        described = [(column["name"], column["type"]) for column in view["columns"]]
        assert re.findall(r"`(\w+)`", row_of(view["name"], page)) == [name for name, _ in described]
        found = read.select(f"DESCRIBE FROM {view['name']}").to_pylist()
        types = [row["column_type"].replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ") for row in found]
        assert types == [kind for _, kind in described], view["name"]
    assert {"earlier_accounts", "found_before"} < {view["name"] for view in describe_check_views(read)}
