"""Connections, without their secrets."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from collectorweb.declarations.fields import Kind
from collectorweb.dependants import uses_of
from collectorweb.roles import Role
from connections.errors import AccessError
from connections.models import Connection


class ConnectionSerializer(serializers.Serializer[Connection]):
    identifier = serializers.CharField()
    name = serializers.CharField()
    connector = serializers.CharField()
    package = serializers.CharField()
    deactivated = serializers.ChoiceField(["export", "fulfill"], allow_null=True)


class UseSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    url = serializers.CharField(help_text="Its page.")
    how = serializers.CharField()


class ConnectionDetailSerializer(ConnectionSerializer):
    settings = serializers.DictField(help_text="The package's settings. Those that are secret are left out.")
    fault = serializers.SerializerMethodField(help_text="Why its settings cannot be used, if so. No server is asked.")
    used_by = serializers.SerializerMethodField()
    has_secrets = serializers.SerializerMethodField()
    transformations = serializers.ListField(child=serializers.DictField())
    editors = serializers.SerializerMethodField(help_text="The people whose lines may use it, besides the admins.")

    def get_fault(self, connection: Connection) -> str:
        try:
            connection.access()
        except AccessError as error:
            return str(error)
        return ""

    @extend_schema_field(UseSerializer(many=True))
    def get_used_by(self, connection: Connection) -> Any:
        return UseSerializer(uses_of(Kind.CONNECTION)[connection.identifier.lower()], many=True).data

    def get_has_secrets(self, connection: Connection) -> bool:
        return bool(connection.secrets)

    def get_editors(self, connection: Connection) -> list[str]:
        return sorted(editor.username for editor in connection.editors.all())


class Connections(Endpoint):
    @operation("list_connections", Role.EDITOR, query=Paging, returns=ConnectionSerializer(many=True))
    def get(self) -> Response:
        """List the connections that your lines may use"""
        return self.page(Connection.usable_by(self.user).select_related("connector"), ConnectionSerializer)


class OneConnection(Endpoint):
    @operation("get_connection", Role.ADMIN, returns=ConnectionDetailSerializer)
    def get(self, identifier: str) -> Response:
        """Get a connection's settings, without its secrets"""
        if connection := Connection.find(identifier):
            return Response(ConnectionDetailSerializer(connection).data)
        raise Http404(f'There is no connection "{identifier}".')
