"""Explanations and causes agree with the naive interpreter. Set `RANDOM_LINES` and `RANDOM_SEED` to look further."""

import os
from collections import Counter, defaultdict
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from lines.engine.causes.table import CauseTable
from lines.engine.context import BATCH_SIZE
from lines.reports.changes import ChangeTable
from replays.explaining import telling
from tests.lines.engine import naive, random_lines
from tests.lines.engine.test_batch_sizes import comparable, text_of
from tests.replays.explaining.support import Explainer

KEYS = {"id": ["1", "2", "90"], "k": ["a", "c", "x"]}


class Watched(naive.Line):
    """Notes all that happens to each row of the main table."""

    def run(self):
        start = self.components[self.document["start"]]
        for number, row in enumerate(self.world.tables[start["path"]], 2):
            record = naive.Record({**deepcopy(row), "silo": self.document["id"]}, number)
            record.origin = f"{start['path']}, line {number}"
            self.leave(start, record)
        self.flush()

    def enter(self, component, record):
        self.world.entered[getattr(record, "origin", "")].append(_visit(self.prefix + component["id"], record.values))
        super().enter(component, record)

    def allows(self, component, way, record):
        result = bool(super().allows(component, way, record))
        if "condition" in way:
            tried = self.prefix + component["id"], way["condition"], result
            self.world.tried[getattr(record, "origin", "")].append(tried)
        return result

    def compare(self, diff, records):
        served = super().compare(diff, records)
        if self.prefix + diff["id"] == "final":
            self.world.verdicts = [(kind, record.first(diff["unique"][0])) for kind, record in served]
        return served


def _visit(path, values):
    return path, repr(sorted(comparable([values])[0].items()))


def watched(document, called, rows, bases):
    world = naive.World({"in.csv": rows, "lookup.csv": random_lines.LOOKUP}, called, bases)
    world.entered, world.tried, world.verdicts = defaultdict(list), defaultdict(list), []
    with mock.patch.object(naive, "Line", Watched):
        Watched(world, document, lambda record: None).run()
    return world


def told(record):
    """The same two lists from a record's path, with its values rebuilt from what each passage changed."""
    entered, tried, values = [], [], {None: record.values}
    for passage in record.passages:
        before = values[passage.after]
        values[passage.number] = before | {change.attribute: change.after for change in passage.changes}
        parent = next((each for each in record.passages if each.number == passage.after), None)
        if parent and any(way.taken and way.to == passage.component for way in parent.transitions):
            entered.append(_visit(passage.component, before))
        conditions = (way.condition for way in passage.transitions if way.condition)
        tried += [(passage.component, condition.code, condition.result) for condition in conditions]
    return entered, tried


def with_a_comparison(document, name):
    """At the ending point, so that all of the line is on the way to it or beside that."""
    final = {"id": "final", "type": "data_filter", "unique": [name], "watched": ["v"], "hold": False}
    way = {"from": document["end"], "to": "final", "carries": "all"}
    return document | {
        "components": [*document["components"], final | {"stop_when_empty": False}],
        "transitions": [*document["transitions"], way],
        "end": "",
    }


@seed(int(os.environ.get("RANDOM_SEED", 1)))
@settings(max_examples=int(os.environ.get("RANDOM_LINES", 15)))
@given(random_lines.lines(), st.sampled_from(["id", "k"]), random_lines.tables, random_lines.tables, st.booleans())
def test_an_explanation_agrees_with_the_naive_interpreter(drawn, name, yesterday, today, batched):
    document, called = with_a_comparison(drawn[0], name), drawn[1]
    with TemporaryDirectory() as folder, mock.patch.object(telling, "_ITEMS_SHOWN", 10**6):
        bench, bases = Explainer(Path(folder)), {}
        bench.source(random_lines.LOOKUP, "lookup")
        for other in called.values():
            bench.publish(other)
        bench.write("in.csv", text_of(yesterday))
        bench.run(document, force=True)
        watched(document, called, yesterday, bases)
        bench.write("in.csv", text_of(today))
        world, causes = watched(document, called, today, bases), causes_in(bench.run(document, dry_run=True))
        for key in KEYS[name]:
            found = bench.explain(document, key, comparison="final", batch_size=BATCH_SIZE if batched else 2)
            assert_same_outcome(found, world, key, name, today, causes.get(key))
            for record in found.records:
                if record.position.startswith("in.csv"):
                    assert_same_path(record, world)


def causes_in(result):
    table = next((found.changes for found in result.context.change_sets if found.key.path == "final"), None)
    noted = table and CauseTable.beside(table)
    deleted = zip(ChangeTable(table).select("deleted"), noted.indexes, strict=True) if noted else ()
    return {next(iter(change.key.values())): noted.causes[index] for change, index in deleted}


def assert_same_outcome(found, world, key, name, rows, cause):
    arrived = [
        origin
        for origin, visits in world.entered.items()
        for path, values in visits
        if path == "final" and repr((name, [key])) in values
    ]
    assert (found.outcome == "reached") == bool(arrived)
    followed = {record.position for record in found.records}
    assert {origin for origin in arrived if origin} <= followed
    verdicts = {
        passage.verdict for record in found.records for passage in record.passages if passage.component == "final"
    }
    assert {kind for kind, its in world.verdicts if its == key} - {"not compared", "deleted"} <= verdicts
    if any(row.get(name) == key for row in rows):
        assert found.outcome != "not_in_input"
    if cause and cause.kind == "dropped":
        assert (found.outcome, found.component) == ("dropped", cause.component)
    if cause and cause.kind == "gone":
        assert found.outcome in ("not_in_input", "dropped", "key_changed")
        assert found.outcome == "not_in_input" or name == "k"  # Only k is ever changed on the way.


def assert_same_path(record, world):
    entered, tried = told(record)
    really_entered, really_tried = world.entered[record.position], world.tried[record.position]
    if any("Not shown" in passage.remark for passage in record.passages):
        assert set(entered) <= set(really_entered)
        assert set(tried) <= set(really_tried)
    else:
        assert set(entered) == set(really_entered)
        assert Counter(tried) == Counter(really_tried)
