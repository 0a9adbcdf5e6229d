"""What a campaign depends on besides the ledger: the users that it names, and its mail destination."""

from collections.abc import Iterator

from django.db.models import Q

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import Dependant, Obstacle, Remedy, Use
from collectorweb.roles import Role
from reviews.campaigns import problems
from reviews.models import Campaign, Round


def dependants() -> Iterator[Dependant]:
    """Those with a round under way, or one to come."""
    active = Campaign.objects.filter(Q(rounds__state__in=Round.UNFINISHED) | Q(next_start_on__isnull=False))
    for campaign in active.distinct().select_related("owner", "team"):
        url = campaign.get_absolute_url()
        remedies = (Remedy("Open the campaign", url, Role.REVIEWER),)
        obstacles = [Obstacle(problem.message, remedies) for problem in problems(campaign.definition)]
        yield Dependant("campaign", campaign.pk, campaign.name, url, obstacles)


def uses() -> Iterator[Use]:
    for campaign in Campaign.objects.all():
        if name := campaign.document.get("destination"):
            yield Use(Kind.DESTINATION, name, campaign.name, campaign.get_absolute_url(), "writes to its reviewers")
