import hashlib
import io
import subprocess
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import yaml
from django.core.management import CommandError, call_command
from lxml import html

from collectorweb.errors import Refused
from connections.formats import excel_writer
from findings import acting
from findings.evaluation import evaluate
from findings.evidence.manifest import verify_pack
from findings.evidence.pack import write_pack
from findings.evidence.workbook import Sheet, write_workbook
from findings.models import Pack
from findings.saving import switch_check
from tests.findings.support import check, findings, load, only, tune, user

PEOPLE = "id,end P1,2020-01-31 P2,2020-01-31 P3,2020-01-31 P4,"
FORMULA = "=1+1 <b>agreed</b>"


def accounts(*disabled):
    rows = [f"{login},P{number},{login in disabled}" for number, login in enumerate(["ann", "bob", "cy", "di"], 1)]
    return " ".join(["id,identity,disabled", *rows])


def march(day):
    return date(2024, 3, day)


@pytest.fixture
def week(clock):
    """Three leavers are found on the 1st. Ann is disabled on the 2nd, and Bob waived until the 4th.

    Nothing runs on the 3rd and 4th. On the 5th the check is tuned and Ann is enabled again. It is now the 6th.
    """
    only("leavers")
    load("identity", PEOPLE)
    load("account", accounts())
    clock.pass_days(1)
    load("identity", PEOPLE)
    clock.fixing_run = load("account", accounts("ann"))
    acting.waive(user(), findings(record_id="bob"), FORMULA, march(4))
    clock.pass_days(3)
    tune("leavers", days_to_fix=9)
    load("account", accounts())
    clock.pass_days(1)
    return clock


def pack(first, last):
    file = io.BytesIO()
    write_pack(file, march(first), march(last), user())
    return zipfile.ZipFile(file)


def sheet(archive, book, name, *columns):
    headings, *rows = openpyxl.load_workbook(io.BytesIO(archive.read(f"{book}.xlsx")))[name].values
    return [tuple(row[headings.index(column)] for column in columns) for row in rows]


def summary(archive, title):
    """The figures in the first row that has this title."""
    row = html.fromstring(archive.read("summary.html")).xpath("//tr[th[contains(., $title)]]", title=title)[0]
    return [cell.text_content().strip() for cell in row.findall("td")]


def altered(archive, **changes):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name, content in ({name: archive.read(name) for name in archive.namelist()} | changes).items():
            if content is not None:
                copy.writestr(name, content)
    return file


def test_findings_are_as_they_were_at_the_end_of_the_period(week):
    archive = pack(1, 3)

    assert sorted(
        sheet(archive, "findings", "Findings", "ID", "State", "Days to fix", "Fixed by run", "Waived until")
    ) == [
        ("ann", "fixed", 1, week.fixing_run.pk, None),
        ("bob", "waived", None, None, datetime(2024, 3, 4)),
        ("cy", "open", None, None, None),
    ]
    assert sheet(archive, "findings", "Waivers", "By", "Reason") == [("rita", FORMULA)]
    assert ("reopened",) not in sheet(archive, "findings", "History", "Event")
    assert summary(archive, check("leavers").title)[:5] == ["0", "3", "1", "0", "1"]


def test_a_later_period_starts_from_what_was_open_and_leaves_out_what_was_over(week):
    assert sorted(sheet(pack(3, 4), "findings", "Findings", "ID", "State")) == [("bob", "waived"), ("cy", "open")]

    archive = pack(5, 6)
    states = sorted(sheet(archive, "findings", "Findings", "ID", "State", "Came back"))
    assert states == [("ann", "open", 1), ("bob", "open", 0), ("cy", "open", 0)]
    assert summary(archive, check("leavers").title)[:5] == ["2", "1", "0", "0", "3"]


def test_checks_are_as_they_then_were(week):
    def days_to_fix(archive):
        rows = sheet(archive, "checks", "Checks", "Check", "Days to fix", "Whole document")
        own = [(days, yaml.safe_load(archive.read(name))) for check_id, days, name in rows if check_id == "leavers"]
        assert all(int(document["days_to_fix"]) == days for days, document in own)
        return [days for days, _ in own]

    first, tuned = days_to_fix(pack(4, 5))

    assert (first != 9, tuned) == (True, 9)
    assert days_to_fix(pack(2, 3)) == [first]
    assert days_to_fix(pack(6, 6)) == [9]


def test_loads_come_with_the_hashes_of_their_files_and_the_days_that_were_missed(week):
    archive = pack(2, 6)

    content = accounts("ann").replace(" ", "\n") + "\n"
    assert (week.fixing_run.pk, hashlib.sha256(content.encode()).hexdigest()) in sheet(
        archive, "loads", "Inputs", "Run", "SHA-256"
    )
    assert len(sheet(archive, "loads", "Loads", "At")) == 5  # The two of the 1st were in force at the start.
    assert sheet(archive, "loads", "Missed days", "Line", "From", "Days") == [
        ("account", datetime(2024, 3, 3), 2),
        ("identity", datetime(2024, 3, 3), 3),
    ]


