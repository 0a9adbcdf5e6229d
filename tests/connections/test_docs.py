"""The examples of docs/connections.md work."""

import re
from pathlib import Path

import pytest
import yaml

from connections.exchange.importing import import_connections
from lines.demo import orders
from tests.connections.support import read, run

pytestmark = pytest.mark.usefixtures("installed")

PAGE = (Path(__file__).parents[2] / "docs" / "connections.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"```(\w+)\n([^`]+)```", PAGE))


def test_the_line_runs_on_the_demo():
    orders.load()
    done = run(yaml.safe_load(EXAMPLES["yaml"]))
    assert [(delivery.status, delivery.records) for delivery in done.deliveries.all()] == [("delivered", 41)]


def test_the_files_import(tmp_path):
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports" / "people.csv").write_text("Site;LastDay\nDE_1;2024-02-29\nFR_1;2024-01-01\n")
    imported = import_connections(EXAMPLES["xml"].encode(), EXAMPLES["json"].encode(), tmp_path, None)
    assert imported.notes == []
    assert read(imported.created[0].access(), "Staff_people") == [{"Site": "DE_1", "LastDay": "2024-03-01"}]
