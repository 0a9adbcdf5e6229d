"""A manager's page."""

import re
import shutil
from pathlib import Path

import pytest
from django.test import Client
from lxml import html

from reviews import tables
from reviews.mail.wording import message_of
from reviews.models import Act, Mail
from tests.pages import Form, words
from tests.reviews import firm as made
from tests.reviews.pages.visiting import Manager, all_words, our_words_in, text_of

ADMINS, PAYROLL = "Ann is in the group Admins", "All 6 people in Payroll"


@pytest.fixture
def round(firm):
    return made.start()


def part(answer, name):
    return html.fromstring(answer.json()["parts"]).get_element_by_id(name)


def id_of(address):
    return f"question-{address.split('/')[-2]}"


def choices(round):
    return {key: item.choice for key, item in made.items(round, "Mia").items() if item.choice != "undecided"}


def test_what_needs_thought_comes_first_with_its_reason_and_the_rest_is_one_sentence(round):
    mia = Manager(round)
    first, second = html.fromstring(mia.page().content).xpath("//article")
    assert ADMINS in text_of(first)
    assert "None of the 5 colleagues in Payroll has it." in text_of(first)
    assert "Revoking also takes away “Approve payments”." in text_of(first)
    assert text_of(second).startswith("All 6 people in Payroll have these 5")
    assert "Ann, Bob, Cy, Dee, Eve and Fay" in text_of(second)


def test_one_answer_covers_a_group_and_an_exception_says_which_membership_goes(round):
    mia = Manager(round)
    group, item = mia.question(PAYROLL), made.items(round, "Mia")["bob", "Read reports"]
    unfolded = words(mia.get(group))
    assert "Revoking takes them out of the group “Finance”. They would also lose “Ledger users”." in unfolded
    mia.click(group, "keep")
    finance = made.items(round, "Mia")["bob", "Finance"]
    answer = mia.click(group, "revoke", item=item.number, shown=f"row-{finance.number}")
    assert "Saved: keep all, with 1 answered one by one" in text_of(part(answer, id_of(group)))
    assert "Saved: revoke" in text_of(part(answer, f"row-{item.number}"))
    assert "This will go whatever is decided here" in text_of(part(answer, f"row-{finance.number}"))
    assert [key for key, choice in choices(round).items() if choice == "revoke"] == [("bob", "Read reports")]
    assert len(choices(round)) == 30


def test_an_answer_can_be_changed_given_a_note_and_taken_back(round):
    mia = Manager(round)
    question = mia.question(ADMINS)
    assert mia.click(question, "keep").json()["announcement"] == "Saved: keep. 1 of 2 answered."
    mia.click(question, "revoke")
    mia.click(question, "revoke", comment="She has <b>moved</b>.")
    card = mia.card(ADMINS)
    assert card.xpath(".//button[@aria-pressed='true']/@value") == ["revoke"]
    assert "Note: She has <b>moved</b>." in text_of(card)
    assert mia.click(question, "undecided").json()["announcement"] == "Your answer was taken back. 0 of 2 answered."
    assert choices(round) == {}


def test_the_forms_work_without_the_script_and_the_last_answer_gets_thanks(round):
    mia = Manager(round)
    page = Form(mia.page(), "Keep all").send(mia, follow=True)
    assert "1 question has no answer yet" in words(page)
    assert PAYROLL not in words(mia.page(show="open"))
    assert "That was all. Thank you." in words(Form(page, "Revoke").send(mia, follow=True))


@pytest.mark.parametrize(
    "sent", [{"choice": "maybe"}, {"size": 99}, {"item": 10**30}, {"comment": "x" * 1001}, {"comment": "\0"}]
)
def test_what_is_refused_is_said_in_plain_words_and_saves_nothing(round, sent):
    mia = Manager(round)
    answer = mia.click(mia.question(PAYROLL), **({"choice": "keep"} | sent))
    assert (answer.status_code, list(answer.json())) == (409, ["refusal"])
    assert our_words_in(answer.json()["refusal"]) == []
    assert not Act.objects.exists()


