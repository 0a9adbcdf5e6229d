"""Checks read every silo, so what they say and count may be of any team. A narrowed sight reads it without that."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import models

from collectorweb import sight
from collectorweb.bounding.sights import hidden_silos
from lines.models import Line

SomeField = TypeVar("SomeField", bound="models.Field[Any, Any]")

NAMELESS = "[of another team]"
_FAILURES = re.compile(r"(Its query failed\.|The check failed on the loads that last showed it\.).+", re.DOTALL)
"""The error that follows may quote any record."""


def narrowed_by(narrow: Callable[[Any], Any], field: SomeField) -> SomeField:
    """Under a narrowed sight, queries give the field's whole values through `narrow`. Never save such a value back."""
    own = field.get_db_converters

    def convert(value: Any, expression: Any, connection: Any) -> Any:
        # A query for one key of a JSON field comes here too, with only that key's value.
        return value if value is None or isinstance(expression, models.Transform) else narrow(value)

    def converters(connection: Any) -> list[Any]:
        return own(connection) if sight.current().teams is None else [*own(connection), convert]

    vars(field)["get_db_converters"] = converters
    return field


def without_names(text: str) -> str:
    """Those of other teams' lines and silos."""
    if hidden_silos():
        text = _FAILURES.sub(r"\1", text)
    names = text and _hidden_names()
    return names.sub(NAMELESS, text) if names else text


def count_in_sight(count: int) -> int | None:
    return None if hidden_silos() else count


def runs_in_sight(runs: list[int]) -> list[int]:
    return [] if hidden_silos() else runs


def rules_in_sight(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    return [row for row in rows if row["silo"] not in hidden_silos()]


def event_values_in_sight(values: dict[str, Any]) -> dict[str, Any]:
    """A finding that is in sight now may once have named another silo."""
    hidden = hidden_silos()
    access = filter(None, (values.get("facts") or {}).get("access") or [])
    if any(held.get(name) in hidden for held in access for name in ("account_silo", "silo", "through_silo")):
        values |= {"facts": {}, "sentence": "At that time it also concerned a silo of another team."}
    if values.get("identity_silo") in hidden:
        values |= {"facts": {}, "sentence": "At that time it concerned a person of another team's silo."}
        values |= {"identity_silo": "", "identity": ""}
    if values.get("owner_identity_silo") in hidden:
        values |= {"owner_identity_silo": "", "owner_identity": "", "owner_name": NAMELESS}
    if values.get("not_checked"):
        values["not_checked"] = without_names(values["not_checked"])
    return values


def _hidden_names() -> re.Pattern[str] | None:
    present = sight.current()
    if "names" not in present.remembered and present.teams is not None:
        lines = Line._base_manager.exclude(Line.seen_by(present.teams)).values_list("id", "name")
        names = sorted(filter(None, {*hidden_silos(), *(name for both in lines for name in both)}), key=len)
        either = "|".join(map(re.escape, reversed(names)))
        present.remembered["names"] = re.compile(rf"(?<![\w-])(?:{either})(?![\w-])") if names else None
    return present.remembered.get("names")
