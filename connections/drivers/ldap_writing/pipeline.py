"""Many requests on one connection, without waiting for each reply."""

import socket
from collections.abc import Generator, Iterable, Sequence
from time import sleep
from typing import TypeVar

from connections.drivers.causes import quoted
from connections.drivers.ldap_writing.messages import Code, Reply, content_of, envelope, read_into
from connections.errors import AccessError

_MOST_UNANSWERED = 32
_MOST_UNANSWERED_BYTES = 32_000
"""Less than sockets hold, so that sending never waits for a server that itself waits for us to read."""
_PAUSES = (0.2, 1, 3)
"""Seconds before each further try of a request for which the server was too busy."""
_PASSING = (Code.BUSY, Code.UNAVAILABLE)
_FIRST_NUMBER = 1 << 24
"""Far from the numbers that ldap3 uses on the same connection."""


class Pipeline:
    def __init__(self, connected: socket.socket, host: str) -> None:
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connected
        self._host = host
        self._number = _FIRST_NUMBER
        self._received = bytearray()

    def ask(self, request: bytes) -> Reply:
        return self.ask_all([request])[request]

    def ask_all(self, requests: Iterable[bytes]) -> dict[bytes, Reply]:
        """Sends each distinct request. The server may carry them out in any order."""
        replies: dict[bytes, Reply] = {}
        unanswered = list(dict.fromkeys(requests))
        for pause in (0, *_PAUSES):
            if pause:
                sleep(pause)
            replies.update(zip(unanswered, self._exchange(unanswered), strict=True))
            if not (unanswered := [request for request in unanswered if replies[request].code in _PASSING]):
                return replies
        raise AccessError(f"{self._host}: The server is busy or is shutting down.", replies[unanswered[0]].words)

    def _exchange(self, requests: Sequence[bytes]) -> Iterable[Reply]:
        replies: dict[int, Reply] = {}
        sizes: dict[int, int] = {}
        try:
            while sizes or len(replies) < len(requests):
                if len(sizes) <= _MOST_UNANSWERED // 2:
                    self._send_more(requests, replies, sizes)
                for message in self._receive():
                    if number := read_into(replies, message):
                        del sizes[number]
        except TimeoutError:
            raise AccessError(
                f"{self._host}: The server did not answer in time. Check it, or raise `timeout`."
            ) from None
        except (OSError, LookupError, ValueError) as error:
            # A server that is about to close the connection says so in a reply to no request.
            details = quoted(error, "") if isinstance(error, OSError) else ""
            raise AccessError(f"{self._host}: The connection to the server was lost.", details) from None
        return replies.values()

    def _send_more(self, requests: Sequence[bytes], replies: dict[int, Reply], sizes: dict[int, int]) -> None:
        room, messages = _MOST_UNANSWERED_BYTES - sum(sizes.values()), []
        for request in requests[len(replies) : len(replies) + _MOST_UNANSWERED - len(sizes)]:
            room -= len(request)
            if room < 0 and sizes:
                break
            self._number += 1
            replies[self._number], sizes[self._number] = Reply(), len(request)
            messages.append(envelope(self._number, request))
        if messages:
            self._socket.sendall(b"".join(messages))

    def _receive(self) -> list[bytes]:
        if not (data := self._socket.recv(65_536)):
            raise ConnectionResetError("the server closed it")
        received, messages, at = self._received, [], 0
        received += data
        while at + 2 <= len(received):
            start, end = content_of(received, at)
            if end > len(received):
                break
            messages.append(bytes(received[start:end]))
            at = end
        del received[:at]
        return messages


_Result = TypeVar("_Result")
Dialogue = Generator[tuple[Pipeline, bytes], Reply, _Result]
"""A function that yields each request that it needs answered, and is sent the reply."""


def together(dialogues: Iterable[Dialogue[_Result]]) -> list[_Result]:
    """Runs independent dialogues in step: all first requests go out together, then all second ones, and so on."""
    running = dict(enumerate(dialogues))
    results: dict[int, _Result] = {}
    replies: dict[int, Reply] = {}
    while running:
        asked: dict[Pipeline, dict[int, bytes]] = {}
        for position, dialogue in list(running.items()):
            try:
                pipeline, request = dialogue.send(replies[position]) if position in replies else next(dialogue)
            except StopIteration as end:
                results[position] = end.value
                del running[position]
            else:
                asked.setdefault(pipeline, {})[position] = request
        for pipeline, requests in asked.items():
            answered = pipeline.ask_all(requests.values())
            replies.update((position, answered[request]) for position, request in requests.items())
    return [results[position] for position in range(len(results))]
