from typing import Any

from django.contrib.auth.models import User
from django.http import Http404
from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.errors import DependantSerializer
from collectorweb.api.stops import Asking, stops_of
from collectorweb.models.sensitive import LONGEST_NAME, LONGEST_REASON
from collectorweb.roles import Role
from collectorweb.sensitive import marks
from collectorweb.sensitive.names import folded

_TAG = "sensitive attributes"


class NewSensitiveAttributeSerializer(Input):
    name = serializers.CharField(max_length=LONGEST_NAME, help_text="Case, spaces and punctuation do not count.")
    reason = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_REASON)


class SensitiveAttributeSerializer(NewSensitiveAttributeSerializer):
    id = serializers.IntegerField()
    marked_at = serializers.DateTimeField()


class HolderOfTheRightSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()


class RightTakenSerializer(serializers.Serializer[Any]):
    stopped = DependantSerializer(many=True, help_text="The lines and schedules that can no longer run.")


class Attributes(Endpoint):
    @operation("list_sensitive", query=Paging, returns=SensitiveAttributeSerializer(many=True), tag=_TAG)
    def get(self) -> Response:
        """List the attributes that are marked as sensitive"""
        return self.page(marks.marks(), SensitiveAttributeSerializer)

    @operation(
        "mark_sensitive",
        Role.ADMIN,
        body=NewSensitiveAttributeSerializer,
        returns=SensitiveAttributeSerializer,
        tag=_TAG,
    )
    def post(self) -> Response:
        """Mark an attribute as sensitive

        If it is marked already, its mark gets this spelling and reason.
        """
        marks.mark(**self.body)
        return Response(SensitiveAttributeSerializer(marks.marks().get(folded=folded(self.body["name"]))).data)


class OneAttribute(Endpoint):
    @operation("unmark_sensitive", Role.ADMIN, returns={204: None}, tag=_TAG)
    def delete(self, pk: int) -> Response:
        """Remove a mark, which shows the attribute's values to every role"""
        if (mark := marks.marks().filter(pk=pk).first()) is None:
            raise Http404(f"There is no mark {pk}.")
        marks.unmark(mark.name)
        return Response(status=204)


class Holders(Endpoint):
    @operation(
        "list_sensitive_holders", Role.ADMIN, query=Paging, returns=HolderOfTheRightSerializer(many=True), tag=_TAG
    )
    def get(self) -> Response:
        """List the users who were given the right to see sensitive values

        Admins have it too, and so have the members of a team with `sees_sensitive`.
        """
        return self.page(marks.holders_of_the_right(), HolderOfTheRightSerializer)


class OneHolder(Endpoint):
    @operation("give_sensitive_right", Role.ADMIN, returns={204: None}, tag=_TAG)
    def put(self, username: str) -> Response:
        """Give a user the right to see sensitive values"""
        marks.set_right(_user(username), held=True)
        return Response(status=204)

    @operation("take_sensitive_right", Role.ADMIN, query=Asking, returns=RightTakenSerializer, tag=_TAG)
    def delete(self, username: str) -> Response:
        """Take from a user the right to see sensitive values"""
        with stops_of(self.query) as stopped:
            marks.set_right(_user(username), held=False)
        return Response(RightTakenSerializer({"stopped": stopped}).data)


def _user(name: str) -> User:
    if user := User.objects.filter(username=name.replace("\0", "")).first():
        return user
    raise Http404(f'There is no user "{name}".')


urlpatterns = [
    path("sensitive/attributes/", Attributes.as_view(), name="sensitive_attributes"),
    path("sensitive/attributes/<int:pk>/", OneAttribute.as_view(), name="sensitive_attribute"),
    path("sensitive/holders/", Holders.as_view(), name="sensitive_holders"),
    path("sensitive/holders/<str:username>/", OneHolder.as_view(), name="sensitive_holder"),
]
