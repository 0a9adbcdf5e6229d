"""Who may decide, and what a decision covers."""

import pytest

from collectorweb.errors import Refused
from collectorweb.models.audit import AuditEntry
from reviews import rounds
from reviews.addressing import candidates
from reviews.deciding import decide
from reviews.desk import Desk
from reviews.handing import pass_on, reassign, take_back
from reviews.matching import reviewers_of
from reviews.progress import progress_of
from tests.reviews.firm import answer, asked, campaign, items, keep_all, key_of, reviewer, start, user


def payroll(round):
    mia = reviewer(round, "mia")
    return mia, Desk(mia).questions(routine=True)[0].number


def logins(round, name):
    return {login for login, _ in items(round, name)}


def test_a_decision_on_a_group_is_recorded_as_such_and_leaves_an_exception_alone(firm):
    round = start()
    mia, group = payroll(round)
    answer(round, "mia", "bob", "Mail", "revoke", comment="He has two.")
    for _ in range(2):
        decide(mia, group, "keep")
    found = items(round, "mia")
    assert [(found[each, "Mail"].choice, found[each, "Mail"].together) for each in ("ann", "bob")] == [
        ("keep", True),
        ("revoke", False),
    ]
    question = Desk(mia).question(group)
    assert (question.choice, question.kept, question.exceptions, round.acts.count()) == ("keep", 29, 1, 2)
    assert str(AuditEntry.objects.first()).startswith("Mia (personal link) kept access in the campaign All access")

    answer(round, "mia", "bob", "Mail", "undecided")
    assert Desk(mia).question(group).kept == 30
    decide(mia, group, "undecided")
    assert Desk(mia).counts.undecided == 32


def test_what_is_not_theirs_has_changed_or_is_over_is_refused(firm):
    round = start()
    mia, group = payroll(round)
    faults = [
        ("not_yours", reviewer(round, "sam"), group, "keep", {}),
        ("not_yours", mia, 10**30, "keep", {}),
        ("not_yours", mia, group, "keep", {"item": -1}),
        ("invalid", mia, group, "passed", {}),
        ("invalid", mia, group, "keep", {"comment": "x" * 2001}),
        ("changed", mia, group, "keep", {"size": 29}),
        ("closed", mia, group, "keep", {}),
    ]
    for code, *arguments, options in faults:
        if code == "closed":
            rounds.close(round, None)
        with pytest.raises(Refused) as refusal:
            decide(*arguments, **options)
        assert refusal.value.code == code
    total = progress_of(round).total
    assert (total.kept, total.undecided) == (0, 41), "Silence is no approval."


def test_nested_access_names_every_membership_that_must_go_and_a_keep_that_cannot_be_had(firm):
    firm.membership += [["ledger users", "crm"], ["crm", "bob"], ["finance", "ledger users"], ["mail", "crm"]]
    firm.load("membership")
    round = start()
    read = items(round, "mia")["bob", "Read reports"]
    assert [way.path for way in read.ways] == [
        ["Crm", "Ledger users", "Read reports"],
        ["Finance", "Ledger users", "Read reports"],
    ]
    assert read.also == ["Crm", "Finance", "Ledger users"], "He has Mail in another way too."

    answer(round, "mia", "bob", "Read reports", "revoke")
    keep_all(round, "mia")
    found = items(round, "mia")
    assert found["bob", "Read reports"].kept_too == ["Crm", "Finance", "Ledger users"]
    assert "when Read reports is removed" in found["bob", "Finance"].conflict
    assert not found["bob", "Mail"].conflict + found["ann", "Finance"].conflict


def test_passing_on_leaves_the_receiver_s_own_access_behind_and_can_be_taken_back(firm):
    round = start()
    mia, group = payroll(round)
    for _ in range(2):
        handed = pass_on(mia, group, key_of(round, "cy"), note="I am away.")
        assert (handed.items, handed.own, round.acts.count()) == (25, 5, 1)
    [question] = Desk(handed.to).questions()
    assert (question.came_from, question.note) == ("Mia", "I am away.")
    assert question.sentence.startswith("5 of the 6 people in Payroll have these 5")
    assert "cy" not in logins(round, "cy")

    answer(round, "cy", "bob", "Mail", "keep")
    take_back(mia, group)
    assert list(items(round, "cy")) == [("bob", "Mail")]
    assert [(each.to, each.can_take_back) for each in Desk(mia).passed()] == [("Cy", False)]


