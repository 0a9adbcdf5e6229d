"""From a revocation to its finding, its proof and the evidence."""

import io
import zipfile
from datetime import date, timedelta

import openpyxl
import pytest
from django.core.management import call_command
from django.utils import timezone

from collectorweb import sight
from collectorweb.errors import Refused
from collectorweb.models import Silo, Team
from findings.evaluation import evaluate
from findings.evidence.manifest import verify_pack
from findings.models import Check
from reviews import campaigns, rounds
from reviews.deciding import decide
from reviews.desk import Desk
from reviews.models import Campaign, Round
from reviews.revocations import outcomes_of
from reviews.upkeep import remove_old
from tests.findings.support import findings, only
from tests.ledger.support import go_back
from tests.reviews.firm import answer, asked, campaign, catch_up, keep_all, reviewer, start


@pytest.fixture
def round(firm):
    only()
    return start()


def outcomes(round):
    catch_up()
    return [(each.words, each.finding and each.finding.state) for each in outcomes_of(round)]


def test_only_a_load_without_any_path_closes_a_revocation_and_it_reopens(firm, round, clock):
    evaluate()
    assert not Check.objects.filter(pk="revoked-access").exists()
    answer(round, "mia", "bob", "Read reports", "revoke")
    assert outcomes(round) == [("Still there.", "open")]
    finding = findings("revoked-access").get()
    assert finding.sentence == "The account bob in main still has Read reports, which Mia revoked on 2024-03-01."
    assert (finding.facts["groups_to_leave"], finding.identity) == (["finance"], "bob")

    firm.membership[firm.membership.index(["finance", "bob"])] = ["ledger users", "bob"]
    firm.change("account", "bob", disabled="true")
    with_access = firm.load("account", "membership")
    assert outcomes(round) == [("Still there.", "open")]

    clock.pass_days(2)
    firm.membership.remove(["ledger users", "bob"])
    firm.load("membership")
    assert outcomes(round) == [("Gone on 3 March 2024.", "fixed")]

    clock.pass_days(1)
    go_back(with_access, timezone.now())
    assert outcomes(round) == [("Gone on 3 March 2024, but back since 4 March 2024.", "open")]
    assert outcomes_of(round)[0].gone_on is None
    clock.pass_days(1)
    firm.load("membership")
    assert outcomes(round) == [("Gone on 5 March 2024.", "fixed")]


def test_access_that_went_before_the_answer_has_its_day_but_a_rollback_proves_nothing(firm, clock):
    only()
    without_crm = firm.load("membership")
    firm.membership.append(["crm", "bob"])
    firm.load("membership")
    round = start()
    clock.pass_days(1)
    go_back(without_crm, timezone.now())
    answer(round, "mia", "bob", "Crm", "revoke")
    assert outcomes(round) == [("Not known to be gone. No load has proved it.", None)]

    firm.membership.remove(["crm", "bob"])
    firm.membership.remove(["mail", "cy"])
    for _ in range(2):
        clock.pass_days(1)
        firm.load("membership")
    answer(round, "mia", "cy", "Mail", "revoke")
    assert outcomes(round) == [("Gone on 3 March 2024.", None)] * 2


def test_a_change_of_mind_or_a_later_round_withdraws_the_finding(firm, round):
    for login in ("bob", "cy"):
        answer(round, "mia", login, "Mail", "revoke")
    catch_up()
    answer(round, "mia", "cy", "Mail", "keep")
    keep_all(round)
    assert outcomes(round) == [("Still there.", "open")]
    last = findings("revoked-access", record_id="cy").get().events.last()
    assert (last.kind, "a reviewer no longer asks for it" in last.text) == ("withdrawn", True)

    rounds.close(round, None)
    second = start()
    assert asked(second, "mia", routine=False) == {"Bob has Mail.": ["revoked"]}
    answer(second, "mia", "bob", "Mail", "keep")
    assert outcomes(round) == [("Kept after all, in round 2.", "withdrawn")]
    answer(second, "mia", "bob", "Mail", "undecided")
    assert outcomes(round) == [("Still there.", "open")]


def test_the_pack_says_who_decided_what_on_which_facts_and_when_it_was_gone(firm, round, clock, tmp_path):
    answer(round, "mia", "ann", "Admins", "keep")
    answer(round, "mia", "ann", "Admins", "revoke", comment="=1+1")
    keep_all(round, "mia")
    clock.pass_days(3)
    firm.membership.remove(["admins", "ann"])
    proof = firm.load("membership")
    call_command("review_pack", "all", tmp_path / "pack.zip", stdout=io.StringIO())

    with (tmp_path / "pack.zip").open("rb") as file, zipfile.ZipFile(file) as archive:
        assert verify_pack(file)
        assert "still open" in archive.read("summary.html").decode()
        book = openpyxl.load_workbook(io.BytesIO(archive.read("decisions.xlsx")))

    def rows(sheet, *names):
        headings, *others = book[sheet].values
        return [tuple(row[headings.index(name)] for name in names) for row in others]

    decisions = rows("Items", "Login", "Access", "Decision", "Decided", "By", "Comment", "Reasons")
    rare = "None of the 5 colleagues in Payroll has it."
    assert {
        ("ann", "Admins", "revoke", "singly", "Mia", "=1+1", rare),
        ("ann", "Approve payments", "revoke", "with the membership that gives it", "Mia", "=1+1", rare),
        ("bob", "Mail", "keep", "as a group", "Mia", None, None),
        ("gus", "Crm", "undecided", None, None, None, None),
    } < set(decisions)
    assert {(day.date(), run) for day, run in rows("Revocations", "Gone on", "Shown by run")} == {
        (date(2024, 3, 4), proof.pk)
    }
    acts = rows("Acts", "What", "Signed in as", "Sentence")
    assert [act[:2] for act in acts] == [(what, "(personal link)") for what in ("Kept", "Revoked", "Kept")]
    assert acts[2][2].startswith("All 6 people in Payroll have these 5")
    assert (len(decisions), len(rows("Loads", "SHA-256"))) == (41, 8)


def test_an_old_round_goes_with_its_files_unless_what_it_revoked_is_still_there(
    firm, round, home, settings, monkeypatch
):
    monkeypatch.setattr("reviews.upkeep._STRAY_SECONDS", -1)
    answer(round, "mia", "bob", "Mail", "revoke")
    rounds.close(round, None)
    catch_up()
    with pytest.raises(Refused, match="evidence"):
        campaigns.delete(round.campaign)
    later = timezone.now() + settings.KEEP_EVIDENCE_FOR + timedelta(days=1)
    remove_old(later)
    assert (Round.objects.count(), (home / round.folder).exists()) == (1, True)
    firm.membership.remove(["mail", "bob"])
    firm.load("membership")
    catch_up()
    remove_old(later)
    assert (Round.objects.count(), (home / round.folder).exists()) == (0, False)


def test_a_campaign_sees_as_its_team_does_and_a_reviewer_needs_no_sight(firm, round):
    mia = reviewer(round, "mia")
    team = Team.objects.create(name="Finance")
    Silo.objects.create(name="main", team=team)
    with sight.seeing(sight.Sight(frozenset())):
        assert not Campaign.objects.exists(), "Its silo has gone to another team."
        decide(mia, Desk(mia).questions()[0].number, "keep")
        assert Desk(mia).counts.kept == 2
    with sight.seeing(sight.Sight(frozenset([team.pk]))):
        assert Campaign.objects.exists()
    with pytest.raises(Refused, match='needs the role reviewer in the team "Finance"'):
        campaign(team="finance")
