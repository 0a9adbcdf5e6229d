"""The shape of a line: which records can go where, and in what order components are flushed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from collectorweb.declarations.wording import did_you_mean
from lines.engine.definition import Carries, LineDefinition, Transition
from lines.engine.errors import InvalidLine, Problem


@dataclass(frozen=True, eq=False)
class Link:
    """A transition in its line."""

    index: int
    """Its place among all the line's transitions."""
    transition: Transition
    secondary: bool

    @property
    def carries_unmatched(self) -> bool:
        return self.transition.carries is Carries.UNMATCHED


class Graph:
    """Splits a line into flows: one from the starting source, and one from each source that a join looks up."""

    def __init__(self, line: LineDefinition) -> None:
        self.line = line
        if problems := [*_reference_problems(line), *_secondary_problems(line)] or list(_cycle_problems(line)):
            raise InvalidLine(problems)
        self.leaving: dict[str, list[Link]] = defaultdict(list)
        self.entering: dict[str, list[Link]] = defaultdict(list)
        self.secondaries: dict[str, Link] = {}
        for index, transition in enumerate(line.transitions):
            target = line.by_id[transition.to]
            secondary = target.secondary_input() == transition.origin
            link = Link(index, transition, secondary and transition.to not in self.secondaries)
            self.leaving[transition.origin].append(link)
            if link.secondary:
                self.secondaries[transition.to] = link
            else:
                self.entering[transition.to].append(link)
        self.flows: dict[str, list[str]] = {}
        """For each source that runs, its components, upstream first. A flow comes after those that it looks up."""
        self.source_of: dict[str, str] = {}
        self._add_flow(line.start, ())
        for name, links in self.entering.items():
            self.entering[name] = [link for link in links if link.transition.origin in self.source_of]
        if line.end and self.source_of.get(line.end) != line.start:
            message = f'No record of the starting source reaches "{line.end}". Connect it, or end the line elsewhere.'
            raise InvalidLine([Problem(message, ("end",))])

    def warnings(self) -> Iterator[Problem]:
        for component in self.line.components:
            if component.id not in self.source_of:
                message = "It never runs: no transition leads here from the starting source, and no join reads it."
                yield Problem(f"{message} Connect it, or remove it.", component=component.id, warning=True)

    def downstream(self, start: str) -> list[str]:
        """`start` and all that its records can reach: upstream first, and otherwise in transition order."""
        order: dict[str, None] = {}

        def visit(component: str) -> None:
            if component not in order:
                for link in reversed(self.leaving[component]):
                    if not link.secondary:
                        visit(link.transition.to)
                order[component] = None

        visit(start)
        return list(reversed(order))

    def _add_flow(self, source: str, waiting: tuple[str, ...]) -> None:
        members = self.downstream(source)
        for member in members:
            if self.source_of.setdefault(member, source) != source:
                message = f'Records of both "{self.source_of[member]}" and "{source}" enter it. Sources meet in a join.'
                raise InvalidLine([Problem(f"{message} Put one in, or remove a transition.", component=member)])
        for member in members:
            if member in self.secondaries and (other := self._source_behind(member)) not in self.flows:
                if other in (*waiting, source):
                    message = f'Its main and secondary records both depend on "{other}". Add a second source instead.'
                    raise InvalidLine([Problem(message, ("secondary",), member)])
                self._add_flow(other, (*waiting, source))
        self.flows[source] = members

    def _source_behind(self, join: str) -> str:
        origin = self.secondaries[join].transition.origin
        sources = (component.id for component in self.line.components if component.family == "source")
        source = next((source for source in sources if origin in self.downstream(source)), None)
        if source is None:
            raise InvalidLine([Problem(f'No source leads to "{origin}". Connect one to it.', ("secondary",), join)])
        return source


def _reference_problems(line: LineDefinition) -> Iterator[Problem]:
    def unknown(name: str, *path: str | int) -> Iterator[Problem]:
        if name not in line.by_id:
            yield Problem(f'There is no component "{name}".{did_you_mean(name, line.by_id)}', path)

    for name, count in Counter(component.id for component in line.components).items():
        if count > 1:
            yield Problem(f"{count} components have this id. Give each its own.", component=name)
    yield from unknown(line.start, "start")
    if line.start in line.by_id and line.by_id[line.start].family != "source":
        yield Problem(f'"{line.start}" is not a source, and a line starts at one. Choose a source.', ("start",))
    if line.end:
        yield from unknown(line.end, "end")
    for index, transition in enumerate(line.transitions):
        yield from unknown(transition.origin, "transitions", index, "from")
        yield from unknown(transition.to, "transitions", index, "to")
        if transition.to in line.by_id and line.by_id[transition.to].family == "source":
            message = f'"{transition.to}" is a source, so nothing can enter it. Lead this elsewhere, or remove it.'
            yield Problem(message, ("transitions", index, "to"))
        origin = line.by_id.get(transition.origin)
        if origin and transition.carries not in origin.can_carry():
            able = "join" if transition.carries is Carries.UNMATCHED else "data filter"
            message = f'"{origin.id}" is not a {able}, so it cannot tell which records are {transition.carries}.'
            yield Problem(f"{message} Let it carry all.", ("transitions", index, "carries"))


def _secondary_problems(line: LineDefinition) -> Iterator[Problem]:
    """A misspelt secondary would otherwise look like two sources that meet."""
    entering = Counter(transition.to for transition in line.transitions)
    for component in line.components:
        name = component.secondary_input()
        if name and name not in line.by_id and entering[component.id] > 1:
            message = f'There is no component "{name}".{did_you_mean(name, line.by_id)}'
            yield Problem(message, ("secondary",), component.id)


def _cycle_problems(line: LineDefinition) -> Iterator[Problem]:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for transition in line.transitions:
        sorter.add(transition.to, transition.origin)
    try:
        sorter.prepare()
    except CycleError as error:
        yield Problem(f"They form a cycle: {' → '.join(error.args[1])}. Remove one of them.", ("transitions",))