def test_nobody_is_handed_their_own_access_by_any_detour(firm):
    firm.hire("ann2", "sam", "sales")
    firm.change("identity", "ann2", mail="ANN@example.org")
    firm.load("identity", "account")
    round = start()
    mia = reviewer(round, "mia")
    admins = Desk(mia).questions()[0].number
    assert candidates(round, "ann", reviewer=mia, question=admins) == []
    sam = pass_on(mia, admins, key_of(round, "sam")).to
    for name in ("ann", "ann2"):
        with pytest.raises(Refused, match="their own access"):
            pass_on(sam, admins, key_of(round, name))
    with pytest.raises(Refused, match="own access"):
        decide(sam, admins, "keep", user=user("ANN"))
    with pytest.raises(Refused, match="own access"):
        reassign(round, None, f"user-{user('boss', 'cora@example.org').pk}", None)
    assert reassign(round, None, key_of(round, "sam"), None).items == 1


def test_a_named_user_an_owner_and_a_fallback_do_not_get_their_own(firm):
    firm.account.append(["old", "ann", "", "false", ""])
    firm.membership += [["crm", "old"], ["finance", "sam"]]
    firm.load("account", "membership")
    user("a.smith", "Ann@example.org"), user("sam"), user("ann")
    round = start(decided_by="user", reviewer="a.smith", fallback="sam")
    assert ("ann" in logins(round, "a.smith"), logins(round, "sam")) == (False, {"ann"})
    assert len(items(round, "sam")) == 8, "The account that is nobody's has her login."

    preview = rounds.preview(campaign(decided_by="user", reviewer="a.smith", fallback="ann"))
    assert preview.nobody_why == [("The fallback holds the access.", 8)]
    preview = rounds.preview(campaign(decided_by="owner", applications=["Books"]))
    assert (preview.loads[0].name, preview.nobody_why) == ("Sam", [("The one who would decide holds the access.", 1)])


def test_a_manager_who_has_left_or_cannot_be_reached_is_passed_over(firm, monkeypatch):
    firm.change("identity", "mia", end="2024-01-31")
    firm.change("identity", "sam", mail="sam at home")
    firm.load("identity")
    fred = user("fred", role=None)
    assert dict(rounds.preview(campaign(fallback="fred")).fallback_why) == {
        "The one who would decide has left.": 32,
        "The one who would decide has no mail address that can be used.": 6,
        "The person’s manager is not known.": 1,
    }
    monkeypatch.setattr("reviews.matching.employee_id_of", lambda user: "sam" * (user.username == "s1"))
    signs_in, by_mail, stranger = user("s1", role=None), user("c", "CORA@example.org", None), user("x", role=None)
    round = start(fallback="fred")
    found = [[each.name for each in reviewers_of(one)] for one in (signs_in, by_mail, fred, stranger)]
    assert found == [["Sam"], ["Cora"], ["fred"], []]
    assert list(asked(round, "sam")) == [
        "All 3 people in Sales have these 2, which is not unusual among their colleagues."
    ]


def test_an_account_that_is_nobody_s_is_the_own_of_everybody_whose_login_it_has(firm):
    firm.account += [["second", "sam", "ann", "false", ""], ["orphan", "sam", "", "false", ""]]
    firm.membership.append(["finance", "orphan"])
    firm.load("account", "membership")
    round = start(decided_by="owner", applications=["Books"])
    assert logins(round, "") == {"sam"}
    for name in ("sam", "ann"):
        with pytest.raises(Refused, match="own access"):
            reassign(round, None, key_of(round, name), None)


def test_undoing_an_answer_does_not_put_an_item_under_a_decision_made_before_it_came(firm):
    round = start()
    mia, group = payroll(round)
    pass_on(mia, group, key_of(round, "sam"), item=items(round, "mia")["bob", "Mail"].number)
    decide(mia, group, "keep")
    take_back(mia, group)
    for choice in ("revoke", "undecided"):
        answer(round, "mia", "bob", "Mail", choice)
    assert items(round, "mia")["bob", "Mail"].choice == "undecided"
