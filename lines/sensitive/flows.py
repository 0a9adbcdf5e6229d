"""How values move between the attributes of a line, read from its document.

Names count for the whole line, wherever they stand in it. So this may find a flow that no record takes, and misses none
that a setting makes. It goes by the kinds of the settings, and so covers a plug-in's types as far as they declare them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from collectorweb import registry
from collectorweb.declarations.base import Setting
from collectorweb.declarations.fields import Kind
from lines.engine.checks import expression_of
from lines.engine.declaration import Component
from lines.engine.definition import LineDefinition, Transition
from lines.engine.javascript.analysis import analyse_script
from lines.sensitive import scripts

ANY = "\0"
"""Stands for the attributes that code reaches without naming them."""
PLANS = "\2"
"""Stands, like the path of a load, for the plans that the line makes."""
_MEMORY = "\1"
"""Stands for all that a script keeps from one call to the next."""
_NAMING = (Kind.ATTRIBUTE, Kind.LIST_ATTRIBUTE)
_CODE = (Kind.MACRO, Kind.EXPRESSION, Kind.FUNCTION, Kind.HOOK)
_CHOOSING = {"sort", "criterion", "variables", "winner_by"}
"""The settings by which a component chooses, orders or gathers its records."""
_MATCHING = {"keys", "conditions", "window", "priority", "select_function"}
"""The settings by which a join finds its match."""
_READERS_OF_THE_LEDGER = ("ledger_source", "ledger_query", "finding_source")
_OWN_MODULES = ("lines.", "ledger.", "plans.", "findings.", "notifications.")


@dataclass(frozen=True)
class Flow:
    """If any of `reads` is hidden, so are the attributes `writes`, and all at the components `reveals`."""

    reads: frozenset[str]
    writes: frozenset[str] = frozenset()
    reveals: frozenset[str] = frozenset()
    """Components at which the mere presence or order of a record tells of what was read."""


@dataclass
class LineFlows:
    flows: list[Flow] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    """Every attribute that the document names."""
    tests: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By component: the attributes that it works with, and does not just store."""
    event_tests: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """By component and event, where a setting names the event: the attributes on which it depends."""
    writes: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By component: the attributes that it sets."""
    loaded: dict[tuple[str, str], set[str]] = field(default_factory=lambda: defaultdict(set))
    """By a load's path and one of its fields: the attributes that fill it."""
    load_paths: dict[str, str] = field(default_factory=dict)
    """By component, for those that fill a load or make `PLANS`."""
    calls: dict[str, str] = field(default_factory=dict)
    """By component: the line that it calls."""
    connections: dict[str, str] = field(default_factory=dict)
    """By source, for those that read a connection's table: its identifier in lower case."""
    after: dict[str, frozenset[str]] = field(default_factory=dict)
    """By component: itself, and all that its records can reach."""
    reads_ledger: bool = False
    queries_unnamed: bool = False
    """A query on the ledger may take attributes that neither it nor its result names."""
    finding_sources: set[str] = field(default_factory=set)
    """The components that read the findings which were handed to the line."""
    finding_queries: set[str] = field(default_factory=set)
    """Those that may read any finding."""

    @classmethod
    def of_unreadable(cls, document: Mapping[str, Any]) -> "LineFlows":
        """For a draft that is incomplete, or a revision whose plug-in is gone. Anything may flow anywhere in it."""
        texts = set(_texts_in(document))
        components = {str(item.get("id")): item for item in document.get("components", ())}
        found = cls([Flow(frozenset({ANY}), reveals=frozenset({*components, *registry.load_paths, PLANS}))])
        found.names = texts | {word for text in texts for word in re.findall(r"\w+", text)}
        found.calls = {name: str(item["line"]) for name, item in components.items() if item.get("line")}
        found.reads_ledger = any(item.get("type") in _READERS_OF_THE_LEDGER for item in components.values())
        return found


def flows_of(definition: LineDefinition) -> LineFlows:
    return _Reader(definition).found


