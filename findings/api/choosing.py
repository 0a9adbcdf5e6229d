"""The filters of a request, which are the same for a list and for an action."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from collectorweb.api.endpoint import Input, text_filter
from collectorweb.errors import Refused
from findings.models import Finding, Severity
from findings.reports.filters import AGES, SHOWN, Filter
from findings.saving import all_checks
from ledger.concepts import Concept


def row_number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)


def _exact(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, trim_whitespace=False, help_text=help_text)


class FindingFilterSerializer(Input):
    state = serializers.ChoiceField(list(SHOWN), default="open")
    check = _exact("The id of a check.")
    severity = serializers.ChoiceField(Severity.labels, required=False)
    silo = _exact("That of the record which the finding is about.")
    age = serializers.ChoiceField(
        list(AGES), required=False, help_text=" ".join(f"{name}: {age.label.lower()}." for name, age in AGES.items())
    )
    owner = _exact("The name of a user.")
    unowned = serializers.BooleanField(default=False, help_text="Only those that no user owns.")
    concept = serializers.ChoiceField(
        [concept.value for concept in Concept if not concept.is_link],
        required=False,
        help_text="With `record_silo` and `record_id`: only those that concern this record of the ledger.",
    )
    record_silo = _exact("See `concept`.")
    record_id = _exact("See `concept`.")
    like = row_number(required=False, help_text="Only those that fold into one sentence with this finding.")
    search = text_filter("Words of the sentence, the ids or the owner's name.")


def filter_of(given: Mapping[str, Any]) -> Filter:
    """A name that is not known is refused, since an empty list would look like an all-clear."""
    record = [given[name] for name in ("concept", "record_silo", "record_id") if name in given]
    if 0 < len(record) < 3:
        raise Refused("Give all of concept, record_silo and record_id, or none of them.", "invalid")
    if "check" in given and not all_checks().filter(pk=given["check"]).exists():
        raise Refused(f'There is no check "{given["check"]}".', "invalid")
    like = Finding.objects.filter(pk=given["like"]).first() if "like" in given else None
    if "like" in given and like is None:
        raise Refused(f"There is no finding {given['like']}.", "invalid")
    return Filter(
        **{name: given[name] for name in ("state", "check", "severity", "silo", "age", "search") if name in given},
        owner=user_named(given["owner"]) if "owner" in given else None,
        unowned=given["unowned"],
        record=(record[0], record[1], record[2]) if record else None,
        like=like,
    )


def user_named(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise Refused(f'There is no user "{name}".', "invalid")
