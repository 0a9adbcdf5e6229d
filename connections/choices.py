"""What a server offers for a setting, such as the tables of a database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choice:
    label: str
    value: str
    """The setting's text."""
    beside: Mapping[str, str] = field(default_factory=dict)
    """Values for neighbouring settings, which get them if they are empty."""


@dataclass(frozen=True)
class Choices:
    found: Sequence[Choice]
    whole: bool = True
    advice: str = ""
    """What to know before picking one."""
