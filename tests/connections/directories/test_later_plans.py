"""What was decided on one night, when the next one plans nearly the same operation."""

import pytest

from plans import review
from plans.applying.worker import apply_due
from plans.inbox import needing_a_person
from tests.connections.directories.test_lines import Firm, applied, outcomes, words
from tests.connections.support import publish, run

pytestmark = [pytest.mark.usefixtures("installed"), pytest.mark.slow]

TITLE, SURNAME = {"title": "{dataset.title}"}, {"sn": "{dataset.surname}"}


@pytest.fixture
def firm(openldap):
    firm = Firm(openldap)
    firm.jo = openldap.person("Jo", employeeNumber=f"{openldap.tag}1", title="Clerk")
    firm.line["components"][1]["actions"] = [{"action": "set", "values": TITLE | SURNAME}]
    return firm


def test_an_approved_plan_does_not_set_a_value_that_is_no_longer_wanted(firm):
    first = firm.night("1;Jo;Doe;Chief;;")
    review.approve(first, None, first.version)
    second = firm.night("1;Jo;Doe;Teller;;")
    apply_due("Corp")
    assert firm.site.entry(firm.jo)["title"] == ["Clerk"]
    assert outcomes(applied(second)) == ["set Jo: done"]


def test_a_dismissed_value_does_not_hide_a_new_one(firm):
    review.dismiss(firm.night("1;Jo;Doe;Clerk;;"), None, "She keeps her name", None)
    assert outcomes(firm.night("1;Jo;Doe;Clerk;;")) == ["set Jo: dismissed"]
    plan = firm.night("1;Jo;Doe;Chief;;")
    assert (outcomes(plan), list(needing_a_person())) == (["set Jo: left_out"], [plan])


def test_an_outdated_value_does_not_go_along_with_a_new_one(firm):
    firm.line["components"][1]["actions"] = [
        {"action": "set", "values": {"description": "Has left"}, "when": 'dataset.status.get() == "left"'},
        {"action": "set", "values": TITLE},
    ]
    firm.line["components"].append({"id": "diff", "type": "data_filter", "unique": ["number"], "hold": False})
    firm.line["transitions"] = [
        {"from": "hr", "to": "diff"},
        {"from": "diff", "to": "directory", "carries": "new_or_changed"},
    ]
    firm.night("1;Jo;Doe;Clerk;;left")
    firm.configure(unattended_operations=["set"])
    plan = firm.night("1;Jo;Doe;Chief;;active")
    assert (outcomes(plan), "description" in firm.site.entry(firm.jo)) == (["set Jo: left_out"], False)


def test_a_dry_run_shows_the_plan_before_changes_are_turned_on(firm):
    firm.night("1;Jo;Jo;Clerk;;")
    (publish(firm.line).line.uploads / "staff.csv").write_text(f"number;surname;title\n{firm.site.tag}1;Doe;Chief\n")
    firm.configure(allow_changes=False)
    assert outcomes(run(firm.line, dry_run=True).plans.get()) == ["set Jo: pending"]
    firm.configure(allowed_attributes=["sn"])
    assert "does not allow writing title" in words(run(firm.line, dry_run=True).plans.get())
    firm.configure(allowed_subtrees=[])
    assert "must first fill in the tab Changes. Name at least one subtree" in run(firm.line, dry_run=True).error


def test_what_is_left_out_for_a_new_entry_stays_left_out_once_the_entry_is_there(firm):
    create = {"action": "create", "dn": f"cn={{dataset.name}},{firm.site.people}", "classes": ["inetOrgPerson"]}
    firm.line["components"][1]["actions"] = [
        create | {"values": SURNAME},
        {"action": "join_groups", "groups": [firm.treasury]},
        {"action": "disable"},
    ]
    first = firm.night("2;Al;Roe;;;")
    review.leave_out(first, [1, 2], "Not before the audit", None)
    assert outcomes(applied(first))[0] == "create Al: done"
    assert outcomes(firm.night("2;Al;Roe;;;")) == ["disable Al: left_out", "add_member Treasury: left_out"]
