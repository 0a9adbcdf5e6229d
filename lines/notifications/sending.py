"""Sends one message through Apprise."""

import logging
import re
from dataclasses import dataclass

from apprise import Apprise, AppriseAsset, AppriseResultStatus, NotifyBase, NotifyFormat, NotifyType

from collectorweb.keys import WrongKey, unseal
from lines.models.destinations import Destination
from lines.notifications.links import link
from lines.runs.errors import Undeliverable

TIME_LIMIT_SECONDS = 30
MAX_SUBJECT_CHARACTERS = 200

# Apprise guesses which parts of a URL are secret when it logs one, and can guess wrong.
logging.getLogger("apprise").propagate = False


@dataclass(frozen=True)
class Message:
    subject: str
    body: str
    warning: bool = False


def service_at(address: str) -> NotifyBase | None:
    """None unless Apprise can use the address."""
    asset = AppriseAsset(
        app_id="Collectorweb",
        app_desc="Collectorweb",
        app_url=link("/"),
        image_url_mask="",
        image_url_logo="",
        image_path_mask=False,
        async_mode=False,
    )
    try:
        return Apprise.instantiate(address, asset)
    except ValueError:
        return None


def send(destination: Destination, message: Message) -> None:
    """Raises `Undeliverable`, in words that hold no part of the address."""
    try:
        service = service_at(unseal(destination.address).decode())
    except WrongKey as error:
        raise Undeliverable(f'The address of "{destination}" cannot be read. {error} Or enter it again.') from None
    if service is None:
        raise Undeliverable(f'The address of "{destination}" is no longer usable. Enter it again.')
    with Apprise(service).notify(
        message.body,
        " ".join(message.subject.split())[:MAX_SUBJECT_CHARACTERS],
        NotifyType.WARNING if message.warning else NotifyType.INFO,
        NotifyFormat.TEXT,
        timeout=TIME_LIMIT_SECONDS,
    ) as result:
        if not result:
            cause = _cause(result.status, " ".join(entry.message for entry in result.logs()))
            raise Undeliverable(f'"{destination}" {cause}. Check its address, and that the service is up.')


def _cause(status: AppriseResultStatus, log: str) -> str:
    if status is AppriseResultStatus.TIMEOUT:
        return f"did not answer within {TIME_LIMIT_SECONDS} seconds"
    if code := re.search(r"error=([1-5]\d\d)\b", log):
        return f"answered with HTTP status {code[1]}"
    if "connection error" in log.lower():
        return "could not be reached, or refused the sign-in"
    return "did not accept the message"
