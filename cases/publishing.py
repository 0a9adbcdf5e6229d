"""A line that fails one of its cases is not published."""

from collections.abc import Mapping, Sequence

from django.contrib.auth.models import User

from cases.declaration import Case
from cases.hiding import require_shown
from cases.results import Result
from cases.saving import stored_cases
from cases.testing import run_for, run_here
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from lines.components.document import Data, definition_of
from lines.models import Line

_SHOWN_CASES = 5


def vet(document: Data, author: User | None) -> None:
    cases = [case for case in stored_cases(document["id"]) if not case.off]
    if cases and author:
        line = require_shown(Line.objects.get(pk=document["id"]))
        _refuse_failures(document, run_for(author, line, document, cases))
    elif cases:
        require_passing(document, cases)


def require_passing(document: Data, cases: Sequence[Case], called: Mapping[str, Data] | None = None) -> None:
    """Runs them in this process. The lines in `called` take the place of the published ones with their ids."""
    others = {line_id: definition_of(other) for line_id, other in (called or {}).items()}
    _refuse_failures(document, run_here(definition_of(document), cases, others))


def failures_in(results: Sequence[Result]) -> str:
    """Completes "The line fails", with a line of text for each of the first cases. Empty if none failed."""
    failed = [result for result in results if result.state == "failed"]
    told = [f'"{result.name}": {result.differences[0]}' for result in failed[:_SHOWN_CASES]]
    return "\n".join([f"{counted(len(failed), 'case')}.", *told]) if failed else ""


def _refuse_failures(document: Data, results: Sequence[Result]) -> None:
    if failures := failures_in(results):
        told = f'The line "{document["id"]}" is not published: it fails {failures}'
        raise Refused(f"{told}\nMend the line, or change those cases or switch them off.", "cases_failed")
