"""The starters for which a person points at the columns of a file."""

import io
from datetime import datetime

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lines.models import Line
from tests.ledger.support import rows_of
from tests.lines.starters.support import (
    access,
    accounts,
    again,
    changes,
    columns_page,
    create_and_run,
    load_file,
    problems,
)
from tests.pages import Form, words

pytestmark = pytest.mark.usefixtures("sandbox")

STAFF = """Staff on 1 March
Emp No.;First Name;Surname;E-mail;Hire Date;Termination Date;Employment Status;Manager;Dept;Salary;active
001;Ada;Quill;ada@example.org;13/04/2020;;Active;;Finance;10;x
002;Bob;Rowe;bob@example.org;01/02/2021;05/01/2024;TERMINATED;001;Finance;20;x
003;Cy;Sand;;01/02/2022;N/A;On leave;001;;30;x
"""


def people(*columns):
    return {id: tuple(rest) for id, *rest in rows_of(f"SELECT id, {', '.join(columns)} FROM identities")}


def days(column):
    return f"""strftime("{column}", '%Y-%m-%d')"""


def leavers():
    return sorted(id for [id] in rows_of("SELECT id FROM leavers"))


def test_an_hr_file_is_guessed_whole_and_the_next_one_is_compared(editor):
    run = load_file(editor, "hr-file", STAFF)
    assert (run.line_id, run.events, run.notes) == ("hr", {}, [])
    assert people("given_name", "mail", days("start"), days("end"), "active", "manager", "organisation") == {
        "001": ("Ada", "ada@example.org", "2020-04-13", None, True, None, "Finance"),
        "002": ("Bob", "bob@example.org", "2021-02-01", "2024-01-05", False, "001", "Finance"),
        "003": ("Cy", None, "2022-02-01", None, True, "001", None),
    }
    assert (leavers(), rows_of("SELECT name FROM organisations")) == (["002"], [("Finance",)])
    assert changes(again(run, STAFF.replace("On leave", "Retired"))) == {"identity changed": 1}
    assert leavers() == ["002", "003"]

    unknown = again(run, STAFF.replace("On leave", "Gone fishing"))
    assert unknown.status == "failed"
    assert "hr.csv, line 5" in unknown.error
    assert '"Gone fishing" is new. Add it to the line\'s variable active_words or left_words' in unknown.error


def test_a_number_is_all_that_an_hr_file_needs(editor):
    page = columns_page(
        editor, "hr-file", 'id,Name,Manager\n1,Ada Mae Quill,\n2,"van Dam, Bob",Ada Mae Quill\n,Nobody,\n'
    )
    asked = Form(page, "Create and run").send(editor)
    assert "nobody in this file counts as a leaver" in words(asked)
    assert ["It lists only people" in words(each) for each in (page, asked)] == [False, True]
    run = create_and_run(editor, asked, {"caution": "on"})
    assert people("given_name", "surname", "active", "manager") == {
        "1": ("Ada Mae", "Quill", None, None),
        "2": ("Bob", "van Dam", None, None),
    }
    assert (changes(run), run.events, problems(run)) == ({"identity new": 2}, {"missing key": 1}, [])


@pytest.mark.parametrize(
    ("heading", "here", "gone"),
    [("Active", "Y", "N"), ("Terminated", "no", "yes"), ("Left", "", "X"), ("Aktiv", "x", "")],
)
def test_a_yes_means_what_its_heading_says(editor, heading, here, gone):
    load_file(editor, "hr-file", f"id,{heading}\n1,{here}\n2,{gone}\n")
    assert people("active") == {"1": (True,), "2": (False,)}


def test_the_no_of_a_later_file_is_known_from_the_first_ones_yes(editor):
    again(load_file(editor, "hr-file", "id,Active\n1,Yes\n2,Yes\n"), "id,Active\n1,Yes\n2,No\n")
    assert leavers() == ["2"]


def test_what_cannot_be_guessed_is_asked_and_nothing_is_made_until_then(editor):
    page = columns_page(editor, "hr-file", "Who,Status,Start,End\n1,A,01/02/2020,\n2,Z; old,03/04/2021,\n")
    refused = words(Form(page, "Create and run").send(editor))
    assert "This field is required" in refused
    assert 'Say what "A" means. Say what "Z; old" means.' in refused
    assert "Start date: say whether the day or the month comes first" in refused
    assert not Line.objects.exists()
    answers = {"column-id": "0", "status-1-word-0": "active_words", "status-1-word-1": "left_words"}
    run = create_and_run(editor, page, answers | {"row_start-2-order": "month"})
    assert people(days("start"), "active") == {"1": ("2020-01-02", True), "2": ("2021-03-04", False)}
    again(run, "Who,Status,Start,End\n1,A,01/02/2020,05/06/2024\n2,Z; old,03/04/2021,\n")
    assert people(days("end"))["1"] == ("2024-05-06",)


def test_a_column_that_holds_no_dates_is_refused_and_a_slip_is_confirmed(editor):
    page = columns_page(editor, "hr-file", "id,Town,End\n1,Oslo,13/1/2024\n2,Rome,14/1/2024\n3,Bern,31/2/2024\n")
    refused = words(Form(page, "Create and run").send(editor, {"column-row_start": "1"}))
    assert '"Town" has values such as "Oslo", which are no dates' in refused
    assert 'though 1 value cannot be read, such as "31/2/2024"' in refused
    assert not Line.objects.exists()
    run = create_and_run(editor, page, {"row_end-2-misfits": "on"})
    assert (run.events, leavers()) == ({"conversion error": 1}, ["1", "2"])


