"""docs/ledger.md says what the code does."""

import re
from pathlib import Path

import pytest

from ledger.concepts import Concept
from lines.components.document import LineFile
from lines.runs.publishing import import_line
from tests.ledger.support import run, stored

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "ledger.md").read_text("utf-8")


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
