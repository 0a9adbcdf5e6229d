import re
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_manual_lists_exactly_the_settings_that_are_read():
    source = "".join((CHECKOUT / f"collectorweb/{name}.py").read_text() for name in ("settings", "environment", "keys"))
    read = re.findall(r'(?:text\(|number\(|hours\(|switch\(|KEY_VARIABLE = )"([A-Z_]+)"', source)
    assert set(re.findall(r"^\| `([A-Z_]+)` \|", (CHECKOUT / "docs/operating.md").read_text(), re.M)) == set(read)
