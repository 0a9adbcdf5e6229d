"""Stores campaigns' definitions. Nothing here starts a round."""

import calendar
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collectorweb.audit import AuditKind, differences, record
from collectorweb.bounding.sights import seeing_from
from collectorweb.errors import Explained, Problem, Refused
from collectorweb.models import Team
from collectorweb.roles import Role, require_role, roles_in
from notifications.models import Channel, Destination
from reviews.declaration import MONTHS_BETWEEN_ROUNDS, CampaignDefinition
from reviews.models import Campaign, Round


def visible_campaigns() -> QuerySet[Campaign]:
    return Campaign.objects.select_related("owner", "team")


def problems(definition: CampaignDefinition) -> list[Problem]:
    """What keeps it from starting, as far as is known without asking the ledger."""
    team = _team_of(definition)
    if definition.team and not team:
        return [Problem(f'There is no team "{definition.team}".', ("team",))]
    found, team_id = [], team.pk if team else None
    named = {"owner": definition.owner, "fallback": definition.fallback}
    for setting, name in (named | {"reviewer": definition.reviewer * (definition.decided_by == "user")}).items():
        user = User.objects.filter(username=name, is_active=True).first()
        if name and not user:
            found.append(Problem(f'There is no active user "{name}".', (setting,)))
        elif user and setting == "owner" and Role.REVIEWER not in roles_in(user, team_id):
            place = f' in the team "{team}"' if team else ""
            found.append(Problem(f'The owner, "{name}", needs the role reviewer{place}.', (setting,)))
    try:
        if definition.destination:
            mail_destination(definition.destination, team_id)
    except Refused as error:
        found.append(Problem(str(error), ("destination",)))
    return found


def mail_destination(name: str, team_id: int | None) -> Destination:
    """Raises `Refused`. A campaign's mail has its owner's words, so it needs the same leave as a line's."""
    with seeing_from(team_id):
        destination = Destination.objects.filter(name=name, kind=Channel.MAIL).first()
    if destination is None:
        raise Refused(f'There is no destination "{name}" of the kind Mail.', "invalid")
    if not destination.open_to_targets:
        raise Refused(f'The destination "{name}" is closed to lines and campaigns. An admin can open it.', "invalid")
    return destination


def refuse_if_any(found: list[Problem]) -> None:
    if found:
        error = Refused(" ".join(problem.message for problem in found), "invalid")
        error.problems = found
        raise error


def save(definition: CampaignDefinition, by: User | None, new: bool = False) -> Campaign:
    """Makes the campaign of that id, or changes it. `by` is None for the command line."""
    refuse_if_any(problems(definition))
    return store(definition, by, new)


@transaction.atomic
def store(definition: CampaignDefinition, by: User | None, new: bool = False) -> Campaign:
    """For a caller that has weighed the `problems` itself. The owner and the team must exist."""
    refuse_if_any(_of_query(definition))
    team, owner = _team_of(definition), User.objects.get(username=definition.owner)
    if by:
        require_role(by, team.pk if team else None, Role.REVIEWER)
    values = {"name": definition.name, "owner": owner, "team": team, "document": definition.to_data()}
    campaign, is_new = Campaign._base_manager.get_or_create(pk=definition.id, defaults=values)
    if is_new:
        record(AuditKind.SETTING, "made the campaign", campaign, changes=differences({}, definition.to_data()))
        return campaign
    if new or not Campaign.objects.filter(pk=campaign.pk).exists():
        refuse_if_any([Problem(f'The id "{definition.id}" is taken. Choose another.', ("id",))])
    campaign.lock()
    if by:
        require_role(by, campaign.team_id, Role.REVIEWER)
    before = campaign.definition
    for name, value in values.items():
        setattr(campaign, name, value)
    if changes := differences(before.to_data(), campaign.definition.to_data()):
        if definition.repeat != before.repeat:
            campaign.next_start_on = next_start_of(campaign)
        campaign.save()
        record(AuditKind.SETTING, "changed the campaign", campaign, changes=changes)
    return campaign


@transaction.atomic
def delete(campaign: Campaign) -> None:
    campaign.lock()
    if campaign.rounds.exclude(state=Round.State.FAILED).exists():
        raise Refused('Its rounds are evidence, so it cannot be deleted. Set it to repeat "never".', "under_way")
    record(AuditKind.SETTING, "deleted the campaign", str(campaign))
    campaign.delete()


def next_start_of(campaign: Campaign) -> date | None:
    months = MONTHS_BETWEEN_ROUNDS.get(campaign.definition.repeat)
    last = Round._base_manager.filter(campaign=campaign).exclude(state=Round.State.FAILED).order_by("number").last()
    if not months or not last:
        return None
    day = timezone.localdate(last.started_at)
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def _team_of(definition: CampaignDefinition) -> Team | None:
    return Team.objects.filter(name__iexact=definition.team).first() if definition.team else None


def _of_query(definition: CampaignDefinition) -> list[Problem]:
    if not definition.query.strip():
        return []
    from ledger.asking.statements import checked  # DuckDB takes long to import.

    try:
        checked(definition.query)
    except Explained as error:
        return [Problem(str(error), ("query",))]
    return []
