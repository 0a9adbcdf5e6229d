"""What the ledger holds: eight concepts, each with its key and its other fields."""

from dataclasses import dataclass
from enum import StrEnum

SILO = "silo"
"""The attribute that stands before a concept's fields in a load."""

ALIASES = "also known as"
"""The attribute under which a load keeps the other keys by which references find a record."""

NODES_OF_A_CONCEPT = 200_000_000
"""In SQL every record of a day has a number, its node. Each concept has a range of its own."""


class Concept(StrEnum):
    IDENTITY = "identity"
    ORGANISATION = "organisation"
    ACCOUNT = "account"
    GROUP = "group"
    MEMBERSHIP = "membership"
    APPLICATION = "application"
    PERMISSION = "permission"
    RIGHT = "right"

    @property
    def plural(self) -> str:
        return "identities" if self is Concept.IDENTITY else f"{self}s"

    @property
    def path(self) -> str:
        """Names the base that is a line's load of this concept."""
        return f"ledger/{self}"

    @property
    def fields(self) -> dict[str, "Field"]:
        return {field.name: field for field in _FIELDS[self]}

    @property
    def key(self) -> tuple[str, ...]:
        return tuple(field.name for field in _FIELDS[self] if field.key)

    @property
    def is_link(self) -> bool:
        """Its records tie two others together, and nothing refers to them."""
        return len(self.key) > 1

    @property
    def references(self) -> list["Field"]:
        return [field for field in _FIELDS[self] if field.refers_to]

    @property
    def meant(self) -> list["Concept"]:
        """The concepts that its references may mean."""
        return list(dict.fromkeys(other for field in self.references for other in field.refers_to))

    @property
    def first_node(self) -> int:
        return list(Concept).index(self) * NODES_OF_A_CONCEPT

    @classmethod
    def of_node(cls, node: int) -> "Concept":
        return list(cls)[node // NODES_OF_A_CONCEPT]


@dataclass(frozen=True)
class Field:
    name: str
    type: str = "String"
    key: bool = False
    refers_to: tuple[Concept, ...] = ()
    """It holds the key of one of these."""
    names: bool = False
    """It is part of the name by which pages call the record."""

    @property
    def silo_attribute(self) -> str:
        """For a reference: the attribute under which a load keeps the silo that its target named."""
        return f"silo of {self.name}"


_ID = Field("id", key=True)
_NAME = Field("name", names=True)
HOLDERS = (Concept.ACCOUNT, Concept.GROUP)
HELD = (Concept.GROUP, Concept.PERMISSION)
LINKS = (Concept.MEMBERSHIP, Concept.RIGHT)

_FIELDS = {
    Concept.IDENTITY: (
        _ID,
        Field("given_name", names=True),
        Field("surname", names=True),
        Field("mail"),
        Field("start", "Date"),
        Field("end", "Date"),
        Field("active", "Boolean"),
        Field("manager", refers_to=(Concept.IDENTITY,)),
        Field("organisation", refers_to=(Concept.ORGANISATION,)),
    ),
    Concept.ORGANISATION: (_ID, _NAME, Field("parent", refers_to=(Concept.ORGANISATION,))),
    Concept.ACCOUNT: (
        _ID,
        Field("login", names=True),
        Field("disabled", "Boolean"),
        Field("last_login", "Date"),
        Field("identity", refers_to=(Concept.IDENTITY,)),
    ),
    Concept.GROUP: (_ID, _NAME),
    Concept.MEMBERSHIP: (
        Field("group", key=True, refers_to=(Concept.GROUP,)),
        Field("member", key=True, refers_to=HOLDERS),
    ),
    Concept.APPLICATION: (_ID, _NAME),
    Concept.PERMISSION: (_ID, _NAME, Field("application", refers_to=(Concept.APPLICATION,))),
    Concept.RIGHT: (
        Field("permission", key=True, refers_to=(Concept.PERMISSION,)),
        Field("holder", key=True, refers_to=HOLDERS),
    ),
}

LOAD_PATHS = {concept.path: concept for concept in Concept}
"""A base with one of these paths is a load. No data filter may have one."""