def test_a_question_is_passed_on_with_a_note_and_taken_back(round):
    mia, sam = Manager(round), Manager(round, "Sam")
    passing = f"{mia.question(ADMINS)}pass/"
    assert "We know nobody called “Ann”" in words(mia.get(passing, {"name": "Ann"}))
    page = Form(mia.get(passing, {"name": "sam"}), "Pass it on").send(mia, {"note": "You own Books."}, follow=True)
    assert "Passed on to Sam." in words(page)
    assert "0 of 1 answered" in words(page)
    assert "This came to you from Mia: You own Books." in text_of(sam.card(ADMINS))
    assert "0 of 2 answered" in words(Form(page, "Take it back").send(mia, follow=True))
    assert "Admins" not in words(sam.page())


def test_what_is_answered_is_not_offered_to_others(round):
    mia = Manager(round)
    mia.click(mia.question(ADMINS), "keep")
    assert "undo your answer first" in words(mia.get(f"{mia.question(ADMINS)}pass/"))


def test_a_long_group_is_searched_and_paged(round, monkeypatch):
    monkeypatch.setattr("reviews.views.deciding.answering.ROWS_UNFOLDED", 4)
    mia = Manager(round)
    page = mia.get(mia.question(PAYROLL), {"search": "dee", "page": 2})
    assert "5–5 of 5" in words(page)
    assert html.fromstring(page.content).xpath("//a[@rel='prev']/@href")[0].endswith("?search=dee&page=1")


def test_no_page_script_or_mail_for_a_manager_has_a_word_of_ours(round):
    mia = Manager(round)
    group, single = mia.question(PAYROLL), mia.question(ADMINS)
    mia.click(group, "keep")
    mia.click(group, "revoke", item=made.items(round, "Mia")["bob", "Read reports"].number)
    passing = mia.get(f"{single}pass/", {"name": "sam"})
    pages = [mia.page(), mia.get(group), passing, Form(passing, "Pass it on").send(mia, follow=True)]
    pages += [mia.get(single, follow=True), Manager(round, "Sam").page(), mia.post(f"{mia.address}leave/")]
    pages += [Client().get(mia.address), Client().post("/review/open/", {"link": "x"})]
    nobody = Client()
    nobody.force_login(made.user("new", role=None))
    texts = [*map(all_words, [*pages, nobody.get("/", follow=True)])]
    script = (Path(__file__).parents[3] / "static/js/review-deciding.js").read_text()
    texts += re.findall(r'["`]([A-Z][a-z]* [^"`]+)["`]', script)
    for kind in set(Mail.Kind) - {Mail.Kind.STARTED, Mail.Kind.FAILED, Mail.Kind.OVERDUE, Mail.Kind.CLOSED}:
        message = message_of(Mail(round=round, reviewer=mia.reviewer, kind=kind))
        texts.append(re.sub(r"http\S+", "", f"{message.subject} {message.body}"))
    assert [text for text in texts if our_words_in(text)] == []
    assert our_words_in("No silo was loaded.")


def test_a_round_whose_files_are_gone_is_never_shown_as_finished(round, home):
    mia, user = Manager(round), Client()
    question = mia.question(ADMINS)
    user.force_login(made.user("mia", "mia@example.org"))
    shutil.rmtree(home / round.folder)
    tables.in_memory.clear()
    assert "Please tell olga" in words(mia.page())
    assert mia.click(question, "keep").json() == {"refusal": "There is a fault on our side. Tell olga."}
    assert "It cannot be shown just now." in words(user.get("/review/"))
    for address in ("/reviews/", "/reviews/campaigns/all/", "/reviews/campaigns/all/rounds/1/reviewers/1/"):
        assert user.get(address).status_code == 200


def test_a_number_that_is_no_question_is_refused(round):
    mia = Manager(round)
    for number in (999, 10**30):
        assert mia.click(f"{mia.address}questions/{number}/", "keep").status_code == 409
        assert mia.post(f"{mia.address}questions/{number}/take-back/").status_code == 302
