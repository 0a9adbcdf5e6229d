"""The script filter and the script source."""

import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import chain, line

HOOKS = {f"on_{name}": name for name in ("init", "terminate", "dispose")}
PRINTING = "".join(f"function {name}() {{ print('{name}'); }}\n" for name in ("init", "reset", "terminate", "dispose"))
COUNTING = "let n = 0; function read() { dataset.n = ++n; return n <= 3; }\n"


def counter(**settings):
    return {"type": "script_source", "on_read": "read", "attributes": [{"name": "n", "type": "Number"}], **settings}


def test_only_false_drops_a_record(bench):
    script = "function write() { return [false, 0, null, undefined, '', true][dataset.id]; }"
    result = bench.through("id\n0\n1\n2\n3\n4\n5\n", {"type": "script", "on_write": "write"}, script=script)
    assert result.column("id") == list("12345")


def test_flush_sends_fresh_records_while_it_returns_true(bench):
    script = """const held = [];
    function write() { held.push(dataset.id.get()); return false; }
    function flush() { dataset.size = dataset.length; dataset.id = held.pop(); return !dataset.isEmpty('id'); }"""
    result = bench.through("id\n1\n2\n", {"type": "script", "on_write": "write", "on_flush": "flush"}, script=script)
    assert result.records == [{"id": "2", "size": "0"}, {"id": "1", "size": "0"}]


def test_a_filters_functions_are_called_in_order(bench):
    script = PRINTING + "function write() { print(dataset.id); } function flush() { print('flush'); }"
    result = bench.through(
        "id\n1\n2\n", {"type": "script", "on_write": "write", "on_flush": "flush", **HOOKS}, script=script
    )
    assert result.log == ["init", "1", "2", "flush", "terminate", "dispose"]


def test_a_failed_run_disposes_and_does_not_terminate(bench):
    script = PRINTING + "function write() { throw new Error('broken'); }"
    with pytest.raises(LineError, match="broken"):
        bench.through("id\n1\n", {"type": "script", "on_write": "write", **HOOKS}, script=script)
    assert bench.log == ["init", "dispose"]


def test_a_failing_dispose_does_not_hide_why_the_run_failed(bench):
    script = "function write() { throw new Error('the cause'); } function dispose() { throw new Error('later'); }"
    with pytest.raises(LineError, match="the cause"):
        bench.through("id\n1\n", {"type": "script", "on_write": "write", "on_dispose": "dispose"}, script=script)


def test_a_hook_has_no_dataset(bench):
    with pytest.raises(LineError, match=r"on_init.*There is no dataset here"):
        bench.through("id\n1\n", {"type": "script", "on_init": "init"}, script="function init() { dataset.id; }")


def test_an_attribute_with_a_computed_name_must_be_declared(bench):
    script = "function write() { dataset['is_' + dataset.kind] = true; }"
    settings = {"type": "script", "on_write": "write"}
    with pytest.raises(LineError, match='added "is_staff", which nothing declares'):
        bench.through("kind\nstaff\n", settings, script=script)
    declared = settings | {"attributes": [{"name": "is_staff", "type": "Boolean"}]}
    assert bench.through("kind\nstaff\n", declared, script=script).column("is_staff") == [True]


def test_a_source_reads_until_its_function_returns_false(bench):
    result = bench.run(chain(counter(**HOOKS), script=PRINTING + COUNTING))
    assert (result.column("n"), result.log) == ([1, 2, 3], ["init", "terminate", "dispose"])


def test_a_limit_stops_a_source_that_has_no_end(bench):
    script = "let n = 0; function read() { dataset.n = ++n; print(n); return true; }"
    result = bench.run(chain(counter(skip=1, limit=2, sort=[{"attribute": "n", "descending": True}]), script=script))
    assert (result.column("n"), result.log) == ([3, 2], ["1", "2", "3"])


@pytest.mark.parametrize("body", ["dataset.n = 1;", "throw new Error('lost');"])
def test_a_source_that_breaks_is_never_taken_for_one_that_ended(bench, body):
    with pytest.raises(LineError, match="on_read"):
        bench.run(chain(counter(), script=f"function read() {{ {body} }}", on_script_error="event"))


def test_a_join_with_no_cache_resets_the_source_for_each_record(bench):
    source = counter(id="numbers", on_reset="reset", query="SELECT * FROM dataset WHERE n > param.id")
    join = {"id": "join", "type": "join", "secondary": "numbers", "cache": False, "attributes": [{"from": "n"}]}
    components = [bench.source([{"id": 2}, {"id": 0}]), source, join]
    document = line(
        components, ["in>join", "numbers>join"], end="join", script=COUNTING + "function reset() { n = 0; }"
    )
    assert bench.run(document).column("n") == [3, 1]
