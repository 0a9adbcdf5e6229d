"""The order in which records move, and how long their events last."""

from textwrap import dedent

import pytest

from lines.engine import merging, sequencer
from lines.engine.errors import Cancelled
from lines.engine.sequencer import Sequencer
from tests.lines.engine.support import add, chain, line, update

SIZES = pytest.mark.parametrize("batch_size", [1, 2, 100])


def mark(id, **settings):
    """Appends its id to each record's."""
    return update({"action": "modify", "attribute": "id", "value": f"{{dataset.id}}{id}"}, id=id, **settings)


def route(id, **settings):
    return {"id": id, "type": "route", **settings}


def when(way, condition):
    return way, {"condition": condition}


def ids(bench, components, ways, batch_size=100, source=None, **settings):
    document = line(
        [bench.source("id\n1\n2\n3\n", **source or {}), *components, route("end")], ways, end="end", **settings
    )
    return " ".join(bench.run(document, batch_size=batch_size).column("id"))


@SIZES
def test_each_record_goes_depth_first_with_a_copy_for_each_transition(bench, batch_size):
    ways = ["in>b", "in>a", "b>c", "b>end", "a>end", "c>end"]
    assert ids(bench, map(mark, "abc"), ways, batch_size) == "1bc 1b 1a 2bc 2b 2a 3bc 3b 3a"


@pytest.mark.parametrize(("one", "found"), [(True, "1b 2a 3a"), (False, "1b 2a 2b 3a 3b")])
def test_follow_one_link_takes_the_first_true_transition(bench, one, found):
    ways = [when("in>a", "dataset.id > 1"), "in>b", "a>end", "b>end"]
    assert ids(bench, map(mark, "ab"), ways, source={"follow_one_link": one}) == found


@SIZES
def test_all_conditions_are_evaluated_before_any_transition_is_followed(bench, batch_size):
    script = "let passed = 0; function count() { passed++; }"
    ways = ["in>a", when("in>end", "passed === dataset.id - 1")]
    assert ids(bench, [mark("a", function="count")], ways, batch_size, script=script) == "1 2 3"


def test_a_script_that_shares_state_runs_one_record_at_a_time_and_says_so(bench):
    steps = [update(add(name, "{next()}"), id=name) for name in "ab"]
    result = bench.through("id\n1\n2\n", *steps, script="let n = 0; const next = () => ++n;")
    assert (result.column("a"), result.column("b")) == (["1", "3"], ["2", "4"])
    assert "one record at a time" in result.context.notes[0]


@pytest.mark.parametrize(
    "script",
    [
        "var n = 0; function next() { return n += 1; }",
        "const seen = []; function next() { return seen.push(0); }",
        "const seen = new Set(); function next() { return seen.add(seen.size).size; }",
        "const box = {n: 0}; function up(it) { return ++it.n; } function next() { return up(box); }",
        "const box = {n: 0}; function next() { const same = box; return ++same.n; }",
        "const box = {n: 0}; function next() { const own = [box]; return ++own[0].n; }",
        "const box = [0]; function next() { [box[0]] = [box[0] + 1]; return box[0]; }",
        "const next = (() => { let n = 0; return () => ++n; })();",
        "function next() { return next.n = (next.n ?? 0) + 1; }",
        "function next() { return globalThis.n = (globalThis.n ?? 0) + 1; }",
        "function next() { return n = typeof n === 'undefined' ? 1 : n + 1; }",
        "class C { static n = 0; static up() { return ++this.n; } } const next = () => C.up();",
        "function* count() { yield* [1, 2, 3, 4]; } const all = count(); const next = () => all.next().value;",
        "function* count() { yield* [1, 2, 3, 4]; } const all = count(); const next = () => all.find(() => true) ?? 0;",
        "const all = [1, 2, 3, 4].values(); function next() { for (const n of all) return n; }",
        "const all = [1, 2, 3, 4].values(); function next() { const [n] = all; return n; }",
        "const digit = /\\d/g; const next = () => digit.exec('1234')[0];",
        "let n = 0; const it = {get next() { return ++n; }}; const next = () => it.next;",
        "if (true) { var n = 0; } function next() { return ++n; }",
        "const all = [4, 3, 2, 1]; const {pop} = all; const next = pop.bind(all);",
        "const all = [4, 3, 2, 1]; const next = all.pop.bind(all);",
        "function next() { return ++next.box.n; } next.box = {n: 0};",
    ],
)
def test_state_is_noticed_however_it_is_kept(bench, script, three_cores):
    alone = chain(bench.source("id\n1\n2\n3\n"), update(add("a", "{next()}")), script=script)
    assert bench.run(alone).records == bench.run(alone, batch_size=1).records
    document = chain(
        bench.source("id\n1\n2\n"), *(update(add(name, "{next()}"), id=name) for name in "ab"), script=script
    )
    assert bench.run(document).records == bench.run(document, batch_size=1).records


