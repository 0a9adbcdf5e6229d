"""Cases as YAML."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import ValidationError

from cases.declaration import MAX_CASE_CHARACTERS, UNFINISHED, Case, CaseFile
from collectorweb.declarations.base import Declaration
from collectorweb.declarations.wording import explain
from lines.components.document import Data, LineFile, to_yaml, unstorable_text
from lines.engine.errors import InvalidLine, Problem

SUFFIX = ".cases.yaml"
_Model = TypeVar("_Model", bound=Declaration)


def parse_cases(content: bytes) -> CaseFile:
    """Raises `InvalidLine`, whose problems have their line numbers."""
    return cases_in(LineFile.parse(content, "a file of cases, which starts with format: 1 and line"))


def cases_in(file: LineFile) -> CaseFile:
    return _validated(file, CaseFile)


def parse_case(text: str, expecting: bool = True) -> Case:
    """Raises `InvalidLine`. Without `expecting`, it need not expect anything yet."""
    if len(text) > MAX_CASE_CHARACTERS:
        raise InvalidLine([Problem(f"The case is over the limit of {MAX_CASE_CHARACTERS:,} characters.")])
    file = LineFile.parse(text.encode(), "a case, which starts with name and nights")
    return _validated(file, Case, None if expecting else UNFINISHED)


def case_data(case: Case) -> Data:
    return case.model_dump(mode="json", exclude_defaults=True)


def case_yaml(case: Case) -> str:
    return to_yaml(case_data(case), compact=True)


def cases_yaml(line_id: str, cases: Iterable[Case]) -> str:
    return to_yaml({"format": 1, "line": line_id, "cases": list(map(case_data, cases))}, compact=True)


def _validated(file: LineFile, model: type[_Model], context: str | None = None) -> _Model:
    problems = list(unstorable_text(file.data, ()))
    try:
        found = model.model_validate(file.data, context=context)
    except ValidationError as error:
        problems += (Problem(message, path) for path, message in explain(error, model))
    if problems:
        raise InvalidLine(map(file.locate, problems))
    return found
