"""Stops `requests` from following a redirect without the message.

After 301, 302 or 303 it sends an empty GET, and reports that answer. Apprise can only follow every redirect or none,
and 307 and 308 keep the message. Its services make their own sessions, so the check sits on the class, and does
nothing outside `refusing_lossy_redirects`. Apprise hands the context on to its threads.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http import HTTPStatus
from urllib.parse import urlsplit

import requests

from notifications.channels import NotSent

_refused: ContextVar[list[int]] = ContextVar("refused_redirects")
_rebuild_method = requests.Session.rebuild_method


@contextmanager
def refusing_lossy_redirects() -> Iterator[None]:
    refused: list[int] = []
    token = _refused.set(refused)
    try:
        yield
    except NotSent:
        if not refused:
            raise
    finally:
        _refused.reset(token)
    if refused:
        raise NotSent(
            f"answered with a redirect (HTTP status {refused[0]}) that would drop the message. "
            "Enter the address that it leads to. If that is a sign-in page, check the credentials."
        )


def _checked(self: requests.Session, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
    refused = _refused.get(None)
    if refused is not None and _loses_something(prepared_request, response):
        refused.append(response.status_code)
        raise requests.RequestException("The redirect would drop the message.")
    _rebuild_method(self, prepared_request, response)


def _loses_something(following: requests.PreparedRequest, response: requests.Response) -> bool:
    first = response.request
    if first.method == "GET" and not first.body:  # Some services take the message in the query.
        return urlsplit(first.url or "").query not in urlsplit(following.url or "").query
    return response.status_code not in (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)


requests.Session.rebuild_method = _checked  # type: ignore[assignment,method-assign]
