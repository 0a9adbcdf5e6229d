"""An attribute as the server's schemas define it: its values in a resource, and when two of them are the same."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from math import isfinite
from typing import Any

from collectorweb.declarations.wording import did_you_mean, listed
from connections.formats.placeholders import JSON_NUMBER
from connections.formats.scim import ENTERPRISE, member, objects
from connections.formats.scim_paths import AttributePath, Kind

Resource = dict[str, Any]

_EXTERNAL_ID = {"name": "externalId", "caseExact": True}
_TYPE_WORDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "decimal": "a number",
    "datetime": "a date and time with its zone, such as 2026-01-31T09:00:00Z",
}
_USUAL_LISTS = "emails phonenumbers ims photos addresses entitlements roles x509certificates".split()


class EntryError(Exception):
    """What is wrong with one resource or value. It stops no other operation."""


@dataclass(frozen=True)
class Attribute:
    path: AttributePath
    """Spelled as the schemas do. In a complex attribute, it always has a part."""
    type: str = "string"
    in_list: bool = False
    """The attribute at the top of its path has several values or items."""
    ignores_case: bool = False
    is_immutable: bool = False
    is_given_unasked: bool = field(default=True, compare=False)

    def __str__(self) -> str:
        is_implied = self.path.part == "value" and not self.path.chooser
        return str(replace(self.path, part="") if is_implied else self.path)

    @property
    def takes_several(self) -> bool:
        return self.in_list and not self.path.chooser

    def holders(self, resource: Resource) -> list[Any]:
        """What holds its values: the items of its list that its path chooses, its complex value, or the values."""
        path = self.path
        found = member(member(resource, path.schema) if path.schema else resource, path.name)
        every = found if isinstance(found, list) else [] if found is None else [found]
        if path.chooser:
            return [item for item in every if _text(member(item, path.chooser)).lower() == _text(path.chosen).lower()]
        return every

    def value_of(self, holder: Any) -> str:
        # Some servers give a manager as a bare id.
        is_bare = not self.path.part or (self.path.part == "value" and not isinstance(holder, dict))
        return _text(holder if is_bare else member(holder, self.path.part))

    def values_in(self, resource: Resource) -> list[str]:
        return list(filter(None, map(self.value_of, self.holders(resource))))

    def checked(self, texts: Sequence[str]) -> list[str]:
        """A line's values, each once. Raises `EntryError` if they do not fit."""
        distinct = list({self._compared(text): text for text in texts}.values())
        if len(distinct) > 1 and not self.takes_several:
            raise EntryError(f'"{self}" takes one value, and got {len(distinct):,}.')
        return [_text(self.typed(text)) for text in distinct]

    def typed(self, text: str) -> Any:
        """A value as JSON has it. Raises `EntryError` if it does not fit."""
        if self.type not in _TYPE_WORDS:
            return text
        word = text.strip()
        if self.type == "boolean" and word.lower() in ("true", "false"):
            return word.lower() == "true"
        if self.type in ("integer", "decimal") and JSON_NUMBER.fullmatch(word) and isfinite(float(word)):
            if (number := Decimal(word)) == int(number):
                return int(number)
            if self.type == "decimal":
                return float(number)
        if self.type == "datetime" and (moment := _moment(word)):
            return moment.isoformat().replace("+00:00", "Z")
        raise EntryError(f'"{self}" must be {_TYPE_WORDS[self.type]}, and is "{text[:100]}".')

    def same(self, these: Sequence[str], those: Sequence[str]) -> bool:
        return set(map(self._compared, these)) == set(map(self._compared, those))

    def without(self, these: Iterable[str], those: Iterable[str]) -> list[str]:
        unwanted = set(map(self._compared, those))
        return [text for text in these if self._compared(text) not in unwanted]

    def _compared(self, text: str) -> object:
        try:
            return self.typed(text.casefold() if self.ignores_case else text)
        except EntryError:
            return text


