"""The sequencer and the filters, one record at a time, in the plainest Python. The engine must agree with it.

It runs no JavaScript: each macro, condition and function that a random line may use has a twin in `CODE`.
"""

import re
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

SCRIPT = """
var counter = 0, flushed = 0;
function isOdd() { return Number(dataset.id?.get()) % 2 === 1; }
function shout() { dataset.v = (dataset.v?.get() ?? "").toUpperCase(); }
function flag() { if (dataset.isEmpty("k")) dataset.addEvent("e"); }
function count() { dataset.v = "n" + ++counter; }
function everyThird() { return ++counter % 3 === 0; }
function summary() { dataset.id = "9" + flushed; dataset.k = "a"; return ++flushed % 3 !== 0; }
"""


@dataclass
class Record:
    values: dict
    number: int | None
    events: list = field(default_factory=list)
    damaged: bool = False

    def items(self, name):
        value = self.values.get(name) or []
        return value if isinstance(value, list) else [value]

    def first(self, name):
        return next(iter(self.items(name)), "")


def _next(state, name):
    state[name] += 1
    return state[name]


def _summary(record, state, _):
    record.values |= {"id": f"9{state['flushed']}", "k": "a"}
    return _next(state, "flushed") % 3 != 0


CODE = {
    "x": lambda record, *_: "x",
    "{dataset.k}": lambda record, *_: record.first("k"),
    "{dataset.v}-{dataset.k?.get()}": lambda record, *_: f"{record.first('v')}-{record.first('k')}",
    "{dataset.tags.get()}!": lambda record, *_: record.first("tags") + "!",
    "{dataset.v}@{config.siloName}": lambda record, *_: f"{record.first('v')}@{record.values['silo']}",
    "{everyThird()}": lambda record, state, _: str(_next(state, "counter") % 3 == 0).lower(),
    "dataset.k == 'a'": lambda record, *_: record.first("k") == "a",
    "!dataset.isEmpty('tags')": lambda record, *_: any(record.items("tags")),
    "dataset.hasEvent('e')": lambda record, *_: "e" in record.events,
    "dataset.eventCount() === 0": lambda record, *_: not record.events,
    "isOdd": lambda record, *_: int(record.first("id") or 0) % 2 == 1,
    "shout": lambda record, *_: record.values.update(v=record.first("v").upper()),
    "flag": lambda record, _, raise_event: None if record.first("k") else raise_event("e"),
    "count": lambda record, state, _: record.values.update(v=f"n{_next(state, 'counter')}"),
    "everyThird": lambda record, state, _: _next(state, "counter") % 3 == 0,
    "summary": _summary,
}


@dataclass
class World:
    """What a run reads, and what it leaves."""

    tables: dict
    lines: dict
    bases: dict
    events: Counter = field(default_factory=Counter)
    files: dict = field(default_factory=dict)


