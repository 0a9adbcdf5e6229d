"""The pages and the API of a campaign's owner."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone
from lxml import html

from collectorweb.models import Team
from collectorweb.models.teams import Membership
from notifications.models import Destination
from reviews.models import Campaign, Mail
from tests.pages import Form, words
from tests.reviews import firm as made
from tests.reviews.pages.visiting import Manager

CAMPAIGN = "/reviews/campaigns/all/"
ROUND = f"{CAMPAIGN}rounds/1/"


@pytest.fixture
def olga(firm, signed_in):
    return signed_in("reviewer", name="olga")


def test_a_campaign_is_set_up_previewed_and_started_once(olga, settings):
    settings.STALE_AFTER_DAYS = 0
    form = Form(olga.get("/reviews/new/"), "Save and preview")
    typed = {"settings-id": "all", "settings-name": "All access", "settings-fallback": "nobody"}
    typed |= {"settings-due_on": "2024-03-20"}
    assert 'There is no active user "nobody".' in words(form.send(olga, typed))
    assert "Draft" in words(form.send(olga, typed | {"settings-fallback": ""}, follow=True))

    preview = olga.get(f"{CAMPAIGN}preview/")
    assert "41 items in" in words(preview)
    assert html.fromstring(preview.content).xpath("//tr[td='Mia']/td/text()") == ["Mia", "mia@example.org", "2", "32"]
    assert "1 item has nobody" in words(preview)
    assert "Cora is in the group Staff" in words(preview)
    assert "Look at this before you start." in words(preview)
    start = Form(preview, "Start")
    assert "Due2024-03-20" in words(start.send(olga, follow=True))
    assert "under way already" in words(olga.post(f"{CAMPAIGN}start/", follow=True))
    assert Campaign.objects.get().rounds.count() == 1


def test_a_scope_that_names_nothing_is_explained_before_the_start(olga):
    made.campaign(silos=["mian"])
    text = words(olga.get(f"{CAMPAIGN}preview/"))
    assert 'It cannot start like this. No silo "mian"' in text
    assert "Start" not in text


def test_the_preview_warns_of_links_that_nobody_else_could_open(olga, settings):
    Destination.objects.create(name="post", kind="mail", address=b"")
    made.campaign(destination="post")
    assert "Set COLLECTOR_URL" in words(olga.get(f"{CAMPAIGN}preview/"))
    settings.PUBLIC_URL = "https://collector.example.org"
    assert "COLLECTOR_URL" not in words(olga.get(f"{CAMPAIGN}preview/"))


def test_an_edit_does_not_silently_replace_another(olga):
    made.campaign()
    form = Form(olga.get(f"{CAMPAIGN}edit/"), "Save and preview")
    made.campaign(repeat="yearly")
    refused = form.send(olga, {"settings-name": "Mine"})
    assert "Someone changed this campaign" in words(refused)
    assert Campaign.objects.get().name == "All access"
    Form(refused, "Save and preview").send(olga)
    assert Campaign.objects.get().name == "Mine"


def test_a_reviewer_in_a_team_sets_up_only_that_teams_campaigns(firm, signed_in):
    client = signed_in(name="tina")
    Membership.objects.create(team=Team.objects.create(name="Audit"), user=client.user, role="reviewer")
    form, typed = Form(client.get("/reviews/new/"), "Save and preview"), {"settings-id": "a", "settings-name": "A"}
    assert "Not saved" in words(form.send(client, typed | {"settings-team": ""}))
    form.send(client, typed)
    assert Campaign.objects.get().team.name == "Audit"
    made.campaign()
    assert client.post(f"{CAMPAIGN}start/").status_code == 403


def test_what_has_nobody_is_in_the_inbox_until_it_is_given_to_someone(olga):
    made.start()
    assert "Nobody is asked about 1 item." in words(olga.get("/"))
    found = olga.get(f"{ROUND}reviewers/0/", {"name": "olga"})
    assert "Gave 1 item to olga." in words(Form(found, "Reassign").send(olga, follow=True))
    inbox = words(olga.get("/"))
    assert "1 question for you" in inbox
    assert "Nobody is asked" not in inbox


def test_links_are_withdrawn_and_sent_again_and_a_failed_mail_shows(olga):
    Destination.objects.create(name="post", kind="mail", address=b"")
    mia = Manager(made.start(destination="post"))
    page = f"{ROUND}reviewers/{mia.reviewer.number}/"
    mia.reviewer.mails.update(status="failed", error="The server knows no such address.")
    assert "Mail to 1 reviewer has failed." in words(olga.get(ROUND))
    assert "The server knows no such address." in words(olga.get(page))
    Form(olga.get(page), "Withdraw their links").send(olga)
    assert mia.page().status_code == 403
    Form(olga.get(page), "Send again").send(olga)
    assert mia.reviewer.mails.last().status == Mail.Status.PENDING
    assert "has failed" not in words(olga.get(ROUND))


def test_a_round_gets_more_time_closes_and_its_revocation_is_followed_to_the_proof(olga, firm):
    round, later = made.start(), timezone.localdate() + timedelta(days=30)
    due = Form(olga.get(CAMPAIGN), "Change the due date")
    assert "Give the new due date" in words(due.send(olga, {"due_on": "soon"}, follow=True))
    assert f"It is now due on {later}." in words(due.send(olga, {"due_on": later}, follow=True))
    made.answer(round, "Mia", "ann", "Admins", "revoke")
    assert "Closed" in words(Form(olga.get(ROUND), "Close the round").send(olga, follow=True))
    made.catch_up()
    assert "0 of 2 proved gone" in words(olga.get(f"{ROUND}revocations/"))

    firm.membership.remove(["admins", "ann"])
    firm.load("membership")
    made.catch_up()
    assert "2 of 2 proved gone" in words(olga.get(f"{ROUND}revocations/"))
    outcomes = olga.get(f"/api{ROUND}revocations/").json()["results"]
    assert [(each["item"]["name"], each["gone_on"]) for each in outcomes] == [
        (name, str(timezone.localdate())) for name in ("Admins", "Approve payments")
    ]
    pack = Form(olga.get(ROUND), "Evidence pack").send(olga)
    assert zipfile.ZipFile(io.BytesIO(pack.getvalue())).testzip() is None

    firm.membership.append(["admins", "ann"])
    firm.load("membership")
    made.catch_up()
    assert "0 of 2 proved gone" in words(olga.get(f"{ROUND}revocations/"))


def test_the_api_runs_a_round(olga):
    def call(method, address, **body):
        return getattr(olga, method)(f"/api{address}", body, content_type="application/json")

    wrong = call("post", "/reviews/campaigns/", id="all", name="All", owner="olga", repeet="yearly")
    assert (wrong.status_code, wrong.json()["problems"][0]["path"]) == (400, ["repeet"])
    assert call("post", "/reviews/campaigns/", id="all", name="All", owner="olga").json()["latest_round"] is None
    preview = call("get", f"{CAMPAIGN}preview/").json()
    assert (preview["items"], preview["nobody_why"]) == (
        41,
        [{"why": "The person’s manager is not known.", "items": 1}],
    )
    assert call("post", f"{CAMPAIGN}rounds/").json()["state"] == "open"
    assert call("post", f"{CAMPAIGN}rounds/").json()["code"] == "under_way"
    [sam] = call("get", f"{ROUND}candidates/", name="Sam").json()["results"]
    assert call("post", f"{ROUND}reviewers/0/reassign/", to=sam["key"]).json()["items"] == 1
    closed = call("post", f"{ROUND}close/").json()
    assert (closed["round"]["state"], closed["total"]["undecided"], closed["nobody"]["items"]) == ("closed", 41, 0)