class _Reader:
    def __init__(self, definition: LineDefinition) -> None:
        self._definition = definition
        self._script = analyse_script(definition.script)
        self._changed_by_script = scripts.attributes_it_may_change(definition.script)
        self._leaving: dict[str, list[Transition]] = defaultdict(list)
        for transition in definition.transitions:
            self._leaving[transition.origin].append(transition)
        settings = [setting for setting in definition.settings() if setting.kind in _CODE]
        self._stateful = self._script.stateful(filter(None, map(_code_of, settings)))
        self.found = LineFlows(after={item.id: self._reached_from(item.id) for item in definition.components})
        for component in definition.components:
            self._read_component(component)
        for component in definition.components:
            self._read_branches(component)
        self.found.names |= {name for flow in self.found.flows for name in flow.reads | flow.writes}

    def _read_component(self, component: Component) -> None:
        settings = list(component.settings())
        if call := component.call():
            self.found.calls[component.id] = call.line
        if component.uses_tables and component.family == "source":
            named = (each.text.lower() for each in settings if each.kind is Kind.CONNECTION)
            self.found.connections[component.id] = next(named, "")
        if component.load_path():
            self._read_load(component, settings)
        self.found.reads_ledger |= component.type in _READERS_OF_THE_LEDGER
        if component.type == "finding_source":
            self.found.finding_sources.add(component.id)
        if any(each.kind is Kind.VIEW_QUERY and re.search(r"(?i)\bfindings\b", each.text) for each in settings):
            self.found.finding_queries.add(component.id)
        items: dict[tuple[str | int, ...], list[Setting]] = defaultdict(list)
        for setting in settings:
            items[setting.path[:2] if len(setting.path) > 2 else setting.path].append(setting)
            if setting.kind in (Kind.QUERY, Kind.VIEW_QUERY):
                self._read_sql(component, setting.text)
        for path, item in items.items():
            self._read_item(component, str(path[0]), item)
        if component.takes_secondary:
            self._read_join(component, settings)
        if not type(component).__module__.startswith(_OWN_MODULES):  # A plug-in may make anything of what it names.
            self._add(component, self.found.tests[component.id], self.found.writes[component.id])

    def _read_item(self, component: Component, setting_name: str, item: list[Setting]) -> None:
        """One setting, or one entry of a list, such as an action or a rule."""
        named = {each.text for each in item if each.kind in _NAMING}
        by_code = {name for each in item for name in self._read_code(component, each)}
        reads = named | by_code | {each.text for each in item if each.path[-1] == "column" and not named}
        writes = {each.text for each in item if each.kind is Kind.NEW_ATTRIBUTE}
        if setting_name == "actions" and not component.makes_plans:
            writes = writes or _changed_by_action(item)
        elif setting_name == "dn" and component.takes_secondary:
            reads |= {name for each in item for name in re.findall(r"\[([^\[\]]+)\]", each.text)}
        self.found.names |= reads | writes
        if component.makes_plans:
            self._read_wishes(component, item)
        else:
            self._add(component, reads, writes)
        if setting_name in _CHOOSING:
            self._add(component, reads, reveals=self.found.after[component.id])
        only_stores = component.keeps_base or component.load_path() or component.family == "source"
        if not only_stores and setting_name not in ("columns", "aggregate"):
            self.found.tests[component.id] |= reads
        for event in (each.text for each in item if each.path[-1] == "event" and len(each.path) > 1):
            self.found.event_tests[component.id, event] |= reads

    def _read_code(self, component: Component, setting: Setting) -> set[str]:
        """Notes what the code changes, and gives what it reads."""
        if setting.kind not in _CODE:
            return set()
        if (code := _code_of(setting)) is None:
            return {ANY}
        reach, after = self._script.reach(code), self.found.after[component.id]
        memory = {_MEMORY} if code in self._stateful else set()
        reads = set(reach.attributes) | memory | ({ANY} if reach.any_attribute else set())
        changed = reach.attributes & (self._changed_by_script | scripts.attributes_it_may_change(f"({code}\n)"))
        self._add(component, reads, changed | memory | {addition.name for addition in reach.additions})
        is_function = setting.kind is Kind.FUNCTION and len(setting.path) == 1 and not component.takes_secondary
        changes_unnamed = reach.any_attribute and (is_function or scripts.changes_attributes(f"({code}\n)"))
        if changes_unnamed or (is_function and scripts.may_turn_records_away(self._definition.script, setting.text)):
            self._add(component, reads, reveals=after)
        return reads

    def _read_sql(self, component: Component, sql: str) -> None:
        from lines.sensitive.sql import use_of  # sqlglot takes long to import.

        use = use_of(sql)
        self.found.names |= use.names
        self.found.queries_unnamed |= use.reads_unnamed and component.type in _READERS_OF_THE_LEDGER
        for reads, name in use.aliases:
            self._add(component, reads, {name})
        deciding = use.deciding | ({ANY} if use.reads_unnamed else set())
        self._add(component, deciding, reveals=self.found.after[component.id])

    def _read_join(self, component: Component, settings: list[Setting]) -> None:
        """What is copied from a match tells what was matched."""
        matching = [setting for setting in settings if setting.path[0] in _MATCHING]
        reads = {setting.text for setting in matching if setting.kind in _NAMING}
        reads |= {name for setting in matching for name in self._read_code(component, setting)}
        copied: dict[object, str] = {
            setting.path[1]: setting.text for setting in settings if setting.path[0] == "attributes"
        }
        self._add(component, reads, {*copied.values(), *self.found.writes[component.id]})
        if any(setting.path[0] == "on_none" and setting.text == "drop" for setting in settings):
            self._add(component, reads, reveals=self.found.after[component.id])

    def _read_wishes(self, component: Component, item: list[Setting]) -> None:
        """A value goes to the system's attribute that its key names. Other settings decide what is done to whom."""
        self.found.load_paths[component.id] = PLANS
        for setting in item:
            reads = self._read_code(component, setting) | ({setting.text} if setting.kind in _NAMING else set())
            reads |= {str(setting.path[-1])} if setting.path[0] == "values" else set()
            if setting.path[0] == "actions" and setting.path[2:3] == ("values",):
                self._add(component, reads, {str(setting.path[-1])})
            else:
                self._add(component, reads, reveals={component.id})

    def _read_load(self, component: Component, settings: list[Setting]) -> None:
        path = self.found.load_paths[component.id] = component.load_path()
        self.found.loaded[path, "silo"].add("silo")
        for setting in settings:
            names = {"fields": str(setting.path[-1]), "extra": setting.text, "aliases": "also known as"}
            if name := names.get(str(setting.path[0])):
                self.found.loaded[path, name].add(setting.text)
                self.found.names.add(name)

    def _read_branches(self, component: Component) -> None:
        """Whoever is found behind a condition has met it, and what is set there tells the same."""
        leaving = self._leaving[component.id]
        for place, transition in enumerate(leaving):
            if not transition.condition:
                continue
            reads = self._read_code(component, Setting(("condition",), Kind.EXPRESSION, transition.condition))
            affected = leaving[place:] if component.follow_one_link else [transition]
            behind = frozenset[str]().union(*(self._reached_by(each) for each in affected))
            if component.follow_one_link and any(not each.condition for each in affected):
                behind -= frozenset.intersection(*map(self._reached_by, affected))  # Every record gets there.
            self._add(component, reads, reveals=behind)

    def _add(
        self, component: Component, reads: Iterable[str], writes: Iterable[str] = (), reveals: Iterable[str] = ()
    ) -> None:
        flow = Flow(frozenset(reads), frozenset(writes), frozenset(reveals))
        self.found.writes[component.id] |= flow.writes
        if flow.reads and (flow.writes or flow.reveals):
            self.found.flows.append(flow)

    def _reached_by(self, transition: Transition) -> frozenset[str]:
        return self.found.after.get(transition.to, frozenset())

    def _reached_from(self, start: str) -> frozenset[str]:
        reached, pending = {start}, [start]
        while pending:
            fresh = {transition.to for transition in self._leaving[pending.pop()]} - reached
            reached |= fresh
            pending += fresh
        return frozenset(reached)


def _changed_by_action(action: list[Setting]) -> set[str]:
    if any(each.path[-1] == "action" and each.text == "set_silo" for each in action):
        return {"silo"}
    return {each.text for each in action if {"attribute", "in_sync"} & set(each.path[2:3])}


def _code_of(setting: Setting) -> str | None:
    with suppress(ValueError):
        return expression_of(setting)
    return None


def _texts_in(value: object) -> Iterator[str]:
    """Those of a document's settings, apart from the words that are only for people."""
    if isinstance(value, Mapping):
        value = [item for name, item in value.items() if name not in ("description", "label", "notes")]
    if isinstance(value, list):
        yield from (text for item in value for text in _texts_in(item))
    elif isinstance(value, str):
        yield value
