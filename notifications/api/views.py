"""Destinations. Their secrets can be set, and never read."""

from typing import Any

from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.api.forms import require_valid
from collectorweb.api.stops import Asking, stops_of
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import listed
from collectorweb.dependants import Use, uses_of
from collectorweb.roles import Role
from lines.runs.errors import Undeliverable
from notifications.forms import DEFAULT_TOPICS, FORMS
from notifications.models import Channel, Destination, Topic
from notifications.sending import send_test

_SETTINGS = " ".join(f"{kind}: {', '.join(form.own_names())}." for kind, form in FORMS.items())


class DestinationUseSerializer(serializers.Serializer[Use]):
    name = serializers.CharField()
    url = serializers.CharField()
    how = serializers.CharField()


class DestinationSerializer(serializers.Serializer[Destination]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.CharField()
    service = serializers.CharField()
    settings = serializers.DictField(help_text="Those that are no secret.")
    topics = serializers.ListField(child=serializers.ChoiceField(Topic.values))
    lines = serializers.SerializerMethodField(help_text="The lines whose topics it hears of, or null for all.")
    open_to_targets = serializers.BooleanField(help_text="Whether a line's notification target may use it.")
    used_by = DestinationUseSerializer(many=True)

    def get_lines(self, destination: Destination) -> list[str] | None:
        return None if destination.all_lines else [line.pk for line in destination.lines.all()]


class DestinationChange(Input):
    kind = serializers.ChoiceField(Channel.values, required=False)
    settings = serializers.DictField(required=False, help_text=f"With the secrets. {_SETTINGS}")
    topics = serializers.ListField(child=serializers.ChoiceField(Topic.values), required=False)
    lines = serializers.ListField(
        child=serializers.CharField(), required=False, allow_null=True, allow_empty=False, help_text="Null for all."
    )
    open_to_targets = serializers.BooleanField(required=False)

    def validate_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        for name, value in settings.items():
            items = value if name == "recipients" and isinstance(value, list) else None
            if not (all(isinstance(item, str) for item in items) if items else isinstance(value, str | int | None)):
                raise ValidationError({name: "This must be text or a number. Only recipients may be a list of texts."})
        return settings


class NewDestination(DestinationChange):
    name = serializers.CharField()
    kind = serializers.ChoiceField(Channel.values)


class DestinationTestSerializer(serializers.Serializer[Any]):
    accepted = serializers.BooleanField()
    detail = serializers.CharField()


class _AskingFirst(Asking):
    ask_first = serializers.BooleanField(default=True, help_text="With false, whatever would stop is stopped unasked.")


class Destinations(Endpoint):
    @operation("list_destinations", Role.ADMIN, query=Paging, returns=DestinationSerializer(many=True))
    def get(self) -> Response:
        """List the destinations of notifications, without their secrets"""
        return self.page(_with_uses(*Destination.objects.prefetch_related("lines")), DestinationSerializer)

    @operation("create_destination", Role.ADMIN, body=NewDestination, returns={201: DestinationSerializer})
    def post(self) -> Response:
        """Add a destination"""
        return Response(_shown(_save(None, {"topics": DEFAULT_TOPICS, "open_to_targets": True} | self.body)), 201)


class OneDestination(Endpoint):
    @operation("get_destination", Role.ADMIN, returns=DestinationSerializer)
    def get(self, pk: int) -> Response:
        """Get a destination, and who uses it"""
        return Response(_shown(_find(pk)))

    @operation(
        "change_destination", Role.ADMIN, query=_AskingFirst, body=DestinationChange, returns=DestinationSerializer
    )
    def patch(self, pk: int) -> Response:
        """Change a destination

        What is left out stays as it is, also within `settings`.
        """
        with stops_of(self.query):
            destination = _find(pk)
            hears_of_none = not destination.all_lines and not destination.lines.exists()
            _save(destination, dict(_shown(destination)) | {"settings": {}} | self.body)
            if hears_of_none and "lines" not in self.body:  # The form takes no lines for all.
                destination.all_lines = False
                destination.save()
        return Response(_shown(destination))

    @operation("delete_destination", Role.ADMIN, query=_AskingFirst, returns={204: None})
    def delete(self, pk: int) -> Response:
        """Delete a destination"""
        with stops_of(self.query):
            _find(pk).delete()
        return Response(status=204)


class DestinationTest(Endpoint):
    @operation("test_destination", Role.ADMIN, returns=DestinationTestSerializer)
    def post(self, pk: int) -> Response:
        """Send a test message"""
        try:
            return Response({"accepted": True, "detail": send_test(_find(pk), self.user.username)})
        except Undeliverable as error:
            return Response({"accepted": False, "detail": str(error)})


def _find(pk: int) -> Destination:
    if destination := Destination.objects.filter(pk=pk).first():
        return destination
    raise Http404(f"There is no destination {pk}.")


def _with_uses(*destinations: Destination) -> tuple[Destination, ...]:
    used = uses_of(Kind.DESTINATION)
    for destination in destinations:
        vars(destination)["used_by"] = used[destination.name]
    return destinations


def _shown(destination: Destination) -> dict[str, Any]:
    return DestinationSerializer(*_with_uses(destination)).data


def _save(destination: Destination | None, given: dict[str, Any]) -> Destination:
    form_type, settings = FORMS[given["kind"]], given.get("settings", {})
    names = form_type.own_names()
    if unknown := [name for name in settings if name not in names]:
        raise ValidationError({"settings": {unknown[0]: f"This name is not known. Known here: {listed(names)}."}})
    defaults = {name: form_type.base_fields[name].initial for name in names}
    stored = destination.settings if destination and destination.kind == form_type.kind else {}
    form = form_type(given | defaults | stored | settings, destination)
    require_valid(form, {name: ("settings", name) for name in names})
    saved: Destination = form.save()
    return saved
