"""Lines that call lines: `line_call` in both its forms, and `line_source`."""

import pytest

from lines.components.filters.line_call import _ForEachRecord
from lines.components.sources.csv import CsvSource
from lines.engine.errors import LineError
from tests.lines.engine.support import add, chain, update

INPUT = {"type": "input_source"}
DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"]}


def call(line="sub", **settings):
    return {"id": "call", "type": "line_call", "line": line, **settings}


@pytest.fixture
def sites(bench):
    """A line that compares one site's file, and keeps a base for each site."""
    bench.write("north.csv", "id\n1\n2\n")
    bench.write("south.csv", "id\n3\n")
    source = {"type": "csv_source", "path": "{config.site}.csv"}
    bench.publish(chain(source, DIFF, id="sub", variables={"site": "north"}, scope="{config.site}"))


def test_records_go_through_a_line_that_starts_with_an_input(bench):
    greet = update(add("text", "{config.greeting} {dataset.name}{config.mark}"))
    bench.publish(chain(INPUT, greet, id="sub", variables={"greeting": "Hello", "mark": "!"}))
    result = bench.through("name\nAnn\n", call(variables={"greeting": "{config.word}"}), variables={"word": "Hi"})
    assert result.records == [{"name": "Ann", "text": "Hi Ann!"}]


def test_a_called_line_is_flushed_before_what_follows_the_call(bench):
    gather = {"type": "group", "criterion": "all", "aggregate": ["id"]}
    bench.publish(chain(INPUT, gather, id="sub"))
    assert bench.through("id\n1\n2\n", call(), gather).records == [{"id": ["1", "2"]}]


def test_each_call_has_its_own_script_state(bench):
    count = update({"action": "modify", "attribute": "id", "value": "{dataset.id}.{++n}"})
    bench.publish(chain(INPUT, count, id="sub", script="let n = 0;"))
    assert bench.through("id\na\nb\n", call(), call(id="again"), script="let n = 9;").column("id") == ["a.1.1", "b.2.2"]


def test_events_and_errors_name_the_path_and_the_callers_record(bench):
    bench.publish(chain(INPUT, {"type": "route", "event": "seen"}, update(add("b", "{dataset.a.get()}")), id="sub"))
    assert [event[:3] for event in bench.through("a\nx\n", call()).events] == [("seen", "call/route", 2)]
    with pytest.raises(LineError, match=r'"call/update", actions #1, value: in.csv, line 3'):
        bench.through("id,a\n1,x\n2,\n", call())


def test_the_records_of_a_call_stay_in_the_callers_silo(bench):
    bench.publish(chain(INPUT, update(add("silo", "{config.siloName}")), id="sub"))
    assert bench.through("id\n1\n", call()).column("silo") == ["test"]


def test_variables_of_a_line_that_takes_records_cannot_use_a_record(bench):
    bench.publish(chain(INPUT, id="sub", variables={"site": ""}))
    with pytest.raises(LineError, match=r"variables, site.*no dataset"):
        bench.through("site\nnorth\n", call(variables={"site": "{dataset.site}"}))


@pytest.mark.usefixtures("sites")
def test_any_other_line_is_run_whole_for_each_record(bench):
    each_site = call(variables={"site": "{dataset.site}"})
    result = bench.through("site\nnorth\nsouth\n", each_site)
    assert result.records == [{"site": "north"}, {"site": "south"}]
    bench.write("south.csv", "id\n3\n4\n")
    compared = bench.through("site\nsouth\n", each_site).context.change_sets
    assert [(each.key.path, each.key.scopes, each.counts["new"], each.counts["deleted"]) for each in compared] == [
        ("call/diff", ("", "south"), 1, 0)
    ]
    assert len(bench.bases) == 2


def printing(source, code="dataset.id.get()", **settings):
    """A line that prints something for each of its records."""
    script = f"let seen = 0; function show() {{ print({code}); }}"
    return chain(source, update(function="show"), id="sub", script=script, **settings)


@pytest.fixture
def parsed(monkeypatch):
    """An item for each time that a called line's file is parsed."""
    times, reader = [], CsvSource.reader

    def counted(source, opener):
        times.extend([source.path] * (source.id != "in"))
        return reader(source, opener)

    monkeypatch.setattr(CsvSource, "reader", counted)
    return times


