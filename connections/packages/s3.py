from typing import Any, ClassVar

from connections.drivers.remote import RemoteStore
from connections.packages.base import Package
from connections.settings.files import S3Settings


class S3Package(S3Settings, Package, title="S3"):
    """A bucket of Amazon S3 or a compatible store, from which file sources read and to which file targets write."""

    key: ClassVar = "s3"
    icon: ClassVar = "bucket"
    has_tables: ClassVar = False

    def place(self) -> str:
        return f"{self.endpoint}/{self.bucket}/{self.prefix}".rstrip("/")

    def reach(self) -> str:
        warning = " With http://, files cross the network in the clear." if self.endpoint.startswith("http:") else ""
        return f"The store took the keys. {self.folder().report()}{warning}"

    def folder(self) -> RemoteStore[Any]:
        from connections.drivers.s3 import S3Store

        return S3Store(self)
