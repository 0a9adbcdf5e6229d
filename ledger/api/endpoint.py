"""What the ledger's operations share: the day, and the warnings that go with every answer."""

import json
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input
from ledger.listing import Listing, warnings_of
from ledger.reading import Ledger
from ledger.trust import Doubt

_MOST_IN_A_HEADER = 5


def _within_years(day: date) -> None:
    if not 1970 <= day.year < 9999:
        raise serializers.ValidationError("Give a day from the years 1970 to 9998.")


def day_field(help_text: str, required: bool = True) -> serializers.DateField:
    return serializers.DateField(required=required, validators=[_within_years], help_text=help_text)


class OnADay(Input):
    as_of = day_field("The ledger at the end of this day. The default is now.", required=False)


class LedgerEndpoint(Endpoint):
    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.at(self.query.get("as_of"))

    def answer(
        self, rows: Listing, serializer: type[serializers.Serializer[Any]], days: Sequence[Ledger] = (), **more: Any
    ) -> Response:
        response = self.page(rows, serializer, **more)
        response.data["warnings"] = [warning.message for warning in warnings_of(rows, *days or [self.ledger])]
        return response

    def with_warnings(self, response: Response, warnings: Sequence[Doubt]) -> Response:
        """For an answer that has no room for them: any name in a record may be an attribute's."""
        if warnings:
            response["Ledger-Warnings"] = json.dumps([item.message[:300] for item in warnings[:_MOST_IN_A_HEADER]])
        return response
