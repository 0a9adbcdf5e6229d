"""Campaigns: their settings, the preview, and the start of a round."""

from typing import Any

from pydantic import ValidationError
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.declarations.wording import explain
from collectorweb.errors import Problem, Refused
from collectorweb.roles import Role
from reviews import campaigns, rounds
from reviews.api.serializers import CampaignPreviewSerializer, CampaignStateSerializer, ReviewRoundSerializer
from reviews.declaration import CampaignDefinition
from reviews.views.owning.lookup import find_campaign


class CampaignPauseSerializer(Input):
    paused = serializers.BooleanField()


def _definition_of(data: Any) -> CampaignDefinition:
    try:
        return CampaignDefinition.model_validate(dict(data))
    except ValidationError as fault:
        problems = [Problem(message, path) for path, message in explain(fault, CampaignDefinition)]
    error = Refused("\n".join(map(str, problems)), "invalid")
    error.problems = problems
    raise error


class Campaigns(Endpoint):
    @operation("list_campaigns", query=Paging, returns=CampaignStateSerializer(many=True), in_any_team=True)
    def get(self) -> Response:
        """List the campaigns"""
        return self.page(campaigns.visible_campaigns(), CampaignStateSerializer)

    @operation(
        "create_campaign",
        Role.REVIEWER,
        body=CampaignDefinition,
        returns={201: CampaignStateSerializer},
        in_any_team=True,
    )
    def post(self) -> Response:
        """Set up a campaign

        It starts nothing.
        """
        made = campaigns.save(_definition_of(self.request.data), self.user, new=True)
        return Response(CampaignStateSerializer(made).data, 201)


class OneCampaign(Endpoint):
    @operation("get_campaign", returns=CampaignStateSerializer)
    def get(self, pk: str) -> Response:
        """Get a campaign's state"""
        return Response(CampaignStateSerializer(find_campaign(pk)).data)

    @operation("pause_campaign", Role.REVIEWER, body=CampaignPauseSerializer, returns=CampaignStateSerializer)
    def patch(self, pk: str) -> Response:
        """Pause a campaign, or resume it

        While it is paused, nothing is sent, escalated, closed or started by itself.
        """
        (rounds.pause if self.body["paused"] else rounds.resume)(find_campaign(pk), self.user)
        return Response(CampaignStateSerializer(find_campaign(pk)).data)

    @operation("delete_campaign", Role.REVIEWER, returns={204: None})
    def delete(self, pk: str) -> Response:
        """Delete a campaign that has never started"""
        campaigns.delete(find_campaign(pk))
        return Response(status=204)


class Document(Endpoint):
    @operation("get_campaign_document", returns=CampaignDefinition)
    def get(self, pk: str) -> Response:
        """Get a campaign's settings"""
        return Response({"format": 1, **find_campaign(pk).definition.to_data()})

    @operation("change_campaign", Role.REVIEWER, body=CampaignDefinition, returns=CampaignStateSerializer)
    def put(self, pk: str) -> Response:
        """Replace a campaign's settings

        Its name, owner and mail change at once, and all else with the next round.
        """
        campaign, definition = find_campaign(pk), _definition_of(self.request.data)
        if definition.id != campaign.pk:
            raise Refused(f'The address is that of "{pk}", and the id "{definition.id}". Make them agree.', "invalid")
        return Response(CampaignStateSerializer(campaigns.save(definition, self.user)).data)


class Preview(Endpoint):
    @operation("preview_campaign", Role.REVIEWER, returns=CampaignPreviewSerializer)
    def get(self, pk: str) -> Response:
        """See who would be asked how much, if a round started now"""
        return Response(CampaignPreviewSerializer(rounds.preview(find_campaign(pk))).data)


class Rounds(Endpoint):
    @operation("list_rounds", query=Paging, returns=ReviewRoundSerializer(many=True))
    def get(self, pk: str) -> Response:
        """List a campaign's rounds, newest first"""
        return self.page(find_campaign(pk).rounds.select_related("started_by"), ReviewRoundSerializer)

    @operation("start_round", Role.REVIEWER, returns={202: ReviewRoundSerializer})
    def post(self, pk: str) -> Response:
        """Start a round

        Read its `state`. On a large ledger it is `starting` until a worker has made it `open` or `failed`.
        """
        return Response(ReviewRoundSerializer(rounds.start(find_campaign(pk), self.user)).data, 202)
