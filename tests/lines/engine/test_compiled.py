"""Compiled macros, conditions and patterns give what JavaScript gives."""

import json
import random

import pyarrow as pa
import pyarrow.compute as pc
import pytest
import quickjs

from lines.engine.code import Code
from lines.engine.compiled.regex import for_re2
from lines.engine.compiled.text import METHODS
from lines.engine.errors import LineError
from lines.engine.javascript.runtime import regex_error
from tests.lines.engine.support import Bench, add, chain, line, update

TEXTS = [
    "",
    "a",
    "Ab c",
    " x\u00a0",
    "Straße",
    "İz",
    "ΟΔΟΣ",
    "é😀b",
    "12",
    "null",
    "a\nb",
    "Жук",
    "\u0085y\ufeff",
    "aXa",
]
NUMBERS = ["", "0", "-0", "1", "2.5", "-3", "1e21", "1e308", "0.1"]
ATTRIBUTES = [
    {"name": "n", "type": "Number"},
    {"name": "f", "type": "Boolean"},
    {"name": "d", "type": "Date"},
    {"name": "l", "multivalued": True, "separator": "|"},
    {"name": "m", "type": "Number", "multivalued": True, "separator": "|"},
]
GRAMMAR = {
    "attribute": ["dataset.s", "dataset.t", "dataset.e", "dataset.l", "dataset['s']", "dataset.get('t')", "dataset.no"],
    "other": ["dataset.n", "dataset.f", "dataset.d", "dataset.m", "<attribute>"],
    "dot": [".", "?."],
    "literal": ["''", "'a'", "'X'", "' '", "'é'", "'$&'", "'12'", "'😀'"],
    "index": ["0", "1", "2", "-1", "-2", "9"],
    "text": [
        *["<attribute><dot>get()"] * 4,
        *["<other><dot>getAsString()", "<literal>", "config.site", "config.siloName", "title()"],
        *["<text><dot>toLowerCase()", "<text><dot>toUpperCase()", "<text><dot>trim()", "(<text>)<dot>trim()"],
        *["<text><dot>slice(<index>)", "<text>.slice(<index>, <index>)", "<text>.substring(<index>, <index>)"],
        *["<text>.charAt(<index>)", "<text>.padStart(<index>, <literal>)", "<text>.replace(<literal>, <literal>)"],
        *["<text>.replaceAll(<literal>, <literal>)", "(<text> + <text>)", "(<text> + <any>)", "(<any> + <text>)"],
        *["(<number> + <number> + <text> + <any>)", "(<any> + <any> + <text>)"],
        *["(<text> || <text>)", "(<text> ?? <text>)", "(<text> && <text>)", "(<any> ? <text> : <text>)", "(null)"],
    ],
    "number": [
        *[
            "dataset.n<dot>get()",
            "dataset.m<dot>get(0)",
            "<other><dot>length",
            "<text><dot>length",
            "(<index>)",
            "(1.5)",
        ],
        *["(<number> + <number>)", "(<number> * <number>)", "(dataset.n - <number>)", "(<number> || <number>)"],
        *["(<number> & <number>)", "(dataset.n | 0x1F)", "(<number> ^ <number>)", "(<number> + 1 + <number>)"],
    ],
    "equals": ["==", "!=", "===", "!=="],
    "flag": [
        *["dataset.f<dot>get()", "dataset.isEmpty('l')", "dataset.isEmpty('e')", "dataset.hasEvent('seen')", "(true)"],
        *["(<text> <equals> <text>)", "(<attribute> <equals> <text>)", "(<any> <equals> null)", "(!<any>)"],
        *["(<any> <equals> <any>)", "(<number> <equals> <number>)", "(<number> < <number>)", "(<any> >= <any>)"],
        *["<text><dot>startsWith(<literal>)", "<text>.endsWith(<literal>)", "<text>.includes(<literal>)"],
        *["(<flag> && <flag>)", "(<flag> || <flag>)", "(<other> && <flag>)", "/^.[a-z]?$/.test(<text>)"],
    ],
    "any": ["<text>", "<number>", "<flag>", "<other>"],
}


class Interpreting(Bench):
    def _context(self, **options):
        return super()._context(**options, compiles=False)


def grown(draw, kind, depth=0):
    options = GRAMMAR[kind]
    code = draw.choice(options[:3] if depth > 3 else options)
    for name in GRAMMAR:
        while f"<{name}>" in code:
            code = code.replace(f"<{name}>", grown(draw, name, depth + 1), 1)
    return code


def source(draw):
    cells = {
        "s": TEXTS,
        "t": TEXTS[:3],
        "n": NUMBERS,
        "f": ["", "true", "false"],
        "d": ["", "2024-03-01"],
        "l": ["", "a", "|b", "İ|a", "|"],
        "m": ["", "1|2", "|3"],
    }
    rows = [list(cells), *([draw.choice(values) for values in cells.values()] for _ in range(30))]
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


def random_line(bench, seed):
    draw = random.Random(seed)
    kinds = {"text": "String", "number": "Number", "flag": "Boolean", "any": "String"}
    actions = [add(f"{kind}{at}", f"{{{grown(draw, kind)}}}", type=kinds[kind]) for kind in kinds for at in range(3)]
    actions += [add("mixed", f"é {{{grown(draw, 'any')}}}-{{{grown(draw, 'any')}}}")]
    emptied = add("e", "{dataset.t?.get()}"), {"action": "set_silo", "value": "{dataset.t?.get()}"}
    seen = {"action": "default", "attribute": "t", "value": "{null}", "event": "seen"}
    components = [
        bench.source(source(draw), attributes=ATTRIBUTES, trim=False),
        {"id": "set", **update(*emptied, seen, *actions)},
        {"id": "out", "type": "route"},
    ]
    ways = ["in>set", *(("set>out", {"condition": grown(draw, "flag")}) for _ in range(3)), "set>out"]
    script = f"function title() {{ return dataset.s{draw.choice(GRAMMAR['dot'])}get(); }}"
    return line(components, ways, end="out", script=script, variables={"site": "Lyon"}, on_script_error="event")


