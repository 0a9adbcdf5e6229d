"""A value converts alike in Python, where sources read it, and in JavaScript, where scripts assign it."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.lines.engine.support import Bench, add, chain, update

ZONES = st.sampled_from(["UTC", "Europe/Paris", "America/St_Johns", "Australia/Lord_Howe", "Pacific/Apia"])
MOMENTS = st.datetimes() | st.datetimes(datetime(1880, 1, 1), datetime(2050, 1, 1))
CLOCK_CHANGES = st.from_regex(r"2024-(03-10|03-31|04-07|10-06|10-27|11-03)T0[0-3]:[0-5]0", fullmatch=True)
TEXTS = {
    "Number": st.from_regex(r" ?[-+]?[0-9]{0,19}[.,]?[0-9]{0,4}([eE][-+]?[0-9]{1,3})? ?", fullmatch=True)
    | st.floats().map(repr)
    | st.sampled_from(["0x1F", "1_0", "Infinity", "١٢", "1e-400", "-0", "\u00a01", "\ufeff1", "1\x1c", "\x851"]),
    "Boolean": st.sampled_from(["TRUE", " yes ", "No", "0", "1", "1.0", "t", "on", "yeſ", " "]),
    "Date": MOMENTS.map(lambda moment: moment.isoformat(timespec="milliseconds"))
    | MOMENTS.map(lambda moment: moment.isoformat(timespec="seconds"))
    | CLOCK_CHANGES
    | st.from_regex(
        r"(0000|0001|1900|2024|9999)-?(01|02|12|13)-?(01|29|31)"
        r"([T t][012][034]:?[056]0(:?[056]0([.,]5)?)?)? ?(Z|z|[-+][012]4(:?30)?)?",
        fullmatch=True,
    ),
}


def both_ways(texts, kind, zone):
    """For each text: the value and its text by Python, and then by JavaScript. None stands for a conversion error."""
    declared = [{"name": "text"}, {"name": "python", "column": "text", "type": kind}]
    actions = [
        add("script", "{String(dataset.text?.get() ?? '')}", type=kind),
        add("python_text", "", multivalued=True),
        {"action": "add_value", "attribute": "python_text", "from_attribute": "python"},
        add("script_text", "{[dataset.script?.getAsString()].filter(Boolean)}", multivalued=True),
    ]
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        source = bench.source([{"id": "1", "text": text} for text in texts], attributes=declared, trim=False)
        result = bench.run(chain(source, update(*actions), time_zone=zone))
        failed = {(event.component, event.number) for event in result.events}
    return [
        {
            text: None if (component, number) in failed else (record.get(name), record.get(f"{name}_text"))
            for number, (text, record) in enumerate(zip(texts, result.records, strict=True), 2)
        }
        for name, component in (("python", "in"), ("script", "update"))
    ]


@pytest.mark.parametrize("kind", TEXTS)
@settings(max_examples=12, phases=[Phase.generate])
@given(data=st.data(), zone=ZONES)
def test_text_converts_alike(kind, data, zone):
    by_python, by_script = both_ways(data.draw(st.lists(TEXTS[kind], min_size=40, max_size=40)), kind, zone)
    assert [(text, value, by_script[text]) for text, value in by_python.items() if value != by_script[text]] == []


def test_every_power_of_two_converts_alike():
    texts = [repr(sign * 2.0**exponent) for exponent in range(-1074, 1024) for sign in (1, -1)]
    by_python, by_script = both_ways(texts, "Number", "UTC")
    assert by_script["5.960464477539063e-08"] == (2.0**-24, ["5.960464477539063e-8"])
    assert by_python == by_script


@pytest.mark.parametrize(
    ("text", "instant", "written"),
    [
        ("2024-01-02", datetime(2024, 1, 1, 23, tzinfo=UTC), "2024-01-02"),
        ("2024-10-27T02:30", datetime(2024, 10, 27, 0, 30, tzinfo=UTC), "2024-10-27T02:30:00+02:00"),
        ("2024-03-31T02:30", datetime(2024, 3, 31, 1, 30, tzinfo=UTC), "2024-03-31T03:30:00+02:00"),
    ],
)
def test_times_around_a_clock_change(text, instant, written):
    expected = {text: (instant.isoformat().replace("+00:00", "Z"), [written])}
    assert both_ways([text], "Date", "Europe/Paris") == [expected, expected]
