"""Checks a document in the editor's sandbox, since a check runs its macros and must not take the web server's time."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from django.contrib.auth.models import User

from lines.components.document import Data, LineFile, data_of, definition_of
from lines.editor import sandbox
from lines.engine.errors import InvalidLine, Problem
from lines.models import Line
from lines.runs.checking import check, require_sound
from lines.runs.host import StoredHost
from lines.runs.placing import team_for
from lines.runs.vetting import vet

if TYPE_CHECKING:
    from lines.editor.trials.trial import Trial


def problems_in(file: LineFile, user: User, *, reading_inputs: bool) -> list[Problem]:
    """Without `reading_inputs`, only what keeps it from being published. Raises `sandbox.Busy`."""
    try:
        definition = file.definition()
        line = Line(id=definition.id, team_id=team_for(definition.id, user))
        answer = sandbox.attempt("check", line, user, data_of(definition), inputs=reading_inputs)
    except InvalidLine as error:
        return error.problems
    except sandbox.Busy:
        raise
    except sandbox.Stopped as stop:
        answer = {"refused": f"The line could not be checked. {stop}"}
    if "refused" in answer:
        return [Problem(answer["refused"])]
    return [file.locate(Problem(**found | {"path": tuple(found["path"])})) for found in answer["problems"]]


def require_publishable(file: LineFile, user: User) -> None:
    if problems := problems_in(file, user, reading_inputs=False):
        raise InvalidLine(problems)
    vet(data_of(file.definition()), user)


def in_sandbox(trial: "Trial", inputs: bool) -> Data:
    definition, problems = definition_of(trial.document), []
    try:
        if inputs:
            problems = check(definition, StoredHost(trial.line.id, trial.user), trial.variables(definition)).problems
        else:
            require_sound(definition, trial.user)
    except InvalidLine as error:
        problems = error.problems
    return {"problems": list(map(asdict, problems))}
