"""The ledger's rows as the API gives them."""

from functools import cache
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ledger.concepts import Concept
from ledger.queries.changes import CHANGES

WARNINGS = "Why the answer may be out of date or short, such as a stale, held or failed load."


class ReferenceSerializer(serializers.Serializer[Any]):
    concept = serializers.CharField(allow_blank=True)
    silo = serializers.CharField(allow_blank=True)
    id = serializers.CharField()
    name = serializers.CharField()
    found = serializers.BooleanField(help_text="False if the key leads to no record, or to several.")


class OriginSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    line = serializers.CharField()
    run = serializers.IntegerField()
    change_set = serializers.IntegerField()
    first_load = serializers.BooleanField(help_text="It was there when the line first loaded, so it may be older.")
    approved_by = serializers.CharField(allow_null=True)
    signed_off_by = serializers.CharField(allow_null=True)
    signed_off_at = serializers.DateTimeField(allow_null=True)


class RowSerializer(serializers.Serializer[Any]):
    """A silo and named fields. An empty one is null, and one that holds a key is a `Reference`."""

    silo = serializers.CharField()

    def to_representation(self, instance: Any) -> Any:
        return instance


class SiloSerializer(serializers.Serializer[Any]):
    silo = serializers.CharField()
    line = serializers.CharField()
    scope = serializers.CharField(allow_null=True)
    loaded_at = serializers.DateTimeField(help_text="The time of the oldest of these loads.")
    counts = serializers.SerializerMethodField(help_text="For each concept that the line loads.")

    def get_counts(self, row: dict[str, Any]) -> dict[str, int]:
        return {concept.value: row[concept.plural] for concept in Concept if row[concept.plural] is not None}


class LinkSerializer(serializers.Serializer[Any]):
    type = serializers.CharField(allow_null=True, help_text="personal, service, shared or exempt. Null: nobody's.")
    owner = ReferenceSerializer(allow_null=True, help_text="Its person, or the one who answers for it.")
    owner_has_left = serializers.BooleanField(allow_null=True)
    linked_by = serializers.CharField(allow_null=True, help_text="load, rule or decision.")
    how = serializers.CharField(allow_null=True, help_text="The same in words, with the rule.")
    author = serializers.CharField(allow_null=True, help_text="Who saved the rule, or decided.")
    linked_at = serializers.DateTimeField(allow_null=True)
    reason = serializers.CharField(allow_null=True)
    question = serializers.CharField(allow_null=True, help_text="Why the account is in the queue.")


class HolderSerializer(LinkSerializer):
    account = ReferenceSerializer()
    disabled = serializers.BooleanField(allow_null=True)
    identity = ReferenceSerializer(allow_null=True)
    path = ReferenceSerializer(many=True, help_text="A shortest way from the account, through groups.")
    ways = serializers.IntegerField()
    since = OriginSerializer(allow_null=True, help_text="The run that brought the newest link of the path.")


class AccessSerializer(serializers.Serializer[Any]):
    holds = ReferenceSerializer()
    holder = ReferenceSerializer()
    path = ReferenceSerializer(many=True, help_text="A shortest way from the holder, through groups.")
    since = OriginSerializer(allow_null=True, help_text="The run that brought the newest link of the path.")


@extend_schema_field({"type": ["string", "boolean", "object", "array", "null"]})
class _FieldValue(serializers.JSONField):
    pass


class HistoryEntrySerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    record = ReferenceSerializer()
    change = serializers.ChoiceField(["added", "removed", "changed", "linked", "unlinked", "gained", "lost"])
    field = serializers.CharField(allow_null=True)
    before = _FieldValue()
    after = _FieldValue()
    path = ReferenceSerializer(many=True, allow_null=True)
    cause = serializers.CharField()
    line = serializers.CharField(allow_blank=True, help_text="Empty if a rule or a decision was the cause.")
    source = OriginSerializer(allow_null=True)  # type: ignore[assignment]


class _Page(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    warnings = serializers.ListField(child=serializers.CharField(), help_text=WARNINGS)


@cache
def page_of(row: type[serializers.Serializer[Any]]) -> type[_Page]:
    return type(
        f"Paginated{row.__name__.removesuffix('Serializer')}ListSerializer", (_Page,), {"results": row(many=True)}
    )


class HoldersSerializer(_Page):
    results = HolderSerializer(many=True)
    unknown = serializers.IntegerField(help_text="How many references that might have added holders lead nowhere.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="For `all`, and each value of `only`.")


class HistorySerializer(_Page):
    results = HistoryEntrySerializer(many=True)
    earlier = serializers.IntegerField(
        allow_null=True, help_text="If the history stops short, give this as `up_to` for the part before it."
    )


class CheckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()
    count = serializers.IntegerField(allow_null=True, help_text="Null if it is not checked.")
    not_checked = serializers.CharField(allow_null=True, help_text="Which of its inputs has never been loaded.")


class MatchSerializer(serializers.Serializer[Any]):
    record = ReferenceSerializer(source="name", help_text="An identity that the ledger no longer has is not `found`.")
    belongs_to = ReferenceSerializer(allow_null=True, help_text="Its identity, organisation or application.")


class AccessChangeSerializer(serializers.Serializer[Any]):
    change = serializers.ChoiceField(CHANGES)
    account = ReferenceSerializer()
    identity = ReferenceSerializer(allow_null=True)
    held = ReferenceSerializer(allow_null=True, help_text="The group or permission that was gained or lost.")
    through = ReferenceSerializer(allow_null=True, help_text="A group of the account's own, unless it was direct.")
    owner = ReferenceSerializer(allow_null=True, help_text="If it was `reassigned`: the later owner.")
    owner_before = ReferenceSerializer(allow_null=True)
    type = serializers.CharField(allow_null=True, help_text="If it was `reassigned`: personal, service or shared.")
    linked_by = serializers.CharField(allow_null=True, help_text="How the later link was made, in words.")


class AccessChangesSerializer(_Page):
    results = AccessChangeSerializer(many=True)
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="For each kind of change.")
