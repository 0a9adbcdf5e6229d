import re
from datetime import UTC, datetime

from django.urls import reverse

from lines.models import Run
from lines.reports.wording import compared_with
from tests.lines.reports.support import act, night, nights, people, publish, report, text_of


def test_a_report_names_the_file_that_it_was_compared_with(settings):
    settings.TIME_ZONE = "UTC"
    run = nights(publish(), people(3), people(4))
    Run.objects.exclude(pk=run.pk).update(queued_at=datetime(2031, 3, 4, 2, tzinfo=UTC))
    change_set = run.change_sets.get()
    for day, words in {
        4: "the file of 4 March 2031 at 02:00 (hr.csv)",
        5: "Tuesday's file (hr.csv, 4 March 2031)",
        11: "the file of 4 March 2031 (hr.csv)",
    }.items():
        run.queued_at = datetime(2031, 3, day, 9, tzinfo=UTC)
        assert compared_with(change_set) == words
    Run.objects.exclude(pk=run.pk).delete()
    assert compared_with(change_set).startswith("the records as they were on ")


def test_a_reviewers_pages_use_the_editors_names_and_no_word_of_the_trade(reviewer):
    checks = {"id": "chk1", "type": "validation", "name": "Check mail", "mandatory": [{"attribute": "mail"}]}
    line = publish(checks, name="Staff list")
    first = night(line, people(30, mail=""))
    held = night(line, [person | {"id": f"x{person['name']}"} for person in people(4, mail="")])
    assert held.status == "held"
    named = {
        reverse("inbox"): "delete everything: the 30 records",
        report(first): "Staff list",
        report(held): "Compared with the file of",
        report(held, "records/0"): "Staff list",
        reverse("run_events", args=[held.pk]): "in Check mail",
    }
    pages = {address: text_of(reviewer.get(address)) for address in named}
    assert [words for address, words in named.items() if words not in pages[address]] == []
    pages["held"] = text_of(reviewer.get(held.get_absolute_url())).partition("Download the log")[0]
    assert re.findall(r"\b(?:bases?|datasets?|commit\w*|diff|chk1)\b", " ".join(pages.values())) == []


def test_held_runs_side_by_side_say_which_can_be_approved(reviewer):
    line = publish()
    _, older, newer = (night(line, people(count)) for count in (30, 5, 6))
    inbox = text_of(reviewer.get(reverse("inbox")))
    for run, words in (
        (older, f"Either can still be approved, but only one. Approving this older run closes run {newer.pk}, and"),
        (newer, f"This is the newest held run. The older run {older.pk} can still be approved instead"),
    ):
        assert words in inbox
        assert words in text_of(reviewer.get(run.get_absolute_url()))
    assert "Approving makes this run count: 25 deleted" in text_of(reviewer.get(older.get_absolute_url()))
    act(reviewer, "run_approve", newer, reason="Real.")
    page = text_of(reviewer.get(older.get_absolute_url()))
    assert f"can no longer be approved, and none of its changes counts: run {newer.pk} was approved by rita" in page
