"""The kinds of connection. Each declares its settings, and loads its driver only when it is used."""

from collectorweb.declarations.catalogue import Catalogue
from connections.packages.base import Package


def _check_plug_in(name: str, offered: object) -> None:
    if not (isinstance(offered, type) and issubclass(offered, Package)):
        raise TypeError("It is no Package")
    if getattr(offered, "key", None) != name:
        raise TypeError(f'It must declare key = "{name}"')


PACKAGES: Catalogue[Package] = Catalogue("collectorweb.packages", longest_name=20, check=_check_plug_in)
PACKAGES.register("folder", "connections.packages.folder.FolderPackage")
PACKAGES.register("sftp", "connections.packages.sftp.SftpPackage")
PACKAGES.register("s3", "connections.packages.s3.S3Package")
PACKAGES.register("csv", "connections.packages.csv.CsvPackage")
PACKAGES.register("excel", "connections.packages.excel.ExcelPackage")
PACKAGES.register("sql", "connections.packages.sql.SqlPackage")
PACKAGES.register("ldap", "connections.packages.ldap.LdapPackage")
PACKAGES.register("http", "connections.packages.http.HttpPackage")
PACKAGES.register("scim", "connections.packages.scim.ScimPackage")
