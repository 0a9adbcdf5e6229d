import pytest

from notifications.models import Destination

URL = "/api/destinations/"
MAIL = {"host": "127.0.0.1", "sender": "collector@example.org", "recipients": ["iam@example.org"]}


@pytest.fixture
def client(api, admin):
    return api("admin")


def test_a_destination_is_added_tested_changed_and_deleted(client, mailbox, publish):
    settings = MAIL | {"port": mailbox.port, "security": "none"}
    made = client.post(URL, {"name": "team", "kind": "mail", "settings": settings, "lines": [publish().pk]})
    one = f"{URL}{made.json()['id']}/"
    assert (made.status_code, made.json()["settings"]) == (201, settings | {"user": ""})
    assert (client.post(f"{one}test/").json()["accepted"], len(mailbox.messages)) == (True, 1)

    changed = client.patch(one, {"topics": ["held"], "settings": {"sender": "other@example.org"}}).json()
    expected = made.json() | {"topics": ["held"], "settings": made.json()["settings"] | {"sender": "other@example.org"}}
    assert changed == expected == client.get(one).json()
    assert client.get(URL).json()["results"] == [expected]
    assert client.patch(one, {"lines": None}).json()["lines"] is None
    assert (client.delete(one).status_code, client.delete(one).status_code) == (204, 404)


def test_secrets_are_kept_and_never_given_back(client, webhook):
    secrets = {"url": webhook.address, "authorization": "Bearer opensesame"}
    made = client.post(URL, {"name": "team", "kind": "webhook", "settings": secrets})
    one, webhook.status = f"{URL}{made.json()['id']}/", 410
    answers = [made, client.patch(one, {"topics": []}), client.get(URL), client.post(f"{one}test/")]
    assert not any("opensesame" in answer.text for answer in answers)
    assert (answers[-1].json()["accepted"], "HTTP status 410" in answers[-1].text) == (False, True)
    assert Destination.objects.get().opened_secrets() == secrets


def test_a_destination_whose_lines_are_gone_does_not_come_to_hear_of_all(client, destination, webhook, publish):
    team = destination(webhook.url, lines=[publish().pk])
    team.lines.clear()
    assert client.patch(f"{URL}{team.pk}/", {"topics": ["held"]}).json()["lines"] == []


def test_a_wrong_request_names_its_place(client):
    faults = [
        ({"name": "two words"}, ["name"]),
        ({"kind": "pigeon"}, ["kind"]),
        ({"lines": ["unknown"]}, ["lines"]),
        ({"settings": MAIL | {"port": 0}}, ["settings", "port"]),
        ({"settings": MAIL | {"pasword": "x"}}, ["settings", "pasword"]),
        ({"settings": MAIL | {"recipients": [1]}}, ["settings", "recipients"]),
    ]
    for given, path in faults:
        answer = client.post(URL, {"name": "team", "kind": "mail", "settings": MAIL} | given)
        assert (answer.status_code, [problem["path"] for problem in answer.json()["problems"]]) == (400, [path])
    assert not Destination.objects.exists()
