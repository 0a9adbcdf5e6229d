"""Names for what sources ask of the outside. A kept answer serves another source only if it asks the very same."""

import hashlib
import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from connections.files import FoundFile
from connections.formats.directory import SECRET_ATTRIBUTES, attribute_type
from connections.tables import Reading, table_key
from lines.components.sources.base import RecordSource
from lines.engine.batch import Batch
from lines.engine.declaration import Component
from lines.engine.step import Step

if TYPE_CHECKING:
    from connections.packages.base import Package

READ_FROM_A_FILE = ("csv", "excel")
"""The packages whose file is kept, so that a draft may read it in another way."""


def for_listing(connection: str, pattern: str) -> str:
    return json.dumps(["listing", connection.lower(), pattern])


def for_file(connection: str, file: FoundFile) -> str:
    return json.dumps(["file", connection.lower(), file.name, file.size, file.modified_ns])


def for_table(connection: str, table: str) -> str:
    return json.dumps(["table", connection.lower(), table_key(connection, table)])


def for_workbook(connection: str) -> str:
    return json.dumps(["workbook", connection.lower()])


def for_source(step: Step) -> str:
    """For a source of which nothing is known but its settings. A macro is not evaluated, as that may have effects."""
    source, line = step.component, step.line
    applied_later = RecordSource.model_fields if source.kept_as == "input" else Component.model_fields
    own = settings_without(source, applied_later)
    asked: list[Any] = [source.type, own, line.zone.name]
    if source.kept_as == "feed" or any("{" in text.text for text in source.settings() if text.path[0] in own):
        asked += [line.variables, line.definition.script]
    return json.dumps(["source", _digest(asked)])


def for_lookup(parameters: Batch | None) -> str:
    """Tells the readings of one source apart, which a join with no cache asks for with each main record."""
    if parameters is None:
        return ""
    return _digest({name: str(column.to_pylist()) for name, column in parameters.columns.items()})


def settings_without(component: Component, left_out: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in component.to_data().items() if name not in left_out}


def parts_heeded_by(package: "Package") -> list[str]:
    """The parts of a `Reading` on which a package's records depend. For a plug-in's, that may be any."""
    if package.key == "ldap":
        return ["passwords"]
    if package.key == "http":
        return ["declared"] if any(table.format == "csv" for table in getattr(package, "tables", ())) else []
    return [] if package.key in ("sql", "scim") else ["declared", "typed", "skip"]


def parts_of(reading: Reading, names: Collection[str]) -> dict[str, Any]:
    passwords = {name.lower() for name in reading.declared if attribute_type(name.lower()) in SECRET_ATTRIBUTES}
    parts = {
        "passwords": sorted(passwords),
        "declared": list(reading.declared),
        "typed": list(reading.typed),
        "skip": reading.skip,
    }
    return {name: parts[name] for name in names}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
