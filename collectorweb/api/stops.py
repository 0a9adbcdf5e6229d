"""What a call would stop. Callers from before there was a question go on unasked, and are told afterwards."""

from contextlib import AbstractContextManager
from typing import Any

from rest_framework import serializers

from collectorweb.api.endpoint import Input
from collectorweb.dependants import Dependant, asking_first, noting_stops


class Asking(Input):
    ask_first = serializers.BooleanField(
        default=False, help_text="Change nothing, and answer 409 `would_stop`, if a line or schedule would stop."
    )
    confirm = serializers.CharField(
        default="", allow_blank=True, max_length=64, help_text="That answer's `confirmation`, to go on all the same."
    )


def stops_of(query: dict[str, Any]) -> AbstractContextManager[list[Dependant]]:
    """Surrounds the change of an operation whose query is `Asking`."""
    return asking_first(query["confirm"]) if query["ask_first"] or query["confirm"] else noting_stops()
