"""Makes a draft of a line file, which may be as incomplete as a draft that was exported."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from collectorweb.errors import Refused
from lines.components.document import Data, LineFile, component_of, data_of
from lines.editor.drafts import require_storable
from lines.editor.merge.settings import PLACEMENT
from lines.engine.definition import FORMAT
from lines.engine.errors import InvalidLine, Problem
from lines.engine.graph import Graph


def draft_from(file: LineFile) -> tuple[Data, list[Problem]]:
    """The draft, and the faults in its settings. Raises `InvalidLine` or `Refused` if no editor could show it."""
    document, problems = None, []
    try:
        definition = file.definition()
        document = data_of(definition)
        Graph(definition)
    except InvalidLine as error:
        problems = [file.locate(problem) for problem in error.problems]
    if any(problem.path in [("format",), ("id",)] and not problem.component for problem in problems):
        raise InvalidLine(problems)
    document = {"components": [], "transitions": [], **(document or _as_typed(file.data))}
    try:
        require_storable(document, set())
    except Refused as refusal:
        raise InvalidLine(problems) if problems else refusal from None
    return document, problems


def _as_typed(data: Data) -> Data:
    """A line file gives every value as text."""
    document: Data = _with_numbers(data) | {"format": FORMAT}
    if isinstance(components := document.get("components"), list):
        for index, item in enumerate(components):
            with suppress(InvalidLine, ValidationError):
                components[index] = component_of(item).to_data()
    return document


def _with_numbers(value: Any, placed: bool = False) -> Any:
    if isinstance(value, list):
        return [_with_numbers(item) for item in value]
    if not isinstance(value, dict):
        return value
    if placed and value.keys() <= {"x", "y", "width", "height"}:
        with suppress(ValueError, TypeError):
            return {key: float(item) for key, item in value.items()}
    return {key: _with_numbers(item, key in PLACEMENT) for key, item in value.items()}
