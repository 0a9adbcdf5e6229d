"""Makes the picture of replay.md from the demo."""

from docs.screenshots.browsing import IMAGES, signed_in

EDIT = """
from lines.models import Line
line = Line.objects.get(pk="demo-hr")
draft = line.draft()
draft["transitions"][0]["condition"] = "dataset.department != 'Legal'"
line.replace_draft(draft)
"""


def main() -> None:
    with signed_in(1280, 900, "--demo") as (site, page):
        site.manage("shell", "-c", EDIT)
        page.goto(f"{site.url}/lines/demo-hr/edit/")
        page.get_by_role("button", name="Replay", exact=True).click()
        page.get_by_role("button", name="Start the replay").click()
        link = page.get_by_role("link", name="See the differences").get_attribute("href", timeout=90_000)
        page.goto(f"{site.url}{link}")
        page.screenshot(path=IMAGES / "replay.png")


if __name__ == "__main__":
    main()
