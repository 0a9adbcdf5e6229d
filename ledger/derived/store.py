"""Keeps derived tables in files and in memory.

A table is named by a digest of all that it is made from, so none is ever out of date: after a commit, a rollback or a
restore, other names are asked for. Two processes that make one table write the same rows, and the later file replaces
the earlier at one stroke.

A file is a line of JSON that names its sources, a nonce, and the Arrow stream under AES-GCM. The key follows from
those of the sources. If none is encrypted it is no secret, and only makes damage show.
"""

import hashlib
import json
import logging
import os
import uuid
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from threading import Condition, Thread
from typing import NamedTuple

import pyarrow as pa
from cachetools import LRUCache, cached
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from collectorweb.errors import Explained
from collectorweb.keys import WrongKey
from lines.models.stored import in_home, stored_table

logger = logging.getLogger(__name__)

FOLDER = "derived"
MEMORY_BYTES = 768 << 20
_LEAST_BYTES = 16 << 10
_NONCE_BYTES = 12
_DRAFT = ".draft"


class Source(NamedTuple):
    """A stored table: a load, or the changes of one."""

    name: str
    """A load's checksum, or the file of the changes."""
    file: str
    sealed_key: str


@dataclass(frozen=True)
class Recipe:
    digest: str
    sources: frozenset[Source]
    make: Callable[[], pa.Table]
    """Must give the same rows, with the same numbers, every time."""
    stored: bool = True
    """False for a table that is quicker to make than to read, and so has no file."""

    @property
    def path(self) -> Path:
        return in_home(FOLDER) / self.digest


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


def derived(name: object, parts: Sequence[Recipe], make: Callable[[], pa.Table], stored: bool = True) -> Recipe:
    """The recipe of a table that is made from others. `name` holds all else that its rows depend on."""
    digest = digest_of(name, [part.digest for part in parts])
    return Recipe(digest, frozenset().union(*(part.sources for part in parts)), make, stored)


in_memory: LRUCache[str, pa.Table] = LRUCache(MEMORY_BYTES, lambda table: _LEAST_BYTES + table.get_total_buffer_size())

_being_written: set[str] = set()


def table_of(recipe: Recipe) -> pa.Table:
    """Whoever makes a table writes its file, while the threads that waited for it go on."""
    made: list[pa.Table] = []
    table = _read_or_made(recipe, made)
    if made:
        try:
            _write(recipe, table)
        finally:
            _being_written.discard(recipe.digest)
    return table


@cached(in_memory, key=lambda recipe, made: recipe.digest, condition=Condition())
def _read_or_made(recipe: Recipe, made: list[pa.Table]) -> pa.Table:
    if not recipe.stored:
        return recipe.make()
    with suppress(OSError, ValueError, InvalidTag):
        return _read(recipe)
    made.append(recipe.make())
    _being_written.add(recipe.digest)
    return made[0]


def read_ahead(recipes: Iterable[Recipe]) -> None:
    """Lets another thread read their files. What is missing or damaged is left to whoever asks for it."""
    if wanted := [recipe for recipe in recipes if recipe.stored and recipe.digest not in in_memory]:
        Thread(target=_read_all, args=[wanted]).start()


def _read_all(recipes: list[Recipe]) -> None:
    def give_up() -> pa.Table:
        raise FileNotFoundError

    for recipe in recipes:
        with suppress(FileNotFoundError, Explained, WrongKey):
            table_of(replace(recipe, make=give_up))


def prepare(recipe: Recipe) -> None:
    """Sees to it that the file is there, or that another thread is writing it."""
    if recipe.stored and not recipe.path.exists():
        table = table_of(recipe)
        if recipe.digest not in _being_written and not recipe.path.exists():  # It came from memory.
            _write(recipe, table)


def remove(unused_since: datetime, current: Collection[str], kept_sources: set[str]) -> None:
    """Removes the files that rest on a source which is gone, and those not `current` that nobody has read lately."""
    for path in in_home(FOLDER).glob("*"):
        with suppress(FileNotFoundError):
            unused = path.stat().st_mtime < unused_since.timestamp() and path.name not in current
            if unused or not _rests_on(path, kept_sources):
                path.unlink()


def _rests_on(path: Path, kept_sources: set[str]) -> bool:
    with path.open("rb") as file:
        try:
            return kept_sources.issuperset(json.loads(file.readline()))
        except (ValueError, TypeError):
            return path.suffix == _DRAFT  # It is being written.


def _cipher(recipe: Recipe) -> AESGCM:
    keys = {stored_table(source.file, source.sealed_key).key or b"" for source in recipe.sources}
    return AESGCM(hashlib.sha256(b"".join([recipe.digest.encode(), *sorted(keys)])).digest())


def _read(recipe: Recipe) -> pa.Table:
    with recipe.path.open("rb") as file:
        file.readline()
        stream = _cipher(recipe).decrypt(file.read(_NONCE_BYTES), file.read(), None)
    with suppress(OSError):
        recipe.path.touch()
    return pa.ipc.open_stream(stream).read_all()


def _write(recipe: Recipe, table: pa.Table) -> None:
    stream, nonce = pa.BufferOutputStream(), os.urandom(_NONCE_BYTES)
    with pa.ipc.new_stream(stream, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    sealed = _cipher(recipe).encrypt(nonce, memoryview(stream.getvalue()).cast("B"), None)
    draft = recipe.path.with_name(uuid.uuid4().hex + _DRAFT)
    try:
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        with draft.open("wb") as file:
            file.writelines([json.dumps(sorted({item.name for item in recipe.sources})).encode(), b"\n", nonce, sealed])
        draft.replace(recipe.path)
    except OSError as error:
        logger.warning("The ledger will be slower, as %s could not be written: %s", recipe.path, error)
        with suppress(OSError):
            draft.unlink()
