from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import ComponentId, Expression, Filled, FunctionName
from lines.components.filters.join.joiner import Joiner
from lines.components.filters.join.settings import Copied, DistinguishedName, Key, Priority, Window
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step


class Join(Filter, title="Join"):
    """Looks each record up among the records of a secondary source, and copies attributes from the match.

    In order, it applies the conditions, the keys, the window, the priority or function, and the policies.
    """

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
        "Cache": ["cache", "keys", "limit"],
        "Attributes": ["attributes", "dn"],
        "Window": ["window"],
        "Selection": ["priority", "select_function"],
        "Policy": ["on_none", "none_event", "on_many", "many_event"],
    }

    def secondary_input(self) -> str:
        return self.secondary

    def schema_after(self, step: Step) -> Schema:
        secondary = step.secondary or Schema(open=True)
        arriving = [replace(secondary[item.origin], name=item.name, heading="") for item in self.attributes]
        arriving += [Attribute(self.dn.attribute)] if self.dn else []
        return step.incoming.put(*(self._fitted(step, attribute, len(arriving)) for attribute in arriving))

    def _fitted(self, step: Step, arriving: Attribute, count: int) -> Attribute:
        """An attribute that the main record has already keeps its type."""
        collected = self.on_many == "collect"
        tag = step.path if collected and count > 1 else arriving.aligned and f"{step.path}/{arriving.aligned}"
        if arriving.name not in step.incoming:
            return replace(arriving, multivalued=arriving.multivalued or collected, aligned=tag)
        known = step.incoming[arriving.name]
        return replace(known, multivalued=known.multivalued or arriving.multivalued or collected, aligned=tag)

    def problems(self, step: Step) -> Iterator[Problem]:
        if step.secondary is None:
            yield Problem(f'No transition leads here from "{self.secondary}". Draw one.', ("secondary",))
            return
        if self.cache and not self.keys:
            yield Problem("Add a pair of keys, or turn the cache off.", ("keys",))
        if self.keys and not self.cache:
            yield Problem("With no cache, the secondary source's query does the matching. Remove these.", ("keys",))
        if self.priority and self.select_function:
            yield Problem("Choose by a priority or by a function, not by both.", ("select_function",))
        for index, key in enumerate(self.keys):
            yield from key.problems(step.incoming, step.secondary, "keys", index)
        for index, item in enumerate(self.attributes):
            yield from step.secondary.lacks(item.origin, "attributes", index, "from")
            if item.name in (earlier.name for earlier in self.attributes[:index]):
                yield Problem(f'"{item.name}" is filled twice. Choose another name.', ("attributes", index, "to"))
        for part in (self.window, self.priority, self.dn):
            yield from part.problems(step.secondary, step) if part else ()

    def start(self, step: Step) -> Processor:
        return Joiner(self, step)
