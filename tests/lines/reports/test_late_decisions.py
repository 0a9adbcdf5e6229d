from django.urls import reverse

from lines.models.review import Decision
from tests.lines.reports.support import nights, people, publish
from tests.pages import Form, words


def test_a_decision_sent_after_the_sign_in_has_ended_returns_to_its_place_with_its_comment(reviewer):
    run = nights(publish(), people(10), people(10, site="Oslo"))
    reviewer.user.set_password("a long password")
    reviewer.user.save()
    reviewer.force_login(reviewer.user)
    page = f"{reverse('run', args=[run.pk])}changes/{run.change_sets.get().pk}/"
    form = Form(reviewer.get(page), "Flag")
    reviewer.logout()

    asked = form.send(reviewer, {"comment": "Nobody moved to Oslo."})
    account = {"username": reviewer.user.username, "password": "a long password"}
    sending = Form(Form(asked, "Sign in and send it").send(reviewer, account), "Send it now")
    for _ in range(2):
        assert sending.send(reviewer)["Location"].startswith(page)
    assert Decision.objects.get().comment == "Nobody moved to Oslo."
    assert "Nobody moved to Oslo." in words(reviewer.get(page))
