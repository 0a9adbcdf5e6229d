"""The kinds of connection. Each declares its settings, and loads its driver only when it is used."""

from connections.packages.base import Package
from connections.packages.csv import CsvPackage
from connections.packages.excel import ExcelPackage
from connections.packages.folder import FolderPackage
from connections.packages.ldap import LdapPackage
from connections.packages.sql import SqlPackage

PACKAGES: dict[str, type[Package]] = {
    package.key: package for package in (FolderPackage, CsvPackage, ExcelPackage, SqlPackage, LdapPackage)
}