@pytest.fixture
def interpreted_rows(monkeypatch):
    """How many rows each piece of code handed to JavaScript."""
    counts, run = [], Code.run

    def counting(self, batch, mode, rows=None, *others, **members):
        counts.append(len(batch if rows is None else rows))
        return run(self, batch, mode, rows, *others, **members)

    monkeypatch.setattr(Code, "run", counting)
    return counts


@pytest.mark.parametrize("seed", range(24))
def test_random_macros_and_conditions_agree(tmp_path, seed, interpreted_rows):
    compiling, interpreting = Bench(tmp_path), Interpreting(tmp_path)
    fast = compiling.run(random_line(compiling, seed))
    left_over = sum(interpreted_rows)
    slow = interpreting.run(random_line(interpreting, seed))
    assert json.dumps(fast.records) == json.dumps(slow.records)
    assert fast.events == slow.events
    assert left_over < sum(interpreted_rows) - left_over


@pytest.mark.parametrize("code", ["n & 2", "n | 0", "n ^ 0xffffffff", "n + 1 + '-' + n + 1"])
def test_numbers_are_cut_and_joined_as_in_javascript(tmp_path, code, interpreted_rows):
    rows = [{"n": n} for n in (0, 514, -3, 2.9, -2.9, 2**31, 2**32 + 6, -(2**31) - 1, 2**53 - 1, 1e21, -1.5e300)]
    action = update(add("out", f"{{{code.replace('n', 'dataset.n.get()')}}}"))
    fast = Bench(tmp_path).through(rows, action).records
    assert not interpreted_rows
    assert fast == Interpreting(tmp_path).through(rows, action).records


def test_a_common_macro_leaves_only_doubtful_records_to_javascript(tmp_path, interpreted_rows):
    rows = [{"first": "Chloé", "last": "MÜLLER"}, {"first": "İlker", "last": "Ak"}, {"first": "Jo", "last": "ΟΔΟΣ"}]
    macro = "{(dataset.first.get() + '.' + dataset.last.get()).toLowerCase()}"
    result = Bench(tmp_path).through(rows, update(add("login", macro)))
    assert result.column("login") == ["chloé.müller", "i̇lker.ak", "jo.οδος"]
    assert interpreted_rows == [2]


@pytest.mark.parametrize(
    "script",
    [
        "String.prototype.trim = () => 'changed'; function value() { return dataset.a.get().trim(); }",
        "function value() { return dataset.a.get(); } function value() { return 'changed'; }",
        "function value() { return dataset.a.get(); } value = () => 'changed';",
        "function value() { return dataset.a.get(); } var value = () => 'changed';",
        "function value(dataset) { return dataset?.a.get() ?? 'changed'; }",
    ],
)
def test_a_script_that_redefines_things_is_obeyed(tmp_path, script):
    result = Bench(tmp_path).through([{"a": "x"}], update(add("b", "{value()}")), script=script)
    assert result.column("b") == ["changed"]


def test_the_top_level_runs_even_when_every_macro_is_compiled(tmp_path):
    bench = Bench(tmp_path)
    with pytest.raises(LineError, match="top level failed"):
        bench.run(chain(bench.source([{"a": "x"}]), update(add("b", "{dataset.a.get()}")), script="null.x"))


@pytest.mark.parametrize("name", ["toLowerCase", "toUpperCase", "trim"])
def test_every_character_that_arrow_is_trusted_with(name):
    method = METHODS[name]
    texts = pa.array([f"{chr(code)}a{chr(code)}" for code in range(0x20000) if not 0xD800 <= code < 0xE000])
    trusted = texts.filter(~method.doubtful.found_in(texts)) if method.doubtful else texts
    convert = quickjs.Context().eval(f"(text) => JSON.stringify(JSON.parse(text).map((each) => each.{name}()))")
    assert method.apply(trusted).to_pylist() == json.loads(convert(json.dumps(trusted.to_pylist())))


def test_rewritten_patterns_match_the_same_texts():
    draw = random.Random(1)
    pieces = [*r"a b é . ^ $ | ( ) (?: * + ? {2} {1,} {0,2} {02} { } [ [^ ] - \d \D \w \W \s \S \b \B \. \- \n".split()]
    pieces += [r"[a-z]", r"[\w-.]", r"[^\s@]", r"[\W-]", "[[:alpha:]]", "(?=a)", r"\1", r"\z", " ", "[^]", "[]"]
    alphabet = "aabéz1_ -.@\n\r\v\u00a0\u2028[]{}:^"
    texts = ["".join(draw.choices(alphabet, k=draw.randrange(5))) for _ in range(150)]
    test = quickjs.Context().eval(f"(p) => JSON.stringify({json.dumps(texts)}.map((text) => RegExp(p).test(text)))")
    patterns = {"".join(draw.choices(pieces, k=draw.randint(1, 5))) for _ in range(6000)}
    rewritten = {pattern: for_re2(pattern) for pattern in patterns if for_re2(pattern) and not regex_error(pattern)}
    assert len(rewritten) > 500
    for pattern, twin in rewritten.items():
        assert pc.match_substring_regex(texts, twin).to_pylist() == json.loads(test(pattern)), pattern
