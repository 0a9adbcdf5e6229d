import re

import pytest

from notifications.models import Destination
from operations.models import Schedule

TELL = {"id": "tell", "type": "notify_target", "destination": "team"}


@pytest.fixture
def team(destination, webhook):
    return destination(webhook.url)


@pytest.fixture
def line(team, publish):
    line = publish(TELL, name="Leavers")
    Schedule.objects.create(line=line, cron="0 6 * * mon-fri")
    return line


def test_a_destination_shows_who_uses_it(admin, api, team, line):
    assert "Leavers</a> sends it a message (published)" in admin.get(team.get_absolute_url()).text
    assert '<a href="/lines/hr/">Leavers</a>' in admin.get("/destinations/").text
    assert api("admin").get("/api/destinations/").json()["results"][0]["used_by"][0]["url"] == "/lines/hr/"


@pytest.mark.parametrize("end", ["", "delete/"], ids=["closing it to lines", "deleting it"])
def test_a_page_lists_what_would_stop_and_asks(admin, team, line, end):
    url, still_open = team.get_absolute_url() + end, Destination.objects.filter(open_to_targets=True).exists
    page = admin.post(url, {"topics": ["held"]}).text
    assert ("would stop" in page, page.count(">Leavers"), still_open()) == (True, 2, True)
    admin.post(url, {"topics": ["held"], "confirm": re.search(r'name="confirm" value="(\w+)"', page)[1]})
    assert not still_open()


def test_a_change_that_stops_nothing_does_not_ask(admin, team, line):
    assert admin.post(team.get_absolute_url(), {"topics": ["held"], "open_to_targets": "on"}).status_code == 302


def test_the_api_asks_too_and_lists_a_message_that_still_waits(api, team, line, publish, run, webhook):
    client, url, webhook.status = api("admin"), f"/api/destinations/{team.pk}/", 503
    run(line, "id\n1\n")
    asked = client.patch(url, {"open_to_targets": False}).json()
    assert sorted(each["kind"] for each in asked["stopped"]) == ["line", "schedule", "waiting output"]
    publish()
    asked = client.delete(url).json()
    assert (asked["code"], [each["kind"] for each in asked["stopped"]]) == ("would_stop", ["waiting output"])
    assert client.delete(f"{url}?confirm={asked['confirmation']}").status_code == 204
