"""The schemas and problems that a check finds without running a line."""

import pytest

from tests.lines.engine.support import add, chain, line, update

ROWS = [{"name": "Ann", "status": "left", "n": 1, "tags": ["a"]}]
SCRIPT = "function isManager() { return true; }"


def problems(bench, *filters, **settings):
    return bench.check(chain(bench.source(ROWS), *filters, **{"script": SCRIPT, **settings}))


def act(action, attribute, **settings):
    return update({"action": action, "attribute": attribute, **settings})


def joined(bench, ways=("in>join", "other>join"), **settings):
    join = {"id": "join", "type": "join", "secondary": "other", "keys": [{"main": "name", "secondary": "name"}]}
    return bench.check(line([bench.source(ROWS), bench.source(ROWS, "other"), join | settings], ways))


def assert_one(found, *parts):
    assert len(found) == 1, found
    assert [part for part in parts if part not in found[0]] == [], found[0]


@pytest.mark.parametrize(
    ("component", "place"),
    [
        (act("delete", "naem"), "actions #1, attribute"),
        (act("add_value", "tags", from_attribute="naem"), "actions #1, from_attribute"),
        (update(add("x", "{dataset.naem}")), "actions #1, value"),
        ({"type": "group", "criterion": "x", "aggregate": ["n", "naem"]}, "aggregate #2"),
        ({"type": "enumeration", "enumerate": [{"attribute": "naem"}]}, "enumerate #1, attribute"),
        ({"type": "validation", "unique": [{"attributes": ["naem"]}]}, "unique #1, attributes #1"),
        ({"type": "data_filter", "unique": ["n"], "watched": ["naem"]}, "watched #1"),
        ({"type": "file_target", "path": "a.csv", "columns": [{"attribute": "naem"}]}, "columns #1, attribute"),
    ],
)
def test_an_unknown_attribute(bench, component, place):
    assert_one(
        problems(bench, component), f'Warning: Component "{component["type"]}", {place}:', 'Did you mean "name"?'
    )


@pytest.mark.parametrize(
    ("component", "parts"),
    [
        (act("clean", "name", remove_empty=True), ["actions #1, attribute", '"name" is a single value']),
        (act("clean", "tags", remove_empty=True, in_sync=["n"]), ["in_sync #1", '"n" is a single value']),
        ({"type": "enumeration", "enumerate": [{"attribute": "name"}]}, ["needs a list"]),
        (act("rename", "name", new_name="status"), ["new_name", 'already an attribute "status"']),
        (act("duplicate", "name", new_name="n"), ["new_name", 'already an attribute "n"']),
        (act("replace", "n", old_value="one"), ["old_value", "is not a Number"]),
        (act("filter_values", "tags", value="a", pattern="a"), ["exactly one of"]),
        (act("filter_values", "tags", pattern="(?P<a>x)"), ["pattern", "not a JavaScript regular expression"]),
        (act("to_date", "name", new_name="day", format="dd/QQ/yyyy"), ["actions #1, format", "Q"]),
        (act("modfy", "name"), ["actions #1", 'Did you mean "modify"?']),
        (update(function="isManger"), ["function", 'no function "isManger". Did you mean "isManager"?']),
        (update(function="isManager()"), ["function", "with no brackets"]),
        (update(add("x", "{1 +}")), ["actions #1, value", "JavaScript"]),
        (update(add("x", "{dataset.name")), ["actions #1, value", "{"]),
        (update(add("x", "1", type="Integer")), ["actions #1, type", "Number"]),
        (update(attributes=[{"name": "n"}]), ["attributes #1", "arrives as a single Number"]),
        ({"type": "validation", "multiplicity": {"min": 2, "max": 1}}, ["multiplicity, min"]),
        ({"type": "data_filter", "unique": ["n"], "wached": ["name"]}, ["wached", 'Did you mean "watched"?']),
        ({"type": "data_filter"}, ["unique", "required"]),
        ({"type": "file_target", "path": "{dataset.name}.csv"}, ["path", "not dataset"]),
        ({"type": "line_call", "line": "other"}, ['no line "other"']),
        ({"type": "grop"}, ['Did you mean "group"?']),
    ],
)
def test_an_error_in_a_filter(bench, component, parts):
    found = problems(bench, component)
    assert_one(found, *parts)
    assert found[0].startswith(f'Component "{component["type"]}"')


@pytest.mark.parametrize(
    ("code", "part"),
    [
        ("dataset.status === 'left'", "dataset.status is an Attribute"),
        ("'left' !== dataset.get('status')", "dataset.status is an Attribute"),
        ("(dataset.status) === 'left'", "dataset.status is an Attribute"),
        ("dataset.status == dataset.get('status')", "dataset.status is an Attribute"),
        ("['left', 'retired'].includes(dataset.status)", "dataset.status is an Attribute"),
        ("(() => { switch (dataset.status) { case 'left': return 1; } })()", "dataset.status is an Attribute"),
        ("isManger()", 'isManger is not defined in the script. Did you mean "isManager"?'),
        ("config.asof", 'Did you mean "asOf"?'),
    ],
)
def test_a_warning_about_code(bench, code, part):
    assert_one(problems(bench, update(add("x", f"{{{code}}}"))), "Warning: ", part)


@pytest.mark.parametrize(
    "code",
    [
        "dataset.status == 'left'",
        "dataset.status?.get() === 'left'",
        "dataset.status !== null",
        "'left'.includes(dataset.status)",
    ],
)
def test_sound_code_has_no_warning(bench, code):
    assert problems(bench, update(add("x", f"{{{code}}}"))) == []


