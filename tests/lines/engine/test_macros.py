"""Macros, conditions and the objects that scripts see."""

import json
import random
from datetime import date

import pytest

from lines.engine.errors import LineError
from lines.engine.javascript import runtime
from tests.lines.engine.support import add, chain, update

RECORD = {
    "name": "Ann",
    "n": 2.5,
    "zero": 0,
    "on": False,
    "day": date(2024, 4, 3),
    "tags": ["a", "b"],
    "first name": "A",
    "none": None,
}


def value_of(bench, macro, **settings):
    return bench.through([RECORD], update(add("out", macro)), **settings).column("out")[0]


@pytest.mark.parametrize(
    ("macro", "text"),
    [
        ("plain } text", "plain } text"),
        ("{'{'}x}", "{x}"),
        ("{({a: {b: '}'}}).a.b}", "}"),
        ("{`${1 + 1}}`}", "2}"),
        ("{'a}'.replace(/}/, '')}", "a"),
        ('"{dataset.name}\\n', '"Ann\\n'),
        ("<{null}{undefined}{dataset.none}>", "<>"),
        ("{dataset.zero} {dataset.on} {dataset.day}", "0 false 2024-04-03"),
        ("{1e21} {0.1 + 0.2} {1e-7}", "1e+21 0.30000000000000004 1e-7"),
        ("{dataset.n + 1}", "3.5"),
        ("{dataset.tags + '!'}", "a!"),
        ("{dataset.name == 'Ann'} {dataset.none === null}", "true true"),
        ("{dataset.get('first name')}{dataset['first name']}", "AA"),
        ("{dataset.tags.get(1)} {dataset.tags.get(2) === null} {dataset.tags.length}", "b true 2"),
        ("{dataset.tags.indexOf('b')} {dataset.tags.indexOf('z')} {dataset.n.indexOf('2.5')}", "1 -1 0"),
        ("{dataset.n.getName()} {dataset.n.getType()} {dataset.n.isMultivalued()}", "n Number false"),
        ("{typeof dataset.n.get()} {typeof dataset.n.getAsString()} {dataset.day.get().getDate()}", "number string 3"),
        ("{dataset.isEmpty('zero')} {dataset.isEmpty('on')} {dataset.isEmpty('none')}", "false false true"),
        ("{dataset.length}", "7"),
        ("{'straße'.toUpperCase()} {'😀'.length}", "STRASSE 2"),
        ("{config.runId} {config.asOf} {config.siloName}", "7 2024-06-15 test"),
        ("{new Date()} {Date.now()}", "2024-06-15T12:00:00Z 1718452800000"),
    ],
)
def test_what_a_macro_gives(bench, macro, text):
    assert value_of(bench, macro) == text


def test_scripts_live_in_the_lines_zone(bench):
    macro = "{config.asOf} {dataset.day} {dataset.day.get().getHours()} {new Date()}"
    assert value_of(bench, macro, time_zone="Pacific/Auckland") == "2024-06-16 2024-04-03 0 2024-06-16"


def test_a_variable_is_text_and_never_code(bench):
    document = chain(
        bench.source("id\n1\n"), update(add("a", "{config.v}"), add("b", "{config.v + 1}")), variables={"v": ""}
    )
    assert bench.run(document, {"v": "{1 + 1}"}).records == [{"id": "1", "a": "{1 + 1}", "b": "{1 + 1}1"}]


def test_a_run_repeats_its_random_numbers(bench):
    assert value_of(bench, "{Math.random()}") == value_of(bench, "{Math.random()}")


@pytest.mark.parametrize(
    ("body", "record"),
    [
        ("dataset.n = '3'; dataset.tags = 'x'", {"n": 3, "tags": ["x"]}),
        ("dataset.n = null; dataset.remove('tags')", {}),
        ("dataset.n.clear(); dataset.tags.clear(); dataset.out = dataset.length", {"out": "2"}),
        ("dataset.tags.add('c'); dataset.tags.add('z', 0); dataset.tags.remove(1)", {"n": 1, "tags": ["z", "b", "c"]}),
        ("dataset.tags.set('z', 1); dataset.n.set(2)", {"n": 2, "tags": ["a", "z"]}),
        ("dataset.remove('n'); dataset.rename('tags', 'all')", {"all": ["a", "b"]}),
        (
            "dataset.duplicate('tags', 'all'); dataset.all.add('c')",
            {"n": 1, "tags": ["a", "b"], "all": ["a", "b", "c"]},
        ),
        ("dataset.add('all', 'Number', true).add(dataset.n)", {"n": 1, "tags": ["a", "b"], "all": [1]}),
        ("for (const name in dataset) dataset[name] = name.length", {"n": 1, "tags": ["4"]}),
        ("const record = dataset; record.n = 5", {"n": 5, "tags": ["a", "b"]}),
        ("const {n} = dataset; n.set(5)", {"n": 5, "tags": ["a", "b"]}),
        ("dataset.n.add(2)", {"tags": ["a", "b"]}),
    ],
)
def test_what_a_function_does_to_the_dataset(bench, body, record):
    result = bench.through(
        [{"n": 1, "tags": ["a", "b"]}], update(function="change"), script=f"function change() {{ {body} }}"
    )
    assert result.records == [record]


