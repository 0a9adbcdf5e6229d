import zipfile
from io import BytesIO

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connections.drivers.remote import relative
from lines.components.targets.file_names import names_for
from lines.engine.errors import LineError
from tests.lines.engine.support import chain

ROWS = [{"id": "1", "teams": ["a", "b", "a"]}, {"id": "2", "teams": ["b"]}, {"id": "3", "teams": []}]


def target(path="*.csv", **settings):
    columns = [{"attribute": "id"}]
    return {"id": "out", "type": "file_target", "path": path, "file_per": "teams", "columns": columns, **settings}


def staged(result):
    [output] = result.context.outputs
    with zipfile.ZipFile(output.staged) as archive:
        return {name: archive.read(str(number)) for number, name in enumerate(output.details["names"])}


@pytest.mark.parametrize("batch_size", [1, 100])
def test_a_record_goes_into_the_file_of_each_of_its_values(bench, batch_size):
    result = bench.run(chain(bench.source(ROWS), target("by/team-*.csv")), batch_size=batch_size)
    assert staged(result) == {
        "by/team-a.csv": b"id\n1\n",
        "by/team-b.csv": b"id\n1\n2\n",
        "by/team-no value~.csv": b"id\n3\n",
    }
    assert (list(result.files), result.column("id")) == (["by/team-*.csv (3 files)"], ["1", "2", "3"])


def test_workbooks_in_a_folder_for_each_value(bench):
    content = staged(bench.through(ROWS, target("*/members.xlsx")))["b/members.xlsx"]
    assert list(openpyxl.load_workbook(BytesIO(content)).active.values) == [("id",), ("1",), ("2",)]


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (ROWS, {"most_files": 2}, "more than 2 values"),
        (ROWS, {"path": "out.csv"}, r"Put one \*"),
        (ROWS, {"file_per": "team"}, 'Did you mean "teams"'),
        ([{"id": "1", "teams": "in"}], {}, "also reads in.csv"),
    ],
)
def test_refusals(bench, rows, settings, message):
    with pytest.raises(LineError, match=message):
        bench.through(rows, target(**settings))


def test_plain_values_are_their_own_names():
    values = ["Sales", "R&D (Zürich)", "jo@example.com", "営業"]
    assert list(names_for(values).values()) == values
    odd = names_for(["../x", "CON", "a/b", "Sales", "sales"]).values()
    assert [name.partition("~")[0] for name in odd] == ["_._x", "_CON", "a_b", "Sales", "sales"]


@given(st.sets(st.text("aA/\\.~ é\u0301*:\n-", max_size=4) | st.text(min_size=99, max_size=120), max_size=12))
def test_names_are_safe_and_distinct_in_any_letter_case(values):
    names = list(names_for(values).values())
    assert len({name.casefold() for name in names}) == len(values)
    for name in names:
        assert relative(name) == name
        assert len(name.encode()) < 120
        assert not set(name) & set('/\\:*?"<>|')
        assert name[0] not in ".~- "
