"""Runs cases: for a person in the editor's sandbox, and for a command in its own process."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User

from cases.declaration import Case
from cases.documents import case_data
from cases.playing import Player
from cases.results import Result, results_of
from collectorweb.errors import Refused
from lines.components.document import Data, definition_of
from lines.editor import sandbox
from lines.engine.definition import LineDefinition
from lines.models import Line
from lines.runs.checking import scratch_folder


def run_here(
    definition: LineDefinition, cases: Sequence[Case], called: Mapping[str, LineDefinition] | None = None
) -> list[Result]:
    with scratch_folder() as folder:
        return results_of(Player(definition, folder, None, called or {}), cases)


def run_for(user: User, line: Line, document: Data, cases: Sequence[Case]) -> list[Result]:
    """Raises `InvalidLine`, `Refused` or `sandbox.Stopped`."""
    definition_of(document)
    answer = in_sandbox("cases", line, user, document, cases=list(map(case_data, cases)))
    return [Result(**result) for result in answer["results"]]


def in_sandbox(trial: str, line: Line, user: User, document: Data, **arguments: Any) -> Data:
    answer = sandbox.attempt(trial, line, user, document, **arguments)
    if "refused" in answer:
        raise Refused(answer["refused"])
    return answer