@pytest.mark.parametrize(("window", "ids"), [({}, "123"), ({"limit": 2}, "12"), ({"skip": 1, "limit": 5}, "23")])
def test_calls_share_the_reading_of_a_file_and_nothing_else(bench, parsed, window, ids):
    source = bench.source("id\n1\n2\n3\n", id="file", **window)
    bench.publish(printing(source, "config.who, dataset.id.get(), seen++", variables={"who": ""}))
    result = bench.through("name\na\nb\nc\n", call(variables={"who": "{dataset.name}"}))
    assert result.log == [f"{who} {number} {seen}" for who in "abc" for seen, number in enumerate(ids)]
    assert len(parsed) == 2  # One is for the check before the run.
    assert result.context.tallies["call/file"].records_out == 3 * len(ids)


@pytest.mark.usefixtures("sites")
def test_each_call_reads_the_file_that_it_names(bench):
    bench.publish(printing({"type": "csv_source", "path": "{config.site}.csv"}, variables={"site": "north"}))
    each_site = call(variables={"site": "{dataset.site}"})
    result = bench.through("site\nnorth\nsouth\nnorth\nsouth\n", each_site)
    assert result.log == list("123123")
    assert {file.name for file in result.context.inputs} == {"in.csv", "north.csv", "south.csv"}
    with pytest.raises(LineError, match=r'There is no file "west\.csv"'):
        bench.through("site\nnorth\nwest\n", each_site)


def test_a_file_that_changes_between_calls_is_read_as_it_is(bench, monkeypatch):
    bench.publish(printing(bench.source("id\n1\n", id="file")))
    contents, run = iter(["id\n1\n", "other,id\nx,2\n", "id\n33\n"]), _ForEachRecord._run

    def rewriting(processor, variables):
        bench.write("file.csv", next(contents))
        run(processor, variables)

    monkeypatch.setattr(_ForEachRecord, "_run", rewriting)
    assert bench.through("name\na\nb\nc\n", call()).log == ["1", "2", "33"]


@pytest.mark.parametrize(
    ("row", "event"), [("2,3,4", "bad record"), ("2", "short record"), ("2,x", "conversion error")]
)
def test_every_call_raises_the_events_of_its_file(bench, row, event):
    settings = {"on_bad_record": "skip", "attributes": [{"name": "n", "type": "Number"}]}
    bench.publish(chain(bench.source(f"id,n\n1,1\n{row}\n3,3\n", id="file", **settings), id="sub"))
    assert bench.through("name\na\nb\nc\n", call()).raised == [(event, 3)] * 3


def test_a_file_too_large_to_remember_is_read_whole_by_every_call(bench, parsed, monkeypatch):
    monkeypatch.setattr("lines.components.sources.remembered.MOST_BYTES", 1)
    bench.write("part1.csv", "id\n1\n")
    bench.write("part2.csv", "id\n2\n")
    bench.publish(printing({"type": "csv_source", "path": "part*.csv", "files": "all"}))
    assert bench.through("name\na\nb\n", call()).log == list("1212")
    assert len(parsed) == 6


@pytest.mark.usefixtures("sites")
def test_one_base_cannot_be_used_twice_in_a_run(bench):
    with pytest.raises(LineError, match='base for the scope "north" is used twice'):
        bench.through("site\nnorth\nnorth\n", call(variables={"site": "{dataset.site}"}))


@pytest.mark.usefixtures("sites")
def test_a_line_source_emits_what_leaves_the_ending_point(bench):
    source = {"type": "line_source", "line": "sub", "attributes": [{"name": "n", "column": "id", "type": "Number"}]}
    assert bench.run(chain(source)).records == [{"n": 1}, {"n": 2}]
    assert bench.run(chain(source | {"variables": {"site": "south"}})).records == [{"n": 3}]


@pytest.mark.parametrize("batch_size", [1, 100])
@pytest.mark.parametrize("limit", [0, 1])
def test_a_limit_on_a_line_source_never_cuts_that_lines_comparison_short(bench, batch_size, limit):
    bench.publish(chain(bench.source("id\n1\n2\n3\n"), DIFF, id="sub", end="in"))
    source = {"type": "line_source", "line": "sub"}
    bench.run(chain(source))
    result = bench.run(chain(source | {"limit": limit}), batch_size=batch_size)
    assert len(result.records) == limit
    assert result.changes == ({"line_source/diff": {"unchanged": 3}} if limit else {})


def test_a_line_that_calls_itself_is_refused(bench):
    bench.publish(chain(INPUT, call("test"), id="sub"))
    assert "A line cannot call itself: test → sub → test." in bench.check(chain(bench.source("id\n"), call()))[0]


def test_a_line_that_takes_records_does_not_run_alone(bench):
    with pytest.raises(LineError, match="run a line that calls this one"):
        bench.run(chain(INPUT))
