"""What is hidden in one line: the marked attributes, and all that the line makes of them.

Every revision counts, since a run shows the values that earlier ones stored. Nothing is stored for this, so a mark
covers old runs at once, and removing it uncovers them.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import Count, Max

from collectorweb import registry, sight
from collectorweb.declarations.wording import listed
from collectorweb.sensitive.names import Withheld, all_folded, folded, hidden_marks, is_among, spellings
from collectorweb.sensitive.remembering import once_a_request
from lines.components.document import definition_of
from lines.engine.errors import InvalidLine
from lines.models import Move, Revision, Run
from lines.sensitive.flows import ANY, LineFlows, flows_of

_MOST_NAMES_TOLD = 5


@dataclass(frozen=True)
class Hiding:
    """It is false if the line has nothing that is hidden. `hides` answers for the marked names even then."""

    marks: frozenset[str] = frozenset()
    """Their folded names."""
    folded_names: frozenset[str] = frozenset()
    """Those of the marks, and of what is made from them."""
    present: frozenset[str] = frozenset()
    """The hidden attributes that the line has, as it spells them."""
    revealing: frozenset[str] = frozenset()
    """The paths at which the presence or order of a record tells of a hidden value. All is hidden there."""
    testing: frozenset[str] = frozenset()
    """The paths of the components that work with a hidden value."""
    plain_events: frozenset[tuple[str, str]] = frozenset()
    """Each path with an event that depends on no hidden value, though that component tests one."""
    in_loads: frozenset[tuple[str, str]] = frozenset()
    """Each load's path with a field or an extra attribute that is filled from a hidden attribute."""
    documents: tuple[str, ...] = field(default=(), compare=False)
    """The texts of the revisions, in which an event's name is found unless a script has put it together."""
    has_been_read: bool = True
    """Some run has opened a source, so it is known what the line has."""

    def __bool__(self) -> bool:
        return bool(self.present)

    def hides(self, name: str, path: str = "") -> bool:
        """`path` is that of the component or the comparison at which the record is seen."""
        if path in registry.load_paths:  # A load has names of its own.
            return (path, folded(name)) in self.in_loads or is_among(name, self.marks) or self.reveals(path)
        return is_among(name, self.folded_names) or self.reveals(path)

    def reveals(self, path: str) -> bool:
        return _is_within(path, self.revealing)

    def is_telling(self, path: str, event: str = "") -> bool:
        """Whether it says something of a hidden value that this component dropped a record, or raised this event."""
        return self.reveals(path) or (path in self.testing and (path, event) not in self.plain_events)

    def require_nothing_hidden(self, what: str) -> None:
        """`what` starts a sentence, such as "A replay"."""
        if self:
            raise Withheld(f"{what} is not open to you, as the line has {self.in_words}.")

    @property
    def in_words(self) -> str:
        names = sorted({folded(name): name for name in sorted(self.present, reverse=True)}.values())
        more = ["others"] if len(names) > _MOST_NAMES_TOLD else []
        return f"the sensitive attribute{'s' * (len(names) > 1)} {listed([*names[:_MOST_NAMES_TOLD], *more])}"

    @cached_property
    def digest(self) -> str:
        """Differs whenever something else is hidden."""
        parts = (
            self.marks,
            self.folded_names,
            self.present,
            self.revealing,
            self.testing,
            self.plain_events,
            self.in_loads,
        )
        return hashlib.sha256(json.dumps([sorted(part) for part in parts]).encode()).hexdigest()[:20]


NOTHING = Hiding()


def hiding_of(line_id: str, draft: Mapping[str, Any] | None = None) -> Hiding:
    """For the present sight. A `draft` counts as one more revision."""
    if not (marks := hidden_marks()):
        return NOTHING
    with sight.seeing(sight.EVERYTHING):
        return _hiding(line_id, marks, (json.dumps(draft, ensure_ascii=False),) if draft else ())


@once_a_request
def _hiding(line_id: str, marks: frozenset[str], drafts: tuple[str, ...]) -> Hiding:
    revisions = _state_of_revisions()
    reads_ledger = any(flows.reads_ledger for _, _, flows in _parts_of(line_id, drafts, revisions))
    from_ledger = _hidden_in_ledger(marks, revisions) if reads_ledger else frozenset()
    return _worked_out(line_id, marks, from_ledger, revisions, drafts, _names_read_by(line_id))


@once_a_request
def _state_of_revisions() -> object:
    """Differs whenever one has been added."""
    return tuple(Revision.objects.aggregate(Count("pk"), Max("created_at")).values())


