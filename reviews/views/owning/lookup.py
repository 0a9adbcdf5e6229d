"""Finds what an address names. The pages and the API share it."""

from django.db.models import QuerySet
from django.http import Http404

from reviews.campaigns import visible_campaigns
from reviews.models import Campaign, Reviewer, Round

STARTED = (Round.State.OPEN, Round.State.CLOSED)
"""The states of a round that has its items."""
NOBODY = 0
"""In an address, the number that stands for the items which have no reviewer."""


def find_campaign(pk: str) -> Campaign:
    if campaign := visible_campaigns().filter(pk=pk).first():
        return campaign
    raise Http404(f'There is no campaign "{pk}".')


def started_rounds(campaign: Campaign) -> QuerySet[Round]:
    """Newest first."""
    return campaign.rounds.filter(state__in=STARTED).order_by("-number")


def find_round(campaign: Campaign, number: int) -> Round:
    if found := started_rounds(campaign).filter(number=number).first():
        return found
    raise Http404(f'The campaign "{campaign.pk}" has no round {number} that has started.')


def find_reviewer(round: Round, number: int) -> Reviewer:
    if reviewer := round.reviewers.filter(number=number).first():
        return reviewer
    raise Http404(f"The round has no reviewer {number}.")


def find_reviewer_or_nobody(round: Round, number: int) -> Reviewer | None:
    return None if number == NOBODY else find_reviewer(round, number)
