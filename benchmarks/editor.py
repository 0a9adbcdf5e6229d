"""Times edits of a line of 100 components in Chromium, from the key or click to the frame that shows the result.

Each edit is stored by a real server, and is made once the checks and the rows of the one before have come.
"""

import os
import shutil
import statistics
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.processes import product
from benchmarks.reports import serving

TARGET_MILLISECONDS = 200
_PATIENCE_MILLISECONDS = 120_000
_PER_ROW = 11
_SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("bench"))
print(client.cookies["sessionid"].value)
"""
_STOPWATCH = """([selector, text, there]) => {
  let start;
  for (const type of ["keydown", "click"]) {
    addEventListener(type, (event) => (start ??= event.timeStamp), { capture: true, once: true });
  }
  const shows = () => Boolean(document.querySelector(selector)?.textContent.includes(text)) === there;
  if (shows()) throw new Error(`${selector} is as it should be before the edit`);
  window.shown = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`The edit did not show at ${selector}`)), 20_000);
    // A task that is queued in a frame's callback runs when the frame has been painted.
    const look = () => (shows() ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look));
    look();
  });
}"""


def line_of(size: int) -> dict[str, Any]:
    """A source, and rows of updates that each end in a route."""
    components: list[dict[str, Any]] = [{"id": "staff", "type": "csv_source", "path": "staff.csv"}]
    components[0]["position"], transitions = {"x": 0, "y": 0}, []
    for number in range(size - 1):
        row, column = divmod(number, _PER_ROW)
        action = {"action": "add", "attribute": f"value{column}", "value": f"{{dataset.name}} {number}"}
        settings = {"type": "update", "actions": [action]} if column < _PER_ROW - 1 else {"type": "route"}
        components.append({"id": f"c{number}", **settings, "position": {"x": 216 * (column + 1), "y": 160 * row}})
        transitions.append({"from": f"c{number - 1}" if column else "staff", "to": f"c{number}"})
    return {"format": 1, "id": "large", "start": "staff", "components": components, "transitions": transitions}


def _box(name: str) -> str:
    return f'#canvas [data-subject="component:{name}"]'


class Session:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.times: dict[str, list[float]] = defaultdict(list)

    def settle(self) -> None:
        expect(self.page.locator("#saved")).to_have_text("Saved")
        expect(self.page.locator("#counts-legend")).to_have_text("Counts are of the first 100 records.")

    def select(self, name: str) -> None:
        self.page.locator(_box(name)).focus()
        expect(self.page.locator(f'#properties[data-subject="component:{name}"]:not([inert])')).to_be_attached()

    def time(self, edit: str, act: Callable[[], None], selector: str, text: str = "", there: bool = True) -> None:
        self.settle()
        self.page.evaluate(_STOPWATCH, [selector, text, there])
        act()
        self.times[edit].append(self.page.evaluate("window.shown"))
        self.settle()

    def key(self, name: str) -> Callable[[], None]:
        return lambda: self.page.keyboard.press(name)

    def edit_and_undo(self) -> None:
        page = self.page
        self.select("c2")
        self.time("Select, with its rows", self.key("Tab"), "#rows-body", "left c3")
        self.select("c3")
        self.time("Remove a component", self.key("Delete"), _box("c3"), there=False)
        self.time("Undo", self.key("Control+z"), _box("c3"))
        self.select("c3")
        add = page.get_by_role("complementary", name="Palette").get_by_role("button", name="Route", exact=True)
        self.time("Add a connected component", add.click, _box("route"))
        self.select("route")
        self.time("Duplicate", self.key("Control+d"), _box("route2"))
        self.select("route2")
        page.locator("#properties").get_by_role("tab", name="General").click()
        page.locator("#settings-name").focus()
        self.time("Type a name", self.key("Q"), _box("route2"), "Q")
        page.keyboard.press("Escape")
        for _ in range(3):
            page.keyboard.press("Control+z")
        expect(page.locator(_box("route"))).to_have_count(0)


def prepare(folder: Path, size: int) -> str:
    """Gives the session of an editor."""
    (folder / "line.yaml").write_text(yaml.safe_dump(line_of(size)))
    (uploads := folder / "home" / "uploads" / "large").mkdir(parents=True)
    (uploads / "staff.csv").write_text("id,name\n" + "".join(f"{number},Person {number}\n" for number in range(1_000)))
    product(folder, "import_line", "line.yaml")
    return product(folder, "shell", "--verbosity", "0", "--command", _SIGN_IN).printed.split()[-1]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--components", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    expect.set_options(timeout=_PATIENCE_MILLISECONDS)
    with TemporaryDirectory() as folder:
        cookie = prepare(Path(folder), options.components)
        with (
            serving(Path(folder) / "home") as site,
            sync_playwright() as playwright,
            playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
        ):
            session = Session(browser.new_page(viewport={"width": 1440, "height": 900}))
            session.page.set_default_timeout(_PATIENCE_MILLISECONDS)
            session.page.context.add_cookies([{"name": "sessionid", "value": cookie, "url": site}])
            session.page.goto(f"{site}/lines/large/edit/")
            session.settle()
            for _ in range(options.rounds):
                session.edit_and_undo()
    print(f"{options.components} components, {options.rounds} rounds, load {os.getloadavg()[0]:.1f}")
    for edit, times in session.times.items():
        print(f"{edit:28} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")
    if slow := [edit for edit, times in session.times.items() if statistics.median(times) > TARGET_MILLISECONDS]:
        raise SystemExit(f"Over {TARGET_MILLISECONDS} ms: {', '.join(slow)}.")


if __name__ == "__main__":
    main()
