"""Slack, Teams and plain webhooks: one JSON document, posted to the very URL that was entered."""

import html
from typing import Any

import requests

from notifications.channels import CHECK, UNREACHABLE, UNTRUSTED, Message, NotSent
from notifications.channels.redirects import refusing_lossy_redirects
from notifications.links import link

Document = dict[str, Any]

_ADVICE = {
    **dict.fromkeys((401, 403), "It refused the credentials, which may have been revoked. Enter them again."),
    **dict.fromkeys((404, 410), "The webhook may have been deleted. Make a new one, and enter its URL."),
    429: "It takes no more messages for now.",
}


def plain_document(message: Message) -> Document:
    """The names are those of Apprise's `json://`, so that a receiver can take either."""
    return {"title": message.subject, "message": message.body, "type": "warning" if message.warning else "info"}


def slack_document(message: Message) -> Document:
    """Slack reads `<!channel>` and `<url|words>` even without markup, unless they are escaped."""
    text = message.body if message.body.startswith(message.subject) else f"{message.subject}\n\n{message.body}"
    return {"text": html.escape(text, quote=False), "mrkdwn": False}


def teams_document(message: Message) -> Document:
    """An Adaptive Card. Unlike a TextBlock, a TextRun is never read as Markdown."""
    *lines, last = message.body.split("\n")
    is_link = last.startswith(link("/"))
    runs = [{"type": "TextRun", "text": message.subject, "weight": "Bolder"}]
    runs += [{"type": "TextRun", "text": line} for line in (lines if is_link else [*lines, last]) if line]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [run]} for run in runs],
        "actions": [{"type": "Action.OpenUrl", "title": "Open in Collectorweb", "url": last}] if is_link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def post_document(url: str, authorization: str, document: Document, seconds: float) -> None:
    headers = {"User-Agent": "Collectorweb"} | ({"Authorization": authorization} if authorization else {})
    with refusing_lossy_redirects():
        try:
            with requests.post(url, json=document, headers=headers, timeout=seconds, stream=True) as answer:
                status = answer.status_code
        except requests.exceptions.SSLError as error:
            no_tls = "did not agree on TLS. Check that the address and its port are for https."
            raise NotSent(UNTRUSTED if "CERTIFICATE_VERIFY_FAILED" in str(error) else no_tls) from None
        except requests.TooManyRedirects:
            raise NotSent(f"redirects in a circle. {CHECK}") from None
        except (OSError, ValueError):
            raise NotSent(UNREACHABLE) from None
    if not 200 <= status < 300:
        raise NotSent(f"answered with HTTP status {status}. {_ADVICE.get(status, CHECK)}")
