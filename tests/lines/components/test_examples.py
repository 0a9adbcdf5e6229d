"""The lines in examples/ run as they are, and give what their descriptions promise."""

from pathlib import Path

import pytest

from lines.components import REGISTRY, component_type
from lines.components.sources.file import FileSource
from tests.lines.engine.support import Bench

EXAMPLES = Path(__file__).parents[3] / "examples"
LINES = {path.stem: path.read_text("utf-8") for path in sorted(EXAMPLES.glob("*.yaml"))}


@pytest.fixture
def examples(tmp_path):
    bench = Bench(tmp_path, EXAMPLES)
    for document in LINES.values():
        bench.publish(document)
    return bench


@pytest.mark.parametrize("name", LINES)
def test_an_example_has_no_problem_and_is_in_the_readme(examples, name):
    assert examples.check(LINES[name]) == []
    assert name in examples.lines
    assert f"[{name}]({name}.yaml)" in (EXAMPLES / "README.md").read_text("utf-8")


def test_together_they_use_every_file_source_and_filter(examples):
    used = {component.type for line in examples.lines.values() for component in line.components}
    types = {name: component_type(name) for name in REGISTRY}
    assert used >= {name for name, kind in types.items() if issubclass(kind, FileSource) or kind.family == "filter"}


def test_hr_changes(examples):
    assert examples.run(LINES["hr-changes"]).changes == {"diff": {"new": 5}}
    tuesday = examples.run(LINES["hr-changes"], {"input": "hr-tuesday.csv"})
    assert tuesday.changes == {"diff": {"new": 1, "changed": 1, "deleted": 1, "unchanged": 3}}
    assert tuesday.column("previous_title") == ["Engineer", None]
    assert tuesday.files == {"out/leavers.csv": b"id,name\n1004,Dev Ashgrove\n"}


def test_group_members(examples):
    result = examples.run(LINES["group-members"])
    assert (result.column("group"), result.column("login")) == (["payroll"], ["gpike"])


def test_rights_per_person(examples):
    assert examples.run(LINES["rights-per-person"]).records == [
        {"login": "aquill", "application": ["Payroll", "Expenses"], "role": ["Approver", "Approver"]},
        {"login": "btell", "application": ["Payroll"], "role": ["Clerk"]},
        {"login": "cmarsh", "application": ["Build", "Expenses"], "role": ["Admin", "Claimant"]},
    ]


def test_current_contracts(examples):
    result = examples.run(LINES["current-contracts"])
    assert result.column("contract") == ["Permanent", "Permanent", "Permanent", None, None]
    assert result.raised == [("no contract", 5), ("no contract", 6)]


def test_orphan_accounts(examples):
    result = examples.run(LINES["orphan-accounts"])
    assert result.column("id") == ["1002", "1004", "1005"]
    assert result.files == {"out/orphans.csv": b"uid,cn,employeenumber\ngpike,Greta Pike,0987\n"}


def test_account_checks(examples):
    result = examples.run(LINES["account-checks"])
    assert result.records == [{"login": "aquill", "mail": "ada.quill@example.org", "roles": ["admin", "user"]}]
    assert result.raised == [("bad mail", 2), ("login used twice", 3), ("no mail", 3), ("no role", 3)]
    assert list(result.files) == ["out/faulty-accounts.xlsx"]


def test_licence_costs(examples):
    result = examples.run(LINES["licence-costs"])
    assert result.column("product") == ["Payroll", "Build", "Payroll", "Total"]
    assert result.column("cost") == [120.5, 89, 120.5, 330]


def test_review_dates(examples):
    days = [due[:10] for due in examples.run(LINES["review-dates"]).column("due")]
    assert days == ["2024-03-31", "2024-06-30", "2024-09-30", "2024-12-31"]


def test_new_mailboxes(examples):
    assert examples.run(LINES["new-mailboxes"]).column("mail")[2] == "chloe.marsh@staff.example.org"
    tuesday = examples.run(LINES["new-mailboxes"], {"input": "hr-tuesday.csv"})
    assert tuesday.records == [{"id": "1006", "name": "Farid Okonta", "mail": "farid.okonta@staff.example.org"}]
