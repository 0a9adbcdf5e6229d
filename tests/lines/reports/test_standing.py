from datetime import date, timedelta

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.urls import reverse
from django.utils import timezone

from collectorweb.models import Token
from lines.models.review import Decision
from lines.models.standing import StandingDecision
from lines.reports.review import review_of, tally_of
from lines.reports.standing.upkeep import remove_old
from tests.lines.reports.support import act, decide, exported, night, nights, people, publish, report, text_of

pytestmark = pytest.mark.django_db(transaction=True)
MONTH = "end moved 1 month later"
ENDS = ["2031-01-31", "2031-02-28", "2031-03-31", "2031-04-30"]


def staff(month, count=8, **changes):
    """`changes` gives other values to the first person."""
    first, *others = people(count, end=ENDS[month])
    return [first | changes, *others]


def expect(client, run, text=None, days=30, reason="Renewed monthly."):
    patterns = review_of(run.change_sets.get()).folding.patterns
    pattern = next(found for found in patterns if text in (None, found.text))
    data = {"reason": reason, "until": timezone.localdate() + timedelta(days=days)}
    return text_of(client.post(f"{report(run, 'expect')}?pattern={pattern.id}", data, follow=True))


def tally(run):
    return {state: count for state, count in tally_of(run).items() if count}


def expected(run):
    review = review_of(run.change_sets.get())
    return [record.change.key["id"] for record in review.fetch(review.rows(None, "")) if record.expected]


def end(client):
    address = reverse("end_standing_decision", args=[StandingDecision.objects.first().pk])
    return text_of(client.post(address, follow=True))


@pytest.fixture
def line(reviewer):
    """Contracts have moved on once, and that is expected from now on."""
    revision = publish()
    run = nights(revision, staff(0), staff(1))
    assert "are expected until" in expect(reviewer, run, MONTH)
    assert tally(run) == {"accepted": 8}
    return revision


def test_later_changes_are_expected_but_not_another_change_of_the_same_record(line, reviewer):
    run = night(line, staff(2, site="Oslo"))
    assert tally(run) == {"expected": 7, "undecided": 1}
    assert "Expected 8 changes that a standing decision covers" in text_of(reviewer.get(report(run)))
    first, second, *others = exported(reviewer, report(run))
    assert len(others) == 6
    assert (first["Decision"], first["Comment"], first["end (before)"]) == ("undecided", "", "2031-02-28")
    assert first["Expected changes"].startswith(f"{MONTH} (rita, until ")
    assert (second["Decision"], second["Comment"], second["Decided by"]) == ("expected", "Renewed monthly.", "rita")
    listing = text_of(reviewer.get(reverse("standing_decisions")))
    assert "Has covered 8 changes" in listing
    assert f"8 changes in run {run.pk}" in listing
    assert f"{MONTH} (8)" in text_of(reviewer.get(reverse("run_decisions", args=[run.pk])))


def days_on(days, layout="%Y-%m-%d"):
    return lambda n: (date(2031, 1, 13) + timedelta(days=n + days)).strftime(layout)


