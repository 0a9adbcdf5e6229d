"""What a replay needs to know of a draft."""

from collections.abc import Mapping
from typing import Any

from collectorweb.errors import Refused
from lines.components.document import Data, content_hash
from lines.engine.definition import LineDefinition
from lines.engine.plan import unknown_variables
from lines.runs.queue import MAX_VARIABLE_CHARACTERS


def fingerprint(document: Data) -> str:
    """It stays the same when components are only moved, or notes and descriptions written."""
    components = [_without(item, "position", "description") for item in document.get("components", ())]
    return content_hash(_without(document, "notes", "description") | {"components": components})


def require_known(definition: LineDefinition, variables: Mapping[str, str]) -> None:
    for problem in unknown_variables(definition, variables):
        raise Refused(problem.message, "unknown_variable")
    for name, value in variables.items():
        if len(value) > MAX_VARIABLE_CHARACTERS or "\0" in value or value.encode(errors="replace").decode() != value:
            raise Refused(f'The variable "{name}" must be text of at most {MAX_VARIABLE_CHARACTERS:,} characters.')


def _without(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name not in names}
