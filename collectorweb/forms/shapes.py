"""The closed set of shapes that a form can edit, told from a declaration's Python types."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from collectorweb.declarations.base import Declaration, Path, plain
from collectorweb.declarations.fields import SEVERAL_LINES, Kind

MISSING: Any = object()
"""The value of a setting that the data leaves out."""

_CAPITALS = frozenset("ad api ca csv dn html http id json ldap ldif ntlm pgp sql ssl tls uri url utc xml".split())


@dataclass(frozen=True, kw_only=True)
class Shape:
    nullable: bool = False

    @property
    def holds_secret(self) -> bool:
        return False


@dataclass(frozen=True)
class Text(Shape):
    kind: Kind = Kind.TEXT
    several_lines: bool = False

    @property
    def holds_secret(self) -> bool:
        return self.kind is Kind.SECRET


@dataclass(frozen=True)
class Day(Text):
    """A date, which the data holds as text such as 2024-03-31."""


@dataclass(frozen=True)
class Number(Shape):
    whole: bool


@dataclass(frozen=True)
class Choice(Shape):
    values: tuple[object, ...]


@dataclass(frozen=True)
class Flag(Choice):
    values: tuple[object, ...] = (True, False)


@dataclass(frozen=True)
class Collection(Shape):
    item: Shape

    @property
    def holds_secret(self) -> bool:
        return self.item.holds_secret


@dataclass(frozen=True)
class Items(Collection):
    """A list of values or of sub-items."""


@dataclass(frozen=True)
class Pairs(Collection):
    name: Text


@dataclass(frozen=True)
class Member:
    """A place for a value: a field of a declaration or, with no key, an item of a list."""

    shape: Shape
    key: str = ""
    label: str = ""
    help: str = ""
    default: Any = MISSING
    examples: tuple[str, ...] = ()

    @property
    def required(self) -> bool:
        return bool(self.key) and self.default is MISSING


@dataclass(frozen=True)
class Variant:
    """One declaration, as a form sees it."""

    model: type[Declaration]
    members: dict[str, Member] = field(default_factory=dict)
    """The fields that are shown, by their key in the data."""
    constants: dict[str, object] = field(default_factory=dict)
    """The required fields that allow one value only, such as a discriminator."""
    tabs: dict[str, list[str]] = field(default_factory=dict)
    keys: list[str] = field(default_factory=list)
    """Of every field, in declared order."""

    @property
    def title(self) -> str:
        return self.model.model_config.get("title") or label_of(self.model.__name__)

    @property
    def holds_secret(self) -> bool:
        return any(member.shape.holds_secret for member in self.members.values())


@dataclass(frozen=True)
class SubItem(Shape):
    variants: dict[str, Variant]
    """By the discriminator's value."""
    discriminator: str = ""

    @property
    def holds_secret(self) -> bool:
        return any(variant.holds_secret for variant in self.variants.values())

    def tag_of(self, value: object) -> str | None:
        """Which variant the data is of, if any."""
        if not isinstance(value, dict):
            return None
        tag = value.get(self.discriminator) if self.discriminator else next(iter(self.variants))
        return tag if isinstance(tag, str) and tag in self.variants else None