class Schemas:
    """Those of one resource type: `core`, and the `extensions` by their URNs. One that is not published is None."""

    def __init__(self, kind: Kind, core: Any, extensions: Mapping[str, Any]) -> None:
        self._kind = kind
        self._schemas = {"": core, **({} if core else {ENTERPRISE: None}), **extensions}
        self._known: dict[str, Attribute] = {}

    def attribute(self, text: str) -> Attribute:
        """Raises `EntryError` for one that the server lacks, or that cannot be written and read back."""
        if text not in self._known:
            try:
                self._known[text] = self._attribute(AttributePath.parse(text))
            except ValueError as error:
                raise EntryError(str(error)) from None
        return self._known[text]

    def _attribute(self, path: AttributePath) -> Attribute:
        urn = next((urn for urn in self._schemas if urn.lower() == path.schema.lower()), None)
        if urn is None and self._schemas[""]:
            raise EntryError(f"The server's {self._kind.lower()}s have no extension {path.schema}.")
        schema = None if urn is None else self._schemas[urn]
        definitions = objects(member(schema, "attributes")) if schema else [_usual_definition(path)]
        top = self._definition(path.name, definitions if path.schema else [_EXTERNAL_ID, *definitions], path)
        path = replace(path, schema=urn or path.schema, name=member(top, "name"))
        in_list, parts = _says(top, "multiValued") == "true", objects(member(top, "subAttributes"))
        if path.chooser and not (in_list and parts):
            raise EntryError(f'"{path.name}" is no list of items, so nothing can be chosen in brackets.')
        if path.chooser:
            path = replace(path, chooser=member(self._definition(path.chooser, parts, path), "name"))
        leaf = top
        if parts or path.part:
            leaf = self._part(path, parts)
            path = replace(path, part=member(leaf, "name"))
        if in_list and parts and not path.chooser and path.part != "value":
            raise EntryError(f'Say which item is meant, as in {path.name}[type eq "work"].{path.part}.')
        mutabilities = {_says(top, "mutability"), _says(leaf, "mutability")}
        returned = {_says(top, "returned"), _says(leaf, "returned")}
        if "readonly" in mutabilities:
            raise EntryError(f'The server lets nobody write "{path}".')
        if "writeonly" in mutabilities or "never" in returned:
            raise EntryError(f'The server keeps "{path}" secret like a password, so plans do not set it.')
        kind = _says(leaf, "type") or "string"
        # A name is corrected from "ek" to "Ek". But servers fold the case of what identifies, and would never agree.
        identifies = path.is_core("userName") or path.part == "value" or (in_list and not parts)
        ignores_case = kind == "string" and identifies and _says(leaf, "caseExact") != "true"
        is_immutable = _says(top if in_list else leaf, "mutability") == "immutable"
        return Attribute(path, kind, in_list, ignores_case, is_immutable, "request" not in returned)

    def _part(self, path: AttributePath, parts: list[Resource]) -> Resource:
        names = [str(member(each, "name")) for each in parts]
        if not path.part and "value" not in names:
            raise EntryError(f'"{path}" has parts. Name one of them after a point: {listed(names)}.')
        return self._definition(path.part or "value", parts, path)

    def _definition(self, name: str, definitions: list[Resource], path: AttributePath) -> Resource:
        if found := next((each for each in definitions if _says(each, "name") == name.lower()), None):
            return found
        hint = did_you_mean(str(path), self._every_path())
        raise EntryError(f'The server\'s {self._kind.lower()}s have no attribute "{path}".{hint}')

    def _every_path(self) -> Iterable[str]:
        for urn, schema in self._schemas.items():
            for top in objects(member(schema, "attributes")):
                for part in [None, *objects(member(top, "subAttributes"))]:
                    yield str(AttributePath(urn, str(member(top, "name")), str(member(part, "name") or "")))


def _usual_definition(path: AttributePath) -> Resource:
    """What RFC 7643 says of an attribute, for a server that publishes no schema. Any other is taken to be text."""
    in_list = bool(path.chooser) or path.is_core(*_USUAL_LISTS)
    is_complex = in_list or path.part or (path.schema == ENTERPRISE and path.name.lower() == "manager")
    names = filter(None, ["value", path.part, path.chooser]) if is_complex else ()
    parts = [{"name": name, "type": "boolean" if name.lower() == "primary" else "string"} for name in names]
    kind = "boolean" if path.is_core("active") else "string"
    return {"name": path.name, "type": kind, "multiValued": in_list, "subAttributes": parts}


def _says(definition: Resource, characteristic: str) -> str:
    return _text(member(definition, characteristic)).lower()


def _text(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _moment(text: str) -> datetime | None:
    """A day alone is its start in UTC."""
    try:
        moment = datetime.fromisoformat(f"{text}T00:00Z" if len(text) == len("2026-01-31") else text)
        return moment.astimezone(UTC) if moment.tzinfo else None
    except (ValueError, OverflowError):
        return None
