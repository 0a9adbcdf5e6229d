"""Sends one message to a destination of any kind, within one time limit."""

import threading
import time
from concurrent.futures import Future
from dataclasses import replace

from collectorweb.keys import WrongKey
from lines.runs.errors import Undeliverable
from notifications.channels import CHECK, NotSent, webhooks
from notifications.channels import Message as Message
from notifications.channels.mail import send_mail
from notifications.links import link
from notifications.models import Channel, Destination

TIME_LIMIT_SECONDS = 30
MAX_SUBJECT_CHARACTERS = 200

_DOCUMENTS = {
    Channel.SLACK: webhooks.slack_document,
    Channel.TEAMS: webhooks.teams_document,
    Channel.WEBHOOK: webhooks.plain_document,
}


def send(destination: Destination, message: Message) -> None:
    """Raises `Undeliverable`, in words that hold no part of a secret. It makes no query, so any thread may call it."""
    try:
        secrets = destination.opened_secrets()
    except WrongKey as error:
        raise Undeliverable(f'The secrets of "{destination}" cannot be read. {error} Or enter them again.') from None
    message = replace(message, subject=" ".join(message.subject.split())[:MAX_SUBJECT_CHARACTERS])
    outcome: Future[None] = Future()

    def carry() -> None:
        try:
            _carry(destination, secrets, message)
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)

    # A socket's limit starts anew with every byte, so only another thread can bound the whole.
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    threading.Thread(target=carry, daemon=True).start()
    try:
        outcome.result(TIME_LIMIT_SECONDS)
    except (NotSent, TimeoutError) as error:
        late = isinstance(error, TimeoutError) or time.monotonic() >= deadline
        cause = f"did not answer within {TIME_LIMIT_SECONDS} seconds. {CHECK}" if late else error
        raise Undeliverable(f'"{destination}" {cause}') from None


def send_test(destination: Destination, username: str) -> str:
    """Gives the good news, or raises `Undeliverable`."""
    body = f'{username} is testing the destination "{destination}".\n\n{link("/")}'
    send(destination, Message("Test from Collectorweb", body))
    return f'"{destination}" accepted the test message.'


def _carry(destination: Destination, secrets: dict[str, str], message: Message) -> None:
    if destination.kind == Channel.MAIL:
        send_mail(destination.settings, secrets.get("password", ""), message, TIME_LIMIT_SECONDS)
    elif destination.kind == Channel.APPRISE:
        from notifications.channels.apprise_urls import send_through_apprise  # Apprise takes long to import.

        send_through_apprise(secrets["url"], message, TIME_LIMIT_SECONDS)
    else:
        document = _DOCUMENTS[Channel(destination.kind)](message)
        webhooks.post_document(secrets["url"], secrets.get("authorization", ""), document, TIME_LIMIT_SECONDS)
