"""SCIM resources (RFC 7643) as records, named as their schemas name them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from connections.formats.records import FormatError

CORE = "urn:ietf:params:scim:schemas:core:2.0:"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"

_META = "resourceType created lastModified location version".split()
_COMMON = [
    {"name": "id"},
    {"name": "externalId"},
    {"name": "meta", "subAttributes": [{"name": name} for name in _META]},
]
_NEVER_READ = ("schemas", "password")
_USUAL_IN_URN = re.compile(r"urn|ietf|params|scim|schemas?|extensions?|v?[\d.]+", re.IGNORECASE)


@dataclass
class _Attribute:
    name: str
    is_list: bool = False
    is_secret: bool = False
    is_default: bool = True
    """The server gives it without being asked."""
    parts: "dict[str, _Attribute]" = field(default_factory=dict)
    """By their names in lower case, since SCIM's names have no letter case."""


class Layout:
    """The attributes of one resource type. `core` and each of `extensions`, by its URN, is a schema or None."""

    def __init__(self, core: Any, extensions: Mapping[str, Any]) -> None:
        self._core_urn = str(member(core, "id") or "").lower()
        self._root = _Attribute("", parts=_attributes([*_COMMON[:2], *objects(member(core, "attributes")), _COMMON[2]]))
        self._root.parts |= {name: _Attribute(name, is_secret=True) for name in _NEVER_READ}
        for urn, schema in extensions.items():
            self._add_extension(urn).parts = _attributes(member(schema, "attributes"))

    def outline(self, asked: Sequence[str]) -> dict[str | None, Any]:
        """A record without values, of the attributes that were asked for, or else of the default ones."""
        wanted = {"id", *(name.lower().removeprefix(f"{self._core_urn}:") for name in asked)} if asked else None
        return dict(_outline(self._root, "", wanted))

    def record(self, resource: Any) -> Any:
        if not isinstance(resource, dict):
            return resource
        for name in resource:
            if ":" in name and name.lower() not in self._root.parts:
                self._add_extension(name)
        return _named(resource, self._root)

    def _add_extension(self, urn: str) -> _Attribute:
        """The enterprise extension's `department` becomes the column `enterprise_department`."""
        words = [word for word in urn.split(":") if not _USUAL_IN_URN.fullmatch(word)]
        short = "_".join(words[:-1] if len(words) > 1 and words[-1].lower() in ("user", "group") else words)
        is_taken = not short or short.lower() in (each.name.lower() for each in self._root.parts.values())
        extension = self._root.parts[urn.lower()] = _Attribute(re.sub(r"\W", "_", urn if is_taken else short))
        return extension


def member(node: Any, name: str) -> Any:
    """Of an object, in any letter case. None if it is no object."""
    parts = node.items() if isinstance(node, dict) else ()
    return next((value for key, value in parts if key.lower() == name.lower()), None)


def objects(node: Any) -> list[dict[str, Any]]:
    return [item for item in node if isinstance(item, dict)] if isinstance(node, list) else []


def _attributes(definitions: Any) -> dict[str, _Attribute]:
    found = {}
    for each in objects(definitions):
        if isinstance(name := member(each, "name"), str):
            returned = str(member(each, "returned")).lower()
            found[name.lower()] = _Attribute(
                name,
                is_list=str(member(each, "multiValued")).lower() == "true",
                is_secret=returned == "never" or str(member(each, "mutability")).lower() == "writeonly",
                is_default=returned != "request",
                parts=_attributes(member(each, "subAttributes")),
            )
    return found


def _outline(owner: _Attribute, start: str, wanted: set[str] | None) -> Iterator[tuple[str, Any]]:
    for key, attribute in owner.parts.items():
        path = start + key
        is_whole = attribute.is_default if wanted is None else path in wanted
        parts = dict(_outline(attribute, path + (":" if ":" in key else "."), None if is_whole else wanted or set()))
        if not attribute.is_secret and (parts or (is_whole and ":" not in key)):
            yield attribute.name, [parts or None] if attribute.is_list else parts or None


def _named(node: Any, attribute: _Attribute) -> Any:
    if isinstance(node, list):
        return [_named(item, attribute) for item in node]
    if not isinstance(node, dict):
        return node
    named: dict[str, Any] = {}
    for key, value in node.items():
        part = attribute.parts.get(key.lower())
        if part and part.is_secret:
            continue
        if (name := part.name if part else key) in named:
            raise FormatError(f'A resource has "{name[:100]}" twice, in two spellings. Have the server corrected.')
        named[name] = _named(value, part) if part and part.parts else value
    return named
