"""What a round asks, and why."""

import random

import pytest

from collectorweb.errors import Explained
from collectorweb.sensitive import marks as sensitive
from findings import marks
from findings.evaluation import evaluate
from reviews import rounds
from reviews.desk import Desk
from reviews.models import Round
from reviews.tables import in_memory
from tests.findings.support import only
from tests.ledger import support
from tests.reviews.firm import answer, asked, campaign, items, keep_all, reviewer, start, user

USUAL = ", which is not unusual among their colleagues."
APPROVED = ", as approved last time."


def next_round(round, **settings):
    rounds.close(round, None)
    return start(**settings)


def test_the_unusual_comes_first_with_its_reason_and_the_rest_is_one_sentence(firm):
    round = start()
    assert asked(round, "mia") == {"Ann has Admins.": ["rare"], "All 6 people in Payroll have these 5" + USUAL: []}
    admins = Desk(reviewer(round, "mia")).questions()[0]
    assert admins.reasons[0].text == "None of the 5 colleagues in Payroll has it."
    assert (admins.size, admins.is_group, admins.also) == (2, False, ["Approve payments"])


def test_privileged_unused_leavers_and_findings_are_asked_in_every_round(firm):
    only("no-owner")
    marks.mark(None, "permission", "main", "pay", "It moves money.")
    firm.change("account", "bob", last_login="2023-01-05")
    firm.change("identity", "cy", end="2024-01-31")
    firm.account.append(["svc", "svc", "", "false", ""])
    firm.membership.append(["crm", "svc"])
    firm.load("account", "identity", "membership")
    evaluate()
    user("fred")
    first = start(fallback="fred")
    assert asked(first, "mia", routine=False) == {
        "Cy has these 5.": ["left"],
        "Ann has Admins.": ["rare", "privileged"],
        "Bob has these 5.": ["unused"],
    }
    assert asked(first, "fred", routine=False) == {"The account svc has Crm.": ["finding", "alone"]}
    keep_all(first)
    second = next_round(first, fallback="fred")
    assert asked(second, "mia", routine=False) == {
        "Cy has these 5.": ["left"],
        "Ann has Approve payments.": ["privileged"],
        "Bob has these 5.": ["unused"],
    }


def test_a_second_round_asks_only_about_what_has_changed(firm):
    first = start()
    keep_all(first)
    firm.hire("joe", "mia", "payroll", "staff", "mail")
    firm.change("identity", "gus", organisation="payroll", manager="mia")
    firm.right.append(["pay", "finance"])
    firm.load("identity", "account", "membership", "right")
    second = next_round(first)
    assert asked(second, "mia") == {
        "Gus has Crm.": ["moved", "rare"],
        "Gus has Staff.": ["moved"],
        "5 of the 8 people in Payroll have Approve payments.": ["new"],
        "Joe has these 2.": ["new"],
        "6 of the 8 people in Payroll have these 5" + APPROVED: [],
        "Ann has these 2" + APPROVED: [],
    }
    assert asked(second, "sam") == {
        "Both people in Sales have these 2" + APPROVED: [],
    }


def test_only_what_was_kept_for_the_same_person_is_called_approved(firm):
    first = start(query="SELECT * FROM access WHERE name <> 'Mail'")
    answer(first, "mia", "bob", "Staff", "revoke")
    keep_all(first, "mia")
    firm.change("account", "dee", identity="eve")
    firm.load("account")
    second = next_round(first)
    desk = Desk(reviewer(second, "mia"))
    approved = [each.number for each in desk.questions() if each.sentence.endswith(APPROVED)]
    covered = {(item.login, item.name) for number in approved for item in desk.items(number)}
    expected = {key for key in items(first, "mia") if key[0] != "dee" and key != ("bob", "Staff")}
    assert covered == expected
    assert asked(second, "sam") == {"All 3 people in Sales have these 2" + USUAL: []}
    assert not items(second, "mia")["ann", "Mail"].reasons, "A wider scope makes nothing new."