def label_of(name: str) -> str:
    """`base_dn` and `BaseDn` become "Base DN"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").lower().split()
    label = " ".join(word.upper() if word in _CAPITALS else word for word in words)
    return label[:1].upper() + label[1:]


@cache
def variant_of(model: type[Declaration]) -> Variant:
    """Raises `TypeError` for a field that no form can edit."""
    model.model_rebuild()
    keys = {name: info.alias or name for name, info in model.model_fields.items()}
    variant = Variant(model, keys=list(keys.values()))
    layout = model.layout()
    for name in [name for names in layout.values() for name in names if name in keys] + list(keys):
        info = model.model_fields[name]
        if get_origin(info.annotation) is Literal and len(get_args(info.annotation)) == 1:
            if info.is_required():
                variant.constants[keys[name]] = plain(get_args(info.annotation)[0])
        elif name not in model.untabbed() and keys[name] not in variant.members:
            try:
                variant.members[keys[name]] = _member(keys[name], info)
            except TypeError as error:
                raise TypeError(f"{model.__name__}.{name}: {error}") from None
    for tab, names in layout.items():
        variant.tabs[tab] = [keys[name] for name in names if keys[name] in variant.members]
    return variant


def labelled(model: type[Declaration], data: object, path: Path) -> str:
    """A setting's place as the form shows it: `("actions", 1, "new_name")` is "Actions 2, New name"."""
    shape: Shape | None = SubItem({"item": variant_of(model)})
    words: list[str] = []
    for step in path:
        if isinstance(shape, Items) and isinstance(step, int):
            words[-1] += f" {step + 1}"
            shape, data = shape.item, data[step] if isinstance(data, list) and step < len(data) else None
            continue
        tag = shape.tag_of(data) if isinstance(shape, SubItem) else None
        member = shape.variants[tag].members.get(str(step)) if isinstance(shape, SubItem) and tag else None
        if step != "[key]":
            words.append(member.label if member else str(step))
        shape, data = member.shape if member else None, data.get(step) if isinstance(data, dict) else None
    return ", ".join(words)


def _member(key: str, info: FieldInfo) -> Member:
    return Member(
        _shape(info.annotation, [*info.metadata, info]),
        key,
        info.title or label_of(key),
        inspect.cleandoc(info.description or ""),
        MISSING if info.is_required() else plain(info.get_default(call_default_factory=True)),
        tuple(example for example in info.examples or () if isinstance(example, str)),
    )


def _alternatives(annotation: Any, notes: list[object]) -> Iterator[Any]:
    """The types in a union. What they are annotated with is added to `notes`."""
    if get_origin(annotation) is Annotated:
        notes.extend(annotation.__metadata__)
        yield from _alternatives(annotation.__origin__, notes)
    elif get_origin(annotation) in (Union, UnionType):
        for part in get_args(annotation):
            yield from _alternatives(part, notes)
    else:
        yield annotation


def _is(annotation: object, base: type) -> bool:
    origin = get_origin(annotation) or annotation
    return isinstance(origin, type) and issubclass(origin, base)


def _shape(annotation: object, notes: list[object]) -> Shape:
    every = list(_alternatives(annotation, notes))
    nullable = NoneType in every
    types = [part for part in every if part is not NoneType]
    if all(_is(part, Declaration) for part in types):
        return _sub_item(types, notes, nullable)
    if all(get_origin(part) is Literal or _is(part, Enum) for part in types):
        return Choice(tuple(plain(value) for part in types for value in get_args(part) or part), nullable=nullable)
    if str in types:
        kind = next((note for note in reversed(notes) if isinstance(note, Kind)), Kind.TEXT)
        return Text(kind, SEVERAL_LINES in notes, nullable=nullable)
    if types == [date]:
        return Day(nullable=nullable)
    if types == [bool]:
        return Flag(nullable=nullable)
    if all(part in (int, float) for part in types):
        return Number(float not in types, nullable=nullable)
    if len(types) == 1 and (arguments := get_args(types[0])):
        first, last = (_shape(arguments[at], [note for note in notes if isinstance(note, Kind)]) for at in (0, -1))
        if _is(types[0], Sequence) and not isinstance(first, Collection):
            return Items(first, nullable=nullable)
        if _is(types[0], Mapping) and not isinstance(last, Collection | SubItem):
            name = first if isinstance(first, Text) and not first.holds_secret else Text()
            return Pairs(last, name, nullable=nullable)
    raise TypeError(f"no form can edit {annotation}.")


def _sub_item(models: list[type[Declaration]], notes: list[object], nullable: bool) -> SubItem:
    if len(models) == 1:
        return SubItem({"item": variant_of(models[0])}, nullable=nullable)
    names = [note.discriminator for note in notes if isinstance(note, FieldInfo) and note.discriminator]
    if not names or not isinstance(names[0], str):
        raise TypeError("a union of sub-items needs a discriminator.")
    fields = [model.model_fields[names[0]] for model in models]
    variants = {
        str(plain(tag)): variant_of(model)
        for model, info in zip(models, fields, strict=True)
        for tag in get_args(info.annotation)
    }
    return SubItem(variants, fields[0].alias or names[0], nullable=nullable)
