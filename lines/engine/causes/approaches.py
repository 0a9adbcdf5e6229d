"""The ways from each place in a line to its comparisons, and the steps on them that have a part in the key.

In `hr → only_staff → login → compare`, where the update `login` makes the key of `given` and `family`, the approach
from `only_staff` has the maker `login`, and needs those two attributes. The one from `login` has no maker.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from lines.engine.checks import ATTRIBUTE_KINDS, CODE_KINDS, expression_of
from lines.engine.component import THE_SILO, ComparedKey, Filter, Source
from lines.engine.graph import Link
from lines.engine.step import Plan, Step

_MOST_APPROACHES = 64


@dataclass(frozen=True)
class Approach:
    goal: Step
    """The step that compares."""
    key: ComparedKey = field(compare=False)
    makers: tuple[Step, ...] = ()
    """The steps on the way whose work the key depends on, in their order."""
    needs: frozenset[str] | None = frozenset()
    """The attributes that the key follows from, or None for any."""
    blind: bool = False
    """Its makers are not known."""

    @property
    def is_direct(self) -> bool:
        return not (self.makers or self.blind)

    def depends_on(self, step: Step) -> bool:
        assert isinstance(step.component, Source | Filter)
        changed = step.component.attributes_set(step)
        return changed is None or bool(changed if self.needs is None else changed & self.needs)

    def through(self, step: Step) -> "Approach":
        """The same from one step earlier."""
        if self.blind or not self.depends_on(step):
            return self
        used = _attributes_used(step)
        needs = None if used is None or self.needs is None else self.needs | used
        return replace(self, makers=(step, *self.makers), needs=needs)


class Approaches:
    """All are by the path of a step. A line that is run for each record takes the place of its last run."""

    def __init__(self) -> None:
        self.keys: dict[str, ComparedKey] = {}
        """Of the steps that compare."""
        self.entering: dict[str, list[Approach]] = {}
        self.leaving: dict[str, list[Approach]] = {}
        self.unmatched: dict[str, list[Approach]] = {}
        """Of a join's secondary records."""
        self.links: dict[str, dict[Approach, list[Link]]] = {}
        """The transitions that leave a step, by the approaches that begin with them."""
        self.returning: dict[str, list[Approach]] = {}
        """From the ending point of a called line. They need no transition."""

    def survey(self, plan: Plan, after_the_end: Iterable[Approach] = ()) -> None:
        graph = plan.graph
        for members in reversed(graph.flows.values()):
            for name in reversed(members):
                step, links = plan.steps[name], defaultdict(list)
                for link in graph.leaving[name]:
                    ahead = self.unmatched if link.secondary else self.entering
                    for approach in ahead.get(plan.line.prefix + link.transition.to, ()):
                        links[approach].append(link)
                main = [each for each, some in links.items() if not all(link.carries_unmatched for link in some)]
                self.links[step.path] = links
                self.returning[step.path] = list(after_the_end) if name == plan.line.definition.end else []
                self.leaving[step.path] = _distinct([*main, *self.returning[step.path]])
                self.unmatched[step.path] = [
                    each for each, some in links.items() if any(link.carries_unmatched for link in some)
                ]
                self.entering[step.path] = _distinct(self._entering(step))

    def _entering(self, step: Step) -> Iterator[Approach]:
        component, onward = step.component, self.leaving[step.path]
        if isinstance(component, Filter) and (key := component.compared_key(step)):
            self.keys[step.path] = key
            yield Approach(step, key, needs=frozenset(key.parts.values()))
        if not hasattr(step, "called"):
            yield from onward if isinstance(component, Source) else (each.through(step) for each in onward)
        elif isinstance(component, Source):
            self.survey(step.called, [each.through(step) for each in onward])
        elif step.called.line.definition.takes_input:
            self.survey(step.called, onward)
            yield from self.leaving[step.called.line.prefix + step.called.line.definition.start]
        else:
            # A record that does not come takes a whole run of the line away from the loads that it adds to.
            yield from onward
            yield from (Approach(goal, key, blind=True) for goal, key in comparisons(step.called) if key.is_load)


def comparisons(plan: Plan) -> Iterator[tuple[Step, ComparedKey]]:
    """Those of the starting source's flow first, upstream first. A called line's follow those of its caller."""
    steps = [plan.steps[name] for members in reversed(plan.graph.flows.values()) for name in members]
    for step in steps:
        if isinstance(step.component, Filter) and (key := step.component.compared_key(step)):
            yield step, key
    for step in steps:
        if hasattr(step, "called"):
            yield from comparisons(step.called)


def sources(plan: Plan) -> Iterator[Step]:
    """The steps that bring records in from outside, in a line and in those that it calls."""
    for step in plan.steps.values():
        if hasattr(step, "called"):
            yield from sources(step.called)
        elif isinstance(step.component, Source) and not step.component.takes_input:
            yield step


def _distinct(approaches: Iterable[Approach]) -> list[Approach]:
    """Each fork that meets again may double them, so past a limit only their goals are kept."""
    found = list(dict.fromkeys(approaches))
    if len(found) <= _MOST_APPROACHES:
        return found
    return list(dict.fromkeys(Approach(each.goal, each.key, blind=True) for each in found))


def _attributes_used(step: Step) -> frozenset[str] | None:
    names: set[str] = set()
    for setting in step.component.settings():
        if setting.kind in ATTRIBUTE_KINDS:
            names.add(setting.text)
        elif setting.kind in CODE_KINDS:
            reach = step.line.script.reach(expression_of(setting))
            if reach.any_attribute:
                return None
            names |= reach.attributes | ({THE_SILO} if "siloName" in reach.variables else set())
    return frozenset(names)
