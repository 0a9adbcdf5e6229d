"""The definitions of review campaigns. Applying one never starts a round."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db.models import QuerySet

from configuration.documents import FORMAT, Data, Invalid, validated
from configuration.kinds.base import Kind, Step
from reviews import campaigns
from reviews.declaration import CampaignDefinition
from reviews.models import Campaign, Round

_NAMING_USERS = ("owner", "reviewer", "fallback")


class Campaigns(Kind):
    key = "campaign"
    label = "Campaigns"
    noun = "campaign"
    folder = "campaigns"
    name_setting = "id"
    declaration = CampaignDefinition
    models = ("reviews.Campaign",)
    removal = "End"

    def names(self) -> Iterable[str]:
        return Campaign.objects.values_list("pk", flat=True)

    def rows(self, name: str) -> QuerySet[Campaign]:
        return Campaign.objects.filter(pk=name)

    def stored(self, name: str) -> Data | None:
        campaign = self.rows(name).first()
        return _document(campaign.definition) if campaign else None

    def users(self) -> Iterable[User]:
        named = {campaign.document.get(setting) for campaign in Campaign.objects.all() for setting in _NAMING_USERS}
        return User.objects.filter(username__in=named)

    def read(self, data: Data) -> Data:
        return _document(validated(CampaignDefinition, data))

    def write(self, step: Step) -> None:
        definition = CampaignDefinition.model_validate(step.document)
        problems = campaigns.problems(definition)
        # No file gives a role outside teams, and on a new installation it may come with the first sign-in.
        has_owner = User.objects.filter(username=definition.owner).exists()
        if faults := [each for each in problems if each.path != ("owner",) or not has_owner]:
            raise Invalid(faults)
        step.warnings += [f"{each.message} Until then no round can start." for each in problems]
        campaigns.store(definition, None)

    def is_removable(self, name: str) -> bool:
        campaign = self.rows(name).get()
        return not _has_evidence(campaign) or campaign.definition.repeat != "never"

    def remove(self, step: Step) -> None:
        campaign = self.rows(step.name).get()
        if _has_evidence(campaign):
            campaigns.store(campaign.definition.model_copy(update={"repeat": "never"}), None)
        else:
            campaigns.delete(campaign)


def _document(definition: CampaignDefinition) -> Data:
    return {"format": FORMAT} | definition.to_data()


def _has_evidence(campaign: Campaign) -> bool:
    return campaign.rounds.exclude(state=Round.State.FAILED).exists()
