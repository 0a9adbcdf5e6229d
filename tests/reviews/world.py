"""A round under way for the world of tests/security, with markup in every text, and the holder of a link to it."""

from django.contrib.auth.models import User
from django.test import Client

from reviews import campaigns, links, rounds
from reviews.deciding import decide
from reviews.declaration import CampaignDefinition
from reviews.desk import Desk
from reviews.revocations import follow
from tests.security.world import MARK


def extend(world):
    asked = User.objects.create_user("asked", first_name=MARK)
    settings = {"id": "marked-review", "name": MARK, "message": MARK, "decided_by": "user", "reviewer": "asked"}
    campaign = campaigns.save(CampaignDefinition(owner="owner", **settings), world.owner)
    world.round = rounds.start(campaign, world.owner)
    world.reviewer = world.round.reviewers.get(user=asked)
    first, *_, last = Desk(world.reviewer).questions()
    decide(world.reviewer, first.number, "revoke", comment=MARK)
    follow()
    world.question, token = last.number, links.issue(world.reviewer)

    def link_holder():
        client = Client()
        assert client.post("/review/open/", {"link": token}).status_code == 302
        return client

    world.link_holder = link_holder
