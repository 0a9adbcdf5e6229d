"""Connections as an XML configuration file and its appsettings.agent.json."""

PACKAGE_NAMES = {
    "Usercube.CSV": "csv",
    "Usercube.Excel": "excel",
    "Usercube.SQL": "sql",
    "Usercube.LDAP": "ldap",
    "Usercube.AD": "ldap",
    "Collectorweb.Folder": "folder",
    "Collectorweb.SFTP": "sftp",
    "Collectorweb.S3": "s3",
    "Collectorweb.HTTP": "http",
    "Collectorweb.SCIM": "scim",
}
PLUG_IN_PREFIX = "Collectorweb.PlugIn."
"""Before the key of any other package."""
OWN_SECTION = "Collectorweb"
"""Inside a connection's section of the settings file: its settings by our own names."""

INPUT_COLUMNS = ["InputColumn", *(f"InputColumn{number}" for number in range(2, 6))]
TRANSFORMATION_ATTRIBUTES = {
    "WhereValue": {"WhereOperator": "operator", "WhereValue": "value"},
    "TransformDate": {
        "InputColumn": "input_column",
        "AddedDays": "added_days",
        "MinYear": "min_year",
        "MaxYear": "max_year",
        "DatePattern": "date_pattern",
    },
    "ConcatColumns": {
        "ConcatSeparator": "separator",
        "RemoveEmpty": "remove_empty",
        "RemoveDuplicates": "remove_duplicates",
        "SortValues": "sort_values",
    },
}
"""Each type's own XML attributes, with the settings that they stand for."""
COMMON_ATTRIBUTES = {"Type": "type", "Table": "table", "Column": "column"}
MAX_BYTES = 10 * 2**20


class ImportRefused(Exception):
    """Nothing was imported. The message has a line for each reason."""
