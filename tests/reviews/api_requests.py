"""For each operation of the API, a request that works in the world of tests/security."""

from datetime import timedelta

from django.utils import timezone

from collectorweb.keys import seal
from notifications.models import Destination
from reviews import campaigns, rounds
from reviews.declaration import CampaignDefinition


def _sent(body):
    return {"body": body, "media_type": "application/json"}


def _document(name):
    return {"id": name, "name": name, "owner": "owner", "fallback": "owner", "destination": "reviews"}


def _at(campaign, **more):
    return {"path_parameters": {"id": campaign, **more}}


def working_requests(world):
    """The rounds that are changed are others than the one that is read."""
    Destination.objects.create(name="reviews", kind="mail", address=seal(b"{}"))
    world.owner.email = "owner@example.test"
    world.owner.save()
    made = {name: campaigns.save(CampaignDefinition(**_document(name)), None) for name in ("draft", "spare", "closing")}
    rounds.start(made["closing"], world.owner)
    campaigns.save(CampaignDefinition(**world.round.campaign.document, destination="reviews"), None)
    world.reviewer.user.email = "asked@example.test"
    world.reviewer.user.save()
    name, number = world.round.campaign_id, world.reviewer.number
    campaign, round, reviewer = _at(name), _at(name, number=1), _at(name, number=1, reviewer_number=number)
    return {
        **dict.fromkeys(["get_campaign", "get_campaign_document", "preview_campaign", "list_rounds"], campaign),
        **dict.fromkeys(["get_round", "list_revocations", "make_round_evidence", "list_round_reviewers"], round),
        **dict.fromkeys(["list_review_questions", "send_review_link", "withdraw_review_links"], reviewer),
        "list_review_items": _at(name, number=1, reviewer_number=number, question=world.question),
        "list_review_candidates": round | {"query": {"name": "owner"}},
        "create_campaign": _sent(_document("new")),
        "change_campaign": _at("draft") | _sent(_document("draft") | {"repeat": "yearly"}),
        "pause_campaign": _at("draft") | _sent({"paused": True}),
        "delete_campaign": _at("spare"),
        "start_round": _at("draft"),
        "change_round": round | _sent({"due_on": str(timezone.localdate() + timedelta(days=3))}),
        "close_round": _at("closing", number=1),
        "reassign_items": reviewer | _sent({"to": f"user-{world.owner.pk}"}),
    }
