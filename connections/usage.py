"""What uses a connection. This app knows nothing of lines, so it asks."""

from collections import defaultdict
from dataclasses import dataclass
from typing import cast

from django.dispatch import Signal

uses_wanted = Signal()
"""Each receiver returns every `Use` that it knows of."""


@dataclass(frozen=True)
class Use:
    connection: str
    """The identifier, in any letter case."""
    name: str
    url: str
    how: str


def uses() -> dict[str, list[Use]]:
    """By each connection's identifier in lower case."""
    found: dict[str, list[Use]] = defaultdict(list)
    for _, answer in uses_wanted.send(None):
        for use in cast(list[Use], answer):
            found[use.connection.lower()].append(use)
    return found
