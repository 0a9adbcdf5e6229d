import csv
import io

import openpyxl
import pytest

from connections.errors import AccessError
from connections.fulfilment import Action, Operation, Outcome, Result
from lines.models.stored import in_home
from plans.models import Plan
from tests.pages import Form, words
from tests.plans.made_up import applied, committed_run, directory, disabling, plan_of, removal


@pytest.fixture
def reviewer(signed_in):
    return signed_in("reviewer")


@pytest.fixture
def plan(reviewer):
    protected = disabling("Root", problem="cn=Root is protected.")
    members = [removal(name, "Treasury") for name in ("Ada", "Zoë Müller", "Doe\\, Jo")]
    return plan_of(disabling("Ada"), disabling("Bram"), protected, *members)


def page(client, plan, ending="", **query):
    return client.get(plan.get_absolute_url() + ending, query)


def press(client, answer, button, **typed):
    return Form(answer, button).send(client, typed, follow=True)


def counts(plan):
    plan.refresh_from_db()
    return plan.counts


def test_someone_without_plans_sees_nothing_of_them(reviewer):
    run = committed_run()
    addresses = ["/", run.line.get_absolute_url(), run.get_absolute_url()]
    assert [address for address in addresses if "plan" in words(reviewer.get(address)).lower()] == []
    made = plan_of(disabling("Ada"), run=run)
    inbox, line, run_page = (reviewer.get(address) for address in addresses)
    assert f"leavers, plan {made.pk} Corp Disable 1 account Waiting for approval" in words(inbox)
    assert "/lines/leavers/plans/" in line.text
    assert f"Read plan {made.pk}" in words(run_page)


def test_the_summary_says_what_an_approval_sends_and_what_is_refused(reviewer, plan):
    text = words(page(reviewer, plan))
    assert "Disable 3 accounts Ada · Bram · Root 1 refused2 to do" in text
    assert "changes Corp at once: disable 2 accounts; remove 3 members from Treasury." in text
    assert "Disable Root cn=Root is protected." in text


@pytest.mark.parametrize(("search", "count"), [("ADA", 2), ("zoe muller", 1), ("doe\\, jo", 1), ("514", 3), ("zz", 0)])
def test_search(reviewer, plan, search, count):
    assert page(reviewer, plan, "operations/", q=search).context["page"].paginator.count == count


def test_leaving_out_a_sentence_a_search_and_one_and_taking_them_in(reviewer, plan):
    answer = press(reviewer, page(reviewer, plan), "Leave out 3 operations", reason="Audit first")
    assert "3 operations are left out." in words(answer)
    assert "Left out by reviewer" in words(answer)
    press(reviewer, page(reviewer, plan, "operations/", q="ada"), "Leave out 1 operation", reason="Rehired")
    press(reviewer, page(reviewer, plan, "operations/2/"), "Leave out 1 operation", reason="Ill")
    assert counts(plan) == {"left_out": 5, "refused": 1}
    assert "it has nothing to send" in words(page(reviewer, plan))
    press(reviewer, page(reviewer, plan, "operations/", q="audit"), "Take 3 back in")
    assert counts(plan) == {"left_out": 2, "refused": 1, "pending": 3}
    assert "Left out: 3 operations Audit first" in words(page(reviewer, plan, "decisions/"))


def test_leaving_out_needs_a_reason(reviewer, plan):
    assert "Give a reason." in words(press(reviewer, page(reviewer, plan), "Leave out 3 operations", reason=" "))
    assert "left_out" not in counts(plan)


def test_a_page_that_somebody_else_has_outdated_decides_nothing(reviewer, signed_in, plan):
    other, old = signed_in("reviewer", name="other"), page(reviewer, plan)
    press(other, page(other, plan, "operations/4/"), "Leave out 1 operation", reason="No")
    assert "2 operations would be left out, and not 3" in words(
        press(reviewer, old, "Leave out 3 operations", reason="x")
    )
    assert "Read the plan again." in words(press(reviewer, old, "Approve 5 operations"))
    assert (counts(plan)["left_out"], plan.state) == (1, "waiting")


def test_it_is_plain_who_may_not_approve_and_why(signed_in):
    publisher = signed_in("reviewer", "editor")
    directory(second_person=True, most_operations=2)
    run = committed_run(author=publisher.user)
    plan = plan_of(disabling("Ada"), run=run)
    assert "Only a reviewer can approve" in words(page(signed_in("viewer"), plan))
    assert "You cannot approve it. You published the line" in words(page(publisher, plan))
    assert "Approve 1 operation" not in words(page(publisher, plan))
    assert "Approve 1 operation" in words(page(signed_in("reviewer"), plan))
    large = plan_of(*map(disabling, "abc"), scope="large")
    assert "It allows 2 operations in a plan, and this one has 3." in words(page(signed_in("reviewer"), large))


def test_progress_stopping_and_going_on(reviewer, plan):
    assert "Waiting for a worker" in words(press(reviewer, page(reviewer, plan), "Approve 5 operations"))
    applied(plan, {"Treasury": AccessError("The server went away.")})
    waiting = page(reviewer, plan, "progress/")
    assert "3 to do2 done" in words(waiting)
    assert "The server went away. The next attempt is at" in words(waiting)
    stopped = press(reviewer, waiting, "Stop")
    assert "It was stopped by reviewer." in words(stopped)
    assert page(reviewer, plan, "progress/")["HX-Refresh"] == "true"
    press(reviewer, stopped, "Go on")
    assert applied(plan).counts == {"done": 5, "refused": 1}


