"""Reading connectors and connections from XML."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError as InvalidValue
from lxml import etree
from pydantic import ValidationError

from collectorweb.declarations.wording import explain, listed
from connections.exchange import (
    COMMON_ATTRIBUTES,
    INPUT_COLUMNS,
    PACKAGE_NAMES,
    PLUG_IN_PREFIX,
    TRANSFORMATION_ATTRIBUTES,
    ImportRefused,
)
from connections.models import LANGUAGES, MAX_NAME, Deactivation, connection_identifier, connector_identifier
from connections.packages import PACKAGES
from connections.transformations.declarations import Transformations

Element = etree._Element


@dataclass
class Described:
    """A connection as the XML has it."""

    identifier: str
    connector: str
    display_names: dict[str, str]
    package: str
    package_name: str
    deactivation: Deactivation
    transformations: list[dict[str, Any]]


@dataclass
class Configuration:
    connectors: dict[str, dict[str, str]] = field(default_factory=dict)
    """The display names of those that have an element of their own."""
    connections: list[Described] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Fault(Exception):
    def __init__(self, element: Element, message: str) -> None:
        super().__init__(f"Line {element.sourceline}: {message}")


def read_configuration(data: bytes) -> Configuration:
    root, found, faults = _parse(data), Configuration(), []
    for element in root.iter("{*}Connector", "{*}Connection"):
        try:
            if etree.QName(element).localname == "Connector":
                identifier = _identifier(element, "Identifier", connector_identifier)
                found.connectors[identifier] = _display_names(element, _attributes(element))
            elif connection := _connection(element, found):
                found.connections.append(connection)
        except _Fault as fault:
            faults.append(str(fault))
    if not (faults or found.connections):
        faults = [*found.notes, "There is no Connection element to import. Check the file."]
    if faults:
        raise ImportRefused("\n".join(faults[:50]))
    return found


def _parse(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    # Elements that were pasted one after another have no root of their own.
    text = b"<pasted>" + data + b"</pasted>" if re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:Connect|!--)", data) else data
    try:
        root = etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        raise ImportRefused(f"The file is not XML: {error.msg}. Correct it.") from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise ImportRefused("The file has a DOCTYPE, which is never read. Remove it.")
    return root


def _connection(element: Element, found: Configuration) -> Described | None:
    attributes = _attributes(element)
    name = _required(element, "Package")
    known = (key for start, key in PACKAGE_NAMES.items() if re.match(rf"{re.escape(start)}\b", name, re.IGNORECASE))
    plug_in = name.removeprefix(PLUG_IN_PREFIX).partition("@")[0] if name.startswith(PLUG_IN_PREFIX) else ""
    if (package := next(known, plug_in)) not in PACKAGES:
        hint = f" {PACKAGES.why_missing(plug_in)}" if plug_in else ""
        found.notes.append(f"{element.get('Identifier')} was left out: there is no package like {name}.{hint}")
        return None
    identifier = _identifier(element, "Identifier", connection_identifier)
    if any(identifier.lower() == other.identifier.lower() for other in found.connections):
        raise _Fault(element, f'"{identifier}" is there twice, and letter case does not count. Rename or remove one.')
    _required(element, "DisplayName_L1")
    names = _display_names(element, attributes)
    deactivation = _deactivation(element, attributes.pop("DeactivationExportFulfill", "0"))
    notes = [f"{name} was not carried over." for name in attributes.keys() - {"Identifier", "Connector", "Package"}]
    steps = []
    for child in element:
        if etree.QName(child).localname == "Transformation":
            steps.append(_transformation(child, identifier, notes))
        else:
            notes.append(f"{etree.QName(child).localname} on line {child.sourceline} was not carried over.")
    found.notes += [f"{identifier}: {note}" for note in notes]
    connector = _identifier(element, "Connector", connector_identifier)
    return Described(identifier, connector, names, package, name, deactivation, steps)


def _transformation(element: Element, identifier: str, notes: list[str]) -> dict[str, Any]:
    attributes, place = _attributes(element), f"the transformation on line {element.sourceline}"
    kind = _required(element, "Type")
    if kind == "TransformDate" and "ConcatSeparator" in attributes:
        kind = attributes["Type"] = "ConcatColumns"
        notes.append(f"{place} is a TransformDate with a ConcatSeparator, so it was read as ConcatColumns.")
    if kind not in TRANSFORMATION_ATTRIBUTES:
        raise _Fault(element, f'The Type "{kind}" is not one of {listed(TRANSFORMATION_ATTRIBUTES)}.')
    names = COMMON_ATTRIBUTES | TRANSFORMATION_ATTRIBUTES[kind]
    data: dict[str, Any] = {setting: attributes.pop(name) for name, setting in names.items() if name in attributes}
    if kind == "ConcatColumns":
        data["input_columns"] = [column for name in INPUT_COLUMNS if (column := attributes.pop(name, ""))]
    notes += [f"{name} of {place} was not carried over, as {kind} has no such setting." for name in attributes]
    try:
        [step] = Transformations.model_validate({"transformations": [data]}).transformations
    except ValidationError as error:
        spellings = {setting: f"{name}: " for name, setting in names.items()} | {"input_columns": "InputColumn: "}
        path, message = next(explain(error, Transformations))
        raise _Fault(element, spellings.get(str(path[-1]), "") + message) from None
    if step.table and not step.table.lower().startswith(f"{identifier.lower()}_"):
        notes.append(f'{place} will never apply, as its Table does not start with "{identifier}_".')
    return step.to_data()


def _attributes(element: Element) -> dict[str, str]:
    return {str(name): str(value) for name, value in element.items()}


def _required(element: Element, name: str) -> str:
    if not (value := element.get(name, "")).strip():
        raise _Fault(element, f"{etree.QName(element).localname} has no {name}. Add it.")
    return value


def _identifier(element: Element, name: str, check: Callable[[str], None]) -> str:
    try:
        check(value := _required(element, name))
    except InvalidValue as error:
        raise _Fault(element, f'{name} "{value[:100]}": {error.messages[0]}') from None
    return value


def _display_names(element: Element, attributes: dict[str, str]) -> dict[str, str]:
    names = {str(number): attributes.pop(f"DisplayName_L{number}", "").strip() for number in LANGUAGES}
    if any(len(name) > MAX_NAME for name in names.values()):
        raise _Fault(element, f"A display name is longer than {MAX_NAME} characters. Shorten it.")
    return {number: name for number, name in names.items() if name}


def _deactivation(element: Element, text: str) -> Deactivation:
    for choice in Deactivation:
        if text.strip().upper() in (choice.name, str(choice.value)):
            return choice
    raise _Fault(element, f'DeactivationExportFulfill is "{text}". Make it None, Export or Fulfill.')
