"""Words for people: pydantic's errors, lists of names and "did you mean"."""

import difflib
from collections.abc import Iterable, Iterator
from typing import get_args

from pydantic import BaseModel, ValidationError

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import IDENTIFIER_PATTERN

_SENTENCES = {
    "missing": "This setting is required.",
    "string_too_short": "This setting cannot be empty.",
    "too_short": "This list needs at least one item.",
    "too_long": "This list is over the limit of {max_length} items.",
    "string_too_long": "This text is over the limit of {max_length:,} characters.",
    "string_type": "This must be text. Put it in quotes if it starts with {{ or [.",
    "list_type": "This must be a list, such as [a, b].",
    "dict_type": "This must be a set of names and values, such as {{a: b}}.",
    "model_type": "This must be a set of settings, such as {{name: value}}.",
    "model_attributes_type": "This must be a set of settings, such as {{name: value}}.",
    "bool_parsing": "This must be true or false.",
    "bool_type": "This must be true or false.",
    "int_parsing": "This must be a whole number.",
    "int_type": "This must be a whole number.",
    "float_parsing": "This must be a number.",
    "float_type": "This must be a number.",
    "greater_than_equal": "This must be at least {ge}.",
    "less_than_equal": "This must be at most {le}.",
    "union_tag_not_found": "The setting {discriminator} is required.",
    "value_error": "{error}",
}


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence with a leading space that offers the closest known name, or nothing."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[close[0]]}"?' if close else ""


def listed(names: Iterable[str], most: int = 30) -> str:
    every = list(names)
    rest = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + rest or "none"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def explain(error: ValidationError, model: type[BaseModel]) -> Iterator[tuple[Path, str]]:
    """Each fault that validating a `model` found: its place, and a sentence."""
    for fault in error.errors(include_url=False):
        path, owner = _locate(fault["loc"], model)
        context = fault.get("ctx", {})
        if fault["type"] == "extra_forbidden":
            known = [field.alias or name for name, field in owner.model_fields.items()]
            hint = did_you_mean(str(path[-1]), known) or f" The settings here are {listed(known)}."
            yield path, f"There is no such setting.{hint}"
        elif fault["type"] in ("literal_error", "enum"):
            yield path, _not_a_choice(str(fault["input"]), context["expected"].replace(" or ", ", "))
        elif fault["type"] == "union_tag_invalid":
            yield (*path, context["discriminator"].strip("'")), _not_a_choice(context["tag"], context["expected_tags"])
        elif context.get("pattern") == IDENTIFIER_PATTERN:
            yield path, 'An id has 1 to 64 letters, digits, "_", "-" or ".", and does not start with "-" or ".".'
        else:
            yield (
                path,
                _SENTENCES[fault["type"]].format(**context) if fault["type"] in _SENTENCES else fault["msg"] + ".",
            )


def _not_a_choice(given: str, expected: str) -> str:
    choices = expected.replace("'", "").split(", ")
    return f'"{given}" is not one of {listed(choices)}.{did_you_mean(given, choices)}'


def _locate(location: Path, model: type[BaseModel]) -> tuple[Path, type[BaseModel]]:
    """Drops the variant names that pydantic puts in a location, and finds the model that owns its last part."""
    path: list[str | int] = []
    candidates = [model]
    for index, part in enumerate(location):
        if len(candidates) > 1 and isinstance(part, str):
            candidates = [variant for variant in candidates if part in _tags(variant)][:1] or candidates[:1]
            continue
        path.append(part)
        if isinstance(part, str) and index < len(location) - 1 and part in candidates[0].model_fields:
            candidates = list(_models(candidates[0].model_fields[part].annotation)) or candidates
    return tuple(path), candidates[0]


def _tags(model: type[BaseModel]) -> set[str]:
    choices = (choice for field in model.model_fields.values() for choice in get_args(field.annotation))
    return {choice for choice in choices if isinstance(choice, str)}


def _models(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models(part)