@once_a_request
def _hidden_in_ledger(marks: frozenset[str], revisions: object) -> frozenset[str]:
    """A line may load what it has read from the ledger, so this goes on until no name is new."""
    moves = Move.objects.filter(path__in=registry.load_paths).order_by()
    names = {line: _names_read_by(line) for line in moves.values_list("commit__line", flat=True).distinct()}
    hidden: frozenset[str] = frozenset()
    while True:
        found = set[str]()
        for line, read in names.items():
            reads_ledger = any(flows.reads_ledger for _, _, flows in _parts_of(line, (), revisions))
            own = _worked_out(line, marks, hidden if reads_ledger else frozenset(), revisions, (), read)
            found |= {name for _, name in own.in_loads}
        if found <= hidden:
            return hidden
        hidden |= found


@once_a_request
def _names_read_by(line_id: str) -> frozenset[str] | None:
    """The attributes and columns that the sources of the line's runs had. None if no run has opened one."""
    runs = Run.objects.filter(line=line_id).aggregate(Count("pk"), Count("started_at"), Max("finished_at"))
    return _names_in_runs(line_id, *runs.values())


@lru_cache(maxsize=1_000)
def _names_in_runs(line_id: str, *what_it_depends_on: int | datetime | None) -> frozenset[str] | None:
    of_runs = Run.objects.filter(line=line_id).order_by().values_list("schemas", flat=True).distinct()
    schemas = [schema for by_source in of_runs for schema in by_source.values()]
    names = (name for each in schemas for name in (*each["headings"], *(item["name"] for item in each["attributes"])))
    return frozenset(names) if schemas else None


Part = tuple[str, str, LineFlows]
"""A revision of the line or of one that it calls: the start of its components' paths, its text, and its flows."""


@lru_cache(maxsize=1_000)
def _parts_of(line_id: str, drafts: tuple[str, ...], revisions: object) -> list[Part]:
    parts: list[Part] = []
    pending, seen = [("", line_id, (line_id,))], set()
    while pending:
        prefix, line, callers = pending.pop()
        texts = Revision.objects.filter(line=line).order_by().values_list("text", flat=True).distinct()
        for text in [*texts, *(() if prefix else drafts)]:
            parts.append((prefix, text, flows := flows_in(text)))
            for component, called in flows.calls.items():
                place = f"{prefix}{component}/", called
                if called not in callers and place not in seen:
                    seen.add(place)
                    pending.append((*place, (*callers, called)))
    return parts


@lru_cache(maxsize=2_000)
def flows_in(text: str) -> LineFlows:
    document = json.loads(text)
    try:
        return flows_of(definition_of(document))
    except InvalidLine:
        return LineFlows.of_unreadable(document)


@lru_cache(maxsize=1_000)
def _worked_out(
    line_id: str,
    marks: frozenset[str],
    from_ledger: frozenset[str],
    revisions: object,
    drafts: tuple[str, ...],
    read: frozenset[str] | None,
) -> Hiding:
    parts = _parts_of(line_id, drafts, revisions)
    names = {name for _, _, flows in parts for name in flows.names} | (read or set())
    names = {name for name in names if folded(name)}
    if not any(is_among(name, marks | from_ledger) for name in names):
        return Hiding(marks, marks | from_ledger, has_been_read=read is not None)
    spread = _Spread(parts, marks | from_ledger)
    return Hiding(
        marks,
        frozenset(spread.hidden),
        frozenset(name for name in names if is_among(name, spread.hidden)),
        frozenset(spread.revealing),
        frozenset(spread.testing()),
        frozenset(spread.plain_events()),
        frozenset(spread.in_loads(marks)),
        tuple(text for _, text, _ in parts),
    )


class _Spread:
    """Follows the flows from the marks until nothing more is hidden."""

    def __init__(self, parts: list[Part], marks: frozenset[str]) -> None:
        self._parts = parts
        self.hidden = set(marks)
        self.revealing: set[str] = set()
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
            if _is_within(prefix + component, self.revealing):
                self.hidden |= all_folded(written)
        for component, path in flows.load_paths.items():
            if _is_within(prefix + component, self.revealing):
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


def _is_within(path: str, paths: frozenset[str] | set[str]) -> bool:
    """Whether it is one of these, or lies in a line that one of them calls."""
    levels = path.split("/")
    return bool(paths) and any("/".join(levels[:count]) in paths for count in range(1, len(levels) + 1))
