"""Makes the pictures of docs/tutorial-ledger.md by following it: `python -m docs.screenshots.tutorial_ledger`."""

from docs.screenshots.browsing import IMAGES, signed_in
from tests.browser import ledger_tutorial as steps

with signed_in(1280, 760) as (site, page):
    steps.load_the_people(page)
    steps.load_the_directory(page)
    steps.look_at_the_rules(page)
    page.screenshot(path=IMAGES / "tutorial-owners.png")
    steps.take_the_rules(page)
    steps.ask_who_is_in_domain_admins(page)
    page.screenshot(path=IMAGES / "tutorial-domain-admins.png")
