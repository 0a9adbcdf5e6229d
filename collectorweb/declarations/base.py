"""The base of every declaration."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any, ClassVar, get_args

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.fields import FieldInfo

from collectorweb.declarations import documented
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.paths import Path as Path
from collectorweb.declarations.paths import describe as describe


@dataclass(frozen=True)
class Setting:
    """One filled text setting, at any depth of a declaration."""

    path: Path
    kind: Kind
    text: str


class Declaration(BaseModel):
    """Settings with a docstring each. `tabs` lays them out and is never stored."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=documented, defer_build=True)

    tabs: ClassVar[dict[str, list[str]]] = {}
    """The tabs that this class adds to those of its bases, or adds fields to."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        laid_out = [name for names in cls.layout().values() for name in names]
        expected = [name for name in cls.model_fields if name not in cls.untabbed()]
        if laid_out and sorted(laid_out) != sorted(expected):
            raise TypeError(f"The tabs of {cls.__name__} hold {sorted(laid_out)}, not {sorted(expected)}.")

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        """The fields that no form shows."""
        return ()

    @classmethod
    def layout(cls) -> dict[str, list[str]]:
        """Every tab with its fields: the tabs that all types share, then the most particular ones first."""
        own = [tabs for base in reversed(cls.__mro__) if (tabs := vars(base).get("tabs"))]
        order = [tab for tabs in [*own[:1], *reversed(own)] for tab in tabs]
        return {tab: [name for tabs in own for name in tabs.get(tab, [])] for tab in order}

    @classmethod
    def title(cls) -> str:
        return cls.model_config.get("title") or cls.__name__

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, data: Any) -> Any:
        """A YAML key with no value, like a blank form box, arrives as "" and means the default."""
        if not isinstance(data, dict):
            return data
        optional = _blank_when_unset(cls)
        return {key: value for key, value in data.items() if key not in optional or value not in ("", "~", "null")}

    def to_data(self) -> dict[str, Any]:
        """The settings that differ from their defaults, as plain values in declared order."""
        return {
            field.alias or name: plain(value)
            for name, field in type(self).model_fields.items()
            if (value := getattr(self, name)) != field.get_default(call_default_factory=True)
        }

    def settings(self) -> Iterator[Setting]:
        """Every text setting that is filled in, those of sub-items too."""
        for name, field in type(self).model_fields.items():
            yield from _settings((field.alias or name,), kind_of(field), getattr(self, name))


@cache
def _blank_when_unset(declaration: type[Declaration]) -> set[str]:
    return {
        field.alias or name
        for name, field in declaration.model_fields.items()
        if not field.is_required() and field.annotation is not str
    }


@cache
def kind_of(field: FieldInfo) -> Kind:
    """The kind of a field's text, or of the items or values that it holds."""
    pending = [*field.metadata, field.annotation]
    while pending:
        part = pending.pop(0)
        if isinstance(part, Kind):
            return part
        pending.extend(reversed(get_args(part)))
    return Kind.TEXT


def _settings(path: Path, kind: Kind, value: object) -> Iterator[Setting]:
    if isinstance(value, Declaration):
        for inner in value.settings():
            yield Setting(path + inner.path, inner.kind, inner.text)
    elif isinstance(value, list | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _settings((*path, key), kind, item)
    elif isinstance(value, str) and value:
        yield Setting(path, kind, value)


def plain(value: object) -> object:
    """A setting's value as `to_data` gives it."""
    if isinstance(value, Declaration):
        return value.to_data()
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, Enum):
        return value.value
    return int(value) if isinstance(value, float) and value.is_integer() else value