def test_a_function_is_checked_against_the_attributes_where_it_is_called(bench):
    document = chain(bench.source(ROWS), act("rename", "status", new_name="state"), {"type": "route"})
    document["transitions"][1]["condition"] = "hasLeft()"
    document["script"] = "function hasLeft() { return dataset.status == 'left'; }"
    assert_one(bench.check(document), "#2, condition", 'no attribute "status" here. Did you mean "state"?')


@pytest.mark.parametrize(
    ("settings", "parts"),
    [
        ({"keys": []}, ["keys", "turn the cache off"]),
        ({"cache": False}, ["keys", "With no cache"]),
        ({"keys": [{"main": "name", "secondary": "n"}]}, ["keys #1", "would never match"]),
        ({"attributes": [{"from": "staus"}]}, ["attributes #1, from", 'Did you mean "status"?']),
        ({"window": {"start": "name"}}, ["window, start", "single Date"]),
        ({"dn": {"attribute": "dn", "template": "CN=[nam]"}}, ["dn, template", 'Did you mean "name"?']),
    ],
)
def test_a_problem_in_a_join(bench, settings, parts):
    assert_one(joined(bench, **settings), '"join"', *parts)


def test_a_join_with_no_secondary(bench):
    assert 'Component "join", secondary: No transition leads here from "other". Draw one.' in joined(bench, ["in>join"])


def test_a_misspelt_secondary(bench):
    assert any('Did you mean "other"?' in problem for problem in joined(bench, secondary="othr"))


@pytest.mark.parametrize(
    ("ways", "settings", "part"),
    [
        (["in>a", "a>b", "b>a"], {}, "cycle"),
        (["in>a", "a>bb"], {}, 'no component "bb". Did you mean "b"?'),
        (["in>a", "a>b", "b>in"], {}, "nothing can enter it"),
        (["in>a", ("a>b", {"carries": "new"})], {}, "not a data filter"),
        (["in>a"], {}, 'Warning: Component "b": It never runs'),
        (["a>b"], {"start": "a"}, "is not a source"),
        (["in>a"], {"end": "b"}, 'reaches "b"'),
        (["in>a", "a>b"], {"time_zone": "Europe/Pari"}, 'Did you mean "Europe/Paris"?'),
        (["in>a", "a>b"], {"scope": "{config.site}"}, 'no variable "site"'),
        (["in>a", "a>b"], {"script": "\nfunction ( {"}, "line 2 of the script"),
    ],
)
def test_a_problem_in_the_line(bench, ways, settings, part):
    components = [bench.source(ROWS), {"id": "a", "type": "route"}, {"id": "b", "type": "route"}]
    assert_one(bench.check(line(components, ways, **settings)), part)


def test_one_attribute_with_two_types_where_paths_meet(bench):
    components = [update(add("x", "1", type=kind), id=kind) for kind in ("Number", "Date")]
    document = line(
        [bench.source(ROWS), *components, {"id": "end", "type": "route"}],
        ["in>Number", "in>Date", "Number>end", "Date>end"],
    )
    assert_one(bench.check(document), '"end"', "as a Number on one path and as a Date on another")


def test_all_problems_come_at_once(bench):
    filters = [
        update(function="missing", id="a"),
        act("clean", "name", remove_empty=True),
        {"type": "validation", "syntax": [{"attribute": "name", "pattern": "("}]},
    ]
    assert sorted(problem.split('"')[1] for problem in problems(bench, *filters)) == ["a", "update", "validation"]


def test_a_line_file_gives_the_line_number_and_keeps_text_as_text(bench):
    document = "format: 1\nid: a\nvariables: {country: NO, code: 0123}\nstart: in\n"
    document += "components:\n- id: in\n  type: input_source\n"
    assert bench.plan(document).line.variables == {"country": "NO", "code": "0123"}
    assert_one(bench.check(document + "  nmae: x\n"), 'Line 8, component "in", nmae', 'Did you mean "name"?')


def test_the_schema_is_known_at_every_point_and_no_script_is_run(bench):
    filters = [
        update(add("day", "", type="Date"), {"action": "delete", "attribute": "status"}, function="grow"),
        {"type": "enumeration", "enumerate": [{"attribute": "tags"}]},
        {"type": "group", "criterion": "{dataset.name}", "aggregate": ["n"]},
    ]
    script = "function grow() { dataset.add('on', 'Boolean'); } throw new Error('run');"
    plan = bench.plan(chain(bench.source(ROWS), *filters, script=script))
    assert plan.problems == []
    assert {
        name: " ".join(f"{a.name}:{a.type[0]}{'*' * a.multivalued}" for a in step.outgoing)
        for name, step in plan.steps.items()
    } == {
        "in": "name:S status:S n:N tags:S*",
        "update": "name:S n:N tags:S* day:D on:B",
        "enumeration": "name:S n:N tags:S day:D on:B",
        "group": "name:S n:N* tags:S day:D on:B",
    }


def test_an_input_that_is_not_there_yet_is_one_warning(bench):
    document = chain(
        {"type": "csv_source", "path": "later.csv"},
        update(add("a", "{dataset.b}"), {"action": "delete", "attribute": "c"}),
    )
    assert_one(bench.check(document), "Warning: ", 'no file "later.csv"')
