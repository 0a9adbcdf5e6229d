"""The parts of a join's settings."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import pyarrow as pa
from pydantic import Field

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import (
    AttributeName,
    ComponentId,
    Expression,
    Filled,
    FunctionName,
    NewAttributeName,
)
from lines.engine.component import Filter
from lines.engine.conversion import Converted, Notation, convert
from lines.engine.errors import Problem
from lines.engine.schema import Schema, Type
from lines.engine.step import Step

MAX_EXTRA_MATCHES = 10_000_000

_MAX_OFFSET_DAYS = 36_500


class Copied(Declaration, title="Attribute"):
    origin: Annotated[AttributeName, Filled] = Field(alias="from", title="From")
    """The attribute of the secondary record."""
    to: NewAttributeName = ""
    """Its name in the main record, if that is another."""

    @property
    def name(self) -> str:
        return self.to or self.origin


class Key(Declaration, title="Key"):
    main: Annotated[AttributeName, Filled]
    """The attribute of the main record."""
    secondary: Annotated[AttributeName, Filled]
    """The attribute of the secondary record."""
    match: Literal["exact", "ignore_case", "dn"] = "exact"
    """Compare exactly, in any letter case, or as distinguished names."""

    def problems(self, main: Schema, secondary: Schema, *path: str | int) -> Iterator[Problem]:
        yield from main.lacks(self.main, *path, "main")
        yield from secondary.lacks(self.secondary, *path, "secondary")
        left, right = main[self.main].type, secondary[self.secondary].type
        if left is not right and self.main in main and self.secondary in secondary:
            message = f'"{self.main}" is a {left} and "{self.secondary}" is a {right}, so they would never match.'
            yield Problem(f"{message} Give them one type.", (*path, "secondary"))
        elif self.match != "exact" and left is not Type.STRING:
            message = f'Only Strings are matched in this way, and "{self.main}" is a {left}. Match it exactly.'
            yield Problem(message, (*path, "match"))


class Window(Declaration, title="Date window"):
    """A candidate is inside when start ≤ as-of < end, after the offsets. An empty end is open."""

    type: Literal["standard", "recent", "relevant", "next_placement"] = "standard"
    """`standard` keeps those inside, and an empty start is open too. The others ignore empty starts. `recent` keeps
    those inside, else the last to have ended. `relevant` keeps those inside, else the next to start, else the last to
    have ended. `next_placement` keeps, of those inside, the first to have started."""
    start: AttributeName = ""
    """The secondary record's Date at which its window opens."""
    end: AttributeName = ""
    """The secondary record's Date at which its window closes."""
    start_offset_days: float = Field(0, ge=-_MAX_OFFSET_DAYS, le=_MAX_OFFSET_DAYS)
    """Days to add to the start."""
    end_offset_days: float = Field(0, ge=-_MAX_OFFSET_DAYS, le=_MAX_OFFSET_DAYS)
    """Days to add to the end. Use 1 where the end is the last day inside."""
    local: bool = False
    """Compare wall-clock times in the line's zone, so that a day with a clock change counts as one day."""

    def problems(self, secondary: Schema, step: Step) -> Iterator[Problem]:
        if not self.start and (self.type != "standard" or not self.end):
            yield Problem("This window needs a start.", ("window", "start"))
        for setting, name in (("start", self.start), ("end", self.end)):
            if name and name not in secondary:
                yield from secondary.lacks(name, "window", setting)
            elif name and (secondary[name].type is not Type.DATE or secondary[name].multivalued):
                message = f'"{name}" is {secondary[name].shape}. Declare it as a single Date in its source.'
                yield Problem(message, ("window", setting))


class Priority(Declaration, title="Priority"):
    attribute: Annotated[AttributeName, Filled]
    """The attribute of the secondary record that ranks it. Empty values rank last."""
    values: list[str] = []
    """Its values, the best first. Without them, the lowest value is the best."""
    exclude_others: bool = False
    """A candidate with none of those values is no match."""
    descending: bool = False
    """Reverse the order."""

    def ranked_values(self, secondary: Schema, step: Step) -> Converted:
        single = replace(secondary[self.attribute], multivalued=False)
        return convert(pa.array(self.values, pa.string()), single, Notation(step.line.zone))

    def problems(self, secondary: Schema, step: Step) -> Iterator[Problem]:
        yield from secondary.lacks(self.attribute, "priority", "attribute")
        for index, reason in self.ranked_values(secondary, step).errors.items():
            yield Problem(reason, ("priority", "values", index))
        if self.exclude_others and not self.values:
            message = "With no values listed, this would exclude every candidate. List some, or turn this off."
            yield Problem(message, ("priority", "exclude_others"))


class DistinguishedName(Declaration, title="Distinguished name"):
    attribute: Annotated[NewAttributeName, Filled]
    """The attribute that receives it."""
    template: Annotated[str, Filled]
    """Such as `CN=[name],OU=People`. Each name in brackets is filled from the match, and escaped as in RFC 4514."""

    def parts(self) -> list[str]:
        """Text and attribute names by turns, starting and ending with text."""
        return re.split(r"\[([^\[\]]+)\]", self.template)

    def problems(self, secondary: Schema, step: Step) -> Iterator[Problem]:
        for name in self.parts()[1::2]:
            yield from secondary.lacks(name, "dn", "template")


class JoinSettings(Filter):
    type: Literal["join"]
    secondary: Annotated[ComponentId, Filled]
    """The component whose transition brings the secondary records."""
    conditions: list[Expression] = []
    """A record for which one of these is false passes unjoined, with no event."""
    attributes: list[Copied] = []
    """What to copy from the match. With no match, the old values stay."""
    dn: DistinguishedName | None = Field(None, title="Distinguished name")
    """A distinguished name to build from the match."""
    cache: bool = True
    """Read the secondary source once and match by keys. Without it, the source runs for each record, and its query
    chooses the candidates by `param.x`."""
    keys: list[Key] = []
    """The pairs of attributes that must all match. Empty keys never match, and a list matches on any value."""
    limit: int | None = Field(None, ge=1)
    """The run fails if a record has more candidates than this."""
    max_extra_matches: int = Field(MAX_EXTRA_MATCHES, ge=0, le=10**15, title="Most extra matches")
    """The run fails once keys that repeat on both sides have made more matches than this, and names the worst key. It
    counts where every match is used: with `each`, `collect` or a function."""
    window: Window | None = None
    """Keeps the candidates whose dates fit the run's as-of time."""
    priority: Priority | None = None
    """Keeps the best-ranked candidates."""
    select_function: FunctionName = ""
    """A function `(base, candidates)` of the line's script that returns one of the candidates, or null."""
    on_none: Literal["keep", "drop", "fail"] = Field("keep", title="With no match")
    """Pass the record on as it is, drop it, or fail the run."""
    none_event: str = Field("", title="Event for no match")
    """An event to raise on a record with no match."""
    on_many: Literal["first", "last", "each", "collect", "fail"] = Field("first", title="With several matches")
    """Take the first or the last in source order, make a record for each, collect them into lists, or fail the run."""
    many_event: str = Field("", title="Event for several matches")
    """An event to raise on a record with several matches."""

    tabs: ClassVar = {
        "Source": ["secondary", "conditions"],
        "Cache": ["cache", "keys", "limit", "max_extra_matches"],
        "Attributes": ["attributes", "dn"],
        "Window": ["window"],
        "Selection": ["priority", "select_function"],
        "Policy": ["on_none", "none_event", "on_many", "many_event"],
    }

    @property
    def uses_every_match(self) -> bool:
        return bool(self.select_function) or self.on_many in ("each", "collect")
