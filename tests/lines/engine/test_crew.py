"""JavaScript on several cores gives what it gives on one."""

import pytest

from lines.engine.errors import LineError
from lines.engine.javascript import crew, runtime
from tests.lines.engine.support import add, chain, update

ROWS = "id,name\n" + "".join(f"{number},{'' if number % 7 else 'Zoë'}\n" for number in range(200))


@pytest.fixture
def replies(three_cores, monkeypatch):
    """Whether the crew gave any, each time that it was asked."""
    answered, answer = [], crew.Crew.answer

    def watched(*arguments):
        answered.append(bool(given := answer(*arguments)))
        return given

    monkeypatch.setattr(crew.Crew, "answer", watched)
    return answered


def calling(bench, body, top="", **settings):
    return chain(bench.source(ROWS), update(function="f"), script=f"{top} function f() {{ {body} }}", **settings)


def test_values_events_and_printed_lines_keep_their_order(bench, replies):
    body = """
        const id = Number(dataset.id.get());
        if (id % 50 === 0) print(id);
        if (id % 60 === 0) dataset.addEvent("round");
        if (id === 150) throw new Error("No");
        dataset.label = PREFIX + new Date(id * 3600000).getHours() + dataset.name.get();
    """
    top = "const PREFIX = 'h'; print('top');"
    document = calling(bench, body, top, on_script_error="event", time_zone="Asia/Tokyo")
    alone, shared = bench.run(document, batch_size=1), bench.run(document)
    assert replies == [True]
    assert (shared.records, shared.events) == (alone.records, alone.events)
    assert shared.column("label")[::196] == ["h9Zoë", "h13Zoë"]
    assert shared.log == alone.log == ["top", "0", "50", "100", "150"]


def test_a_macro_for_some_of_the_records_reaches_those(bench, replies):
    default = {"action": "default", "attribute": "name", "value": "{[dataset.id.get()].map(Number)[0] * 2}"}
    assert bench.through(ROWS, update(default)).column("name")[194:199] == ["388", "390", "Zoë", "394", "396"]
    assert replies == [True]


def test_the_first_error_is_named_and_nothing_after_it_is_printed(bench, replies):
    body = "const id = Number(dataset.id.get()); if (id % 50 === 0) print(id); if (id >= 90) throw new Error('' + id);"
    with pytest.raises(LineError, match=r"line 92.*Error: 90|Error: 90.*line 92"):
        bench.run(calling(bench, body))
    assert (replies, bench.log) == ([True], ["0", "50"])


def test_a_loop_that_never_ends_is_stopped_at_its_record(bench, replies, monkeypatch):
    monkeypatch.setattr(runtime, "TIME_LIMIT_SECONDS", 0.2)
    with pytest.raises(LineError, match="ran past the time limit") as raised:
        bench.run(calling(bench, "while (dataset.id.get() === '170');"))
    assert ("line 172" in str(raised.value), replies) == (True, [False])


@pytest.mark.parametrize(
    "script",
    [
        "const box = {n: 0}; const {assign} = Object; function next() { return assign(box, {n: box.n + 1}).n; }",
        "function next() { return Math.random(); }",
    ],
)
def test_code_that_might_keep_something_stays_on_one_core(bench, replies, script):
    assert len(set(bench.through(ROWS, update(add("n", "{next()}")), script=script).column("n"))) == 200
    assert replies == []
