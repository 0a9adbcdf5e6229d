from datetime import timedelta

import pytest
from django.urls import reverse

from lines.models import Run
from lines.reports.flags import open_flags
from operations.retention import apply_retention
from tests.lines.reports.support import act, decide, exported, night, nights, people, publish, report, text_of

MOVED = "site Paris → Oslo"


@pytest.fixture
def run():
    return nights(publish(), people(8), people(8, site="Oslo"))


def clear(client, flag, comment):
    return text_of(client.post(reverse("clear_flag", args=[flag.pk]), {"comment": comment}, follow=True))


def test_a_flag_outlasts_the_sign_off_until_it_is_cleared(run, reviewer):
    decide(reviewer, run, "flagged", "She has left.", row=2)
    inbox = act(reviewer, "run_sign_off", run)
    assert "Flagged records 1 The changed record id 003 (Person 3)" in inbox
    assert "She has left." in inbox
    flag, signed = open_flags().get(), exported(reviewer, report(run))
    assert "Say how the flag was settled" in clear(reviewer, flag, " ")
    assert "Flagged records" not in clear(reviewer, flag, "Account closed.")
    assert "rita has already cleared this flag" in clear(reviewer, flag, "Again.")
    assert exported(reviewer, report(run)) == signed
    last = exported(reviewer, reverse("run_decisions", args=[run.pk]))[-1]
    assert (last["Decision"], last["Comment"]) == ("flag cleared", "Account closed.")


def test_only_a_later_decision_on_the_same_subject_replaces_a_flag(run, reviewer):
    decide(reviewer, run, "flagged", "All of them?", pattern=MOVED)
    decide(reviewer, run, "flagged", "First.", row=0)
    replaced = open_flags().first()
    decide(reviewer, run, "flagged", "Second.", row=0)
    decide(reviewer, run, "accepted", row=1)
    assert [flag.comment for flag in open_flags()] == ["Second.", "All of them?"]
    decide(reviewer, run, "accepted", pattern=MOVED)
    assert [flag.comment for flag in open_flags()] == ["Second."]
    assert "no longer open" in clear(reviewer, replaced, "Done.")


def test_retention_keeps_a_run_until_its_flags_are_cleared(run, reviewer, settings):
    settings.KEEP_RUNS_FOR = settings.KEEP_EVIDENCE_FOR = timedelta(0)
    settings.KEEP_RUNS_AT_LEAST = 1
    decide(reviewer, run, "flagged", "Why?", row=0)
    act(reviewer, "run_sign_off", run)
    night(run.revision, people(8, site="Oslo"))
    apply_retention()
    assert "Why?" in text_of(reviewer.get(report(run)))
    clear(reviewer, open_flags().get(), "Asked.")
    apply_retention()
    assert not Run.objects.filter(pk=run.pk).exists()


def test_the_list_of_runs_says_where_each_review_stands(run, reviewer):
    def listed():
        return text_of(reviewer.get(reverse("runs")))

    assert "8 changed To review" in listed()
    decide(reviewer, run, "flagged", "Why?", row=0)
    assert "8 changed In review 1 open flag" in listed()
    act(reviewer, "run_sign_off", run)
    night(run.revision, people(8, site="Oslo"))
    night(run.revision, people(1, site="Oslo"))
    for stage in (
        "8 changed Signed off by rita 1 open flag",
        "No changes Nothing to review",
        "7 deleted To approve or reject",
    ):
        assert stage in listed()
