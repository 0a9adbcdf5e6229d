"""Hypothesis strategies for lines with forks and merges that draw on every filter, and for their tables."""

from hypothesis import strategies as st

from tests.lines.engine.naive import LIST_ACTIONS, SCRIPT
from tests.lines.engine.support import chain, line

LOOKUP = [
    {"id": str(number), "k": key, "v": "x", "tags": ["b"], "name": name}
    for number, (key, name) in enumerate([("a", "Ann"), ("b", "Bob"), ("a", "Al"), ("d", "Di"), ("a", "Amy")], 7)
]
"""It has the main table's attributes, so that any filter can take the records that a join leaves unmatched."""
ATTRIBUTES = [{"name": "id"}, {"name": "k"}, {"name": "v"}, {"name": "tags", "multivalued": True, "separator": "|"}]
WHOLE = chain(
    {"type": "csv_source", "path": "lookup.csv"}, {"type": "route", "event": "called"}, id="whole", script=SCRIPT
)
"""A line that is run whole for each record."""

pick = st.sampled_from


def fields(optional=None, **required):
    given = {name: part if isinstance(part, st.SearchStrategy) else st.just(part) for name, part in required.items()}
    return st.fixed_dictionaries(given, optional=optional)


tables = st.lists(
    fields(
        id=pick("12345678"),
        optional={
            "k": pick("aabc"),
            "v": pick("xyz"),
            "tags": st.lists(pick(["a", "b", "c", ""]), min_size=1, max_size=3).filter(any),
        },
    ),
    min_size=4,
    max_size=9,
) | st.just([])


def filters(name, tags_are_a_list, stateful):
    """Settings for each type of filter. Each leaves `id`, `k` and `v` as single Strings."""
    macros = pick(["x", "{dataset.k}", "{dataset.v}-{dataset.k?.get()}", *(["{everyThird()}"] * 3 * stateful)])
    functions = pick(["isOdd", "shout", "flag", *(["count", "count", "everyThird"] * stateful)])
    event, flag = pick(["", "e"]), st.booleans()
    actions = [
        st.tuples(fields(action=pick(["add", "modify", "default"]), attribute=pick("kv"), value=macros, event=event)),
        st.tuples(fields(action="replace", attribute="v", old_value="y", value=macros)),
        st.tuples(
            fields(action="set_silo", value="x"),
            fields(action="modify", attribute="v", value="{dataset.v}@{config.siloName}"),
        ),
        st.tuples(
            fields(action="to_date", attribute="k", new_name="day"),
            fields(action="delete", attribute="day"),
        ),
        st.tuples(
            fields(action="rename", attribute="v", new_name="old"),
            fields(action="duplicate", attribute="k", new_name="v"),
            fields(action="delete", attribute="old"),
        ),
        st.tuples(fields(action="clean", attribute="tags", remove_empty=True, remove_duplicates=True)),
        st.tuples(fields(action="filter_values", attribute="tags", mode=pick(["keep", "remove"]), pattern="[ab]")),
        st.tuples(fields(action="add_value", attribute="tags", value=macros)),
        st.tuples(fields(action="replace_values", attribute="tags", value="{dataset.tags.get()}!")),
    ]
    steps = st.lists(st.one_of(actions if tags_are_a_list else actions[: -len(LIST_ACTIONS)]), max_size=3)
    rules = {
        "mandatory": st.tuples(fields(attribute=pick(["v", "tags"]), event="e")).map(list),
        "syntax": st.just([{"attribute": "tags", "pattern": "^[ab]$"}]),
        "unique": st.just([{"attributes": ["k"], "event": "twice"}]),
        "conditions": st.tuples(fields(function=pick(["isOdd", *(["everyThird"] * stateful)]))).map(list),
        "multiplicity": fields(min=2, max=st.integers(2, 6), action="truncate"),
    }
    found = {
        "route": fields(event=event, forward_events=flag),
        "update": fields(
            actions=steps.map(lambda runs: [a for run in runs for a in run]), optional={"function": functions}
        ),
        "enumeration": fields(enumerate=[{"attribute": "tags"}]),
        "group": fields(criterion=macros, sorted=flag, aggregate=["tags"]),
        "script": fields(on_write=functions, optional={"on_flush": st.just("summary")}),
        "validation": fields(optional=rules),
        "join": fields(
            secondary=f"{name}-lookup",
            keys=st.tuples(fields(main=pick(["k", "tags"]), secondary="k")).map(list),
            attributes=[{"from": "name"}],
            on_none=pick(["keep", "drop"]),
            on_many=pick(["first", "last", "each", "collect"]),
            none_event=event,
            many_event=pick(["", "many"]),
            optional={"conditions": st.lists(conditions(stateful), max_size=2)},
        ),
        "data_filter": fields(unique=pick([["id"], ["k"]]), watched=["v"], stop_when_empty=flag, hold=False),
        "line_call": fields(line=pick([name, name, name, "whole"])),
    }
    return {kind: settings for kind, settings in found.items() if tags_are_a_list or kind != "enumeration"}


