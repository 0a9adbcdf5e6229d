"""A workbook's parts, of which some are changed and the others copied."""

import posixpath
import shutil
import zipfile
from collections.abc import Container, Iterator
from itertools import count
from typing import BinaryIO, TypeAlias

from lxml import etree

from connections.formats.records import FormatError
from connections.formats.workbooks.package import (
    MAX_SHEET_BYTES,
    Package,
    part_key,
    relation,
    relations_part,
)
from connections.formats.workbooks.sheets import DAMAGED
from connections.formats.workbooks.values import stored_string, string_text

Element: TypeAlias = "etree._Element"

MAX_CHANGED_BYTES = 128 * 2**20
"""The size of a part that is changed, which takes about twenty times as much memory."""
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"


class Parts:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.main = package.main_part()
        self._names = {part_key(name): name for name in package.names}
        self._changed: dict[str, Element] = {}

    def edit(self, part: str) -> Element:
        """The root of a part, which is saved as it then is."""
        key = part_key(part)
        if key not in self._changed:
            with self.package.open(part, MAX_CHANGED_BYTES) as file:
                try:
                    tree = etree.parse(file, etree.XMLParser(resolve_entities=False))
                except etree.XMLSyntaxError as error:
                    raise FormatError(DAMAGED) from error
            if tree.docinfo.doctype:  # type: ignore[union-attr]
                raise FormatError(DAMAGED)
            self._changed[key] = tree.getroot()
        return self._changed[key]

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to."""
        if part_key(relations_part(part)) not in self._names:
            return []
        found = (relation(part, attributes(each)) for each in self.edit(relations_part(part)))
        return [each.part for each in found if each.kind == kind]

    def sheets(self) -> dict[str, str]:
        """The part of each sheet, by name."""
        links = {each.get("Id"): attributes(each) for each in self.edit(relations_part(self.main))}
        return {
            string_text(sheet.get("name", "")): relation(self.main, links[relation_id(sheet)]).part
            for sheet in self.edit(self.main).iterfind("{*}sheets/{*}sheet")
        }

    def add_sheet(self, name: str) -> None:
        listed = required(self.edit(self.main), "sheets")
        id_attribute = next(key for key in attributes(listed[0]) if key.endswith("}id"))
        sheet_id = max(int(each.get("sheetId", 0)) for each in listed) + 1
        root, link = self.add_part("worksheets/sheet", "worksheet", "worksheet")
        append(root, "sheetData")
        append(listed, "sheet", name=stored_string(name), sheetId=str(sheet_id)).set(id_attribute, link)

    def add_part(self, stem: str, kind: str, root_name: str) -> tuple[Element, str]:
        """Gives the new part's root, and the id by which the workbook refers to it."""
        folder, links = posixpath.dirname(self.main), self.edit(relations_part(self.main))
        part = _first_free(posixpath.join(folder, f"{stem}{{}}.xml").lstrip("/"), self._names)
        link = _first_free("rId{}", {each.get("Id", "").lower() for each in links})
        # The strict and the usual dialect name their relations differently.
        kinds = next(each.get("Type", "") for each in links if each.get("Type", "").endswith("/worksheet"))
        target = posixpath.relpath(f"/{part}", posixpath.join("/", folder))
        append(links, "Relationship", Id=link, Type=f"{posixpath.dirname(kinds)}/{kind}", Target=target)
        append(
            self.edit("[Content_Types].xml"), "Override", PartName=f"/{part}", ContentType=_CONTENT_TYPE.format(kind)
        )
        namespace = etree.QName(self.edit(self.main)).namespace
        root = etree.Element(etree.QName(namespace, root_name), nsmap={None: namespace})  # type: ignore[dict-item]
        self._names[part_key(part)], self._changed[part_key(part)] = part, root
        return root, link

    def save(self, output: BinaryIO) -> None:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for key, name in self._names.items():
                with archive.open(name, "w") as new:
                    if key in self._changed:
                        etree.ElementTree(self._changed[key]).write(new, encoding="UTF-8", xml_declaration=True)
                    else:
                        with self.package.open(name, MAX_SHEET_BYTES) as old:
                            shutil.copyfileobj(old, new)


def _first_free(pattern: str, taken_in_lower_case: Container[str]) -> str:
    return next(name for name in map(pattern.format, count(1)) if name.lower() not in taken_in_lower_case)


def named(root: Element, *names: str) -> list[Element]:
    """The elements with one of these names, in any namespace and at any depth."""
    return list(root.iter(*(f"{{*}}{name}" for name in names)))


def children(parent: Element, name: str) -> Iterator[Element]:
    return parent.iterchildren(f"{{*}}{name}")


def required(parent: Element, name: str) -> Element:
    if (child := next(children(parent, name), None)) is None:
        raise FormatError(DAMAGED)
    return child


def append(parent: Element, tag: str, /, **values: str) -> Element:
    """Adds a child in its parent's namespace."""
    namespace, brace, _ = parent.tag.rpartition("}")
    return etree.SubElement(parent, f"{namespace}{brace}{tag}", values)


def remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def remove_from_list(element: Element) -> None:
    """Also removes the lists that this leaves empty, which Excel would take for damage."""
    parent = element.getparent()
    remove(element)
    if parent is None or parent.getparent() is None:
        return
    if not len(parent):
        remove_from_list(parent)
    elif "count" in parent.attrib:
        parent.set("count", str(len(parent)))


def attributes(element: Element) -> dict[str, str]:
    return {str(key): str(value) for key, value in element.items()}


def relation_id(element: Element) -> str | None:
    return next((value for key, value in attributes(element).items() if key.endswith("}id")), None)
