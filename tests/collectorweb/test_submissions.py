"""Forms that are sent twice, or after the sign-in has ended."""

import threading
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test import Client

from collectorweb.models import Submission, Token
from lines.models import Run
from lines.runs.queue import queue_run
from tests.connections.support import chain, publish
from tests.pages import Form, words

PASSWORD = "a long password"


@pytest.fixture
def line(db, home):
    return publish(chain({"type": "csv_source", "path": "in.csv"}, variables={"day": "1"})).line


@pytest.fixture
def eve(signed_in):
    """An editor's browser, which is checked for forgery."""
    client = Client(enforce_csrf_checks=True)
    client.user = signed_in("editor", name="eve").user
    client.user.set_password(PASSWORD)
    client.user.save()
    client.force_login(client.user)
    return client


def run_form(client):
    return Form(client.get("/lines/line/"), "Run")


def later():
    Submission.objects.update(ended_at=F("ended_at") - timedelta(minutes=1))


def sign_in(client, answer, name="eve", password=PASSWORD):
    return Form(answer, "Sign in and send it").send(client, {"username": name, "password": password})


def test_a_form_sent_twice_acts_once_and_a_fresh_one_acts_again(eve, line):
    form = run_form(eve)
    first, second = form.send(eve), form.send(eve)
    later()
    third = form.send(eve, follow=True)
    assert first["Location"] == second["Location"] == third.redirect_chain[0][0] == Run.objects.get().get_absolute_url()
    assert "had been sent already" in words(third)
    form.send(eve, {"variable:day": "2"})
    run_form(eve).send(eve)
    assert Run.objects.count() == 3


def test_two_that_arrive_at_once_act_once(transactional_db, eve, line, monkeypatch):
    form, waiting = run_form(eve), threading.Event()

    def slow(*arguments, **options):
        assert waiting.wait(20), "The second request did not wait for the first."
        return queue_run(*arguments, **options)

    def send(_):
        client = Client()
        client.cookies = deepcopy(eve.cookies)
        try:
            return form.send(client)["Location"]
        finally:
            connection.close()

    monkeypatch.setattr("lines.views.lines.queue_run", slow)
    monkeypatch.setattr("collectorweb.submissions.once.sleep", lambda seconds: waiting.set())
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(send, range(2))) == [Run.objects.get().get_absolute_url()] * 2


def test_a_double_click_shows_the_one_new_token_and_a_reload_does_not(eve):
    form = Form(eve.get("/tokens/"), "Make a token")
    first, second = form.send(eve, {"name": "job"}), form.send(eve, {"name": "job"})
    text = first.context["new_token"]
    assert text in second.text
    assert text not in str(Submission.objects.values().get())
    later()
    assert text not in form.send(eve, {"name": "job"}, follow=True).text
    assert (Token.objects.count(), Submission.objects.get().answer) == (1, "")


def test_a_refused_form_may_be_sent_again(eve, line):
    form = Form(eve.get("/lines/line/"), "Archive")
    run = queue_run(line, Run.Trigger.PAGE)
    assert "has not ended" in words(form.send(eve, follow=True))
    run.delete()
    later()
    assert "Archived line" in words(form.send(eve, follow=True))


def test_another_file_of_the_same_name_and_size_is_no_repeat(eve, line):
    form = Form(eve.get("/lines/line/"), "Upload")
    for content in (b"a", b"b"):
        form.send(eve, {"files": SimpleUploadedFile("in.csv", content)})
    assert (line.uploads / "in.csv").read_text() == "b"


def test_a_form_whose_server_died_is_not_done_again(eve, line):
    form = run_form(eve)
    form.send(eve)
    Submission.objects.update(ended_at=None, started_at=F("started_at") - timedelta(minutes=1))
    assert "was stopped before it could answer" in words(form.send(eve))
    assert Run.objects.count() == 1


@pytest.mark.parametrize("lost", [["sessionid"], ["sessionid", "csrftoken"]], ids=str)
def test_a_form_outlives_its_sign_in_and_a_mistyped_password(eve, line, lost):
    form = run_form(eve)
    for cookie in lost:
        del eve.cookies[cookie]
    asked = form.send(eve, {"variable:day": "typed by Eve"})
    assert b"typed by Eve" not in asked.content
    signed = sign_in(eve, sign_in(eve, asked, password="wrong"))
    assert not Run.objects.exists()
    assert Form(signed, "Send it now").send(eve)["Location"] == Run.objects.get().get_absolute_url()
    assert Run.objects.get().variables == {"day": "typed by Eve"}


def test_a_form_is_not_sent_in_the_name_of_whoever_signs_in_next(eve, line, signed_in):
    other = signed_in("editor", name="bob").user
    other.set_password(PASSWORD)
    other.save()
    form = run_form(eve)
    del eve.cookies["sessionid"]
    asked = form.send(eve)
    assert sign_in(eve, asked, "bob")["Location"] == form.page
    assert "someone else had filled it in" in words(eve.get(form.page))
    held = Form(asked, "Sign in and send it").fields["held_form"]
    assert run_form(eve).send(eve, {"held_form": held}).status_code == 403
    assert form.send(eve).status_code == 403
    assert not Run.objects.exists()


@pytest.mark.parametrize("too_large", [False, True])
def test_a_form_with_a_stale_token_is_offered_again_with_its_file(eve, line, monkeypatch, too_large):
    form = Form(eve.get("/lines/line/"), "Upload")
    eve.cookies["csrftoken"] = "x" * 32
    if too_large:
        monkeypatch.setattr("collectorweb.submissions.holding.MAX_FILE_BYTES", 2)
    expired = form.send(eve, {"files": SimpleUploadedFile("in.csv", b"id\n1\n")})
    assert ("Choose in.csv again" in words(expired)) == too_large
    assert not (line.uploads / "in.csv").exists()
    Form(expired, "Send it now").send(eve, {"files": SimpleUploadedFile("in.csv", b"id\n1\n")} if too_large else {})
    assert (line.uploads / "in.csv").read_text() == "id\n1\n"


def test_a_form_from_another_site_is_not_offered_again(eve, line):
    form = run_form(eve)
    without_id = form.send(eve, {"csrfmiddlewaretoken": "", "form_id": f"{eve.user.pk}.0:forged"})
    for answer in (without_id, form.send(eve, headers={"Origin": "http://elsewhere.example"})):
        assert (answer.status_code, b"held_form" in answer.content) == (403, False)
        assert "The form was not sent" in words(answer)


def test_signing_in_never_leads_to_an_address_that_takes_only_a_post(client, db):
    assert client.post("/runs/1/approve/", HTTP_REFERER="/runs/1/")["Location"] == "/sign-in/?next=/runs/1/"
    assert client.post("/runs/1/approve/", HTTP_REFERER="//elsewhere.example/")["Location"] == "/sign-in/?next=/"
    assert client.post("/sign-out/")["Location"] == "/sign-in/?next=/"


def test_the_address_of_a_form_has_a_page_that_says_so(eve, line):
    answer = eve.get("/lines/line/run/")
    assert (answer.status_code, "There is no page here" in words(answer)) == (405, True)


def test_an_expired_sign_in_page_keeps_the_name_and_the_way(db):
    client = Client(enforce_csrf_checks=True)
    answer = client.post("/sign-in/", {"username": "eve", "password": PASSWORD, "next": "/runs/"})
    fields = Form(answer, "Sign in").fields
    assert (fields["username"], fields["next"]) == (["eve"], ["/runs/"])
    assert PASSWORD.encode() not in answer.content