@pytest.mark.parametrize("seed", range(6))
def test_many_texts_cross_into_a_script_and_back_as_single_ones_do(bench, seed):
    draw = random.Random(seed)
    texts = ["", "a", "Chloé", "Жук😀", 'a\n"b\\', *["x\x7fy"] * (seed % 3 == 1)]
    rows = [{"id": str(row), "a": draw.choice(texts), "b": draw.choice(texts)} for row in range(40)]
    odd = json.dumps("\x7f" if seed % 3 == 2 else "\0")
    script = f"""{"String.prototype.split = Array.prototype.indexOf = () => [];" * (seed == 3)}
        function change() {{
            const id = +dataset.id.get();
            if (id % 3 == 0) dataset.a = id % 2 ? null : "";
            if (id % 4 == 0) dataset.c = (dataset.b?.get() ?? "none") + {odd};
            return id != 7;
        }}
        function more() {{ dataset.a = "z"; return false; }}"""
    macro = update(add("d", "{[dataset.a?.get(), dataset.b.get()].reverse().join('')}"))
    change = {"type": "script", "on_write": "change", "on_flush": "more"}
    document = chain(bench.source(rows), change, macro, script=script, on_script_error="event")
    document["transitions"][1]["condition"] = "parseInt(dataset.id) % 9 != 1"
    many, single = bench.run(document), bench.run(document, batch_size=1)
    assert len(many.records) == 34
    assert (many.records, many.raised) == (single.records, single.raised)


def test_a_script_raises_and_removes_events(bench):
    script = """function change() {
        dataset.addEvent('a'); dataset.addEvent('b', 'Why'); dataset.removeEvent('a');
        print(dataset.getEvents(), dataset.eventCount(), dataset.hasEvent('a'));
        dataset.clearEvents(); print(dataset.eventCount());
    }"""
    result = bench.through("id\n1\n", update(function="change"), script=script)
    assert result.log == ["b 1 false", "0"]
    assert result.events[1] == ("b", "update", 2, "Why", {"id": ["1"]})


def passing(bench, condition, **settings):
    document = chain(bench.source("id,a\n1,x\n2,\n"), {"type": "route"}, **settings)
    document["transitions"][0]["condition"] = condition
    return bench.run(document)


@pytest.mark.parametrize(
    "condition", ["dataset.a == 'x'", " { dataset.a == 'x' } ", "dataset.a?.get().startsWith('x')"]
)
def test_a_condition_with_or_without_braces(bench, condition):
    assert passing(bench, condition).column("id") == ["1"]


@pytest.mark.parametrize("condition", ["'true'", "1", "dataset.a"])
def test_a_condition_that_gives_no_boolean_is_an_error(bench, condition):
    with pytest.raises(LineError, match="must give true or false"):
        passing(bench, condition)


def test_an_exception_names_the_component_the_code_the_record_and_the_null_attribute(bench):
    with pytest.raises(LineError) as raised:
        passing(bench, "isX()", script="\nfunction isX() { return dataset.a.get() === 'x'; }")
    for part in ('"in"', '"route"', "in.csv, line 3", "isX()", "line 2 of the script", 'no attribute "a"'):
        assert part in str(raised.value)


def test_a_tolerated_exception_counts_as_empty(bench):
    change = update({"action": "modify", "attribute": "id", "value": "{dataset.a.get()}"})
    result = bench.through("id,a\n1,\n2,x\n", change, on_script_error="event")
    assert (result.column("id"), result.raised) == ([None, "x"], [("script error", 2)])
    assert passing(bench, "dataset.a.get() !== 'x'", on_script_error="event").records == []


@pytest.mark.parametrize("macro", ["{0 / 0}", "{({})}", "{new Date('?')}", "{'😀'[0]}"])
def test_a_result_that_is_no_value_is_a_conversion_error(bench, macro):
    result = bench.through("id\n1\n", update(add("out", macro)))
    assert (result.records, result.raised) == ([{"id": "1"}], [("conversion error", 2)])


@pytest.mark.parametrize("body", ["for (;;) try { for (;;); } catch {}", "/(a+)+$/.test('a'.repeat(60) + 'b')"])
def test_the_time_limit_fails_the_run_even_where_errors_are_tolerated(bench, monkeypatch, body):
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", 0.1)
    with pytest.raises(LineError, match="time limit"):
        value_of(bench, "{spin()}", script=f"function spin() {{ {body} }}", on_script_error="event")


def test_the_memory_limit_fails_the_run(bench, monkeypatch):
    monkeypatch.setattr(runtime, "MEMORY_LIMIT_MB", 16)
    script = "const all = []; function grow() { for (;;) all.push(new Array(1e5).fill(1)); }"
    with pytest.raises(LineError, match="memory limit"):
        value_of(bench, "{grow()}", script=script, on_script_error="event")


def test_a_script_has_nothing_to_reach_files_or_the_network_with(bench):
    names = ["std", "os", "require", "fetch", "process", "XMLHttpRequest"]
    assert value_of(bench, f"{{{names}.some((name) => name in globalThis)}}") == "false"
