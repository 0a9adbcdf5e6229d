"""The one way by which records come into a run, and a witness of where they go."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

if TYPE_CHECKING:
    from connections.files import FileStore, FoundFile, InputFile
    from connections.fulfilment import Wish
    from connections.tables import Reading, Table
    from lines.engine.batch import Batch

# A step holds its run, and that its intake, so this module cannot import these two.
Step: TypeAlias = Any
Feed: TypeAlias = Any
Opened = TypeVar("Opened")


class Intake:
    """Reads what is there now, and keeps nothing. A stored run's keeps what it reads, and a replay's gives that back.

    Its methods raise what the host's, the connection's and the source's own do.
    """

    def folder(self, step: Step, connection: str) -> "FileStore":
        """Where a file source looks for its files."""
        found: FileStore = step.run.host.folder(connection, writing=False)
        return found

    def files_found(self, step: Step, connection: str, pattern: str, found: Sequence["FoundFile"]) -> None:
        """Is told all that a path matched, of which the source may read only some."""

    def file_opened(self, step: Step, connection: str, found: "FoundFile", plain: "InputFile") -> None:
        """Is told of a file that a source reads. `plain` is its content, on this machine and decrypted."""

    def table(self, step: Step, connection: str, table: str, reading: "Reading") -> "Table":
        opened: Table = step.run.host.connection(connection).read(table, reading)
        return opened

    def input(self, step: Step, open_live: Callable[[], Opened]) -> Opened:
        """The `Input` of a source that is kept as "input"."""
        return open_live()

    def feed(self, step: Step, open_live: Callable[[], Feed]) -> Feed:
        """That of a source that is kept as "feed"."""
        return open_live()

    def reached(self, step: Step, batch: "Batch") -> None:
        """Is told of the records that enter a target."""

    def wished(self, step: Step, batch: "Batch", wishes: Sequence[tuple[int, "Wish"]]) -> None:
        """Is told what a target that makes plans wants, each wish with its record's row."""

    def ended(self, step: Step, batch: "Batch") -> None:
        """Is told of the records that leave the top line's ending point."""
