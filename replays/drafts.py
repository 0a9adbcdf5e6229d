"""What a replay needs to know of a draft."""

from collections.abc import Mapping
from typing import Any

from collectorweb.errors import Refused
from lines.components.document import Data, content_hash
from lines.engine.definition import LineDefinition
from lines.engine.plan import unknown_variables
from lines.models import Line, Run
from lines.runs.queue import MAX_VARIABLE_CHARACTERS
from lines.sensitive.hiding import hiding_of


def fingerprint(document: Data) -> str:
    """It stays the same when components are only moved, or notes and descriptions written."""
    components = [_without(item, "position", "description") for item in document.get("components", ())]
    return content_hash(_without(document, "notes", "description") | {"components": components})


def new_defaults(run: Run, defaults: Mapping[str, str]) -> dict[str, str]:
    """Those of a draft's variables that are not as the run's revision had them, nor the run's own value."""
    then = run.revision.document.get("variables", {})
    return {
        name: value
        for name, value in defaults.items()
        if name in then and value not in (then[name], run.variables.get(name))
    }


def require_nothing_hidden(line: Line, document: Data) -> None:
    """A draft can turn any value into any other, so no result could be masked."""
    hiding_of(line.id, document).require_nothing_hidden("A replay")


def require_known(definition: LineDefinition, variables: Mapping[str, str]) -> None:
    for problem in unknown_variables(definition, variables):
        raise Refused(problem.message, "unknown_variable")
    for name, value in variables.items():
        if len(value) > MAX_VARIABLE_CHARACTERS or "\0" in value or value.encode(errors="replace").decode() != value:
            raise Refused(f'The variable "{name}" must be text of at most {MAX_VARIABLE_CHARACTERS:,} characters.')


def _without(data: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name not in names}
