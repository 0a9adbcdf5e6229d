"""Destinations, without their addresses."""

from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from collectorweb.roles import Role
from notifications.models import Destination, Topic


class DestinationSerializer(serializers.Serializer[Destination]):
    name = serializers.CharField()
    service = serializers.CharField()
    topics = serializers.ListField(child=serializers.ChoiceField(Topic.values))
    open_to_targets = serializers.BooleanField(help_text="Whether a line's notification target may use it.")


class Destinations(Endpoint):
    @operation("list_destinations", Role.ADMIN, query=Paging, returns=DestinationSerializer(many=True))
    def get(self) -> Response:
        """List the destinations of notifications, without their addresses"""
        return self.page(Destination.objects.all(), DestinationSerializer)
