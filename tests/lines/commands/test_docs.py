import json
import re
from argparse import ArgumentParser
from pathlib import Path

from django.core.management import load_command_class

from lines.engine.definition import LineDefinition, Transition

DOCS = Path(__file__).parents[3] / "docs"
FORMAT = (DOCS / "line-format.md").read_text(encoding="utf-8")
HEADER = "id,department,Start date\n"


def test_the_formats_example_runs(manage, folder):
    (folder / "staff.yaml").write_text(re.search(r"```yaml\n(.*?)```", FORMAT, re.DOTALL)[1])
    (folder / "staff.csv").write_text(HEADER + "1,Sales,01/02/2020\n2,Legal,13/02/2020\n")
    manage("run_line staff.yaml")
    (folder / "staff.csv").write_text(HEADER + "1,Sales,01/02/2020\n3,Sales,03/04/2024\n4,Legal,03/04/2024\n")
    assert manage("run_line staff.yaml --output new.jsonl").code == 0
    joiner = {"id": "3", "department": "Sales", "hired": "2024-04-02T22:00:00Z"}
    assert json.loads((folder / "new.jsonl").read_text()) == joiner
    assert (folder / "leavers.csv").read_text().splitlines()[1:] == ["2,Legal,2020-02-13"]


def test_the_format_names_every_setting_of_a_line():
    fields = LineDefinition.model_fields | Transition.model_fields
    assert [name for name, field in fields.items() if f"`{field.alias or name}`" not in FORMAT] == []


def test_every_option_of_the_commands_is_described():
    manual, own = (DOCS / "lines.md").read_text(encoding="utf-8"), set()
    for name in ("run_line", "import_line", "export_line", "check_line", "clear_base"):
        parser = ArgumentParser(add_help=False)
        load_command_class("lines", name).add_arguments(parser)
        own |= {name, *re.findall(r"--[\w-]+", parser.format_usage())}
    assert [word for word in own if word not in manual] == []
