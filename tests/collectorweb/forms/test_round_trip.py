import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collectorweb.forms import DeclarationForm
from collectorweb.forms.values import same
from tests.collectorweb.forms.declared import UPDATE, Period, Update
from tests.collectorweb.forms.submitting import submitted

text = st.text(st.sampled_from(" \t\r\n\0\x85<>&\"'a1é😀"), max_size=5) | st.text(max_size=4)
names = st.lists(text, max_size=2)
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
junk = st.recursive(
    st.none() | st.booleans() | numbers | text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(text, inner, max_size=2),
    max_leaves=3,
)


def record(required, **optional):
    return st.fixed_dictionaries(required, optional=optional)


rule = record({"pattern": text}, match=st.sampled_from(["exact", "ignore_case"]))
action = record({"action": st.just("add"), "attribute": text}, value=text, origin=text) | record(
    {"action": st.just("copy"), "from": text}, in_sync=names, rules=st.lists(rule, max_size=2), overwrite=st.booleans()
)
FIELDS = {
    "separator": text,
    "limit": st.none() | st.integers(),
    "ratio": st.floats(allow_nan=False, allow_infinity=False),
    "strict": st.booleans(),
    "trim": st.none() | st.booleans(),
    "ending": st.sampled_from(["\n", "\r\n"]),
    "connection": text,
    "actions": st.lists(action, max_size=3),
    "keys": names,
    "widths": st.lists(st.integers(), max_size=2),
    "variables": st.dictionaries(text, text, max_size=2),
    "window": record({"start": text}, days=st.integers()),
    "fallback": action,
    "condition": text,
    "format": text,
    "script": text,
    "position": st.just({"x": 3}),
}


def saved(model, data):
    return DeclarationForm(model, data, submitted(DeclarationForm(model, data, check=True))).data


@settings(max_examples=60)
@given(record({"type": st.just("update"), "id": st.just("a")}, **FIELDS))
def test_valid_data_is_saved_as_it_was(given_data):
    data = Update.model_validate(given_data).to_data()
    assert same(saved(Update, data), data)


@settings(max_examples=60)
@given(st.dictionaries(st.sampled_from([*FIELDS, "id", "typo"]), junk, max_size=8))
def test_a_draft_of_any_values_loses_only_its_defaults(draft):
    defaults = {name: field.default for name, field in Update.model_fields.items() if name != "position"}
    kept = {name: value for name, value in draft.items() if not same(value, defaults.get(name, ...))}
    assert saved(Update, draft) == {"type": "update", **kept}


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"separator": ""},
        {"separator": " ; "},
        {"limit": None},
        {"limit": "many"},
        {"strict": "true"},
        {"ending": "\r\n"},
        {"script": "\nfirst\n  second\n"},
        {"script": "first\r\nsecond"},
        {"keys": []},
        {"keys": ["b", "", "a"]},
        {"widths": []},
        {"variables": [["a", "1"], ["a", "2"]]},
        {"window": {}},
        {"window": {"": None}},
        {"actions": [{"action": "add"}, {"action": "shout", "loud": 1}, "text", None, {}]},
        {"actions": [{"action": "add", "attribute": "", "typo": [1]}]},
    ],
    ids=str,
)
def test_awkward_values_survive(change):
    assert saved(Update, UPDATE | change) == UPDATE | change


@pytest.mark.parametrize(
    "data", [{}, {"window": {}}, {"window": {"start": "a"}, "agreed": False, "names": []}], ids=str
)
def test_required_settings_are_neither_invented_nor_lost(data):
    assert saved(Period, data) == data
