"""Makes the pictures of docs/reviews.md from the demo: `python -m docs.screenshots.reviews`."""

from docs.screenshots.browsing import IMAGES, signed_in

_LINK_OF_THE_HEAD_OF_FINANCE = """
from reviews.links import issue
from reviews.models import Reviewer
print(issue(Reviewer.objects.get(round__number=2, identity="E101")))
"""

with signed_in(1280, 860, "--demo", "--no-workers") as (site, page):
    token = site.manage("shell", "--no-imports", "-c", _LINK_OF_THE_HEAD_OF_FINANCE).strip()
    assert page.context.browser
    phone = page.context.browser.new_page(viewport={"width": 390, "height": 800})
    phone.goto(f"{site.url}/review/open/#{token}", wait_until="commit")
    phone.get_by_role("button", name="Revoke").first.click()
    phone.get_by_text("Saved: revoke").first.wait_for()
    phone.screenshot(path=IMAGES / "review-question.png")

    group = phone.get_by_role("article", name="as approved last time").first
    group.get_by_role("button", name="Keep all").click()
    group.get_by_text("Saved: keep all").wait_for()
    group.get_by_text("make an exception").click()
    group.get_by_role("searchbox").wait_for()
    phone.get_by_role("heading", name="Nothing unusual").evaluate("part => part.scrollIntoView({behavior: 'instant'})")
    phone.screenshot(path=IMAGES / "review-group.png")

    page.goto(f"{site.url}/reviews/campaigns/demo/")
    page.screenshot(path=IMAGES / "review-progress.png")
