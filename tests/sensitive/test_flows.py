"""What a line derives from a marked attribute."""

import pytest

from collectorweb.sensitive.marks import as_an_outsider, mark
from collectorweb.sensitive.names import all_folded, is_among
from connections.models import Connection, Connector
from lines.sensitive.hiding import hiding_of
from tests.ledger.support import publish, run, target

SOURCE = {"id": "in", "type": "csv_source", "path": "in.csv"}
DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"]}
FILES = {"in.csv": "id,name,Salary\n1,Ann,50000\n", "bands.csv": "amount,band\n50000,B\n"}
NAMES = ("id", "name", "pay", "band")
BANDS = {"id": "bands", "type": "csv_source", "path": "bands.csv"}


@pytest.fixture(autouse=True)
def _marked(_installation):
    mark("salary")


def update(*actions, **settings):
    return {"type": "update", "actions": list(actions), **settings}


def add(name, value):
    return {"action": "add", "attribute": name, "value": value}


def hiding(line="hr"):
    with as_an_outsider():
        return hiding_of(line)


def hidden_after(*components, source=None, files=FILES, **document):
    done = run(publish("hr", [SOURCE | (source or {}), *components, DIFF], **document), files)
    assert done.status == "succeeded", done.error
    return [name for name in NAMES if hiding().hides(name, "diff")]


@pytest.mark.parametrize(
    "name", ["base_salary", "Base Salary", "BASE-SALARY", "baseSalary", "job.base_salary", "previous_base_salary"]
)
def test_a_mark_covers_other_spellings(name):
    assert is_among(name, all_folded(["base salary"]))


@pytest.mark.parametrize("name", ["salary", "base_salary_date", "rebase_salary"])
def test_a_mark_covers_no_other_name(name):
    assert not is_among(name, all_folded(["base salary"]))


@pytest.mark.parametrize(
    ("component", "hidden"),
    [
        (update(add("pay", "{dataset.name}")), []),
        (update({"action": "rename", "attribute": "Salary", "new_name": "pay"}), ["pay"]),
        (update(add("pay", "{dataset.Salary} EUR"), add("band", "{dataset.pay.get()[0]}")), ["pay", "band"]),
        (update(add("pay", "{dataset.id}: {dataset.Salary}")), ["pay"]),
        (update({"action": "modify", "attribute": "name", "value": "{dataset.Salary}"}), ["name"]),
        (update(add("pay", "{dataset['Sal' + 'ary']}")), ["pay"]),
        (update(add("pay", "{JSON.stringify(dataset)}")), ["pay"]),
        ({"type": "group", "criterion": "{dataset.Salary}"}, list(NAMES)),
    ],
)
def test_settings_that_copy(component, hidden):
    assert hidden_after(component) == hidden


@pytest.mark.parametrize(
    ("script", "hidden"),
    [
        ("function f() { dataset.add('pay').set(dataset.Salary.get() + dataset.id.get()); }", ["pay"]),
        ("function f() { const own = dataset.name; own.set(dataset.Salary.get()); }", ["name"]),
        ("function f() { dataset.name.set(dataset.id.get()); }", []),
        ("function f() { return dataset.Salary.get() > 1; }", list(NAMES)),
        ("function f() { dataset['na' + 'me'].set('x'); }", list(NAMES)),
    ],
)
def test_functions(script, hidden):
    assert hidden_after({"type": "script", "on_write": "f"}, script=script) == hidden


def test_a_value_that_a_script_keeps_for_later():
    script = "let last; function keep() { last = dataset.Salary.get(); }"
    assert hidden_after({"type": "script", "on_write": "keep"}, update(add("pay", "{last}")), script=script) == ["pay"]


@pytest.mark.parametrize(
    ("source", "hidden"),
    [
        ({"attributes": [{"name": "pay", "column": "SALARY"}]}, ["pay"]),
        ({"query": "SELECT id, name, salary + '0' AS pay FROM dataset"}, ["pay"]),
        ({"query": "SELECT *, upper(name) AS band FROM dataset WHERE name <> ''"}, []),
        ({"query": "SELECT id, name FROM dataset WHERE salary > '4'"}, list(NAMES)),
        ({"query": "SELECT id, dataset::VARCHAR AS pay FROM dataset"}, list(NAMES)),
        ({"query": "SELECT id, name FROM dataset UNION ALL SELECT id || 'x', salary FROM dataset"}, list(NAMES)),
        ({"sort": [{"attribute": "Salary"}]}, list(NAMES)),
    ],
)
def test_sources(source, hidden):
    assert hidden_after(source=source) == hidden


def test_what_is_looked_up_by_a_hidden_value():
    join = {"id": "join", "type": "join", "secondary": "bands", "keys": [{"main": "Salary", "secondary": "amount"}]}
    transitions = [{"from": "in", "to": "join"}, {"from": "bands", "to": "join"}, {"from": "join", "to": "diff"}]
    assert hidden_after(BANDS, join | {"attributes": [{"from": "band"}]}, transitions=transitions) == ["band"]


def test_all_behind_a_condition_on_a_hidden_value():
    assert hidden_after(transitions=[{"from": "in", "to": "diff", "condition": "dataset.Salary > 1"}]) == list(NAMES)


def test_where_every_branch_meets_again_only_what_they_set_is_hidden():
    transitions = [
        {"from": "in", "to": "high", "condition": "dataset.Salary > 1"},
        {"from": "in", "to": "diff"},
        {"from": "high", "to": "diff"},
    ]
    high = update(add("band", "high"), id="high")
    assert hidden_after(high, source={"follow_one_link": True}, transitions=transitions) == ["band"]


def test_a_connections_transformation():
    merging = {"type": "ConcatColumns", "column": "pay", "input_columns": ["name", "Salary"]}
    connector = Connector.objects.create(identifier="HR")
    Connection.objects.create(identifier="Staff", connector=connector, package="csv", transformations=[merging])
    publish("hr", [{"id": "in", "type": "connection_source", "connection": "staff", "table": "in"}, DIFF])
    assert hiding().hides("pay")
    assert not hiding().hides("name")


def test_a_called_line():
    publish("copy", [{"type": "input_source"}, update(add("pay", "{dataset.Salary}"), id="last")], end="last")
    assert hidden_after({"type": "line_call", "line": "copy"}) == ["pay"]


def test_an_earlier_revision_still_counts():
    assert hidden_after(update(add("pay", "{dataset.Salary}"))) == ["pay"]
    assert hidden_after(update(add("pay", "none"))) == ["pay"]


def test_a_line_without_the_attribute_hides_nothing_whatever_its_code_reaches():
    assert hidden_after(update(add("pay", "{JSON.stringify(dataset)}")), files={"in.csv": "id\n1\n"}) == []
    assert not hiding()


def test_through_the_ledger_into_another_line():
    run(publish("hr", [SOURCE, update(add("pay", "{dataset.Salary}")), target("identity", "id", "pay")]), FILES)
    reader = {"id": "in", "type": "ledger_source", "concept": "identity"}
    run(publish("other", [reader, update(add("band", "{dataset.pay}")), DIFF]), {})
    assert [name for name in NAMES if hiding("other").hides(name, "diff")] == ["pay", "band"]


def test_nothing_is_asked_of_the_database_for_those_who_see_everything(django_assert_num_queries):
    with django_assert_num_queries(0):
        assert not hiding_of("hr")
