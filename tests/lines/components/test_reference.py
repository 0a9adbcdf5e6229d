import re
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from lines.components import REGISTRY, component_type
from lines.management.reference import reference_page

PAGE = Path(__file__).parents[3] / "docs" / "components.md"


def test_the_reference_is_up_to_date():
    call_command("write_reference", PAGE, "--check")


def test_a_stale_page_is_noticed_and_written_again(tmp_path):
    page = tmp_path / "components.md"
    page.write_text(reference_page().replace("`skip_lines`", "`lines_to_skip`"), "utf-8")
    with pytest.raises(CommandError, match="out of date"):
        call_command("write_reference", page, "--check")
    call_command("write_reference", page)
    call_command("write_reference", page, "--check")


def test_each_type_names_every_setting_of_its_own():
    sections = dict(re.findall(r"(?ms)^### `(\w+)`$(.*?)(?=^##? |^### )", reference_page()))
    common = {"id", "type", "name", "description", "follow_one_link", "position"}
    for name in REGISTRY:
        assert set(component_type(name).model_fields) - common <= set(re.findall(r"`(\w+)`", sections[name])), name


def test_every_setting_has_a_meaning():
    assert re.findall(r"(?m)^.*\|  \|$", reference_page()) == []
