"""Makes a line document of a starter and a person's answers."""

from collections.abc import Iterable, Mapping

from lines.components.document import Data, LineFile
from lines.starters.catalogue import Starter


def document_for(
    starter: Starter, line_id: str, name: str, zone: str, connection: str = "", variables: Mapping[str, str] = {}
) -> Data:
    """`zone` counts only if the starter names no time zone."""
    document = LineFile.parse(starter.text_for(line_id, connection).encode()).data
    named = {starter.about.name_variable: name} if starter.about.name_variable else {}
    values = document.get("variables", {}) | named | dict(variables)
    return {"time_zone": zone} | document | {"name": name, "variables": values}


def file_sources(starter: Starter, document: Data) -> list[Data]:
    """The components that read the file which the starter asks for."""
    assert starter.about.file
    path = f"{{config.{starter.about.file.variable}}}"
    return [component for component in document["components"] if component.get("path") == path]


def point_at_columns(starter: Starter, document: Data, settings: Data) -> None:
    """Gives the file's source its format and `attributes`, and takes out what needs a column that the file lacks."""
    assert starter.about.file
    [source] = file_sources(starter, document)
    source.update(settings)
    declared = {attribute["name"] for attribute in source["attributes"]}
    source["sort"] = [key for key in source.get("sort", []) if key["attribute"] in declared]
    lacking = [column for column in starter.about.file.columns if column.attribute not in declared]
    _leave_out(document, (name for column in lacking for name in column.components))


def _leave_out(document: Data, component_ids: Iterable[str]) -> None:
    gone = set(component_ids)
    document["components"] = [component for component in document["components"] if component["id"] not in gone]
    document["transitions"] = [each for each in document["transitions"] if not gone & {each["from"], each["to"]}]
