"""A JavaScript context for each core, for code that can keep nothing from one record to the next."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from queue import SimpleQueue
from threading import Event
from typing import Any

from collectorweb.overlap import thread_count
from lines.engine.javascript.runtime import Halt, Runtime
from lines.engine.zones import Zone


class Crew:
    """It gives up for good at the first halt, since the time limit counts the work of all the cores."""

    def __init__(self, script: str, config: Mapping[str, str], as_of: datetime, zone: Zone) -> None:
        self._zone = zone
        self._members = [_Member(script, config, as_of, zone) for _ in range(thread_count())]

    def __len__(self) -> int:
        return len(self._members)

    def answer(
        self, requests: Sequence[Callable[[], Mapping[str, Any]]], between_slices: Callable[[], None]
    ) -> list[dict[str, Any]]:
        """Whichever member is free makes the next request, and answers it. It gives no reply if it has given up."""
        free: SimpleQueue[_Member] = SimpleQueue()
        for member in self._members:
            free.put(member)
        stopped = Event()

        def ask(request: Callable[[], Mapping[str, Any]]) -> dict[str, Any]:
            member = free.get()
            try:
                return {} if stopped.is_set() else member.answer(request(), between_slices)
            except BaseException:
                stopped.set()
                raise
            finally:
                free.put(member)

        try:
            with self._zone.as_local_time(), ThreadPoolExecutor(len(self)) as threads:
                return list(threads.map(ask, requests))
        except Halt:
            self._members = []
            return []


class _Member:
    def __init__(self, script: str, config: Mapping[str, str], as_of: datetime, zone: Zone) -> None:
        self._printed: list[str] = []
        self._runtime = Runtime(script, config, as_of, zone, self._printed.append)

    def answer(self, request: Mapping[str, Any], between_slices: Callable[[], None]) -> dict[str, Any]:
        """The reply has all that the code printed. The line's own context has logged what the top level did."""
        self._runtime.load_script()
        self._printed.clear()
        return self._runtime.request(request, between_slices) | {"printed": list(self._printed)}
