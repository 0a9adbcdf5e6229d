"""What a server's schema says of its attributes: their other names, and when two values count as the same."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from connections.formats.directory import attribute_type, is_binary
from connections.formats.dn import normal_dn

_NAMES = re.compile(r"NAME\s+(\([^)]*\)|'[^']*')")
_DESCRIPTION = re.compile(r"DESC\s+'[^']*'")
_PROPERTY = re.compile(r"\b(SUP|EQUALITY|SYNTAX)\s+'?([\w.-]+)")
_DN_SYNTAX = "1.3.6.1.4.1.1466.115.121.1.12"
_OCTETS_SYNTAX = "1.3.6.1.4.1.1466.115.121.1.40"


def comparable_dn(text: str) -> str:
    """`normal_dn`, which lets pass what a server holds even if that is no DN."""
    try:
        return normal_dn(text)
    except ValueError:
        return text


@dataclass(frozen=True)
class _Type:
    name: str
    properties: dict[str, str]


class Schema:
    """If the login cannot read it, every attribute counts as known, and as text in which letter case does not count."""

    def __init__(self, definitions: Iterable[str]) -> None:
        self._types: dict[str, _Type] = {}
        self._keys: dict[str, Callable[[str], str]] = {}
        for definition in definitions:
            if found := _NAMES.search(definition):
                names = re.findall(r"'([^']+)'", found[1].lower())
                properties = dict(_PROPERTY.findall(_DESCRIPTION.sub("", definition)))
                self._types |= {name: _Type(names[0], properties) for name in names}

    def knows(self, name: str) -> bool:
        return not self._types or attribute_type(name).lower() in self._types

    def own_name(self, name: str) -> str:
        """The name, in lower case, under which the server gives the values: `sn` for `surname`."""
        kind, separator, options = name.lower().partition(";")
        return (self._types[kind].name if kind in self._types else kind) + separator + options

    def holds_dns(self, name: str) -> bool:
        return self._property(name, "SYNTAX") == _DN_SYNTAX

    def key(self, name: str, value: str) -> str:
        """The same for two values of which the server would store only one."""
        if name not in self._keys:
            self._keys[name] = self._key_function(name)
        return self._keys[name](value)

    def distinct(self, name: str, values: Iterable[str]) -> list[str]:
        first: dict[str, str] = {}
        for value in values:
            first.setdefault(self.key(name, value), value)
        return list(first.values())

    def without(self, name: str, values: Iterable[str], others: Iterable[str]) -> list[str]:
        if not (unwanted := {self.key(name, value) for value in others}):
            return list(values)
        return [value for value in values if self.key(name, value) not in unwanted]

    def same(self, name: str, values: Sequence[str], others: Sequence[str]) -> bool:
        """In any order. Letter case counts, so that it can be corrected, but not in a DN, which servers respell."""
        if set(values) == set(others):
            return True
        return self.holds_dns(name) and set(map(comparable_dn, values)) == set(map(comparable_dn, others))

    def _key_function(self, name: str) -> Callable[[str], str]:
        rule = self._property(name, "EQUALITY").lower()
        if self.holds_dns(name):
            return comparable_dn
        if is_binary(name.lower()) or self._property(name, "SYNTAX") == _OCTETS_SYNTAX:
            return str
        if rule.startswith("telephone"):
            return lambda value: re.sub(r"[ -]", "", value).casefold()
        if rule.startswith("caseexact"):
            return lambda value: " ".join(value.split())
        return lambda value: " ".join(value.split()).casefold()

    def _property(self, name: str, wanted: str) -> str:
        kind = self._types.get(attribute_type(name).lower())
        for _ in range(10):
            if kind is None or wanted in kind.properties:
                break
            kind = self._types.get(kind.properties.get("SUP", "").lower())
        return kind.properties.get(wanted, "") if kind else ""
