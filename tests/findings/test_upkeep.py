"""What happens by itself: evaluation after a commit and each day, the digest, and retention."""

from datetime import date, timedelta

import pytest

from findings import acting, digest, upkeep
from findings.evaluation import evaluate
from findings.models import Check, Evaluation, Finding, Waiver
from findings.saving import all_checks
from notifications.models import Destination, Topic
from tests.findings.support import check, findings, load, only, states, tune, user
from tests.ledger import support
from tests.notifications.conftest import mailbox

__all__ = ["mailbox"]

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def tasks(monkeypatch):
    """Has the supervisor look, and gives what it hands to the workers."""

    def look():
        sent = []
        monkeypatch.setattr(upkeep, "send_task", sent.append)
        monkeypatch.setattr(upkeep, "_looked_at", [float("-inf")])
        upkeep.queue_due()
        return sent

    return look


def leaver():
    only("leavers")
    load("identity", "id,surname,end 1,Ashdown,2024-03-02 2,Birch,2024-01-01")
    load("account", "id,identity a,1 b,2")


def test_without_ledger_data_nothing_is_made(tasks, clock):
    upkeep.catch_up(clock())
    assert (tasks(), Check.objects.count()) == ([], 0)


def test_a_commit_is_followed_by_an_evaluation(django_capture_on_commit_callbacks):
    only("leavers")
    support.load("identity", "id,active 1,false")
    with django_capture_on_commit_callbacks(execute=True):
        support.load("account", "id,identity a,1")
    assert states() == {"a": "open"}


def test_a_new_day_and_a_lost_evaluation_are_made_up_for(tasks, clock):
    leaver()
    assert tasks() == []
    clock.pass_days(2)
    assert (tasks(), check("leavers").not_checked) == (
        ["findings.upkeep.catch_up"],
        "It has not been evaluated since 2024-03-01.",
    )
    upkeep.catch_up()
    assert (states(), tasks()) == ({"a": "open", "b": "open"}, [])
    run = support.load("account", "id,identity a,1")
    assert tasks() == ["findings.upkeep.catch_up"]
    upkeep.catch_up()
    assert findings()[1].fixed_by == run


def test_a_check_is_evaluated_only_when_its_inputs_change(tasks):
    leaver()
    before = Evaluation.objects.count()
    load("group", "id g")
    assert (Evaluation.objects.count(), tasks()) == (before, [])


def test_a_crash_while_writing_leaves_no_half(monkeypatch):
    leaver()
    support.load("account", "id,identity a,1 c,2")
    with monkeypatch.context() as crashing:
        crashing.setattr(Evaluation, "save", lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            evaluate()
    assert states() == {"b": "open"}
    evaluate()
    assert states() == {"b": "fixed", "c": "open"}


def test_an_evaluation_that_broke_off_between_its_transactions_is_finished_by_the_next(monkeypatch):
    leaver()
    run = support.load("account", "id,identity a,1 c,2")
    monkeypatch.setattr("findings.evaluation._SECONDS_OF_A_TRANSACTION", 0)
    with monkeypatch.context() as crashing:
        crashing.setattr(Evaluation, "save", lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            evaluate()
    assert (states(), upkeep.is_behind()) == ({"b": "fixed"}, True)
    evaluate()
    assert (states(), findings()[0].fixed_by, upkeep.is_behind()) == ({"b": "fixed", "c": "open"}, run, False)


def test_one_digest_a_day_has_counts_and_no_values(mailbox, clock):
    destination = Destination(name="iam", topics=[Topic.FINDINGS])
    destination.set_secrets({"url": mailbox.url})
    destination.save()
    user("iam")
    leaver()
    tune("leavers", owner_user="iam")
    for days in (0, 0, 2):
        clock.pass_days(days)
        upkeep.catch_up()
    assert [each["Subject"] for each in mailbox.messages] == [
        "Findings: 1 new, 0 overdue",
        "Findings: 1 new, 1 overdue",
    ]
    text = mailbox.messages[1].get_body().get_content().replace("\r\n", "\n")
    assert "Overdue:\n- Enabled accounts of people who have left: 1\n\nNew or overdue, by user:\n- iam: 2" in text
    assert "Ashdown" not in text
    acting.waive(user(), findings(), "Fine", date(2024, 3, 20))
    assert digest.preview() is None
    tune("leavers", stale_after_days=0)
    assert digest.preview()[0] == "Findings: 0 new, 0 overdue, 1 check not checked"


def test_retention_takes_only_what_has_long_been_closed(clock, settings):
    leaver()
    acting.waive(user(), findings(), "Fine", date(2024, 3, 20))
    load("account", "id,identity a,2")
    upkeep.remove_old(clock() + settings.KEEP_EVIDENCE_FOR - timedelta(days=1))
    assert (Finding.objects.count(), Waiver.objects.count()) == (2, 1)
    upkeep.remove_old(clock() + settings.KEEP_EVIDENCE_FOR + timedelta(days=1))
    assert (states(), Waiver.objects.count()) == ({"a": "open"}, 0)
    assert list(Evaluation.objects.all()) == [all_checks().get(pk="leavers").evaluation]
