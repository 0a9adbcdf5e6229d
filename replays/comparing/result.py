"""What a replay of one run found. It holds counts and names. The records are in tables beside it."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel


class Verdict(StrEnum):
    SAME = "same"
    DIFFERS = "differs"
    FAILS = "fails"
    """The draft would have failed."""
    UNKNOWN = "unknown"
    """Something that it needs was not kept."""


class Part(BaseModel):
    """One place at which the draft differs from the run."""

    kind: Literal["target", "wishes", "end", "base", "report", "events"]
    """The records that reach a target, what a target asks of its system, the records that leave the ending point,
    those that a comparison stores, the rows of its change report, or the events."""
    path: str = ""
    """The component's, with a comparison's scopes."""
    before: int = 0
    """How many records the run had here."""
    after: int = 0
    """How many the draft would have had."""
    gained: int = 0
    """Those that only the draft has."""
    missed: int = 0
    """Those that only the run had."""
    changed: int = 0
    """Those that both have, with other values."""
    changed_attributes: dict[str, int] = {}
    naming: list[str] = []
    """The attributes that tell whose record it is."""
    remarks: list[str] = []
    """Sentences on whatever else differs here."""
    table: str = ""
    """The name of the table with the gained, missed and changed records, if there are any."""

    @property
    def differs(self) -> bool:
        return bool(self.gained or self.missed or self.changed or self.remarks)


class Counts(BaseModel):
    """One comparison's new, changed, deleted and unchanged records. A side that did not make it has none."""

    path: str
    before: dict[str, int] | None
    after: dict[str, int] | None
    table: str = ""
    """The name of the table with the changes that the draft would have reported."""


class Result(BaseModel):
    run: int
    verdict: Verdict
    error: str = ""
    """Why the draft would have failed, or what was not kept."""
    run_failed: bool = False
    encrypted: bool = False
    """Its tables are, as the run's or the draft's would be."""
    parts: list[Part] = []
    comparisons: list[Counts] = []
    events_before: dict[str, int] = {}
    events_after: dict[str, int] = {}
    holds_before: list[str] = []
    """Why the brake held the run, or would have if it had not been dry or forced."""
    holds_after: list[str] = []
    caveats: list[str] = []
    """What the replay did not try."""

    def summary(self) -> dict[str, Any]:
        """For scripts: all but what only finds and shows its tables."""
        private: dict[str, Any] = {
            "parts": {"__all__": {"table", "naming"}},
            "comparisons": {"__all__": {"table"}},
            "encrypted": True,
        }
        return self.model_dump(mode="json", exclude=private)
