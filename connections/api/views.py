"""Connections, without their secrets."""

from django.http import Http404
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from collectorweb.roles import Role
from connections.models import Connection


class ConnectionSerializer(serializers.Serializer[Connection]):
    identifier = serializers.CharField()
    name = serializers.CharField()
    connector = serializers.CharField()
    package = serializers.CharField()
    deactivated = serializers.ChoiceField(["export", "fulfill"], allow_null=True)


class ConnectionDetailSerializer(ConnectionSerializer):
    settings = serializers.DictField(help_text="The package's settings. Those that are secret are left out.")
    has_secrets = serializers.SerializerMethodField()
    transformations = serializers.ListField(child=serializers.DictField())
    editors = serializers.SerializerMethodField(help_text="The people whose lines may use it, besides the admins.")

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
