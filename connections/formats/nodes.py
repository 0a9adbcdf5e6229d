"""A record of JSON or XML as it is parsed, before it is flattened."""

from typing import TypeAlias

NEXT_LINK = "@odata.nextLink"
"""Ends the name that says where one of a record's own lists goes on."""

Node: TypeAlias = "str | bool | float | list[Node] | Parts | None"
Parts: TypeAlias = "dict[str | None, Node]"
"""An object or an element. The key `None` holds an element's own text."""
Path: TypeAlias = tuple[str, ...]
"""The names from the record down."""


class Number(str):
    """The text of a real number."""

    __slots__ = ()