def test_every_sentence_is_true_of_its_items_in_a_random_firm(firm):
    chance = random.Random(7)
    firm.group += [[f"g{number}", f"G{number}"] for number in range(8)]
    firm.membership += [[f"g{chance.randrange(8)}", f"g{number}"] for number in range(0, 8, 2)]
    for number in range(30):
        groups = [f"g{group}" for group in range(8) if chance.random() < 1 / (1 + group)]
        firm.hire(f"p{number}", "sam", chance.choice(["sales", "payroll"]), *groups)
    firm.load("identity", "account", "group", "membership")
    round, seen = start(), []
    for desk in [Desk(round=round), *map(Desk, round.reviewers.all())]:
        for question in desk.questions():
            held = [(item.login, item.name) for item in desk.items(question.number)]
            people, things = ({each[side] for each in held} for side in (0, 1))
            seen += held
            if question.is_group:
                assert ("one or more" in question.sentence) == (len(held) < len(people) * len(things))
                assert len(people) < 3 or f"{len(people)} " in question.sentence
                assert len(things) == 1 or f"these {len(things)}" in question.sentence
    assert sorted(seen) == sorted(map(tuple, support.rows_of("SELECT login, name FROM access")))


@pytest.mark.parametrize(
    ("scope", "count"),
    [
        ({"applications": ["books"]}, 7),
        ({"organisations": ["Sales"]}, 6),
        ({"organisations": ["firm"], "silos": ["main"]}, 41),
        ({"only_privileged": True}, 1),
    ],
)
def test_a_scope_covers_what_it_names(firm, scope, count):
    marks.mark(None, "group", "main", "admins")
    assert rounds.preview(campaign(**scope)).items == count


def test_a_scope_that_names_nothing_or_a_faulty_query_starts_no_round(firm):
    faults = {
        'Did you mean "Books"': {"applications": ["Boks"]},
        'No silo "hr"': {"silos": ["hr"]},
        "Nobody holds": {"only_privileged": True},
        'no column "account_silo"': {"query": "SELECT id FROM accounts"},
    }
    for words, settings in faults.items():
        made = campaign(**settings)
        round = rounds.start(made, made.owner)
        assert (round.number, round.state, words in round.error) == (1, Round.State.FAILED, True), round.error
    with pytest.raises(Explained, match="SELECT"):
        campaign(query="DELETE FROM access")


def test_the_preview_has_each_load_what_has_nobody_and_stale_loads(firm, clock, settings):
    settings.STALE_AFTER_DAYS = 3
    clock.pass_days(9)
    preview = rounds.preview(campaign())
    assert [(each.name, each.items, each.questions) for each in preview.loads] == [
        ("Mia", 32, 2),
        ("Cora", 2, 1),
        ("Sam", 6, 1),
    ]
    assert preview.nobody_why == [("The person’s manager is not known.", 1)]
    assert [item.person for item in preview.nobody_sample] == ["Cora"]
    assert any("are stale" in warning for warning in preview.warnings)
    assert not Round.objects.exists()


def test_a_frozen_day_needs_no_load_and_is_encrypted_if_a_load_is(firm, home):
    firm.load("account", settings={"encrypt": True})
    round = start()
    before = asked(round, "mia")
    for load in home.glob("runs/*/*.parquet"):
        load.unlink()
    in_memory.clear()
    assert asked(round, "mia") == before
    assert {file.read_bytes()[:4] for file in (home / round.folder).iterdir()} == {b"PARE"}


def test_a_sensitive_value_is_never_frozen_and_one_that_is_marked_later_is_hidden(firm):
    firm.change("account", "bob", last_login="2023-01-05")
    firm.load("account")
    sensitive.mark("title")
    round = start()
    bob = items(round, "mia")["bob", "Staff"]
    assert (bob.title, bob.organisation, [reason.kind for reason in bob.reasons]) == ("", "Payroll", ["unused"])
    sensitive.mark("last login")
    sensitive.mark("organisation")
    with sensitive.as_an_outsider():
        shown = repr([asked(round, "mia"), items(round, "mia")])
    assert ("Payroll" in shown, "2023" in shown, "Bob" in shown) == (False, False, True)


def test_a_move_that_nobody_answered_for_is_asked_again(firm):
    first = start()
    keep_all(first)
    firm.change("identity", "gus", organisation="payroll", manager="mia")
    firm.load("identity")
    second = next_round(first)
    answer(second, "mia", "gus", "Crm", "keep")
    third = asked(next_round(second), "mia", routine=False)
    assert {sentence: why for sentence, why in third.items() if "Gus" in sentence} == {"Gus has Staff.": ["moved"]}


def test_the_preview_names_a_user_whose_own_access_cannot_be_told(firm):
    user("fred"), user("m.lee", "mia@example.org")
    warnings = rounds.preview(campaign(decided_by="user", reviewer="m.lee", fallback="fred")).warnings
    assert [warning.split()[0] for warning in warnings if "own access" in warning] == ["fred"]