def conditions(stateful):
    plain = ["dataset.k == 'a'", "!dataset.isEmpty('tags')", "dataset.hasEvent('e')", "dataset.eventCount() === 0"]
    return pick([*plain, "isOdd()", *(["everyThird()"] * 5 * stateful)])


@st.composite
def lines(draw, id="test", tags_are_a_list=True, first=None):
    """A line, the lines that it calls, and whether `tags` is a list at its ending point. `first` is a filter's type."""
    top = id == "test"
    source = {"type": "csv_source", "path": "in.csv", "attributes": ATTRIBUTES} if top else {"type": "input_source"}
    components, ways, called = [{"id": "in", **source}], [], {"whole": WHOLE}
    main, is_list = {"in": components[0]}, {"in": tags_are_a_list}
    stateful = draw(st.booleans())
    for number in range(draw(st.integers(2, 6) if top else st.integers(1, 3))):
        name = f"{id}{number}"
        origins = draw(st.lists(pick(list(reversed(main))), min_size=1, max_size=3))
        unmatched = [main[origin]["type"] == "join" and draw(st.booleans()) for origin in origins]
        is_list[name] = any(unmatched) or any(is_list[origin] for origin in origins)
        choices = filters(name, is_list[name], stateful)
        kinds = [first] if first and not number else [kind for kind in choices if top or kind != "line_call"]
        kind = draw(pick(kinds))
        main[name] = {"id": name, "type": kind, "follow_one_link": draw(pick([False, False, True]))}
        main[name] |= draw(choices[kind])
        components.append(main[name])
        for origin, carries_unmatched in zip(origins, unmatched, strict=True):
            more = {"condition": draw(conditions(stateful))} if draw(pick([False, False, True])) else {}
            if main[origin]["type"] == "data_filter":
                more["carries"] = draw(pick(["all", "new", "changed", "new_or_changed", "unchanged", "deleted"]))
            if carries_unmatched:
                more["carries"] = "unmatched"
            ways.append((f"{origin}>{name}", more))
        is_list[name] = {"enumeration": False, "group": True}.get(kind, is_list[name])
        if kind == "join":
            lookup = {"type": "csv_source", "path": "lookup.csv", "attributes": [*ATTRIBUTES, {"name": "name"}]}
            components.append({"id": f"{name}-lookup", **lookup})
            ways.append((f"{name}-lookup>{name}", {}))
        if main[name].get("line") == name:
            called[name], _, is_list[name] = draw(lines(name, is_list[name]))
    end = draw(pick(list(reversed(main))))
    for name in [name for name in main if name != end and not any(way.startswith(f"{name}>") for way, _ in ways)]:
        components.append({"id": f"{name}-out", "type": "file_target", "path": f"{name}.jsonl"})
        ways.append((f"{name}>{name}-out", {"carries": "all"}))
    return line(components, draw(st.permutations(ways)), id=id, end=end, script=SCRIPT), called, is_list[end]
