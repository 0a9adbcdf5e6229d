"""Any service that Apprise knows."""

import logging
import re

from apprise import Apprise, AppriseAsset, AppriseResultStatus, NotifyBase, NotifyFormat, NotifyType

from notifications.channels import CHECK, UNREACHABLE, UNTRUSTED, Message, NotSent
from notifications.channels.redirects import refusing_lossy_redirects
from notifications.links import link

# Apprise guesses which parts of a URL are secret when it logs one, and can guess wrong.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.DEBUG)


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


def send_through_apprise(url: str, message: Message, seconds: float) -> None:
    service = service_at(url)
    if service is None:
        raise NotSent("has an address that is no longer usable. Enter it again.")
    for limit in ("socket_connect_timeout", "socket_read_timeout"):
        if limit not in vars(service):  # Otherwise the URL has set it, with cto or rto.
            setattr(service, limit, seconds)
    kind = NotifyType.WARNING if message.warning else NotifyType.INFO
    # Only at the level DEBUG does it say why a connection failed.
    with (
        refusing_lossy_redirects(),
        Apprise(service).notify(
            message.body, message.subject, kind, NotifyFormat.TEXT, timeout=seconds, log_level=logging.DEBUG
        ) as result,
    ):
        if result.status is AppriseResultStatus.TIMEOUT:
            raise TimeoutError
        if not result:
            told = [entry.message for entry in result.logs() if entry.level != "DEBUG" or "Exception" in entry.message]
            raise NotSent(_cause(" ".join(told)))


def _cause(log: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in log:
        return UNTRUSTED
    if re.search(r"Exception: \(53[045],", log):
        return "refused the sign-in. Check the user and the password in its address."
    if code := re.search(r"error=([1-5]\d\d)\b", log):
        return f"answered with HTTP status {code[1]}. {CHECK}"
    if "connection error" in log.lower():
        return UNREACHABLE
    return f"did not accept the message. {CHECK}"