class Line:
    def __init__(self, world, document, sink, prefix=""):
        self.world, self.document, self.sink, self.prefix = world, document, sink, prefix
        self.state = Counter()
        self.memory = defaultdict(list)
        self.components = {component["id"]: component for component in document["components"]}
        self.ways = [
            way for way in document["transitions"] if self.components[way["to"]].get("secondary") != way["from"]
        ]
        self.idle = []
        self.called = {
            name: Line(world, world.lines[component["line"]], partial(self.leave, component), f"{prefix}{name}/")
            for name, component in self.components.items()
            if component["type"] == "line_call"
        }

    def run(self):
        start = self.components[self.document["start"]]
        for number, row in enumerate(self.world.tables[start["path"]], 2):
            self.leave(start, Record({**deepcopy(row), "silo": self.document["id"]}, number))
        self.flush()

    def leaving(self, name):
        return [way for way in self.ways if way["from"] == name]

    def leave(self, component, record, carries="all"):
        ways = [way for way in self.leaving(component["id"]) if way.get("carries", "all") == carries]
        true = [way for way in ways if self.allows(component, way, record)]
        if component["id"] == self.document.get("end") and carries == "all":
            self.sink(deepcopy(record))
        for way in true[:1] if component.get("follow_one_link") else true:
            self.enter(self.components[way["to"]], deepcopy(record))

    def allows(self, component, way, record):
        return "condition" not in way or self.call(component, way["condition"].removesuffix("()"), record)

    def enter(self, component, record):
        record.events = record.events if component.get("forward_events") else []
        for leaving in getattr(self, component["type"])(component, record):
            self.leave(component, leaving)

    def flush(self):
        for name in self.upstream_first(self.document["start"], [])[1:]:
            component = self.components[name]
            if all(any(way is idle for idle in self.idle) for way in self.ways if way["to"] == name):
                self.idle += self.leaving(name)
            elif finish := getattr(self, f"flush_{component['type']}", None):
                for record in finish(component) or ():
                    self.leave(component, record)

    def upstream_first(self, name, done):
        if name not in done:
            for way in reversed(self.leaving(name)):
                self.upstream_first(way["to"], done)
            done.insert(0, name)
        return done

    def call(self, component, code, record):
        return CODE[code](record, self.state, partial(self.raise_event, component, record))

    def raise_event(self, component, record, name, when=True):
        if name and when:
            record.events.append(name)
            self.world.events[name, self.prefix + component["id"], record.number] += 1

    def route(self, route, record):
        self.raise_event(route, record, route.get("event"))
        yield record

    def file_target(self, target, record):
        self.memory[target["id"]].append(deepcopy(record))
        yield record

    def flush_file_target(self, target):
        self.world.files[target["path"]] = self.memory[target["id"]]

    def update(self, update, record):
        for action in update.get("actions", ()):
            (self.on_list if action["action"] in LIST_ACTIONS else self.on_value)(update, action, record)
        if "function" in update:
            self.call(update, update["function"], record)
        yield record

    def on_value(self, update, action, record):
        values, kind, name = record.values, action["action"], action.get("attribute")
        self.raise_event(update, record, action.get("event"), when=(name in values) == (kind == "add"))
        if kind == "set_silo":
            values["silo"] = self.call(update, action["value"], record)
        elif kind in ("delete", "rename", "duplicate") and name in values:
            values[action.get("new_name")] = values[name] if kind == "duplicate" else values.pop(name)
            values.pop(None, None)
        elif kind == "to_date" and record.first(name):
            record.damaged = True  # No value of a random table is a date.
            self.raise_event(update, record, "conversion error")
        elif {
            "add": name not in values,
            "modify": True,
            "default": not record.first(name),
            "replace": record.first(name) == action.get("old_value"),
        }.get(kind):
            values[name] = self.call(update, action["value"], record)

    def on_list(self, update, action, record):
        kind, name = action["action"], action["attribute"]
        items = record.items(name)
        if kind == "clean":
            record.values[name] = list(dict.fromkeys(filter(None, items)))
        elif kind == "filter_values":
            keeps = action["mode"] == "keep"
            record.values[name] = [item for item in items if bool(re.search(action["pattern"], item)) == keeps]
        elif kind == "add_value":
            record.values[name] = items + list(filter(None, [self.call(update, action["value"], record)]))
        else:
            record.values[name] = [self.call(update, action["value"], Record({name: [i]}, None)) for i in items]

    def enumeration(self, enumeration, record):
        name = enumeration["enumerate"][0]["attribute"]
        for item in record.items(name) if any(record.items(name)) else [""]:
            copy = deepcopy(record)
            copy.values[name] = item
            yield copy

    def group(self, group, record):
        criterion, groups = self.call(group, group["criterion"], record), self.memory[group["id"]]
        candidates = groups[-1:] if group["sorted"] else groups
        if gathered := next((first for known, first in candidates if known == criterion), None):
            gathered.values["tags"] = gathered.items("tags") + record.items("tags")
            gathered.damaged |= record.damaged
            return
        self.raise_event(group, record, "unsorted input", when=criterion in dict(groups))
        groups.append((criterion, record))
        if group["sorted"] and len(groups) > 1:
            yield groups[-2][1]

    def flush_group(self, group):
        return [first for _, first in self.memory[group["id"]][-1 if group["sorted"] else 0 :]]

    def script(self, script, record):
        if self.call(script, script["on_write"], record) is not False:
            yield record

    def flush_script(self, script):
        number = 1
        while "on_flush" in script:
            record = Record({"silo": self.document["id"]}, number)
            if not self.call(script, script["on_flush"], record):
                break
            yield record
            number += 1

    def validation(self, rules, record):
        seen, broken = self.memory[rules["id"]], partial(self.raise_event, rules, record)
        seen.append(record.first("k"))
        if "multiplicity" in rules and len(seen) > rules["multiplicity"]["max"]:
            return
        for rule in rules.get("mandatory", ()):
            broken(rule["event"], when=not any(record.items(rule["attribute"])))
        for rule in rules.get("syntax", ()):
            broken("error", when=any(i and not re.search(rule["pattern"], i) for i in record.items(rule["attribute"])))
        for rule in rules.get("unique", ()):
            broken(rule["event"], when=seen[-1] and seen[-1] in seen[:-1])
        for rule in rules.get("conditions", ()):
            broken("error", when=not self.call(rules, rule["function"], record))
        yield record

    def flush_validation(self, rules):
        bounds, count = rules.get("multiplicity"), len(self.memory[rules["id"]])
        self.raise_event(rules, Record({}, None), "error", when=bounds and not bounds["min"] <= count <= bounds["max"])

    def join(self, join, record):
        if not all(self.call(join, condition.removesuffix("()"), record) for condition in join.get("conditions", ())):
            yield record
            return
        keys = set(record.items(join["keys"][0]["main"])) - {""}
        self.memory[join["id"]] += keys
        found = [row["name"] for row in self.world.tables["lookup.csv"] if row["k"] in keys]
        self.raise_event(join, record, join["none_event"], when=not found)
        self.raise_event(join, record, join["many_event"], when=len(found) > 1)
        if not found and join["on_none"] == "keep":
            yield record
        choices = {"first": found[:1], "last": found[-1:], "each": found, "collect": [found] if found else []}
        for value in choices[join["on_many"]]:
            copy = deepcopy(record)
            copy.values["name"] = value
            yield copy

    def flush_join(self, join):
        for number, row in enumerate(self.world.tables["lookup.csv"], 2):
            if row["k"] not in self.memory[join["id"]]:
                self.leave(join, Record({**deepcopy(row), "silo": self.document["id"]}, number), "unmatched")

    def line_call(self, call, record):
        called = self.called[call["id"]]
        start = called.components[called.document["start"]]
        if start["type"] == "input_source":
            called.leave(start, record)
        else:
            Line(self.world, called.document, lambda record: None, called.prefix).run()
            yield record

    def flush_line_call(self, call):
        called = self.called[call["id"]]
        if called.components[called.document["start"]]["type"] == "input_source":
            called.flush()

    def data_filter(self, diff, record):
        self.memory[diff["id"]].append(record)
        return ()

    def flush_data_filter(self, diff):
        records = self.memory[diff["id"]]
        if diff["stop_when_empty"] and not records:
            self.raise_event(diff, Record({}, None), "empty input")
        served = self.compare(diff, records) if records or not diff["stop_when_empty"] else []
        if diff["id"] == self.document.get("end"):
            for record in (record for kind, record in served if kind != "deleted"):
                self.sink(deepcopy(record))
        taken = set()
        for way in self.leaving(diff["id"]):
            crossed = False
            for index, (kind, record) in enumerate(served):
                carried = kind in way["carries"].split("_or_") or (way["carries"] == "all" and kind != "deleted")
                if carried and self.allows(diff, way, copy := deepcopy(record)) and index not in taken:
                    taken |= {index} if diff.get("follow_one_link") else set()
                    crossed = True
                    self.enter(self.components[way["to"]], copy)
            self.idle += [way] if diff["stop_when_empty"] and not crossed else []

    def compare(self, diff, records):
        """Each record with its kind, and then the deleted ones. It watches `v` alone."""
        name, path = diff["unique"][0], self.prefix + diff["id"]
        base, stored, served = self.world.bases.get(path, {}), {}, []
        said = defaultdict(list)
        for record in records:
            said[record.first(name)].append(record.first("v"))
        seen = set()
        for record in records:
            key, kind = record.first(name), "not compared"
            self.raise_event(diff, record, "duplicate key" if key else "missing key", when=key in seen or not key)
            if key and key not in seen:
                if record.damaged and not record.first("v") and base.get(key):
                    record.values["v"] = base[key]
                if len(set(said[key])) == 1:
                    stored[key] = record.first("v")
                    kind = "new" if key not in base else "unchanged" if base[key] == stored[key] else "changed"
                elif key in base:
                    stored[key] = base[key]
            seen.add(key)
            served.append((kind, record))
        self.world.bases[path] = stored
        gone = [{name: key, "silo": self.document["id"]} | ({"v": v} if v else {}) for key, v in sorted(base.items())]
        return served + [("deleted", Record(values, None)) for values in gone if values[name] not in seen]


LIST_ACTIONS = ("clean", "filter_values", "add_value", "replace_values")
