"""Follows the flows of a line and of those that it calls, from the marks to all that is made of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from collectorweb.sensitive.names import all_folded, folded, is_among, spellings
from lines.sensitive.flows import ANY, LineFlows
from lines.sensitive.hidden import is_within

Part = tuple[str, str, LineFlows]
"""A revision of the line or of one that it calls: the start of its components' paths, its text, and its flows."""


class Spread:
    """Follows the flows from the marks until nothing more is hidden."""

    def __init__(self, parts: list[Part], marks: frozenset[str], revealing: Iterable[str] = ()) -> None:
        self._parts = parts
        self.hidden = set(marks)
        self.revealing = set(revealing)
        known = None
        while known != (known := (len(self.hidden), len(self.revealing))):
            for prefix, _, flows in parts:
                self._follow(prefix, flows)

    def _follow(self, prefix: str, flows: LineFlows) -> None:
        for flow in flows.flows:
            if self._any_hidden(flow.reads):
                self.hidden |= all_folded(flow.writes)
                self.revealing |= {prefix + component for component in flow.reveals}
        for call in flows.calls:
            if any(path.startswith(f"{prefix}{call}/") for path in self.revealing):
                self.revealing |= {prefix + component for component in flows.after.get(call, ())}
        for component, written in flows.writes.items():
            if is_within(prefix + component, self.revealing):
                self.hidden |= all_folded(written)
        for component, path in flows.load_paths.items():
            if is_within(prefix + component, self.revealing):
                self.revealing.add(path)

    def testing(self) -> Iterator[str]:
        for prefix, _, flows in self._parts:
            yield from (prefix + component for component, reads in flows.tests.items() if self._any_hidden(reads))

    def plain_events(self) -> Iterator[tuple[str, str]]:
        tests: dict[tuple[str, str], set[str]] = defaultdict(set)
        for prefix, _, flows in self._parts:
            for (component, event), reads in flows.event_tests.items():
                tests[prefix + component, event] |= reads
        yield from (place for place, reads in tests.items() if not self._any_hidden(reads))

    def in_loads(self, marks: frozenset[str]) -> Iterator[tuple[str, str]]:
        for _, _, flows in self._parts:
            for (path, name), attributes in flows.loaded.items():
                if self._any_hidden(attributes) or is_among(name, marks) or path in self.revealing:
                    yield path, folded(name)

    def _any_hidden(self, names: Iterable[str]) -> bool:
        return any(name == ANY or not spellings(name).isdisjoint(self.hidden) for name in names)