def test_a_check_that_proved_nothing_is_never_shown_as_clear(week):
    switch_check(None, check("leavers"), on=False)
    switch_check(None, check("dormant"), on=True)
    evaluate()

    archive = pack(2, 6)

    gaps = sheet(archive, "checks", "Days not checked", "Check", "From", "Days", "Why")
    assert [gap[1:] for gap in gaps if gap[0] == "leavers"] == [
        (datetime(2024, 3, 3), 2, "It was not evaluated."),
        (datetime(2024, 3, 6), 1, "It was switched off."),
    ]
    assert summary(archive, check("dormant").title) == ["Not checked in this period", "5"]
    assert summary(archive, check("leavers").title)[2:4] == ["1", "3"]


def test_the_summary_names_a_silo_that_a_check_did_not_cover_until_it_is_ignored(week):
    load("account", "silo,id,identity chat,ann,", line="chat")
    week.pass_days(1)
    tune("leavers", {"ignored_silos": "chat"})

    said = b"It can say nothing of chat, where no account is linked to a person."
    assert [said in pack(1, last).read("summary.html") for last in (5, 6, 7)] == [False, True, False]


def test_a_fix_that_was_in_time_only_by_a_later_due_date_is_counted(week):
    acting.set_due(user(), findings(record_id="cy"), march(20))
    load("account", accounts("bob", "cy"))

    table = html.fromstring(pack(6, 6).read("summary.html")).xpath("//h2[. = 'Time to fix']/following::table")[0]
    assert [cell.text for cell in table.xpath(".//td")][:3] == ["2", "1", "1"]


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (march(3), march(2), "is after its last"),
        (march(1), march(7), "has not come yet"),
        (date(2024, 2, 1), date(2024, 2, 29), "The first load was committed on 2024-03-01"),
        (date(1, 1, 1), march(2), "no longer kept"),
    ],
)
def test_a_period_of_which_nothing_can_be_said_is_refused(clock, first, last, words):
    load("identity", PEOPLE)
    clock.pass_days(5)

    with pytest.raises(Refused, match=words):
        write_pack(io.BytesIO(), first, last, None)
    assert not Pack.objects.exists()


def test_any_change_to_a_pack_is_found(week):
    archive = pack(1, 6)
    assert verify_pack(altered(archive)) == Pack.objects.get()

    for changes, words in [
        ({"summary.html": b"All clear"}, "Changed: summary.html"),
        ({"loads.xlsx": None}, "Missing: loads.xlsx"),
        ({"more.txt": b""}, "Added: more.txt"),
        ({"SHA256SUMS": None}, "no evidence pack"),
    ]:
        with pytest.raises(Refused, match=words):
            verify_pack(altered(archive, **changes))
    with pytest.raises(Refused, match="no ZIP file"):
        verify_pack(io.BytesIO(b"PK"))

    old, new = (hashlib.sha256(text).hexdigest().encode() for text in (archive.read("summary.html"), b"All clear"))
    forged = {"summary.html": b"All clear", "SHA256SUMS": archive.read("SHA256SUMS").replace(old, new)}
    assert verify_pack(altered(archive, **forged)) is None


def test_the_commands_make_a_pack_that_they_and_sha256sum_accept(week, tmp_path, capsys):
    path = tmp_path / "pack.zip"
    call_command("evidence_pack", "2024-03-01", "2024-03-06", path)
    call_command("verify_pack", path)
    assert "evidence from 2024-03-01 to 2024-03-06, unchanged" in capsys.readouterr().out

    zipfile.ZipFile(path).extractall(tmp_path / "pack")
    checked = subprocess.run(
        ["sha256sum", "--check", "--strict", "SHA256SUMS"], cwd=tmp_path / "pack", capture_output=True
    )
    assert (checked.returncode, b"findings.xlsx: OK" in checked.stdout) == (0, True)

    Pack.objects.all().delete()
    with pytest.raises(CommandError, match="made no pack") as unknown:
        call_command("verify_pack", path)
    assert unknown.value.returncode == 3


def test_rows_go_on_in_another_sheet_and_a_long_text_says_that_it_is_cut(monkeypatch):
    monkeypatch.setattr(excel_writer, "MAX_ROWS", 3)
    file = io.BytesIO()

    write_workbook(file, [Sheet("Rows", ["n"], [[1], [2], [3], [4]]), Sheet("Texts", ["t"], [["😀" * 40_000], ["=1"]])])

    book = openpyxl.load_workbook(file)
    assert book.sheetnames == ["Rows", "Rows 2", "Texts"]
    assert list(book["Rows 2"].values) == [("n",), (3,), (4,)]
    assert book["Texts"]["A2"].value.endswith("(cut, as a cell holds no more)")
    assert book["Texts"]["A3"].data_type == "s"
