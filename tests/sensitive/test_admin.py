"""Marking attributes, and giving the right."""

import json

import pytest

from collectorweb.models import AuditEntry, Membership, Team
from collectorweb.sensitive.marks import has_right, hidden_from, mark, marked_names, marks, set_right
from lines.components.document import LineFile
from lines.models import Run
from lines.runs.publishing import import_line
from teams.sensitive import demo
from tests.ledger.support import run
from tests.lines.reports.support import report, text_of


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


def test_marking_twice_and_removing(admin):
    admin.post("/sensitive/", {"name": "Base salary", "reason": "Pay"})
    assert "was marked already" in text_of(admin.post("/sensitive/", {"name": "base_salary"}, follow=True))
    assert list(marks().values_list("name", "reason")) == [("base_salary", "Pay")]
    admin.post(f"/sensitive/{marks().get().pk}/remove/")
    assert not marked_names()
    assert [entry.action for entry in AuditEntry.objects.filter(kind="setting")] == [
        "removed the mark of the sensitive attribute",
        "changed the mark of the sensitive attribute",
        "marked as sensitive the attribute",
    ]


def test_a_name_needs_a_letter(admin):
    assert "at least one letter or digit" in text_of(admin.post("/sensitive/", {"name": "--"}))


def test_the_page_says_what_is_hidden_and_notices_a_slip(admin, rita):
    demo.load()
    mark("departmnet")
    page = text_of(admin.get("/sensitive/"))
    assert "Payroll export (demo): salary Made from a sensitive attribute: pay_band" in page
    assert 'No line has read an attribute of this name yet. Did you mean "department"?' in page
    assert "3%" in text_of(admin.get(report(Run.objects.first())))
    assert "Sensitive: pay_band, salary." in text_of(rita.get(report(Run.objects.first())))


def test_the_right_is_held_by_a_user_an_admin_or_a_team(admin, rita):
    mark("salary")
    assert (hidden_from(admin.user), hidden_from(rita.user)) == (set(), {"salary"})
    admin.post("/sensitive/right/", {"username": "rita"})
    assert has_right(rita.user)
    Membership.objects.create(team=Team.objects.create(name="Pay", sees_sensitive=True), user=rita.user, role="viewer")
    page = admin.post("/sensitive/right/", {"username": "rita", "take": "1"}, follow=True)
    assert "rita still sees sensitive values, through a team." in text_of(page)
    Membership.objects.all().delete()
    assert not has_right(rita.user)


def test_taking_the_right_asks_first_if_a_line_would_stop(admin, signed_in):
    eve = signed_in("editor", name="eve").user
    mark("salary")
    set_right(eve, True)
    document = {"format": 1, "id": "hr", "start": "in", "components": [{"id": "in", "type": "csv_source", "path": "a"}]}
    run(import_line(LineFile.parse(json.dumps(document).encode()), eve), {"a": "id,Salary\n1,2\n"})
    assert (
        "which eve, who published it, may not see"
        in admin.post("/sensitive/right/", {"username": "eve", "take": "1"}).text
    )
    assert has_right(eve)
