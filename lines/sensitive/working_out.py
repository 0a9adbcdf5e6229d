"""Finds what a line hides from its revisions and from what its runs have read.

Each cache's key holds all that its answer depends on, so none is ever out of date.
"""

import json
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Count, Max
from django.utils.module_loading import import_string

from collectorweb import registry
from collectorweb.sensitive.names import folded, is_among
from collectorweb.sensitive.remembering import once_a_request
from connections.models import Connection
from lines.components.document import definition_of
from lines.engine.errors import InvalidLine
from lines.models import Move, Revision, Run
from lines.sensitive.flows import Flow, LineFlows, flows_of
from lines.sensitive.hidden import Hiding
from lines.sensitive.spread import Part, Spread

InLoads = frozenset[tuple[str, str]]
"""As `Hiding.in_loads`."""


class State(NamedTuple):
    revisions: tuple[object, ...]
    """Differs whenever one has been added."""
    transformations: tuple[tuple[str, frozenset[str], str], ...]
    """Each with its connection, the columns that it reads, and the one that it sets, unless it chooses rows."""


@once_a_request
def work_out(line_id: str, marks: frozenset[str], drafts: tuple[str, ...]) -> Hiding:
    state = _state()
    reads_ledger = any(flows.reads_ledger for _, _, flows in _parts_of(line_id, drafts, state))
    in_loads = _hidden_in_ledger(marks, state) if reads_ledger else frozenset()
    revealing = _behind_withheld_findings(line_id, _parts_of(line_id, drafts, state), marks, in_loads)
    return _worked_out(line_id, marks, _names_in(in_loads), state, drafts, names_read_by(line_id), revealing)


def _behind_withheld_findings(
    line_id: str, parts: list[Part], marks: frozenset[str], in_loads: InLoads
) -> frozenset[str]:
    """The paths that the findings of a check which may read a hidden value can reach."""
    if not in_loads or not any(flows.finding_sources or flows.finding_queries for _, _, flows in parts):
        return frozenset()
    fixing = import_string("findings.sensitive.lines_fixing_withheld_checks")(marks, in_loads)
    found = set()
    for prefix, _, flows in parts if fixing else ():
        readers = flows.finding_queries | (flows.finding_sources if line_id in fixing else set())
        found |= {prefix + component for reader in readers for component in flows.after[reader]}
    return frozenset(found)


def _names_in(in_loads: InLoads) -> frozenset[str]:
    return frozenset(name for _, name in in_loads)


@once_a_request
def _state() -> State:
    revisions = Revision.objects.aggregate(Count("pk"), Max("created_at"))
    transforming = Connection.objects.exclude(transformations=[]).order_by("pk").only("identifier", "transformations")
    steps = (
        (each.identifier.lower(), frozenset(step.inputs()), "" if step.type == "WhereValue" else step.column)
        for each in transforming
        for step in each.steps()
    )
    return State(tuple(revisions.values()), tuple(steps))


@once_a_request
def _hidden_in_ledger(marks: frozenset[str], state: State) -> InLoads:
    """A line may load what it has read from the ledger, so this goes on until no name is new."""
    moves = Move.objects.filter(path__in=registry.load_paths).order_by()
    names = {line: names_read_by(line) for line in moves.values_list("commit__line", flat=True).distinct()}
    hidden: InLoads = frozenset()
    while True:
        found = set[tuple[str, str]]()
        for line, read in names.items():
            reads_ledger = any(flows.reads_ledger for _, _, flows in _parts_of(line, (), state))
            own = _worked_out(line, marks, _names_in(hidden) if reads_ledger else frozenset(), state, (), read)
            found |= own.in_loads
        if found <= hidden:
            return hidden
        hidden |= found


@once_a_request
def names_read_by(line_id: str) -> frozenset[str] | None:
    """The attributes and columns that the sources of the line's runs had. None if no run has opened one."""
    runs = Run.objects.filter(line=line_id).aggregate(Count("pk"), Count("started_at"), Max("finished_at"))
    return _names_in_runs(line_id, *runs.values())


@lru_cache(maxsize=1_000)
def _names_in_runs(line_id: str, *what_it_depends_on: int | datetime | None) -> frozenset[str] | None:
    of_runs = Run.objects.filter(line=line_id).order_by().values_list("schemas", flat=True).distinct()
    schemas = [schema for by_source in of_runs for schema in by_source.values()]
    names = (name for each in schemas for name in (*each["headings"], *(item["name"] for item in each["attributes"])))
    return frozenset(names) if schemas else None


@lru_cache(maxsize=1_000)
def _parts_of(line_id: str, drafts: tuple[str, ...], state: State) -> list[Part]:
    parts: list[Part] = []
    pending: list[tuple[str, str, tuple[str, ...]]] = [("", line_id, (line_id,))]
    seen = set()
    while pending:
        prefix, line, callers = pending.pop()
        texts = Revision.objects.filter(line=line).order_by().values_list("text", flat=True).distinct()
        for text in [*texts, *(() if prefix else drafts)]:
            parts.append((prefix, text, flows := _with_transformations(flows_in(text), state)))
            for component, called in flows.calls.items():
                place = f"{prefix}{component}/", called
                if called not in callers and place not in seen:
                    seen.add(place)
                    pending.append((*place, (*callers, called)))
    return parts


def _with_transformations(flows: LineFlows, state: State) -> LineFlows:
    added = [
        Flow(reads, frozenset({column})) if column else Flow(reads, reveals=flows.after[source])
        for connection, reads, column in state.transformations
        for source, its_connection in flows.connections.items()
        if connection == its_connection
    ]
    names = flows.names.union(*(flow.reads | flow.writes for flow in added))
    return replace(flows, flows=[*flows.flows, *added], names=names) if added else flows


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
    state: State,
    drafts: tuple[str, ...],
    read: frozenset[str] | None,
    revealing: frozenset[str] = frozenset(),
) -> Hiding:
    parts = _parts_of(line_id, drafts, state)
    names = {name for _, _, flows in parts for name in flows.names} | (read or set())
    names = {name for name in names if folded(name)}
    names |= from_ledger if revealing or any(flows.queries_unnamed for _, _, flows in parts) else set()
    if not any(is_among(name, marks | from_ledger) for name in names):
        return Hiding(marks, marks | from_ledger, has_been_read=read is not None)
    spread = Spread(parts, marks | from_ledger, revealing)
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
