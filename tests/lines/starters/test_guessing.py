"""Headings and dates as people's files have them."""

import pytest

from lines.starters.catalogue import find_starter
from lines.starters.headings import guess_columns
from lines.starters.written_dates import written_dates
from tests.connections.support import chain, run


@pytest.mark.parametrize(
    ("starter", "headings", "expected"),
    [
        ("hr-file", "ID,EMPLOYEE_NO,Hire date (dd/mm/yyyy)", {"id": 1, "row_start": 2}),
        ("hr-file", "Employee #,firstName,Manager ID,E-Mail", {"id": 0, "given_name": 1, "manager": 2, "mail": 3}),
        ("hr-file", "Pers.-Nr.,Vorname,Austritt", {"id": 0, "given_name": 1, "row_end": 2}),
        ("hr-file", "Matricule,PRENOM,Nom,Date d’entrée", {"id": 0, "given_name": 1, "surname": 2, "row_start": 3}),
        ("hr-file", "EmpNo,Date of birth,Marital status,Terminated", {"id": 0, "row_end": 3}),
        ("application-export", "UserId,Email,Last sign in", {"login": 0, "id": 0, "mail": 1, "row_last_login": 2}),
    ],
)
def test_columns_are_guessed_by_their_headings(starter, headings, expected):
    assert guess_columns(find_starter(starter).about.file.columns, headings.split(","), lambda *_: True) == expected


@pytest.mark.parametrize(
    ("texts", "patterns"),
    [
        (["2024-03-01", "2024-03-01 10:00:00", "20240301"], [""]),
        (["01/02/2024", "13/02/2024", "31/12/9999"], ["d/M/yyyy"]),
        (["01/02/2024", "2/13/2024"], ["M/d/yyyy"]),
        (["01/02/2024", "3/4/2024"], ["d/M/yyyy", "M/d/yyyy"]),
        (["01-02-2024 9:00", "03-04-2024 17:00"], ["d-M-yyyy H:mm", "M-d-yyyy H:mm"]),
        (["01.02.2024", "00.00.0000"], ["d.M.yyyy"]),
        (["1-Mar-24", "2-APR-19"], ["d-MMM-yy"]),
        (["May 1, 2024", "March 3, 2024"], ["MMMM d, yyyy"]),
        (["133801632000000000", "0"], ["filetime"]),
        (["Never logged in", "-", "n/a"], []),
    ],
)
def test_dates_are_recognised(texts, patterns):
    found = written_dates(texts)
    assert (found["patterns"], found["misfits"]) == (patterns, 0)


@pytest.mark.parametrize("texts", [["Oslo"], ["45292", "45293"], ["13/01/98", "14/01/99", "15/01/24"], ["1", "2"]])
def test_these_are_not_taken_for_dates(texts):
    assert written_dates(texts) is None


def test_a_source_reads_its_empty_words_as_no_value(db, home):
    (folder := home / "uploads" / "line").mkdir(parents=True)
    (folder / "in.csv").write_text("id,seen,roles\n1,NEVER,a;n/a\n2,2024-03-01,\n3,soon,\n")
    attributes = [
        {"name": "seen", "type": "Date", "empty_words": ["Never"]},
        {"name": "roles", "multivalued": True, "separator": ";", "empty_words": ["N/A"]},
    ]
    done = run(chain({"type": "csv_source", "path": "in.csv", "attributes": attributes}))
    assert done.output == [{"id": "1", "roles": ["a", ""]}, {"id": "2", "seen": "2024-03-01T00:00:00Z"}, {"id": "3"}]
    assert done.events == {"conversion error": 1}
