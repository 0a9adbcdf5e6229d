"""The starter lines."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from collectorweb.errors import Refused
from lines.starters.catalogue import Starter, find_starter, starters


class StarterConnectionSerializer(serializers.Serializer[Any]):
    identifier = serializers.CharField(help_text="The one that the line file names.")
    package = serializers.CharField()
    writes = serializers.BooleanField(help_text="Whether the line changes the system.")
    tables = serializers.ListField(child=serializers.DictField(), help_text="What its setting `tables` must hold.")


class StarterSerializer(serializers.Serializer[Starter]):
    name = serializers.CharField()
    title = serializers.CharField(source="about.title")
    summary = serializers.CharField(source="about.summary")
    connection = StarterConnectionSerializer(source="about.connection", allow_null=True)
    file_variable = serializers.CharField(
        source="about.file.variable", allow_null=True, help_text="The variable that names its file, if it reads one."
    )


class StarterWithTextSerializer(StarterSerializer):
    advice = serializers.CharField(source="about.advice")
    text = serializers.CharField(help_text="The line file, in YAML and with its comments.")


class Starters(Endpoint):
    @operation("list_starters", query=Paging, returns=StarterSerializer(many=True), tag="lines")
    def get(self) -> Response:
        """List the starter lines"""
        return self.page(starters(), StarterSerializer)


class OneStarter(Endpoint):
    @operation("get_starter", returns=StarterWithTextSerializer, tag="lines")
    def get(self, starter: str) -> Response:
        """Get a starter line

        To use it, give `text` your own id and connection, and put it as a line's document.
        """
        try:
            return Response(StarterWithTextSerializer(find_starter(starter)).data)
        except Refused as error:
            raise NotFound(str(error)) from None
