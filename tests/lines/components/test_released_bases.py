"""A base that version 0.1.0 stored shows no change because of what is now read better."""

import pytest

from lines.engine.context import BaseKey
from lines.engine.tables import TableFile
from tests.lines.components.nights import counts
from tests.lines.components.released_bases.inputs import HERE, INPUTS, run
from tests.lines.engine.support import add, update


def upgraded(bench, name, *filters, edit=None, **settings):
    bench.bases[BaseKey("diff", ("",))] = TableFile(HERE / f"{name}.parquet")
    return run(bench, name, INPUTS[name].replace(*edit) if edit else INPUTS[name], *filters, **settings)


@pytest.mark.parametrize("name", sorted(INPUTS.keys() - {"merged.xlsx"}))
def test_the_same_input_has_no_change_on_either_of_the_next_two_nights(bench, name):
    for result in (upgraded(bench, name), run(bench, name, INPUTS[name])):
        assert (counts(result), result.holds) == ({"unchanged": 2}, [])
        assert "columns changed" not in result.context.events.counts


@pytest.mark.parametrize(
    ("name", "edit", "attributes"),
    [
        ("formulas.csv", ("0042", "0043"), {"code"}),
        ("hexadecimal.csv", ("7264", "7274"), {"sn"}),
        ("type-names.csv", ("Ops", ""), {"dept"}),
        ("roles.json", ('read"}, {"app": "wiki", "level": "admin', 'admin"}, {"app": "wiki", "level": "read'), None),
    ],
)
def test_a_real_change_on_the_night_of_the_upgrade_is_found(bench, name, edit, attributes):
    result = upgraded(bench, name, edit=edit)
    assert (counts(result), result.holds) == ({"changed": 1, "unchanged": 1}, [])
    assert set(result.context.change_sets[0].changed_attributes) == (attributes or {"roles_app", "roles_level"})


def test_a_correction_that_cannot_be_told_from_a_change_holds_the_run(bench):
    (hold,) = upgraded(bench, "merged.xlsx").context.holds
    assert hold.cause == "upgrade"
    assert "version 0.1.0, which read this input in another way: merged cells." in hold.reason


def test_so_does_one_of_which_a_filter_has_made_something_else(bench):
    halved = update({"action": "modify", "attribute": "code", "value": "{dataset.code.get().slice(1)}"})
    assert [hold.cause for hold in upgraded(bench, "formulas.csv", halved).context.holds] == ["upgrade"]


def test_ordinary_changes_to_an_input_that_is_read_as_before_hold_nothing(bench):
    result = upgraded(bench, "plain.csv", update(add("dept", "x")), edit=("Ops", "Tax"))
    assert (counts(result), result.holds) == ({"changed": 1, "unchanged": 1}, [])
