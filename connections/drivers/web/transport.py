"""Sending one request, with TLS, a proxy and retries. It follows no redirect, and knows nothing of signing in."""

import re
import ssl
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import urllib3
from urllib3 import exceptions

from connections.drivers.causes import LOST, failure_to_connect, quoted
from connections.errors import AccessError
from connections.settings.web import WebSettings

MAX_ANSWER_BYTES = 200 * 2**20
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})

_FIRST_WAIT = 0.5
_HURRIED_WAIT = 5
_BLOCK = 2**18
_CAUSES = {
    r"tunnel connection failed: 407": "The proxy refused the login or password. Correct them.",
    r"tunnel connection failed": "The proxy would not connect to the server. Check the base URL and the proxy's rules.",
    r"connect to proxy": "The proxy cannot be reached. Check its URL.",
    r"certificate.required|alert (?:unknown ca|bad certificate|certificate)": (
        "The server asks for a client certificate that it trusts. Give one under Sign-in."
    ),
    r"failed to resolve": "The host's name is unknown. Check its spelling.",
    r"read timed out": "The server did not answer in time. Run again, or raise the time-out.",
    r"decode it": "The answer's compression is damaged. Run again.",
    r"connection broken|connection aborted|ended prematurely|eof occurred": LOST,
}


class StoppedError(AccessError):
    def __init__(self) -> None:
        super().__init__("The read was stopped.")


class UnansweredError(AccessError):
    """A request that changes something has left, and no whole answer came. The server may have carried it out."""


@dataclass(frozen=True)
class Answer:
    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes

    @property
    def has_marked_end(self) -> bool:
        """Otherwise it ends where the connection closed, which may be too early."""
        return "Content-Length" in self.headers or "chunked" in self.headers.get("Transfer-Encoding", "").lower()


Message = Callable[[], tuple[Mapping[str, str], str | None]]
"""Gives each try of a request its headers and body."""


