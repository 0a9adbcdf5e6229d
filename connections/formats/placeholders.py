"""Filling the placeholders of a request, so that a value stays one value in its path, query or JSON body."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from connections.formats.records import FormatError

Values = Mapping[str, Sequence[str]]

TYPES = ("number", "boolean", "list")
JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.-]*)(?::(\w+))?\}")
_LONGEST_IN_PATH = 2000


@dataclass(frozen=True)
class _Number:
    """It keeps its digits, which a float would not."""

    digits: str


def names_in(text: str) -> list[str]:
    return [found[1] for found in _PLACEHOLDER.finditer(text)]


def check_text(text: str, *, may_be_typed: bool = False) -> None:
    """Raises `ValueError` for a placeholder that cannot work."""
    for found in _PLACEHOLDER.finditer(text):
        name, kind = found.groups()
        if f"{{{found[0]}}}" in text:
            raise ValueError(f"A placeholder has single braces: write {found[0]}.")
        if kind and kind not in TYPES:
            raise ValueError(f"In {found[0]}, the type must be one of {', '.join(TYPES)}. For text, write {{{name}}}.")
        if kind and not (may_be_typed and found[0] == text):
            raise ValueError(f"{found[0]} must be a whole value of a JSON body. Here, write {{{name}}}.")


def parse_body(template: str) -> Any:
    try:
        return json.loads(template, parse_int=_Number, parse_float=_Number, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"This is no JSON: {error.msg} at line {error.lineno}, column {error.colno}. "
            'A placeholder stands inside quotes, as in {"title": "{name}", "days": "{days:number}"}.'
        ) from None
    except RecursionError:
        raise ValueError("This is nested too deeply.") from None


def texts_in(node: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a body, after the name of the member that holds it."""
    if isinstance(node, str):
        yield name, node
    elif isinstance(node, list):
        for item in node:
            yield from texts_in(item, name)
    elif isinstance(node, dict):
        for key, item in node.items():
            if names_in(key):
                raise ValueError(f'The name "{key}" has a placeholder, and only values may.')
            yield from texts_in(item, key)


def filled_text(text: str, values: Values) -> str:
    return _PLACEHOLDER.sub(lambda found: ", ".join(values[found[1]]), text)


def filled_path(path: str, values: Values) -> str:
    """Raises `FormatError` for a value with which the path could lead elsewhere."""
    return _PLACEHOLDER.sub(lambda found: path_step(_single(values, found[1]), f'"{found[1]}"'), path)


def path_step(value: str, subject: str) -> str:
    """A value as one step of a path. Some servers decode %2F before they route, so the parts of a value count too."""
    if not value.strip():
        raise FormatError(f"{subject} is empty, and the path needs it.")
    if len(value) > _LONGEST_IN_PATH:
        raise FormatError(f"{subject} has over {_LONGEST_IN_PATH:,} characters, which is too long for a path.")
    if any(part.partition(";")[0].strip() in ("", ".", "..") for part in re.split(r"[/\\]", value)):
        raise FormatError(f'{subject} is "{value[:100]}", with which the path would lead elsewhere.')
    return quote(value, safe="")


def filled_json(node: Any, values: Values) -> str:
    """A parsed body as JSON text. Raises `FormatError` for a value that is not of its placeholder's type."""
    if isinstance(node, dict):
        members = (f"{json.dumps(name)}: {filled_json(item, values)}" for name, item in node.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(node, list):
        return f"[{', '.join(filled_json(item, values) for item in node)}]"
    if isinstance(node, _Number):
        return node.digits
    if not isinstance(node, str):
        return json.dumps(node)
    found = _PLACEHOLDER.fullmatch(node)
    return _typed(values, found[1], found[2]) if found and found[2] else json.dumps(filled_text(node, values))


def _typed(values: Values, name: str, kind: str) -> str:
    if kind == "list":
        return json.dumps(list(values[name]))
    if not (text := _single(values, name).strip()):
        return "null"
    if kind == "number" and JSON_NUMBER.fullmatch(text):
        return text
    if kind == "boolean" and text.lower() in ("true", "false"):
        return text.lower()
    raise FormatError(f'"{name}" must be {"a number" if kind == "number" else "true or false"}, and is "{text[:100]}".')


def _single(values: Values, name: str) -> str:
    if len(values[name]) > 1:
        raise FormatError(f'"{name}" has {len(values[name]):,} values, where the request takes one.')
    return "".join(values[name])


def _refuse_constant(word: str) -> None:
    raise ValueError(f"This is no JSON: {word} is no number.")
