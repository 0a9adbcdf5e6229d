"""Sending one request, with TLS, a proxy and retries. It follows no redirect, and knows nothing of signing in."""

import ssl
import threading
import time
from collections.abc import Callable, Mapping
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

    def send(self, method: str, url: str, message: Callable[[], tuple[Mapping[str, str], str | None]]) -> Answer:
        """For requests that are safe to repeat. `message` gives each try its headers and body.

        The answer may have any status, also a passing one that has not passed.
        """
        tries = 0
        while True:
            self._wait_until(self._quiet_until)
            tries += 1
            pause = min(_FIRST_WAIT * 2 ** (tries - 1), self._longest_wait)
            try:
                answer = self._send_once(method, url, *message())
            except (exceptions.HTTPError, OSError) as error:
                if tries > self._retries or not self._may_pass(error):
                    raise failure_to_connect(self.without_secrets(error), "", _CAUSES) from None
                self._wait_until(time.monotonic() + pause)
                continue
            if answer.status not in PASSING_STATUSES or tries > self._retries:
                return answer
            asked = _asked_wait(answer)
            if asked is not None and asked > self._longest_wait:
                raise AccessError(
                    f"The server asks to wait {asked:,.0f} seconds (status {answer.status}), and the most here is "
                    f"{self._longest_wait:,}. Try again later. A run waits as long as `longest_wait` says."
                )
            # A server that is busy for one request is busy for the other threads' too.
            self._quiet_until = max(self._quiet_until, time.monotonic() + (pause if asked is None else asked))

    def _send_once(self, method: str, url: str, headers: Mapping[str, str], body: str | None) -> Answer:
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
        if isinstance(error, exceptions.SSLError) and "certificate" in str(error).lower():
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
