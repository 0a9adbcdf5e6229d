"""What counts as sent, for every kind of destination that speaks HTTP."""

import socket
import time

import pytest
import requests

from lines.runs.errors import Undeliverable
from notifications import sending
from notifications.models import Notice, Topic
from notifications.notices import due_notices, post, send_due
from notifications.sending import Message, send

HELLO = Message("Hello", "One record.")


@pytest.fixture(params=["json", "form", "xml", "gotify", "webhook", "slack", "teams"])
def hooked(request, destination, webhook):
    if request.param in ("webhook", "slack", "teams"):
        return destination(webhook.address, kind=request.param)
    return destination(webhook.url.replace("json", request.param, 1))


def test_only_a_redirect_that_keeps_the_message_counts_as_sent(hooked, webhook):
    for status in (301, 302, 303):
        webhook.redirect = status
        with pytest.raises(Undeliverable, match=rf"redirect \(HTTP status {status}\)") as caught:
            send(hooked, HELLO)
        assert "opensesame" not in str(caught.value)
    assert (webhook.messages, webhook.fetched) == ([], [])
    for webhook.redirect in (307, 308):
        send(hooked, HELLO)
    assert ["One" in str(message) for message in webhook.messages] == [True, True]


@pytest.mark.parametrize("query", ["?redirect=yes", "?method=put", "?method=get"])
def test_no_option_of_an_apprise_url_lets_a_message_get_lost(destination, webhook, query):
    webhook.redirect = 302
    with pytest.raises(Undeliverable, match="redirect"):
        send(destination(webhook.url.replace("json", "form", 1) + query), HELLO)


def test_other_requests_of_the_process_still_follow_redirects(destination, webhook):
    send(destination(webhook.url), HELLO)
    webhook.redirect = 302
    assert requests.post(webhook.address, json={}, timeout=30).status_code == 200


def test_a_slow_answer_is_waited_for(destination, webhook):
    """Apprise's own limit is four seconds."""
    webhook.delay = 4.5
    listeners = [destination(webhook.url), destination(webhook.address, "plain", kind="webhook")]
    post(listeners, [Topic.HELD], "Hello", "One record.")
    assert list(Notice.objects.values_list("status", "error")) == [("sent", "")] * 2
    assert webhook.most_at_once == 2


@pytest.mark.parametrize("kind", ["apprise", "webhook", "mail"])
def test_a_silent_server_is_given_up_at_the_limit(destination, kind, monkeypatch):
    monkeypatch.setattr(sending, "TIME_LIMIT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1]
        mail = {"host": "127.0.0.1", "port": port, "security": "none", "sender": "a@b.org", "recipients": "c@b.org"}
        team = destination(f"{'json' if kind == 'apprise' else 'http'}://127.0.0.1:{port}/", kind=kind, **mail)
        with pytest.raises(Undeliverable, match=r"did not answer within 0\.3 seconds"):
            send(team, HELLO)
    time.sleep(0.1)  # Apprise's abandoned thread ends before the next test begins.


def test_a_destination_that_is_down_is_not_tried_for_each_of_its_messages(destination, webhook):
    team, webhook.status = destination(webhook.url), 503
    for _ in range(4):
        post([team], [Topic.MISSED], "Hello", "It did not run.")
    send_due()
    assert (sorted(Notice.objects.values_list("attempts", flat=True)), due_notices()) == ([0, 0, 1, 1], [])
