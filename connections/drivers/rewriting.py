"""What writing a CSV file and a sheet have in common."""

import fcntl
import os
import shutil
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from collectorweb.declarations.wording import listed
from connections.errors import AccessError, LockedError
from connections.files import InputFile
from connections.formats.headers import match_headings
from connections.formats.records import BadRecord, FormatError, Reader
from connections.formats.text import Cell, cell_text
from connections.tables import Change

Key = tuple[str, ...]
LOCK_SECONDS = 15


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a file that takes the place of `path` at the end, while other writers of that path wait."""
    partial = path.with_name(f".{path.name}.partial")
    with _as_only_writer(path):
        try:
            with partial.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def working_copy(path: Path) -> Iterator[Path]:
    """Gives a copy of `path` to rewrite any number of times, which takes its place at the end. Neither need exist."""
    folder = path.with_name(f".{path.name}.copy")
    copy = folder / path.name
    with _as_only_writer(path):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            if original := InputFile.at(path) if path.exists() else None:
                shutil.copy(path, copy)
            yield copy
            if original:
                original.check_unchanged()
            if copy.exists():
                copy.replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _as_only_writer(path: Path) -> Iterator[None]:
    deadline = time.monotonic() + LOCK_SECONDS
    with path.with_name(f".{path.name}.lock").open("a") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise LockedError(f"Another line is still writing {path.name}. Try again after it.") from None
                time.sleep(0.05)
        yield


def stored_rows(reader: Reader) -> Iterator[tuple[int, Sequence[str | None]]]:
    """Each row with its number. One that cannot be read would be lost, so it stops the writing."""
    for rows in reader:
        if isinstance(rows, BadRecord):
            raise FormatError(f"{rows.reason} Fix the file, so that it can be rewritten.", rows.number)
        cells = zip(*(rows.columns[name].to_pylist() for name in reader.columns), strict=True)
        yield from zip(rows.numbers.to_pylist(), cells, strict=True)


class Merge:
    """Matches the rows of a change with those that a file has. Columns that the file lacks are added to it."""

    def __init__(self, stored: Sequence[str], change: Change, key_form: Callable[[str], str] = str) -> None:
        known = match_headings(change.headings, stored)
        if stored and (missing := [key for key in change.keys if key not in known]):
            raise AccessError(f"There is no key column {listed(missing)}; the columns are {listed(stored)}.")
        added = [name for name in change.headings if name not in known]
        self.headings = [*stored, *(added if change.operation != "delete" or not stored else [])]
        positions = {name: at for at, name in enumerate(self.headings)}
        self._change = change
        self._targets = [positions.get(known.get(name, name), -1) for name in change.headings]
        self._stored_keys = [positions[known.get(key, key)] for key in change.keys]
        self._forms = [change.key_forms.get(key, key_form) for key in change.keys]
        self._found: set[Key] = set()
        self._rows: dict[Key, Sequence[Cell]] = {}
        if change.operation != "replace":
            keys = [change.headings.index(key) for key in change.keys]
            self._rows = {self._key(row, keys): row for row in change.rows}

    def outcome(self, stored: Sequence[Cell]) -> dict[int, Cell] | None:
        """The cells of a stored row to overwrite, by position, or None if the row goes."""
        if self._change.operation == "replace":
            return None
        key = self._key(stored, self._stored_keys)
        if key not in self._rows:
            return {}
        self._found.add(key)
        if self._change.operation == "delete":
            return None
        return {at: cell for at, cell in self._placed(self._rows[key]).items() if at not in self._stored_keys}

    def additions(self) -> Iterator[dict[int, Cell]]:
        """The rows to append, once every stored row has had its outcome."""
        if self._change.operation == "replace":
            yield from map(self._placed, self._change.rows)
        elif self._change.operation == "upsert":
            yield from (self._placed(row) for key, row in self._rows.items() if key not in self._found)

    def _placed(self, row: Sequence[Cell]) -> dict[int, Cell]:
        return dict(zip(self._targets, row, strict=True))

    def _key(self, row: Sequence[Cell], positions: Sequence[int]) -> Key:
        texts = (unicodedata.normalize("NFC", cell_text(row[at]).strip()) for at in positions)
        return tuple(form(text) for form, text in zip(self._forms, texts, strict=True))
