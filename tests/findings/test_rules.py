"""Reading and saving the table of rules, and marking."""

import io

import pytest
import xlsxwriter

from collectorweb.errors import Refused
from findings import marks, rules
from tests.findings.support import load, only


def read(text, encoding="utf-8"):
    return rules.read_rules(io.BytesIO(text.encode(encoding)), "rules.csv")


def brief(rows):
    return [(row["rule"], row["side"], row["access"], row["severity"]) for row in rows]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_csv_as_spreadsheets_save_it(encoding):
    rows = read("Rule;Access;Severity\nPay;Prüfen;High\nPay;Zahlen;\n", encoding)
    assert brief(rows) == [("Pay", "", "Prüfen", "high"), ("Pay", "", "Zahlen", "")]


def test_a_workbook_of_pairs():
    with xlsxwriter.Workbook(content := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Rule", "First", "Second"])
        sheet.write_row(1, 0, ["Pay", "Enter", 4711])
    content.seek(0)
    assert brief(rules.read_rules(content, "Rules.XLSX")) == [
        ("Pay", "first", "Enter", ""),
        ("Pay", "second", "4711", ""),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,what\nPay,Enter\n", 'rules.csv: It needs the columns "rule" and "access"'),
        ("rule,access\n", "rules.csv has a heading, but no rules."),
        ("rule,access\nPay,Enter\nPay,\n", 'rules.csv, line 3: "access" is empty.'),
        ("rule,access\nPay,Enter\nPay,Enter\n", 'rules.csv, line 2: The rule "Pay" has only one side.'),
        ("rule,access,kind\nPay,a,role\n", 'rules.csv, line 2: "role" is no kind.'),
        ("rule,access\nPay,a\nPay,b\nPay,c,d\n", "rules.csv, line 4: 3 cells"),
        ("rule,first,second\nPay,a,a\n", 'rules.csv, line 2: The rule "Pay" has "a" on two sides.'),
    ],
)
def test_a_bad_table_is_refused_with_its_place(text, message):
    with pytest.raises(Refused) as raised:
        read(text)
    assert message in str(raised.value)


@pytest.mark.usefixtures("clock")
def test_saving_replaces_the_table_that_was_seen():
    rows = read("rule,first,second\nPay,a,b\n")
    first = rules.save_rules(None, rows, seen=0)
    assert rules.save_rules(None, rows, seen=0) == first
    with pytest.raises(Refused, match="Someone has changed the rules"):
        rules.save_rules(None, [], seen=0)
    assert rules.save_rules(None, [], seen=first.pk) == rules.current() != first


@pytest.mark.usefixtures("clock")
def test_a_record_is_marked_once_however_its_dn_is_spelt():
    only()
    load("group", 'id,name\n"CN=Admins,DC=corp",Admins\n')
    assert marks.mark(None, "group", "main", "cn=admins, dc=corp") == marks.mark(
        None, "group", "main", "CN=Admins,DC=corp"
    )
    with pytest.raises(Refused, match='The silo "main" has no permission'):
        marks.mark(None, "permission", "main", "CN=Admins,DC=corp")
