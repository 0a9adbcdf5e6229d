"""The types of one kind of declaration, by name: those that the apps register, and those of plug-ins."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypeVar

from collectorweb.declarations.base import Declaration

logger = logging.getLogger(__name__)

Declared = TypeVar("Declared", bound=Declaration)


class Catalogue(Mapping[str, type[Declared]], Generic[Declared]):
    """A type is imported when it is first used. Plug-ins are only looked for once a name is not the product's own."""

    def __init__(self, entry_point_group: str, longest_name: int, check: Callable[[str, object], None]) -> None:
        """`check` raises `TypeError` unless what a plug-in offers under a name is a type of this kind."""
        self._group = entry_point_group
        self._longest_name = longest_name
        self._check = check
        self._paths: dict[str, str] = {}
        self._faults: dict[str, str] = {}

    def register(self, name: str, dotted_path: str) -> None:
        module, _, attribute = dotted_path.rpartition(".")
        self._paths[name] = f"{module}:{attribute}"

    def why_missing(self, name: str) -> str:
        """For a name that is not here: what an admin can do about it."""
        if name not in self._plug_ins and name in self._faults:
            return f"Its plug-in {self._faults[name]} Ask an admin to mend it."
        return "If it comes from a plug-in, ask an admin to install that for the server and every worker."

    def __getitem__(self, name: str) -> type[Declared]:
        return resolve_name(self._paths[name]) if name in self._paths else self._plug_ins[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths or name in self._plug_ins

    def __iter__(self) -> Iterator[str]:
        return iter([*self._paths, *self._plug_ins])

    def __len__(self) -> int:
        return len(self._paths) + len(self._plug_ins)

    @cached_property
    def _plug_ins(self) -> dict[str, type[Declared]]:
        """A faulty plug-in is left out, and stops only the lines that use it."""
        from importlib.metadata import entry_points  # It takes long to import.

        found: dict[str, type[Declared]] = {}
        for entry in sorted(entry_points(group=self._group), key=lambda entry: (entry.name, entry.value)):
            try:
                if entry.name in self._paths or entry.name in found:
                    raise TypeError("Another type has this name")
                if len(entry.name) > self._longest_name or not re.fullmatch(r"[a-z][a-z0-9_]*", entry.name):
                    raise TypeError(f"A name has up to {self._longest_name} small letters, digits or _")
                self._check(entry.name, offered := entry.load())
                found[entry.name] = offered
            except Exception as error:
                self._faults[entry.name] = f"{entry.value} cannot be loaded: {str(error).rstrip('.')}."
                logger.warning('For "%s", the plug-in %s', entry.name, self._faults[entry.name])
        return found