def test_an_end_date_that_cannot_be_read_is_not_passed_over_in_silence(editor):
    page = columns_page(editor, "hr-file", "id,Status,End date\n1,Active,45292\n")
    assert '"End date" has values such as "45292"' in words(Form(page, "Create and run").send(editor))


def test_of_a_persons_rows_the_one_that_lasts_longest_counts(editor):
    rows = [
        "id,Department,Start,End,Status",
        "back,Old,2015-01-01,2018-01-01,Terminated",
        "gone,Old,2015-01-01,2018-01-01,Terminated",
        "both,Main,2015-01-01,,Active",
        "back,New,2022-01-01,,Active",
        "gone,New,2020-01-01,2021-01-01,Terminated",
        "both,Side,2020-01-01,2021-01-01,Terminated",
    ]
    run = load_file(editor, "hr-file", "\n".join(rows))
    assert people(days("start"), days("end"), "active") == {
        "back": ("2022-01-01", None, True),
        "gone": ("2020-01-01", "2021-01-01", False),
        "both": ("2015-01-01", None, True),
    }
    assert (people("organisation")["back"], run.events) == (("New",), {"several rows": 3})


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_the_days_that_stand_for_no_end_make_no_leaver(editor, settings, zone):
    settings.TIME_ZONE = zone
    ends = ["31.12.9999", "01.01.1900", "00.00.0000", "01.01.0001", "13.01.2024"]
    rows = "".join(f"{number};Ada;van Dam;{end}\n" for number, end in enumerate(ends))
    run = load_file(editor, "hr-file", f"Pers.-Nr.;Vorname;Name;Austritt\n{rows}")
    assert (run.events, leavers(), run.revision.document["time_zone"]) == ({}, ["4"], zone)
    assert people("given_name", "surname")["0"] == ("Ada", "van Dam")
    assert "van Dam" in words(editor.get("/ledger/records/identity/"))


def test_the_next_export_is_uploaded_on_the_lines_page_under_any_name(editor):
    run = load_file(editor, "hr-file", STAFF)
    assert "None found" in words(editor.get("/lines/hr/problems/"))
    file = SimpleUploadedFile("staff-2024-03-02.csv", STAFF.replace("Sand", "Stone").encode())
    Form(editor.get("/lines/hr/"), "Upload").send(editor, {"files": file})
    assert changes(again(run)) == {"identity changed": 1}


def test_a_workbook_has_real_dates_beside_typed_ones(editor):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["Staff ID", "Leaving date", "Active"], [7, datetime(2024, 2, 1), False], [8, "13.02.2024", True]]:
        book.active.append(row)
    book.save(content)
    load_file(editor, "hr-file", content.getvalue(), name="staff.xlsx")
    assert people(days("end"), "active") == {"7": ("2024-02-01", False), "8": ("2024-02-13", True)}


ROLES = {"Approver": ["ada"], "Clerk": ["ada", "bob"]}


def test_an_export_with_a_row_for_each_role(editor):
    rows = """User ID,Username,Role,Status,Last Login,Email,Employee ID
1,ada,Approver,Inactive,3/13/2024 9:05 AM,ada@example.org,007
2,bob,Clerk,Disabled,Never,,
1,ada,Clerk,Active,3/14/2024 1:00 PM,ada@example.org,007
3,cy,,Active,,,
4,di,"Sales, north",Active,,,
"""
    run = load_file(editor, "application-export", rows, {"name": "Pay & rations"})
    assert (run.line_id, run.events, access()) == ("pay-rations", {}, ROLES | {"Sales, north": ["di"]})
    assert accounts("id", "disabled", "strftime(last_login, '%d %H')", "mail", "employee_number") == {
        "ada": ("1", False, "14 13", "ada@example.org", "007"),
        "bob": ("2", True, None, None, None),
        "cy": ("3", False, None, None, None),
        "di": ("4", False, None, None, None),
    }
    assert rows_of("SELECT DISTINCT application FROM permissions") == [("pay-rations",)]
    assert rows_of("SELECT name FROM applications") == [("Pay & rations",)]
    assert changes(again(run, rows.replace(",ada,", ",ada.quill,"))) == {"account changed": 1}


@pytest.mark.parametrize("cell", ["Approver; Clerk", "Approver, Clerk,", "Approver|Clerk|Clerk", "Approver\r\nClerk"])
def test_an_export_with_a_list_in_a_cell(editor, cell):
    run = load_file(editor, "application-export", f'Login,Roles,Disabled\nada,"{cell}",0\nbob,Clerk,1\ncy,,0\n')
    assert (run.events, access()) == ({}, ROLES)
    assert accounts("id", "disabled") == {"ada": ("ada", False), "bob": ("bob", True), "cy": ("cy", False)}


def test_an_export_in_json_has_real_lists(editor):
    users = '{"users": [{"userName": "ada", "roles": ["Approver", "Clerk"]}, {"userName": "bob", "roles": ["Clerk"]}]}'
    load_file(editor, "application-export", users, name="users.json")
    assert access() == ROLES


def test_two_exports_give_two_silos_and_need_no_roles(editor):
    for _ in range(2):
        run = load_file(editor, "application-export", "Email\nada@example.org\n")
        assert (changes(run), problems(run)) == ({"account new": 1, "application new": 1}, [])
    assert rows_of("SELECT silo, login, mail FROM accounts ORDER BY silo") == [
        (silo, "ada@example.org", "ada@example.org") for silo in ("application", "application-2")
    ]
