import os
from pathlib import Path
from typing import ClassVar

from collectorweb.declarations.wording import counted
from connections.drivers.openpgp import key_report
from connections.errors import AccessError
from connections.files import Folder, advice_on_file, details_of
from connections.packages.base import Package
from connections.settings.fields import ServerPath
from connections.settings.files import PGP_TAB, PgpSettings


def existing_folder(path: Path) -> Folder:
    try:
        os.scandir(path).close()
    except OSError as error:
        raise AccessError(f"The folder {path} cannot be opened. {advice_on_file(error)}", details_of(error)) from None
    return Folder(path)


class FolderPackage(PgpSettings, Package, title="Folder"):
    """A folder on the server, from which file sources read and to which file targets write."""

    path: ServerPath
    """The folder. Lines reach every file in it and below it, and nothing else."""

    tabs: ClassVar = {"Folder": ["path"], **PGP_TAB}
    key: ClassVar = "folder"
    icon: ClassVar = "folder2-open"
    has_tables: ClassVar = False

    def place(self) -> str:
        return self.path

    def reach(self) -> str:
        files = sum(not path.name.startswith(".") and path.is_file() for path in self.folder().root.iterdir())
        return f"The folder holds {counted(files, 'file')}.{key_report(self.pgp())}"

    def folder(self) -> Folder:
        return Folder(existing_folder(Path(self.path)).root, pgp=self.pgp())
