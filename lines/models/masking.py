"""How the models hand out a run's tables and texts: with what is sensitive left out, for those without the right."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from django.db import models
from django.db.models.query_utils import DeferredAttribute
from django.utils.module_loading import import_string

from collectorweb import sight

Stored = TypeVar("Stored")


def for_reader(masker: str, owner: models.Model, stored: Stored) -> Stored:
    """`masker` is the dotted path of a function, which is imported only once something is hidden."""
    if not sight.current().hidden_attributes:
        return stored
    mask: Callable[[models.Model, Stored], Stored] = import_string(masker)
    return mask(owner, stored)


class _Shown:
    """A masked value, which remembers the stored one. So copying it from one instance to another loses nothing."""

    stored: Any


_SHOWN_TYPES = {kind: type(f"Shown{kind.__name__.title()}", (kind, _Shown), {}) for kind in (str, list, dict)}


def _as_stored(value: Any) -> Any:
    return value.stored if isinstance(value, _Shown) else value


class _MaskingAttribute(DeferredAttribute):
    def __get__(self, instance: Any, cls: Any = None) -> Any:
        stored = super().__get__(instance, cls)
        if instance is None or not stored:
            return stored
        masked = for_reader(cast(_Masked, self.field).masker, instance, stored)
        if masked is stored:
            return stored
        shown = _SHOWN_TYPES[type(masked)](masked)
        shown.stored = stored
        return shown

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = _as_stored(value)


class _Masked(models.Field):
    """A field that is read through `for_reader`, and saved as it is. To a migration it is a plain one."""

    descriptor_class = _MaskingAttribute

    def __init__(self, masker: str = "", **options: Any) -> None:
        super().__init__(**options)
        self.masker = masker

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(_as_stored(value))

    def deconstruct(self) -> Any:
        name, _, arguments, options = super().deconstruct()
        return name, f"django.db.models.{self.get_internal_type()}", arguments, options

    def clone(self) -> Any:
        _, path, arguments, options = self.deconstruct()
        return import_string(path)(*arguments, **options)


class MaskedText(_Masked, models.TextField):
    pass


class MaskedJSON(_Masked, models.JSONField):
    pass