class Transport:
    """Threads may share it. A `hurried` one serves someone who waits at a page, so it retries once and soon."""

    def __init__(self, settings: WebSettings, *, hurried: bool) -> None:
        self.stopped = threading.Event()
        self._retries = min(settings.retries, 1) if hurried else settings.retries
        self._longest_wait = min(settings.longest_wait, _HURRIED_WAIT) if hurried else settings.longest_wait
        self._secrets: set[str] = set()
        self._quiet_until = 0.0
        self._has_had_answer = False
        self._pool = self._new_pool(settings)

    def close(self) -> None:
        self.stopped.set()
        self._pool.clear()

    def keep_secret(self, *texts: str) -> None:
        self._secrets = self._secrets | {text for text in texts if len(text) > 3}

    def without_secrets(self, said: object) -> str:
        """A server's or library's words, fit to be shown."""
        text = str(said)
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return quoted(text, "")

    def send(self, method: str, url: str, message: Message) -> Answer:
        """For requests that are safe to repeat. The answer may have any status, also a passing one."""
        return self._with_retries(lambda: self._send_once(method, url, *message()), PASSING_STATUSES)

    def send_change(self, method: str, url: str, message: Message, try_again_on: Collection[int]) -> Answer:
        """Repeats a request only if it did not leave, or if its status says that it was not carried out.

        Raises `UnansweredError` if it may have arrived, so any other `AccessError` means that it has had no effect.
        """
        return self._with_retries(lambda: self._send_change_once(method, url, *message()), try_again_on)

    def pause(self, tries: int, answer: Answer | None = None) -> None:
        """Waits as long as is due after so many tries, or as the last one's answer asks."""
        self._wait_until(time.monotonic() + self._pause_after(tries, answer))

    def _pause_after(self, tries: int, answer: Answer | None) -> float:
        if not answer or (asked := _asked_wait(answer)) is None:
            return float(min(_FIRST_WAIT * 2 ** (tries - 1), self._longest_wait))
        if asked > self._longest_wait:
            raise AccessError(
                f"The server asks to wait {asked:,.0f} seconds (status {answer.status}), and the most here is "
                f"{self._longest_wait:,}. Try again later. A run waits as long as `longest_wait` says."
            )
        return asked

    def _with_retries(self, attempt: Callable[[], Answer], try_again_on: Collection[int]) -> Answer:
        tries = 0
        while True:
            self._wait_until(self._quiet_until)
            tries += 1
            try:
                answer = attempt()
            except (exceptions.HTTPError, OSError) as error:
                if tries > self._retries or not self._may_pass(error):
                    raise failure_to_connect(self.without_secrets(error), "", _CAUSES) from None
                self.pause(tries)
                continue
            if answer.status not in try_again_on or tries > self._retries:
                return answer
            # A server that is busy for one request is busy for the other threads' too.
            self._quiet_until = max(self._quiet_until, time.monotonic() + self._pause_after(tries, answer))

    def _send_change_once(self, method: str, url: str, headers: Mapping[str, str], body: str | None) -> Answer:
        content, has_left = (body or "").encode(), False

        def watched_content() -> Iterator[bytes]:
            # urllib3 asks for it once it has connected and written the headers. Its errors do not tell how far it got.
            nonlocal has_left
            has_left = True
            yield content

        sized = urllib3.HTTPHeaderDict(headers)
        sized["Content-Length"] = str(len(content))
        try:
            return self._send_once(method, url, sized, watched_content())
        except (exceptions.HTTPError, OSError, AccessError) as error:
            # In TLS 1.3, a client learns only after it has written that its certificate was refused.
            if not has_left or _is_about_certificate(error):
                raise
            is_late = isinstance(error, exceptions.ReadTimeoutError)
            cause = "The server did not answer in time." if is_late else "No whole answer came."
            raise UnansweredError(cause, self.without_secrets(error)) from None

    def _send_once(
        self, method: str, url: str, headers: Mapping[str, str], body: str | Iterable[bytes] | None
    ) -> Answer:
        response = self._pool.urlopen(method, url, redirect=False, headers=headers, body=body, preload_content=False)
        self._has_had_answer = True
        blocks, size = [], 0
        try:
            for block in response.stream(_BLOCK):
                blocks.append(block)
                size += len(block)
                if self.stopped.is_set():
                    raise StoppedError
                if size > MAX_ANSWER_BYTES:
                    raise AccessError(f"One answer is over {MAX_ANSWER_BYTES >> 20} MB. Read the table in pages.")
        except BaseException:
            response.close()
            raise
        finally:
            response.release_conn()
        return Answer(url, response.status, response.headers, b"".join(blocks))

    def _may_pass(self, error: Exception) -> bool:
        """A server that has never been reached is more likely misnamed than restarting."""
        if _is_about_certificate(error):
            return False
        return self._has_had_answer or isinstance(error, exceptions.ProtocolError | exceptions.ReadTimeoutError)

    def _wait_until(self, moment: float) -> None:
        while (left := max(moment, self._quiet_until) - time.monotonic()) > 0 and not self.stopped.wait(left):
            pass
        if self.stopped.is_set():
            raise StoppedError

    def _new_pool(self, settings: WebSettings) -> urllib3.PoolManager:
        options = {
            "ssl_context": _tls(settings),
            "maxsize": settings.requests_at_once,
            "retries": False,
            "timeout": urllib3.Timeout(connect=settings.connect_timeout, read=settings.timeout),
        }
        if not (proxy := settings.proxy):
            return urllib3.PoolManager(**options)  # type: ignore[arg-type]
        login = f"{proxy.login}:{proxy.password}" if proxy.login else None
        headers = urllib3.make_headers(proxy_basic_auth=login, proxy_basic_auth_encoding="utf-8")
        self.keep_secret(proxy.password, *(value.removeprefix("Basic ") for value in headers.values()))
        try:
            return urllib3.ProxyManager(
                proxy.url,
                proxy_headers=headers,
                proxy_ssl_context=_verifying(settings.ca_certificate) if proxy.url.startswith("https") else None,
                **options,  # type: ignore[arg-type]
            )
        except exceptions.LocationValueError:
            raise AccessError("The proxy's URL cannot be read. Correct it.") from None


def _is_about_certificate(error: Exception) -> bool:
    return isinstance(error, exceptions.SSLError) and bool(re.search(r"certificate|unknown.ca", str(error), re.I))


def _tls(settings: WebSettings) -> ssl.SSLContext:
    context = _verifying(settings.ca_certificate)
    if settings.client_certificate:
        from connections.drivers.web.keys import load_client_certificate

        load_client_certificate(context, settings.client_certificate)
    return context


def _verifying(authority: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cadata=authority.strip() or None)
    except (ssl.SSLError, TypeError, ValueError):
        raise AccessError("The CA certificate cannot be read. Paste it as PEM text, from BEGIN to END.") from None
    # The authority that is given need not be a root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _asked_wait(answer: Answer) -> float | None:
    """Seconds, by Retry-After or by the moment that Okta gives. Moments are on the server's clock."""
    after = answer.headers.get("Retry-After", "").strip()
    reset = answer.headers.get("X-Rate-Limit-Reset", "") if answer.status == 429 else ""
    if after.isdecimal():
        return float(after)
    now = _moment(answer.headers.get("Date", "")) or time.time()
    until = _moment(after) or (float(reset) if reset.isdecimal() else None)
    return until - now if until and until > now else None


def _moment(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp()
    return None
