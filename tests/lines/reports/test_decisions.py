import pytest
from django.urls import reverse
from django.utils import timezone

from lines.models.review import Decision, SignOff
from lines.reports.review import tally_of
from tests.lines.reports.support import act, decide, exported, night, nights, people, publish, report, text_of

MOVE, CASE = "site Paris → Oslo", "name: only letter case changed"
TARGET = {"id": "out", "type": "file_target", "path": "out.csv"}


@pytest.fixture
def run():
    """Rows 0 to 9 moved, and 0 to 4 of them were respelt too."""
    moved = people(10, site="Oslo")
    return nights(publish(), people(10), [one | {"name": one["name"].upper()} for one in moved[:5]] + moved[5:])


@pytest.fixture
def held():
    return nights(publish(after=[TARGET]), people(20), people(20)[1:3] + people(1, site="Oslo"))


def tally(run):
    return "{accepted} accepted, {flagged} flagged, {undecided} undecided".format(**tally_of(run))


def trail(client, run):
    rows = exported(client, reverse("run_decisions", args=[run.pk]))
    return [(row["Who"], row["Decision"], row["Subject"], row["Comment"]) for row in rows]


def base_size(run):
    return run.line.bases.get().snapshot.records


def test_a_record_is_accepted_once_all_its_patterns_are(reviewer, run):
    assert "5 accepted, 0 flagged, 5 undecided" in decide(reviewer, run, "accepted", pattern=MOVE)
    assert "10 accepted, 0 flagged, 0 undecided" in decide(reviewer, run, "accepted", pattern=CASE)


def test_a_flag_on_one_pattern_flags_the_record_unless_it_has_its_own_decision(reviewer, run):
    decide(reviewer, run, "flagged", "Who asked?", pattern=CASE)
    decide(reviewer, run, "accepted", pattern=MOVE)
    decide(reviewer, run, "accepted", row=0)
    flagged = exported(reviewer, report(run, "changed"), state="flagged")
    assert [(row["id"], row["Comment"]) for row in flagged] == [(f"00{n}", "Who asked?") for n in (2, 3, 4, 5)]


def test_the_last_decision_stands_and_all_are_kept(reviewer, signed_in, run):
    decide(reviewer, run, "flagged", "Why?", row=6)
    decide(signed_in("reviewer", name="sam"), run, "accepted", "She moved.", row=6)
    decide(reviewer, run, "accepted", pattern=CASE)
    act(reviewer, "run_sign_off", run, comment="Done.")
    assert tally(run) == "1 accepted, 0 flagged, 9 undecided"
    assert trail(reviewer, run) == [
        ("rita", "flagged", "The changed record id 007", "Why?"),
        ("sam", "accepted", "The changed record id 007", "She moved."),
        ("rita", "accepted", f"{CASE} (5)", ""),
        ("rita", "signed off", "The run", "Done."),
    ]
    row = exported(reviewer, report(run))[6]
    assert [row[name] for name in ("Decision", "Decided by", "Signed off by")] == ["accepted", "sam", "rita"]
    moments = (Decision.objects.get(author__username="sam").at, SignOff.objects.get().at)
    assert [row["Decided at"], row["Signed off at"]] == [
        timezone.localtime(at).isoformat(timespec="seconds") for at in moments
    ]


@pytest.mark.parametrize(
    ("comment", "refusal"),
    [(" ", "A flag needs a comment"), ("x" * 2_001, "at most 2,000"), ("a\0", "must be text")],
    ids=["none", "long", "nul"],
)
def test_a_flag_needs_a_proper_comment(reviewer, run, comment, refusal):
    assert refusal in decide(reviewer, run, "flagged", comment, row=0)
    assert not Decision.objects.exists()


@pytest.mark.parametrize("data", [{"row": "10"}, {"row": "-1"}, {"pattern": "x"}, {}, {"row": "0", "verdict": "maybe"}])
def test_a_decision_on_nothing_is_not_found(reviewer, run, data):
    assert reviewer.post(report(run, "decide"), {"verdict": "accepted"} | data).status_code == 404


