"""Sends one message through Apprise."""

import logging
import re
from dataclasses import dataclass

from apprise import Apprise, AppriseAsset, AppriseResultStatus, NotifyBase, NotifyFormat, NotifyType

from collectorweb.keys import WrongKey, unseal
from lines.runs.errors import Undeliverable
from notifications.links import link
from notifications.models import Destination

TIME_LIMIT_SECONDS = 30
MAX_SUBJECT_CHARACTERS = 200
_CHECK = "Check its address, and that the service is up."

# Apprise guesses which parts of a URL are secret when it logs one, and can guess wrong.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.DEBUG)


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
        log_level=logging.DEBUG,  # Only there does it say why a connection failed.
    ) as result:
        if not result:
            log = " ".join(
                entry.message for entry in result.logs() if entry.level != "DEBUG" or "Exception" in entry.message
            )
            raise Undeliverable(f'"{destination}" {_cause(result.status, log)}')


def _cause(status: AppriseResultStatus, log: str) -> str:
    if status is AppriseResultStatus.TIMEOUT:
        return f"did not answer within {TIME_LIMIT_SECONDS} seconds. {_CHECK}"
    if "CERTIFICATE_VERIFY_FAILED" in log:
        return "has a certificate that is not trusted, has expired, or is for another name."
    if re.search(r"Exception: \(53[045],", log):
        return "refused the sign-in. Check the user and the password in its address."
    if code := re.search(r"error=([1-5]\d\d)\b", log):
        return f"answered with HTTP status {code[1]}. {_CHECK}"
    if "connection error" in log.lower():
        return f"could not be reached. {_CHECK}"
    return f"did not accept the message. {_CHECK}"
