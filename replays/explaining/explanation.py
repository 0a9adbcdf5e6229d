"""What is told of one key in one run. The command, the page and the API all show this."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

Values = dict[str, str | list[str]]
"""Attributes as text."""


class _Told(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class Outcome(StrEnum):
    REACHED = "reached"
    DROPPED = "dropped"
    KEY_CHANGED = "key_changed"
    NOT_IN_INPUT = "not_in_input"
    UNKNOWN = "unknown"


class ChangedValue(_Told):
    attribute: str
    before: str | list[str]
    after: str | list[str]


class TriedCondition(_Told):
    code: str
    values: Values
    """The attributes, variables and events that it can read."""
    result: bool


class TriedTransition(_Told):
    to: str
    carries: str
    condition: TriedCondition | None = None
    taken: bool = False


class Candidate(_Told):
    position: str
    values: Values
    """Those that the join uses."""
    taken: bool


class JoinLookup(_Told):
    secondary: str
    by: Values
    """The record's side of the join's keys."""
    count: int
    """How many secondary records have that key."""
    candidates: list[Candidate]
    """The first of those, with the ones that were taken ahead."""


class RaisedEvent(_Told):
    name: str
    message: str = ""


class Passage(_Told):
    """A record's way through one component."""

    number: int
    after: int | None
    """The number of the passage that it comes from. Several share one where the record was copied."""
    component: str
    name: str
    type: str
    changes: list[ChangedValue] = []
    conditions: list[TriedCondition] = []
    lookup: JoinLookup | None = None
    events: list[RaisedEvent] = []
    verdict: str = ""
    """What a data filter made of it: new, changed, unchanged, deleted, disputed, repeat, overruled or keyless."""
    remark: str = ""
    transitions: list[TriedTransition] = []
    ending: str = ""
    """Why the path ends here, if it does."""
    dropped: bool = False
    """It ends here though there was a way on."""

    @property
    def branches_off(self) -> bool:
        return self.after not in (None, self.number - 1)

    @property
    def choices(self) -> list[TriedTransition]:
        """Its transitions, unless there is only one and every record takes that."""
        plain = len(self.transitions) == 1 and self.transitions[0].taken and not self.transitions[0].condition
        return [] if plain and self.transitions[0].carries == "all" else self.transitions


class RecordPath(_Told):
    position: str
    """Such as `hr.csv, line 3`. It is empty for a record that no source read."""
    values: Values
    """As the first of its passages had it."""
    passages: list[Passage]
    """Depth first."""


class ReportEntry(_Told):
    change_set: int
    row: int
    kind: str
    cause: str = ""
    """For a deleted record, as the report gives it."""


class Explanation(_Told):
    comparison: str
    """The path of the comparison whose key this is."""
    key: dict[str, str]
    outcome: Outcome
    """`not_in_input` is certain. Where it cannot be told whether the input had the key, it is `unknown`."""
    component: str = ""
    """The one that dropped the record, changed its key, or keeps the outcome from being known."""
    summary: str
    records: list[RecordPath] = []
    """All that had the key or a part in it: duplicates, the members of its group, and its deleted record."""
    reported: list[ReportEntry] = []
    """Where the run's change report has it."""
    notes: list[str] = []

    @property
    def found(self) -> bool:
        return self.outcome in (Outcome.REACHED, Outcome.DROPPED, Outcome.KEY_CHANGED)


class SourceRecords(_Told):
    """The part of the input that made one record."""

    by_source: dict[str, list[Values]]
    """By a source's path: its records as they were read, before its attributes, query and sort."""
    columns: dict[str, list[str]]
    complete: bool