def test_a_decision_leads_back_to_its_row_and_never_off_the_site(reviewer, run):
    here = f"{report(run, 'changed')}?q=oslo#row-1"
    for asked, reached in ((here, here), ("//example.com/", report(run))):
        assert reviewer.post(report(run, "decide"), {"verdict": "accepted", "row": 1, "next": asked}).url == reached


def test_a_sign_off_closes_the_review(reviewer, signed_in, run):
    assert "is signed off" in act(reviewer, "run_sign_off", run)
    closed = "was signed off by rita, so its review is closed"
    assert closed in decide(reviewer, run, "accepted", row=0)
    assert closed in act(signed_in("admin"), "run_sign_off", run)
    assert (Decision.objects.count(), SignOff.objects.count()) == (0, 1)


def test_a_dry_run_takes_no_decision(reviewer):
    run = night(publish(), people(3), dry_run=True)
    assert "was a dry run" in decide(reviewer, run, "accepted", row=0)
    assert "was a dry run" in act(reviewer, "run_sign_off", run)


def test_approving_moves_the_base_releases_the_delivery_and_keeps_the_decisions(reviewer, held):
    decide(reviewer, held, "flagged", "Still here.", row=0)
    assert "Approve or reject it first" in act(reviewer, "run_sign_off", held)
    assert "Approved by rita" in act(reviewer, "run_approve", held, reason="The site closed.")
    assert (base_size(held), held.deliveries.get().status) == (3, "pending")
    assert tally(held) == "0 accepted, 1 flagged, 17 undecided"
    assert trail(reviewer, held)[-1] == ("rita", "approved", "The held run", "The site closed.")
    row = exported(reviewer, report(held))[0]
    assert (row["Approved or rejected by"], row["Approved or rejected at"][:4]) == ("rita", str(held.queued_at.year))


def test_rejecting_changes_nothing_and_is_final(reviewer, held):
    assert "Rejected by rita" in act(reviewer, "run_reject", held, reason="Cut short.")
    assert "its status is rejected, as rita has decided" in act(reviewer, "run_approve", held, reason="After all.")
    assert (base_size(held), held.deliveries.get().status) == (20, "discarded")
    assert "These changes do not count: the run is rejected." in text_of(reviewer.get(report(held)))


@pytest.mark.parametrize("action", ["run_approve", "run_reject"])
def test_approve_and_reject_need_a_reason(reviewer, held, action):
    text = act(reviewer, action, held, reason=" ")
    assert "Give a reason." in text
    assert "This run waits for a reviewer" in text


def test_a_superseded_run_cannot_be_approved(reviewer, held):
    night(held.revision, people(21))
    text = act(reviewer, "run_approve", held, reason="Late.")
    assert f"Run {held.pk} is superseded" in text
    assert "can no longer be approved" in text
    assert base_size(held) == 21


def test_an_editor_reads_and_exports_but_decides_nothing(signed_in, held):
    editor = signed_in("editor")
    assert "Only a reviewer can approve or reject it." in text_of(editor.get(held.get_absolute_url()))
    assert "Flag…" not in text_of(editor.get(report(held))) + text_of(editor.get(report(held, "deleted")))
    assert len(exported(editor, report(held))) == 18
    forms = [reverse(name, args=[held.pk]) for name in ("run_approve", "run_reject", "run_sign_off", "run_roll_back")]
    for address in [*forms, report(held, "decide")]:
        assert editor.post(address, {"reason": "Mine.", "verdict": "accepted", "row": 0}).status_code == 403


def test_reports_need_a_role(client, signed_in, run):
    pages = [report(run, page) for page in ("", "changed", "records/0", "history")]
    for address in ["/", *pages, *(reverse(name, args=[run.pk]) for name in ("run_events", "run_decisions"))]:
        assert client.get(address).url.startswith("/sign-in/")
        answer = signed_in().get(address, {"export": "csv"})
        assert answer.url == reverse("my_reviews") if address == "/" else answer.status_code == 403
