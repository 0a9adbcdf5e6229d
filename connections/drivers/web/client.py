"""Signed-in requests that stay at the base URL's origin."""

import re
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Mapping
from functools import partial
from itertools import islice
from queue import Empty, Full, Queue
from typing import Self, TypeVar
from urllib.parse import quote, unquote_plus, urlencode, urljoin, urlsplit

import urllib3

from connections.drivers.web.sign_in import Credentials
from connections.drivers.web.transport import (
    PASSING_STATUSES,
    Answer,
    Message,
    StoppedError,
    Transport,
    UnansweredError,
)
from connections.errors import AccessError
from connections.fulfilment import NotSentError
from connections.settings.web import WebSettings

MAX_REDIRECTS = 5
SIGN_IN_REFUSED = (401, 407)

_Item = TypeVar("_Item")
_END = object()
_ITEMS_AHEAD = 2
_GLANCE_SECONDS = 0.1
_REDIRECTS = (301, 302, 303, 307, 308)
_ADVICE = {
    400: "The server does not accept the request. Check the table's settings.",
    401: "The server refused the sign-in. Check the token, key or password, and that it has not expired.",
    403: "The server does not let this login read it. Have the right or scope granted.",
    404: "The server has nothing there. Check the base URL and the table's settings.",
    406: "The server does not offer this format. Check `format`.",
    407: "The proxy refused the login or password. Correct them.",
    429: "The server limits requests, and still did at the last retry. Raise `retries`, or lower `requests_at_once`.",
}


