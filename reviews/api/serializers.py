"""What the API gives of campaigns and their rounds."""

from typing import Any

from rest_framework import serializers

from reviews.models import Campaign, Choice, Mail, Round


def _texts(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


def _text(help_text: str = "", **options: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, help_text=help_text or None, **options)


class ReviewRoundSerializer(serializers.Serializer[Round]):
    number = serializers.IntegerField()
    state = serializers.ChoiceField(Round.State.values)
    error = _text("Why it could not start.")
    started_at = serializers.DateTimeField()
    started_by = serializers.CharField(allow_null=True, help_text="Null if it started by itself.")
    due_on = serializers.DateField()
    last_day = serializers.DateField(help_text="After it, the round closes by itself.")
    escalated_at = serializers.DateTimeField(allow_null=True)
    closed_at = serializers.DateTimeField(allow_null=True)
    items = serializers.IntegerField()
    questions = serializers.IntegerField()
    warnings = _texts("Why the loads that it rests on may have been out of date.")


class CampaignStateSerializer(serializers.Serializer[Campaign]):
    id = serializers.CharField()
    name = serializers.CharField()
    owner = serializers.CharField()
    team = serializers.CharField(allow_null=True)
    paused = _text("Why nothing happens by itself, if so.")
    next_start_on = serializers.DateField(allow_null=True)
    latest_round = ReviewRoundSerializer(allow_null=True, help_text="Null for a draft.")


class ReviewCountsSerializer(serializers.Serializer[Any]):
    questions = serializers.IntegerField()
    answered = serializers.IntegerField(help_text="Questions of which every item is decided.")
    items = serializers.IntegerField()
    kept = serializers.IntegerField()
    revoked = serializers.IntegerField()
    undecided = serializers.IntegerField()


class ReviewProgressSerializer(serializers.Serializer[Any]):
    round = ReviewRoundSerializer()
    total = ReviewCountsSerializer()
    nobody = ReviewCountsSerializer(help_text="What has no reviewer.")


class ReviewMailSerializer(serializers.Serializer[Mail]):
    kind = serializers.ChoiceField(Mail.Kind.values)
    status = serializers.ChoiceField(Mail.Status.values)
    sent_at = serializers.DateTimeField(allow_null=True)
    error = _text()


class RoundReviewerSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(source="reviewer.number")
    name = serializers.CharField(source="reviewer.name")
    address = _text("Where their mail goes.", source="reviewer.address")
    user = serializers.CharField(source="reviewer.user", allow_null=True)
    has_left = serializers.BooleanField(source="reviewer.has_left")
    counts = ReviewCountsSerializer()
    mail = ReviewMailSerializer(allow_null=True, help_text="The latest.")
    has_link = serializers.BooleanField(help_text="Whether they have a personal link that works.")
    opened_at = serializers.DateTimeField(allow_null=True)


class ReviewReasonSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    text = serializers.CharField()


class ReviewWaySerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    name = serializers.CharField()
    path = _texts("From this membership or right to the item's group or permission.")


class ReviewItemSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    question = serializers.IntegerField()
    person = _text("Empty if the account is no person's own.")
    organisation = _text()
    login = _text()
    silo = _text("That of the account.", source="system")
    kind = serializers.CharField(help_text="`group` or `permission`.")
    name = _text()
    application = _text()
    reasons = ReviewReasonSerializer(many=True)
    ways = ReviewWaySerializer(many=True, help_text="To revoke it, all of them must go.")
    also = _texts("What else the account then loses.")
    choice = serializers.ChoiceField(Choice.values)
    together = serializers.BooleanField(help_text="Whether it was decided with a group.")
    comment = _text()
    decided_by = _text()
    decided_at = serializers.DateTimeField(allow_null=True)


class ReviewQuestionSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField()
    sentence = serializers.CharField()
    is_group = serializers.BooleanField()
    reasons = ReviewReasonSerializer(many=True)
    items = serializers.IntegerField(source="size")
    kept = serializers.IntegerField()
    revoked = serializers.IntegerField()


class RevocationSerializer(serializers.Serializer[Any]):
    item = ReviewItemSerializer()
    finding = serializers.IntegerField(source="finding.pk", allow_null=True)
    gone_on = serializers.DateField(allow_null=True, help_text="Null unless a load has shown that it is gone.")
    outcome = serializers.CharField(source="words")


class ReviewLoadSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    mail = _text()
    items = serializers.IntegerField()
    questions = serializers.IntegerField()
    is_fallback = serializers.BooleanField()


class ReviewDetourSerializer(serializers.Serializer[Any]):
    why = serializers.CharField()
    items = serializers.IntegerField()

    def to_representation(self, instance: tuple[str, int]) -> dict[str, Any]:
        return dict(zip(self.fields, instance, strict=True))


class CampaignPreviewSerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField()
    questions = serializers.IntegerField()
    reviewers = ReviewLoadSerializer(source="loads", many=True)
    nobody = serializers.IntegerField(help_text="The items that would have no reviewer.")
    nobody_why = ReviewDetourSerializer(many=True)
    nobody_sample = ReviewItemSerializer(many=True)
    fallback_why = ReviewDetourSerializer(many=True)
    warnings = _texts("Such as stale loads.")


class ReviewCandidateSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(help_text="Send it as `to`.")
    name = serializers.CharField()
    detail = _text()


class ReassignedSerializer(serializers.Serializer[Any]):
    to = serializers.IntegerField(source="to.number", help_text="The number of the reviewer who has them now.")
    items = serializers.IntegerField()
    own = serializers.IntegerField(help_text="So many stayed, as nobody reviews their own access.")
