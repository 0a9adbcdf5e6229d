"""What a personal link opens, and what it does not."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from collectorweb.models.audit import AuditEntry
from reviews import links, rounds
from reviews.models import Act, Link
from tests.pages import words
from tests.reviews import firm as made
from tests.reviews.pages.visiting import Manager, all_words, our_words_in


@pytest.fixture
def round(firm):
    return made.start()


def test_opening_a_link_and_all_that_it_leads_to_decides_nothing(round):
    mia = Manager(round)
    question = mia.question("Ann is in the group Admins")
    for address in (mia.address, f"{question}?choice=keep", f"{question}pass/?name=Sam&to=person-1"):
        assert mia.get(address).status_code == 200
    assert not Act.objects.exists()


def test_the_token_is_in_no_address_page_or_log_and_its_cookie_is_for_one_review(round):
    mia = Manager(round)
    cookie, page = mia.cookies["review_link"], mia.page()
    assert (cookie["path"], cookie["httponly"], cookie["samesite"]) == (mia.address, True, "Lax")
    assert mia.address == f"/review/{mia.reviewer.pk}/"
    assert mia.token not in page.text + str(list(AuditEntry.objects.values())) + str(list(Link.objects.values()))
    assert "no-store" in page["Cache-Control"]
    assert "sessionid" not in mia.cookies


def test_a_link_opens_only_its_own_questions(round):
    mia, sam = Manager(round), Manager(round, "Sam")
    of_sam = sam.question("Sales")
    assert "Gus" not in words(mia.page())
    assert mia.get(sam.address).status_code == mia.click(of_sam, "keep").status_code == 403
    borrowed = of_sam.replace(sam.address, mia.address)
    item = made.items(round, "Sam")["gus", "Crm"].number
    assert mia.click(borrowed, "keep").status_code == 409
    assert mia.click(mia.question("Payroll"), "keep", item=item).status_code == 409
    assert "Gus" not in words(mia.get(borrowed, follow=True))
    assert "Gus" not in words(mia.get(f"{mia.question('Payroll')}pass/", {"item": item}, follow=True))
    assert "Gus" not in mia.click(mia.question("Payroll"), "undecided", shown=f"row-{item}").text
    assert not Act.objects.exists()


@pytest.mark.parametrize(
    ("end", "said"),
    [
        (lambda mia: Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1)), "This link has expired"),
        (lambda mia: links.withdraw(mia.reviewer, None), "This link was withdrawn"),
        (lambda mia: rounds.close(mia.reviewer.round, None), "This review has ended"),
    ],
)
def test_a_dead_link_stops_an_open_page_too_and_says_whom_to_ask(round, end, said):
    mia = Manager(round)
    question = mia.question("Payroll")
    end(mia)
    for answer in (mia.page(), Client().post("/review/open/", {"link": mia.token})):
        assert answer.status_code == 403
        assert said in words(answer)
        assert "olga@example.org" in words(answer)
        assert "Payroll" not in words(answer)
        assert our_words_in(all_words(answer)) == []
    assert mia.click(question, "keep").json() == {"refusal": f"{said}. Ask olga."}
    assert not Act.objects.exists()


def test_a_whole_link_can_be_pasted_and_a_cut_one_is_explained(round):
    token = links.issue(made.reviewer(round, "Mia"))
    assert Client().post("/review/open/", {"link": f" <https://x.example/review/open/#{token}> "}).status_code == 302
    assert "We do not know this link" in words(Client().post("/review/open/", {"link": token[:-3]}))


def test_leaving_shuts_this_browser_out(round):
    mia = Manager(round)
    assert "Your answers are saved" in words(mia.post(f"{mia.address}leave/"))
    assert mia.page().status_code == 403


def test_a_user_without_a_role_lands_on_their_questions_and_answers_in_their_own_name(round):
    client, user = Client(), made.user("mia", "Mia@example.org", role=None)
    client.force_login(user)
    page = client.get("/", follow=True)
    assert "Hello Mia." in words(page)
    client.post(Manager(round).question("Payroll"), {"choice": "keep"})
    assert Act.objects.get().user == user
    assert client.get(Manager(round, "Sam").address).status_code == 403


def test_someone_with_a_role_may_look_and_cannot_answer(round, signed_in):
    mia, admin = Manager(round), signed_in("admin")
    page = words(admin.get(mia.address))
    assert "This is what Mia sees" in page
    assert "Keep all" not in page
    assert admin.post(mia.question("Payroll"), {"choice": "keep"}).status_code == 403