class Client:
    """Use it in `with`, whose end stops its threads. Its methods raise `AccessError`."""

    def __init__(self, settings: WebSettings, *, hurried: bool, cancel: threading.Event | None = None) -> None:
        self._settings = settings
        self._cancel = cancel or threading.Event()
        self._origin = _origin(settings.base_url)
        if not self._origin:
            raise AccessError("The base URL cannot be read. Correct it.")
        self._transport = Transport(settings, hurried=hurried)
        self._credentials = Credentials(settings.sign_in, self._transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def url(self, path: str, query: Mapping[str, str] | None = None) -> str:
        return with_query(f"{self._settings.base_url.rstrip('/')}/{path.lstrip('/')}", query or {})

    def follow(self, start: str, link: str, noun: str) -> str:
        """The address that a link in the answer from `start` stands for."""
        try:
            url = urljoin(start, link.strip())
        except ValueError:
            url = ""
        if (origin := _origin(url)) != self._origin:
            raise AccessError(
                f"A {noun} leads to {self._transport.without_secrets(origin or 'no valid address')}, away from "
                f"{self._origin}, and was not followed. If that is the right server, make it the base URL."
            )
        return url

    def get(self, url: str, accept: str) -> Answer:
        """The answer after any redirects, whatever its status."""
        for _ in range(MAX_REDIRECTS + 1):
            answer = self._signed_in(partial(self._transport.send, "GET", url), accept)
            if answer.status not in _REDIRECTS or "Location" not in answer.headers:
                return answer
            url = self.follow(answer.url, answer.headers["Location"], "redirect")
        raise AccessError(f"The server redirects more than {MAX_REDIRECTS} times. Check the base URL and the sign-in.")

    def get_one(self, url: str, accept: str) -> Answer:
        """Like `get`, for the thread that must notice a cancelled run."""
        [answer] = self.in_order([lambda: [self.get(url, accept)]])
        return answer

    def change(
        self,
        method: str,
        url: str,
        *,
        accept: str,
        headers: Mapping[str, str],
        body: str | None,
        try_again_on: Collection[int],
    ) -> Answer:
        """Sends a request that must not take effect twice, and follows no redirect.

        Raises `UnansweredError` if it may have been carried out, and `NotSentError` if the server cannot be used now.
        """
        send = partial(self._transport.send_change, method, url, try_again_on=try_again_on)
        try:
            answer = self._signed_in(send, accept, headers, body)
        except UnansweredError:
            raise
        except AccessError as error:
            raise NotSentError(error.advice, error.details) from None
        if answer.status in SIGN_IN_REFUSED:
            raise NotSentError(_ADVICE[answer.status], self.words(answer))
        if answer.status in try_again_on:
            raise NotSentError("The server is busy, and still was at the last retry.", self.words(answer))
        return answer

    def pause(self, tries: int, answer: Answer | None = None) -> None:
        self._transport.pause(tries, answer)

    def words(self, answer: Answer, said: str = "") -> str:
        """Its status with what it `said`, or else with the start of its body. They hold no secret."""
        words = self._transport.without_secrets(
            (said or answer.body[:20_000].decode(errors="replace")).replace("\0", "")
        )
        return f"Status {answer.status}{': ' * bool(words)}{words}"

    def refusal(self, answer: Answer) -> AccessError:
        usual = "The server did not give a whole answer. Check the base URL and the table's settings."
        if answer.status in PASSING_STATUSES:
            usual = "The server failed, also at the last retry. Run again once it is well."
        return AccessError(_ADVICE.get(answer.status, usual), self.words(answer))

    def in_order(self, jobs: Iterable[Callable[[], Iterable[_Item]]]) -> Generator[_Item]:
        """The items of each job in turn. Up to `requests_at_once` jobs work ahead, each in a thread.

        The caller waits for no socket, so it can give up at once. The threads are daemons for the same reason.
        """
        waiting, abandoned = iter(jobs), threading.Event()
        running: deque[Queue[object]] = deque()
        try:
            while True:
                for job in islice(waiting, self._settings.requests_at_once - len(running)):
                    running.append(Queue(_ITEMS_AHEAD))
                    threading.Thread(target=_work, args=(job, running[-1], abandoned), daemon=True).start()
                if not running:
                    return
                while (item := self._next(running[0])) is not _END:
                    if isinstance(item, BaseException):
                        raise item
                    yield item  # type: ignore[misc]
                running.popleft()
        finally:
            abandoned.set()

    def _next(self, queue: Queue[object]) -> object:
        while not self._cancel.is_set():
            try:
                return queue.get(timeout=_GLANCE_SECONDS)
            except Empty:
                continue
        raise StoppedError

    def _signed_in(
        self,
        send: Callable[[Message], Answer],
        accept: str,
        own_headers: Mapping[str, str] | None = None,
        body: str | None = None,
    ) -> Answer:
        used: Mapping[str, str] = {}

        def message() -> tuple[Mapping[str, str], str | None]:
            nonlocal used
            used = self._credentials.headers()
            headers = urllib3.HTTPHeaderDict(
                {"Accept": accept, "Accept-Encoding": "gzip", "User-Agent": "Collectorweb"}
            )
            for more in (self._settings.headers, own_headers or {}, used):
                headers.update(more)
            return headers, body

        answer = send(message)
        if answer.status == 401 and self._credentials.renew(used):
            return send(message)
        return answer


def with_query(url: str, query: Mapping[str, str]) -> str:
    """Sets these parameters, and leaves the others as they are written."""
    address, _, written = url.partition("?")
    kept = [part for part in written.split("&") if part and unquote_plus(part.partition("=")[0]) not in query]
    parts = [*kept, urlencode(query, safe="$,", quote_via=quote)] if query else kept
    return f"{address}?{'&'.join(parts)}" if parts else address


def next_link(answer: Answer) -> str:
    """The target of the Link header whose relations include `next` (RFC 8288)."""
    for target, parameters in re.findall(r'<([^<>]*)>((?:"[^"]*"|[^",<])*)', answer.headers.get("Link", "")):
        for name, value in re.findall(r';\s*([\w*-]+)\s*=\s*("[^"]*"|[^;\s]*)', parameters):
            if name.lower() == "rel" and "next" in value.strip('"').lower().split():
                return str(target)
    return ""


def shown(url: str) -> str:
    """An address for a message. Its query may hold a cursor that is as good as a key."""
    return urlsplit(url).path[:200] or "/"


def _origin(url: str) -> str:
    """By the parser that also sends the request, so that the two cannot disagree."""
    try:
        parts = urllib3.util.parse_url(url)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth is not None:
        return ""
    usual = parts.port in (None, 443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{parts.host}{'' if usual else f':{parts.port}'}"


def _work(job: Callable[[], Iterable[object]], queue: Queue[object], abandoned: threading.Event) -> None:
    def hand_over(item: object) -> bool:
        while not abandoned.is_set():
            try:
                queue.put(item, timeout=_GLANCE_SECONDS)
            except Full:
                continue
            return True
        return False

    try:
        if all(map(hand_over, job())):
            hand_over(_END)
    except BaseException as error:
        hand_over(error)
