from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from lines.components.filters.join.joiner import Joiner
from lines.components.filters.join.settings import JoinSettings
from lines.engine.component import Processor
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step


class Join(JoinSettings, title="Join"):
    """Looks each record up among the records of a secondary source, and copies attributes from the match.

    In order, it applies the conditions, the keys, the window, the priority or function, and the policies. A
    transition with `carries: unmatched` takes the secondary records whose key no record had, after the last record.
    """

    icon: ClassVar = "intersect"
    takes_secondary: ClassVar = True
    gives_unmatched: ClassVar = True

    def secondary_input(self) -> str:
        return self.secondary

    def schema_after(self, step: Step) -> Schema:
        secondary = step.secondary or Schema(open=True)
        arriving = [replace(secondary[item.origin], name=item.name, heading="") for item in self.attributes]
        arriving += [Attribute(self.dn.attribute)] if self.dn else []
        return step.incoming.put(
            *(self._attribute_after_copy(step, attribute, len(arriving)) for attribute in arriving)
        )

    def _attribute_after_copy(self, step: Step, arriving: Attribute, count: int) -> Attribute:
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
        if step.carries_unmatched and not self.cache:
            message = "With no cache it never sees all the secondary records, so it cannot tell which are unmatched."
            yield Problem(f"{message} Turn the cache on.", ("cache",))
        if step.carries_unmatched and step.narrowed:
            message = f"It comes after {step.narrowed}, so secondary records that match the rest count as unmatched."
            yield Problem(f"{message} Move it before the data filter.", warning=True)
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

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset([*(item.name for item in self.attributes), *([self.dn.attribute] if self.dn else [])])

    def start(self, step: Step) -> Processor:
        return Joiner(self, step)
