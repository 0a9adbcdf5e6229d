from typing import ClassVar

from connections.packages.base import Package


class MissingPackage(Package, title="Missing plug-in"):
    """Stands on pages for a package that is not installed. No connection is ever opened with it."""

    key: ClassVar = ""
    fulfills: ClassVar = False