def test_each_outcome_shows_its_words_and_stays_outstanding_until_it_is_settled(reviewer):
    outcomes = {
        "Ada": Outcome(Result.FAILED, "insufficientAccessRights (50)"),
        "Bram": Outcome(Result.CONFLICT, "It is 66048 now.", {"userAccountControl": ["66048"]}),
        "Cleo": Outcome(Result.UNKNOWN, "No answer came."),
    }
    plan = applied(plan_of(*map(disabling, [*outcomes, "Dario"])), outcomes)
    summary = page(reviewer, plan)
    for expected in ("Outcome unknown 1", "Disable Cleo No answer came.", "insufficientAccessRights (50)"):
        assert expected in words(summary)
    assert "It is 66048 now. Read back: userAccountControl 66048" in words(page(reviewer, plan, "operations/"))
    assert "3 outstanding" in words(reviewer.get("/"))

    press(reviewer, summary, "Try again")
    assert applied(plan).counts == {"done": 3, "unknown": 1}
    assert (
        "Failed insufficientAccessRights (50)" in words(page(reviewer, plan, "operations/1/")).partition("Attempts")[2]
    )
    assert "Nothing is outstanding." in words(
        press(reviewer, page(reviewer, plan), "Dismiss 1 operation", reason="Seen")
    )
    assert f"plan {plan.pk}" not in words(reviewer.get("/"))


def test_an_undo_says_what_it_cannot_undo(reviewer):
    deletion = Operation(Action.DELETE, "id", "Bram", "cn=Bram,dc=example,dc=com", before={"sn": ["B"]})
    plan = applied(plan_of(disabling("Ada"), deletion))
    answer = press(reviewer, page(reviewer, plan, "undo/"), "Make the reverse plan", reason="Wrong list")
    undo = plan.undos.get()
    assert answer.redirect_chain[-1][0] == undo.get_absolute_url()
    assert "Enable 1 account" in words(answer)
    assert "Cannot be undone, or not wholly 1 Delete Bram" in words(answer)
    assert "Delete Bram" in page(reviewer, undo, "not-undone/", export="csv").getvalue().decode()
    assert f"Plan {undo.pk} was made to undo it." in words(page(reviewer, plan))


def test_a_rejected_plan_stays_in_view_and_a_superseded_one_leads_on(reviewer, plan):
    answer = press(reviewer, page(reviewer, plan), "Reject", reason="Not this week")
    assert "Rejected by reviewer" in words(answer)
    assert "6 operations are outstanding" in words(answer)
    assert "to do" not in words(answer)
    second = plan_of(disabling("Ada"))
    assert f"It was rejected in plan {plan.pk} by reviewer: Not this week" in words(
        page(reviewer, second, "operations/")
    )
    old = page(reviewer, second)
    third = plan_of(disabling("Ada"))
    refusal = press(reviewer, old, "Approve 1 operation")
    assert "it is superseded" in words(refusal)
    assert third.get_absolute_url() in refusal.text


@pytest.mark.parametrize("state", Plan.State.values)
def test_every_state_has_its_pages(reviewer, plan, state):
    Plan.objects.update(state=state)
    for ending in ("", "operations/", "operations/1/", "decisions/", "undo/"):
        assert Plan.State(state).label in words(page(reviewer, plan, ending))


def test_exports_are_evidence_in_which_text_stays_text(reviewer):
    plan = applied(plan_of(disabling("=1+1"), disabling("Bram")), user=reviewer.user)
    text = page(reviewer, plan, "operations/", export="csv", q="=1").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert [row[name] for name in ("Number", "Name", "Before", "Status", "Read back", "Sentence")] == [
        *("1", "'=1+1", "userAccountControl: 512", "Done", "userAccountControl: 514", "disable 2 accounts")
    ]
    assert "# Only: search =1" in row
    book = openpyxl.load_workbook(io.BytesIO(page(reviewer, plan, "operations/", export="xlsx").getvalue()))
    assert (book.worksheets[0]["C2"].value, book.worksheets[0]["C2"].data_type) == ("=1+1", "s")
    about = " ".join(value for _, value in book["About"].values)
    assert "approved by reviewer" in about
    assert all(table["sha256"] in about for table in plan.tables.values())


def test_a_damaged_table_is_named_and_cannot_be_approved(reviewer, plan):
    assert "Approve 5" in words(page(reviewer, plan))
    in_home(plan.tables["operations"]["file"]).write_bytes(b"damaged")
    summary = words(page(reviewer, plan))
    assert "is damaged. Restore it from a backup." in summary
    assert "Approve 5" not in summary
    assert page(reviewer, plan, "operations/").status_code == 409
    assert "cannot be read, and were not searched" in words(reviewer.get("/plans/history/", {"record": "Ada"}))
    press(reviewer, page(reviewer, plan), "Dismiss 6 operations", reason="No backup")
    assert counts(plan) == {"dismissed": 6}


def test_the_list_leaves_out_plans_with_nothing_to_change(reviewer, plan):
    empty = plan_of(scope="quiet")

    def listed(**query):
        return list(reviewer.get("/plans/", query).context["page"])

    assert listed() == listed(state="inbox") == listed(line="leavers", connection="Corp") == [plan]
    assert listed(state="empty") == [empty]
    assert "has nothing to change" in words(reviewer.get("/lines/leavers/plans/"))


def test_operations_show_their_outcomes_while_the_plan_is_being_applied(reviewer):
    plan, seen = plan_of(disabling("Ada"), disabling("Bram", needs=[0])), {}

    class Watching(dict):
        def get(self, name, usual):
            seen[name] = words(page(reviewer, plan, "operations/"))
            return usual

    applied(plan, Watching(anything=None))
    assert "Done" not in seen["Ada"]
    assert "Done Read back: userAccountControl 514 Disable Bram" in seen["Bram"]
    assert "The plan is being applied" in seen["Bram"]