@pytest.mark.parametrize(
    ("before", "after", "fitting", "other"),
    [
        (lambda n: "Sales", lambda n: "Revenue", ("Sales", "Revenue"), ("Legal", "Revenue")),
        (lambda n: f"v{n}", lambda n: "", ("x", ""), ("x", "y")),
        (lambda n: "", lambda n: f"{n}x{n * n}", ("", "x"), ("x", "y")),
        (lambda n: "abcdefgh"[n], lambda n: "Paris", ("x", "Paris"), ("x", "Lyon")),
        (lambda n: f"Ab{n}", lambda n: f"ab{n}", ("ZOE", "Zoe"), ("Zoe", "Zoé")),
        (lambda n: f"a{n}@x.com", lambda n: f"a{n}@x.org", ("z@x.com", "z@x.org"), ("z@x.com", "y@x.org")),
        (lambda n: str(10 * n + 10), lambda n: str(10 * n + 11), ("7", "8"), ("7", "9")),
        (lambda n: str(100 * n + 100), lambda n: str(103 * n + 103), ("2000", "2060"), ("2000", "2600")),
        (days_on(0), days_on(7), ("2031-12-30", "2032-01-06"), ("2031-12-30", "no date")),
        (days_on(0), days_on(31), ("2032-01-30", "2032-02-29"), ("2032-04-01", "2032-05-02")),
        (days_on(0), days_on(365), ("2031-06-01", "2032-06-01"), ("2031-06-01", "2030-06-01")),
        (days_on(0, "%d/%m/%Y"), days_on(1, "%d/%m/%Y"), ("01/02/2031", "02/02/2031"), ("01/02/2031", "01/03/2031")),
    ],
)
def test_one_later_change_is_covered_if_it_fits_the_sentence(reviewer, before, after, fitting, other):
    def records(value, ninth, tenth):
        return [{"id": str(n), "x": x} for n, x in enumerate([*map(value, range(8)), ninth, tenth])]

    line = publish()
    expect(reviewer, nights(line, records(before, fitting[0], other[0]), records(after, fitting[0], other[0])))
    assert expected(night(line, records(after, fitting[1], other[1]))) == ["8"]


def test_changes_of_which_none_fits_stay_as_they_are(line):
    assert tally(night(line, staff(1, end="soon"))) == {"undecided": 1}


def test_new_records_that_share_a_value_can_be_expected(reviewer):
    line, everyone = publish(), people(60)
    interns = [person | {"site": "School"} for person in everyone[50:58]]
    expect(reviewer, nights(line, everyone[:50], everyone[:50] + interns))
    run = night(line, [*everyone[:50], *interns, everyone[58] | {"site": "School"}, everyone[59]])
    assert expected(run) == ["059"]
    assert StandingDecision.objects.get().text == "New records with site = School"


def test_the_brake_holds_a_run_whose_changes_all_fit(reviewer):
    line = publish(hold_changed_percent=50, hold_min_records=2)
    first = nights(line, staff(0), staff(1))
    expect(reviewer, first)
    first.refresh_from_db()
    assert first.status == "held"
    act(reviewer, "run_approve", first, reason="Fine.")
    run = night(line, staff(2))
    assert (run.status, tally(run)) == ("held", {"undecided": 8})
    act(reviewer, "run_approve", run, reason="Fine.")
    assert tally(run) == {"expected": 8}


def test_it_reaches_the_later_reports_that_wait_but_no_signed_one_and_no_decided_record(reviewer):
    line = publish()
    _, origin, signed, waiting = (night(line, staff(month)) for month in range(4))
    act(reviewer, "run_sign_off", origin)
    act(reviewer, "run_sign_off", signed)
    decide(reviewer, waiting, "flagged", "Not this one.", row=0)
    before = [exported(reviewer, report(run)) for run in (origin, signed)]
    expect(reviewer, origin)
    assert [exported(reviewer, report(run)) for run in (origin, signed)] == before
    assert tally(waiting) == {"expected": 7, "flagged": 1}


def test_ending_reopens_unsigned_reports_and_leaves_signed_ones(line, reviewer):
    signed, waiting = night(line, staff(2)), night(line, staff(3))
    act(reviewer, "run_sign_off", signed)
    before = exported(reviewer, report(signed)), text_of(reviewer.get(report(signed)))
    assert "reviewed again in 1 unsigned report" in end(reviewer)
    assert (exported(reviewer, report(signed)), text_of(reviewer.get(report(signed)))) == before
    assert tally(waiting) == {"undecided": 8}
    assert "has already ended" in end(reviewer)
    expect(reviewer, signed)
    assert tally(waiting) == {"expected": 8}


def test_it_covers_through_its_last_day_and_what_it_covered_stays(line, reviewer):
    StandingDecision.objects.update(until=timezone.localdate())
    covered = night(line, staff(2))
    StandingDecision.objects.update(until=timezone.localdate() - timedelta(days=1))
    assert (tally(covered), tally(night(line, staff(3)))) == ({"expected": 8}, {"undecided": 8})
    assert "Expired" in text_of(reviewer.get(reverse("standing_decisions")))


