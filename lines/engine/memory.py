"""What a line that is run for each record keeps from one call for the next."""

from collections.abc import Hashable
from typing import Any

MOST_BYTES = 32 << 20
_LEAST_BYTES = 16 << 10


class Memory:
    """Forgets the oldest values once all are over `MOST_BYTES`."""

    def __init__(self) -> None:
        self._values: dict[Hashable, tuple[Any, int]] = {}
        self._bytes = 0

    def get(self, key: Hashable) -> Any:
        return self._values[key][0] if key in self._values else None

    def put(self, key: Hashable, value: object, size: int) -> None:
        if key not in self._values:
            self._values[key] = value, size + _LEAST_BYTES
            self._bytes += size + _LEAST_BYTES
        while self._bytes > MOST_BYTES:
            self._bytes -= self._values.pop(next(iter(self._values)))[1]
