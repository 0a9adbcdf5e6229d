"""The examples of docs/scripts.md give what the page says."""

import re
from pathlib import Path

import pytest

from lines.components.document import LineFile
from lines.engine.errors import LineError
from lines.engine.javascript.runtime import MEMORY_LIMIT_MB, TIME_LIMIT_SECONDS
from lines.engine.javascript.usage import DATASET_METHODS
from tests.lines.engine.support import add, json_lines, update

PAGE = (Path(__file__).parents[3] / "docs" / "scripts.md").read_text("utf-8")
EXAMPLES = re.findall(r"```yaml\n([^`]+)```\n\n```csv\n([^`]+)```\n\n(?:```(\w+)\n([^`]+)```)?", PAGE)
(STAFF, RECORD, _, _), *LINES = EXAMPLES


def rows(heading):
    table = PAGE.partition(f"\n| {heading} |")[2].partition("\n\n")[0].splitlines()[2:]
    assert table
    return [re.match(r"\| `(.+?)` \| `(.+?)` \|", row).groups() for row in table]


def after_the_record(bench, component, **transition):
    document = LineFile.parse(STAFF.encode()).definition().to_data()
    document["components"].append({"id": "out", **component})
    bench.write("in.csv", RECORD)
    return bench.run(document | {"end": "out", "transitions": [{"from": "in", "to": "out", **transition}]})


@pytest.mark.parametrize(("macro", "text"), rows("Macro"))
def test_a_macro(bench, macro, text):
    assert after_the_record(bench, update(add("result", macro))).column("result") == [text]


@pytest.mark.parametrize(("condition", "verdict"), rows("Condition"))
def test_a_condition(bench, condition, verdict):
    result = after_the_record(bench, {"type": "route"}, condition=condition)
    assert len(result.records) == {"true": 1, "false": 0}[verdict]
    assert bool(result.warnings) == ("dataset.title ===" in condition)


@pytest.mark.parametrize(("document", "rows", "kind", "result"), LINES, ids=re.findall(r"(?m)^id: (.+)", PAGE)[1:])
def test_a_line(bench, document, rows, kind, result):
    bench.write("in.csv", rows)
    assert bench.check(document) == []
    if kind == "jsonl":
        assert bench.run(document).records == json_lines(result)
    else:
        with pytest.raises(LineError) as failure:
            bench.run(document)
        assert str(failure.value).split() == result.split()


def test_no_example_method_or_limit_is_missed():
    assert len(EXAMPLES) == PAGE.count("```yaml")
    assert [name for name in DATASET_METHODS if f"`{name}(" not in PAGE] == []
    assert f"| {TIME_LIMIT_SECONDS:g} seconds |" in PAGE
    assert f"| {MEMORY_LIMIT_MB} MB |" in PAGE
