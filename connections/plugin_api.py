"""What a plug-in imports to add a connection package. These names keep working in later releases."""

from collectorweb.declarations import fields
from collectorweb.declarations.base import Declaration
from connections.errors import AccessError
from connections.formats.records import BadRecord, Reader, Rows
from connections.packages.base import Package
from connections.settings.fields import ServerPath
from connections.tables import Change, Reading, Table

__all__ = [
    "AccessError",
    "BadRecord",
    "Change",
    "Declaration",
    "Package",
    "Reader",
    "Reading",
    "Rows",
    "ServerPath",
    "Table",
    "fields",
]
