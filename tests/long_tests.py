"""The longest of the tests that need no server, which `make quick` leaves out to stay short.

To renew the list: `pytest -m "not slow" --junitxml=times.xml`, then `python -m tests.long_tests times.xml`.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

LIST = Path(__file__).with_suffix(".txt")
SECONDS = 0.75
"""For all the cases of a test together."""


def listed():
    return set(LIST.read_text().split())


def renew(report):
    seconds = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        file, name = case.get("classname").replace(".", "/"), case.get("name").partition("[")[0]
        seconds[f"{file}.py::{name}"] += float(case.get("time"))
    LIST.write_text("".join(f"{test}\n" for test in sorted(seconds) if seconds[test] >= SECONDS))


if __name__ == "__main__":
    renew(sys.argv[1])
