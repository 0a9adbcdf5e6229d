"""The content of a set-up file as plain data, in the one form that makes equal settings equal bytes."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Final, Literal, TypeVar

from pydantic import BeforeValidator, ValidationError

from collectorweb.declarations.base import Declaration, Path, plain
from collectorweb.declarations.wording import explain
from collectorweb.errors import Explained, Problem

FORMAT: Final = 1

Data = dict[str, Any]
Declared = TypeVar("Declared", bound=Declaration)


class Invalid(Explained):
    """A file cannot be applied. Each problem has its place in the file."""

    code = "invalid"

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


def invalid(message: str, *path: str | int) -> Invalid:
    return Invalid([Problem(message, path)])


def _known_format(value: object) -> int:
    if str(value) != str(FORMAT):
        raise ValueError(f"This version of Collectorweb reads format {FORMAT}. Upgrade it, or correct the format.")
    return FORMAT


class Document(Declaration):
    """The base of what a file declares."""

    format: Annotated[Literal[1], BeforeValidator(_known_format)]
    """The version of this format."""


def validated(model: type[Declared], data: object, *within: str | int) -> Declared:
    """Raises `Invalid`. `within` is the place of the data in its file."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise Invalid(Problem(message, (*within, *path)) for path, message in explain(error, model)) from None


def canonical(value: Any) -> Any:
    """As `Declaration.to_data`, but with free names in sorted order, as PostgreSQL does not keep theirs."""
    if isinstance(value, Declaration):
        names = {field.alias or name: name for name, field in type(value).model_fields.items()}
        return {key: canonical(getattr(value, names[key])) for key in value.to_data()}
    if isinstance(value, dict):
        return {key: canonical(value[key]) for key in sorted(value)}
    return [canonical(item) for item in value] if isinstance(value, list) else plain(value)


def texts_in(value: object, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Every text, at any depth, with its place."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(item, (*path, key))
    elif isinstance(value, str):
        yield path, value
