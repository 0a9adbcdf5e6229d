"""How a line names a SCIM resource and its attributes, which needs no server to read."""

import json
import re
from dataclasses import dataclass
from typing import Literal, Self, cast

from connections.formats.scim import CORE, ENTERPRISE

Kind = Literal["User", "Group"]
NAME_ATTRIBUTES: dict[Kind, str] = {"User": "userName", "Group": "displayName"}
BY_PREFIX = "name starting"
"""In a key, it stands for all the groups whose names start with the value."""

_NAME = r"[A-Za-z][\w-]*"
_PATH = re.compile(
    rf"(?:(?P<schema>enterprise|urn:[^\s\[\]\"]+):)?(?P<name>{_NAME})"
    rf'(?:\[\s*(?P<chooser>{_NAME})\s+eq\s+(?P<chosen>"[^"\\\x00-\x1f]+"|true)\s*\])?(?:\.(?P<part>{_NAME}))?',
    re.IGNORECASE | re.ASCII,
)
_NEVER_SET = {
    "password": "Plans show their values, so they set no password.",
    "members": "A group's members are never rewritten. Use the operations add_member and remove_member.",
    "groups": "Use the operations add_member and remove_member to change a user's groups.",
    **dict.fromkeys(("id", "meta", "schemas"), "The server keeps this attribute itself."),
}


@dataclass(frozen=True)
class Key:
    """What finds a resource. As text it is `User userName=ada`."""

    kind: Kind
    by: str
    value: str

    def __str__(self) -> str:
        return f"{self.kind} {self.by}={self.value}"

    @classmethod
    def parse(cls, text: str) -> Self:
        kind, _, rest = text.partition(" ")
        by, _, value = rest.partition("=")
        return cls(cast(Kind, kind), by, value)

    def not_there(self) -> str:
        return f'There is no {self.kind.lower()} whose {self.by} is "{self.value[:200]}".'


@dataclass(frozen=True)
class AttributePath:
    """A path as RFC 7644 has it, such as `emails[type eq "work"].value`. `enterprise:` stands for that extension."""

    schema: str
    """An extension's URN. Empty for the core schema."""
    name: str
    part: str = ""
    chooser: str = ""
    """The part by which one item of a list is chosen."""
    chosen: str | bool = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError`, also for an attribute that no plan may set."""
        if not (found := _PATH.fullmatch(text.strip())):
            raise ValueError(
                f'"{text[:100]}" is no SCIM attribute. Write it as title, name.familyName, enterprise:department or '
                'emails[type eq "work"].value.'
            )
        schema, name, part = found["schema"] or "", found["name"], found["part"] or ""
        if schema.lower() in ("enterprise", ENTERPRISE.lower()):
            schema = ENTERPRISE
        elif schema.lower().startswith(CORE):
            schema = ""
        if "password" in (name.lower(), part.lower()):
            raise ValueError(f'"{text}" cannot be set. {_NEVER_SET["password"]}')
        if not schema and name.lower() in _NEVER_SET:
            raise ValueError(f'"{text}" cannot be set. {_NEVER_SET[name.lower()]}')
        chosen = found["chosen"] or '""'
        return cls(schema, name, part, found["chooser"] or "", chosen[1:-1] if chosen.startswith('"') else True)

    def __str__(self) -> str:
        return self.on_the_wire().replace(ENTERPRISE, "enterprise", 1)

    def on_the_wire(self) -> str:
        choice = f"[{comparison(self.chooser, self.chosen)}]" if self.chooser else ""
        return f"{self.schema}{':' * bool(self.schema)}{self.name}{choice}{'.' * bool(self.part)}{self.part}"

    def is_core(self, *names: str) -> bool:
        return not self.schema and self.name.lower() in (name.lower() for name in names)

    def covers(self, other: Self) -> bool:
        """`name` covers `name.familyName`, and `emails` every item of that list."""
        pairs = [(self.schema, other.schema), (self.name, other.name)]
        pairs += [(self.chooser, other.chooser), (str(self.chosen), str(other.chosen))] if self.chooser else []
        pairs += [(self.part, other.part or "value")] if self.part else []
        return all(mine.lower() == theirs.lower() for mine, theirs in pairs)


def comparison(attribute: str, value: object) -> str:
    """For a filter, whose values are written as in JSON."""
    return f"{attribute} eq {json.dumps(value, ensure_ascii=False)}"