def test_expected_changes_can_be_flagged(line, reviewer):
    run = night(line, staff(2))
    decide(reviewer, run, "flagged", "Not this month.", pattern=MONTH)
    assert tally(run) == {"flagged": 8}


def test_a_renewal_counts_each_change_once(line, reviewer):
    run = night(line, staff(2))
    assert "rita has already said that this is expected" in expect(reviewer, run)
    expect(reviewer, run, days=60)
    later = night(line, staff(3))
    assert [coverage.count for coverage in later.change_sets.get().coverages.all()] == [8]


def test_bad_requests_store_nothing_and_keep_the_reason(reviewer):
    run = nights(publish(), staff(0), staff(1, site="Oslo"))
    for days in (-1, 732):
        page = expect(reviewer, run, MONTH, days)
        assert "Choose a last day from today" in page
        assert "Renewed monthly." in page
    assert "This field is required" in expect(reviewer, run, MONTH, reason=" ")
    assert "follow no pattern" in expect(reviewer, run, "Changes of site")
    assert not StandingDecision.objects.exists()


def test_no_value_of_an_encrypted_line_is_stored_in_clear(reviewer, home):
    line = publish(encrypt=True)
    origin = nights(line, people(9, team="Kestrel"), [*people(9, team="Osprey")[:8], people(9, team="Kestrel")[8]])
    assert "are expected until" in expect(reviewer, origin, "team Kestrel → Osprey")
    run = night(line, people(9, team="Osprey"))
    assert run.key
    assert expected(run) == ["009"]
    decide(reviewer, run, "flagged", "Why?", row=0)
    rows = serializers.serialize("json", [*StandingDecision.objects.all(), *Decision.objects.all()])
    stored = rows.encode() + b"".join(file.read_bytes() for file in home.glob("runs/*/*"))
    assert not [word for word in (b"Kestrel", b"Osprey", b"Person 9") if word in stored]


def test_retention_keeps_one_while_a_report_refers_to_it(line, settings):
    run, late = night(line, staff(2)), timezone.now() + settings.KEEP_EVIDENCE_FOR + timedelta(days=40)
    remove_old(late)
    run.change_sets.all().delete()
    remove_old(late - timedelta(days=20))
    assert StandingDecision.objects.exists()
    remove_old(late)
    assert not StandingDecision.objects.exists()


def test_the_api_makes_lists_and_ends_one(reviewer, client):
    def call(method, path, **data):
        token = {"Authorization": f"Bearer {Token.issue(User.objects.get(username='rita'), 'test')}"}
        options = {"content_type": "application/json"} if method == "post" else {}
        return getattr(client, method)(f"/api{path}", data, headers=token, **options)

    line = publish()
    origin = nights(line, staff(0), staff(1))
    [pattern] = call("get", report(origin, "patterns")).json()["results"]
    assert (pattern["text"], pattern["can_stand"], pattern["decision"]) == (MONTH, True, "undecided")
    body = {"reason": "Monthly.", "until": str(timezone.localdate())}
    assert call("post", report(origin, "expect"), pattern="none", **body).status_code == 400
    made = call("post", report(origin, "expect"), pattern=pattern["id"], **body)
    assert (made.status_code, made.json()["state"]) == (201, "in force")
    run = night(line, staff(2))
    [listed] = call("get", "/standing/").json()["results"]
    assert (listed["covered"], listed["coverages"][0]["run"]) == (8, run.pk)
    ended = call("post", f"/standing/{listed['id']}/end/").json()
    assert (ended["state"], ended["ended_by"], ended["covered"]) == ("ended", "rita", 0)

    decide(reviewer, run, "flagged", "Why?", row=0)
    [flag] = call("get", "/flags/").json()["results"]
    assert flag["subject"] == "The changed record id 001 (Person 1)"
    assert [call("post", f"/flags/{flag['id']}/clear/", reason="Asked.").status_code for _ in "12"] == [204, 409]