def test_a_script_with_no_state_runs_in_batches(bench):
    script = (
        "const NAMES = {1: 'one'}; function name() { const parts = []; parts.push(NAMES[dataset.id]); return parts; }"
    )
    result = bench.through("id\n1\n", *(update(add(name, "{name()}"), id=name) for name in "ab"), script=script)
    assert (result.records, result.context.notes) == ([{"id": "1", "a": "one", "b": "one"}], [])


@SIZES
def test_a_group_between_a_fork_and_its_merge_lags_one_record_behind(bench, batch_size):
    group = {"id": "group", "type": "group", "criterion": "{dataset.id}"}
    ways = ["in>group", "in>end", "group>a", "a>end"]
    assert ids(bench, [group, mark("a")], ways, batch_size) == "1 1a 2 2a 3 3a"


@SIZES
@pytest.mark.parametrize(("one", "found"), [(False, "2a 3a 1b 2b 3b"), (True, "2a 3a 1b")])
def test_a_data_filter_serves_its_transitions_one_after_another(bench, batch_size, one, found):
    diff = {"id": "diff", "type": "data_filter", "unique": ["id"], "follow_one_link": one}
    ways = ["in>diff", when("diff>a", "dataset.id > 1"), "diff>b", "a>end", "b>end"]
    assert ids(bench, [diff, mark("a"), mark("b")], ways, batch_size) == found


def test_the_ending_point_does_not_stop_a_record(bench):
    result = bench.run(chain(bench.source("id\n1\n"), mark("a"), route("later", event="seen"), end="in"))
    assert (result.records, result.events[0].record) == ([{"id": "1"}], {"id": ["1a"]})


@pytest.mark.parametrize(("forward", "found"), [(False, ""), (True, "1 2 3")])
def test_events_are_cleared_on_entering_the_next_component(bench, forward, found):
    components = [route("a", event="seen"), route("b", forward_events=forward)]
    ways = ["in>a", when("a>b", "dataset.hasEvent('seen')"), when("b>end", "dataset.hasEvent('seen')")]
    assert ids(bench, components, ways) == found


def test_where_paths_meet_records_have_the_attributes_of_both(bench):
    components = [
        bench.source("id\n1\n"),
        update(add("x", "one"), id="a"),
        update(add("x", "many", multivalued=True), add("y", "b"), id="b"),
    ]
    document = line([*components, route("end")], ["in>a", "in>b", "a>end", "b>end"], end="end")
    assert bench.run(document).records == [{"id": "1", "x": ["one"]}, {"id": "1", "x": ["many"], "y": "b"}]


def test_each_component_and_transition_is_counted(bench):
    document = line(
        [bench.source("id\n1\n2\n3\n"), route("a"), route("b")], [when("in>a", "dataset.id > 1"), "in>b", "a>b"]
    )
    tallies = bench.run(document).context.tallies
    assert {name: (tally.records_in, tally.records_out) for name, tally in tallies.items()} == {
        "in": (0, 3),
        "a": (2, 2),
        "b": (5, 5),
    }
    assert tallies["in"].crossed == {0: 2, 1: 3}


def test_a_cancelled_run_stops_and_disposes(bench, monkeypatch):
    open_steps = Sequencer.open
    monkeypatch.setattr(Sequencer, "open", lambda self: (open_steps(self), bench.cancel.set()))
    with pytest.raises(Cancelled):
        bench.through("id\n1\n", {"type": "script", "on_dispose": "bye"}, script="const bye = () => print('bye');")
    assert bench.log == ["bye"]


def rows_of(table):
    names, *rows = ([cell.strip() for cell in row.split("|")] for row in table.strip().splitlines())
    return [{name: cell for name, cell in zip(names, row, strict=True) if cell} for row in rows]


@SIZES
def test_the_worked_example_is_true(bench, batch_size):
    document, table_in, table_out = (dedent(part) for part in sequencer.__doc__.split("\n\n") if part.startswith("  "))
    bench.source(rows_of(table_in))
    assert bench.run(f"format: 1\nid: test\n{document}", batch_size=batch_size).records == rows_of(table_out)


def test_records_that_wait_on_disk_where_paths_meet_keep_their_order(bench, monkeypatch):
    monkeypatch.setattr(merging, "_WAITING_BYTES", 0)
    monkeypatch.setattr("lines.engine.spool.MEMORY_BYTES", 0)
    components = [bench.source("id\n1\n2\n3\n"), mark("a"), mark("b"), route("out")]
    result = bench.run(line(components, ["in>a", "in>b", "a>out", "b>out"], end="out"))
    assert result.column("id") == ["1a", "1b", "2a", "2b", "3a", "3b"]
