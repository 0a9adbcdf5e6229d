"""What the packages whose tables are in files have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from connections.packages.base import Package, Write
from connections.tables import Change


class RewritingPackage(Package):
    """Writes a table by rewriting its file. All of a run's changes to one file appear at once."""

    @abstractmethod
    def file_of(self, dataset: str) -> Path:
        """The file that holds a table or is to hold it, with symbolic links followed."""

    @abstractmethod
    def write_file(self, path: Path, dataset: str, change: Change) -> None:
        """Applies a change to `path`, which is the table's file or a copy under the same name."""

    def destination(self, dataset: str) -> str:
        return str(self.file_of(dataset))

    def write(self, dataset: str, change: Change) -> None:
        self.write_file(self.file_of(dataset), dataset, change)

    @classmethod
    def write_together(cls, writes: Sequence[Write[Self]]) -> None:
        from connections.drivers.rewriting import working_copy

        if len(writes) == 1:
            super().write_together(writes)
            return
        with working_copy(writes[0].package.file_of(writes[0].dataset)) as copy:
            for write in writes:
                with write.naming_failures():
                    write.package.write_file(copy, write.dataset, write.change)
