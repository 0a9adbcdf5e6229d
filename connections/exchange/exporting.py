"""Connections as files that import again. They hold no secret."""

import json
from collections.abc import Sequence
from typing import Any

from lxml import etree

from connections.exchange import (
    COMMON_ATTRIBUTES,
    INPUT_COLUMNS,
    OWN_SECTION,
    PACKAGE_NAMES,
    PLUG_IN_PREFIX,
    TRANSFORMATION_ATTRIBUTES,
)
from connections.models import Connection, Named


def export_xml(connections: Sequence[Connection]) -> bytes:
    """Raises `ValueError` if a text holds a character that XML cannot."""
    root = etree.Element("ConfigurationFile")
    for connector in dict.fromkeys(connection.connector for connection in connections):
        etree.SubElement(root, "Connector", _names(connector))
    for connection in connections:
        names = (name for name, key in PACKAGE_NAMES.items() if key == connection.package)
        package = next(names, PLUG_IN_PREFIX + connection.package)
        attributes = {"Connector": connection.connector.identifier, "Package": f"{package}@0000001"}
        if connection.deactivated:
            attributes["DeactivationExportFulfill"] = connection.deactivated.title()
        element = etree.SubElement(root, "Connection", _names(connection) | attributes)
        for step in connection.steps():
            etree.SubElement(element, "Transformation", _attributes(step.to_data()))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def export_settings(connections: Sequence[Connection]) -> bytes:
    sections = {connection.identifier: {OWN_SECTION: connection.settings} for connection in connections}
    return json.dumps({"Connections": sections}, indent=2, ensure_ascii=False).encode() + b"\n"


def _names(subject: Named) -> dict[str, str]:
    names = sorted(subject.display_names.items(), key=lambda item: int(item[0]))
    return {"Identifier": subject.identifier} | {f"DisplayName_L{number}": name for number, name in names}


def _attributes(data: dict[str, Any]) -> dict[str, str]:
    data = {"operator": "Equals", "value": ""} | data
    names = COMMON_ATTRIBUTES | TRANSFORMATION_ATTRIBUTES[data["type"]]
    values = {name: data[setting] for name, setting in names.items() if setting in data}
    values |= dict(zip(INPUT_COLUMNS, data.get("input_columns", ()), strict=False))
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
