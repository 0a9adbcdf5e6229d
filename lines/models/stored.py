"""Tables in the data folder, as rows of the database name them."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from collectorweb.keys import WrongKey, unseal

if TYPE_CHECKING:
    from lines.engine.tables import TableFile


def in_home(name: str) -> Path:
    return Path(settings.COLLECTOR_HOME) / name


def lock_file(name: str) -> Path:
    in_home("locks").mkdir(exist_ok=True)
    return in_home(f"locks/{name}")


@contextmanager
def lock_if_free(name: str) -> Iterator[bool]:
    with lock_file(name).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def name_in_home(path: Path) -> str:
    return path.relative_to(settings.COLLECTOR_HOME).as_posix()


def stored_table(name: str, sealed_key: str) -> "TableFile":
    """Raises `UnreadableTable` if the master key does not open its key."""
    from lines.engine.tables import TableFile, UnreadableTable  # Arrow takes long to import.

    try:
        return TableFile(in_home(name), unseal(sealed_key) if sealed_key else None)
    except WrongKey as error:
        raise UnreadableTable(f"The stored table {name} cannot be read. {error}") from None
