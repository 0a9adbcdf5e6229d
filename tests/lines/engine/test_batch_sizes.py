"""Batch size is never observable. Set `RANDOM_LINES` and `RANDOM_SEED` to look further."""

import os
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, seed, settings

from lines.components import REGISTRY
from lines.engine.context import BATCH_SIZE
from tests.lines.engine import naive, random_lines
from tests.lines.engine.support import Bench, json_lines


def comparable(records):
    """Without empty attributes, and with a single value as the list of it."""
    listed = [{name: naive.Record(values, None).items(name) for name in values} for values in records]
    return [{name: items for name, items in values.items() if any(items) and name != "silo"} for values in listed]


def expected(document, called, rows, bases):
    world, records = naive.World({"in.csv": rows, "lookup.csv": random_lines.LOOKUP}, called, bases), []
    naive.Line(world, document, records.append).run()
    files = {name: comparable(record.values for record in written) for name, written in world.files.items()}
    return comparable(record.values for record in records), files, world.events


def observed(result):
    files = {name: comparable(json_lines(content)) for name, content in result.files.items()}
    return comparable(result.records), files, Counter(event[:3] for event in result.events)


def text_of(rows):
    cells = ([row["id"], row.get("k", ""), row.get("v", ""), "|".join(row.get("tags", ()))] for row in rows)
    return "id,k,v,tags\n" + "".join(",".join(row) + "\n" for row in cells)


@seed(int(os.environ.get("RANDOM_SEED", 1)))
@settings(max_examples=int(os.environ.get("RANDOM_LINES", 50)))
@given(random_lines.lines(), random_lines.tables, random_lines.tables)
def test_every_batch_size_agrees_with_the_naive_interpreter(drawn, yesterday, today):
    assert_agreement(drawn, yesterday, today)


@seed(int(os.environ.get("RANDOM_SEED", 1)))
@settings(max_examples=int(os.environ.get("RANDOM_LINES", 15)))
@given(
    random_lines.lines(first="join").filter(lambda drawn: "unmatched" in repr(drawn)),
    random_lines.tables,
    random_lines.tables,
)
def test_so_do_lines_with_unmatched_secondary_records(drawn, yesterday, today):
    assert_agreement(drawn, yesterday, today)


@seed(int(os.environ.get("RANDOM_SEED", 1)) + 1)
@settings(max_examples=int(os.environ.get("RANDOM_LINES", 15)))
@given(drawn=random_lines.lines(), yesterday=random_lines.tables, today=random_lines.tables)
def test_so_do_lines_whose_code_runs_on_several_cores(three_cores, drawn, yesterday, today):
    assert_agreement(drawn, yesterday, today)


def assert_agreement(drawn, yesterday, today):
    document, called, _ = drawn
    with TemporaryDirectory() as folder:
        bench, bases = Bench(Path(folder)), {}
        bench.source(random_lines.LOOKUP, "lookup")
        for other in called.values():
            bench.publish(other)
        if "data_filter" in repr(drawn):
            bench.write("in.csv", text_of(yesterday))
            assert observed(bench.run(document, force=True)) == expected(document, called, yesterday, bases)
        bench.write("in.csv", text_of(today))
        wanted = expected(document, called, today, bases)
        results = [bench.run(document, batch_size=size, dry_run=True) for size in (1, 3, BATCH_SIZE)]
        for result in results:
            assert observed(result) == wanted
            assert sorted(map(repr, result.events)) == sorted(map(repr, results[0].events))
            assert len(result.holds) == len(results[0].holds)
            assert (result.records, result.changes) == (results[0].records, results[0].changes)


def test_random_lines_draw_from_every_filter():
    filters = {name for name, kind in REGISTRY.items() if kind.family == "filter"}
    assert set(random_lines.filters("any", tags_are_a_list=True, stateful=False)) == filters
