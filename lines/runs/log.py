"""A run's log: what its scripts print, and how it began and ended."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

MAX_LOG_CHARACTERS = 5_000_000


class RunLog:
    """A log that cannot be written fails no run."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: TextIO | None = None
        self._room = MAX_LOG_CHARACTERS

    def write(self, text: str) -> None:
        if self._room <= 0:
            return
        line = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {text[: self._room]}\n"
        self._room -= len(line)
        if self._room <= 0:
            line += f"The log has reached its limit of {MAX_LOG_CHARACTERS:,} characters. The rest is left out.\n"
        with suppress(OSError):
            self._file = self._file or self._path.open("a", 1, "utf-8", "backslashreplace")
            self._file.write(line)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
