"""A check as a document: plain data, its YAML, and all that can be wrong with it before it meets a ledger."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from collectorweb.declarations.wording import did_you_mean, explain
from collectorweb.errors import Explained, Problem
from findings.declaration import CheckDefinition, value_of
from findings.querying.readable import ledger_views, readable_views
from ledger.asking.confined import QueryFault
from ledger.asking.statements import parsed
from ledger.concepts import Concept
from lines.components.document import LineFile, to_yaml
from lines.engine.errors import InvalidLine

MAX_DOCUMENT_BYTES = 200_000

STARTER = """\
format: 1
id: generic-logins
title: Accounts with a generic login
why: Nobody can be held to account for what is done under a shared name.
what_to_do: Disable the account, or waive the finding and say who uses it.
severity: medium
days_to_fix: 30
key: [silo, id]
sentence: The account {login} in {silo} has a generic login.
parameters:
  - {name: logins, type: list, value: "admin, root, test, guest"}
sql: |
  SELECT silo, id, login
  FROM accounts
  WHERE disabled IS NOT TRUE AND list_contains(param.logins, lower(login))
"""

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_EXPECTED = {"number": "a number", "boolean": "true or false", "date": "a date, written like 2024-03-31"}


class InvalidCheck(Explained):
    """A document that is no check, with all of its problems."""

    code = "invalid"

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        super().__init__("\n".join(map(str, problems)))


def parse_check(content: bytes) -> CheckDefinition:
    """Raises `InvalidCheck`, whose problems have their line numbers."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise InvalidCheck([Problem(f"The file is over the limit of {MAX_DOCUMENT_BYTES:,} bytes for a check.")])
    try:
        file = LineFile.parse(content)
    except InvalidLine as error:
        reworded = [
            replace(each, message=re.sub(r"\b(a|the) line\b", r"\1 check", each.message)) for each in error.problems
        ]
        raise InvalidCheck(reworded) from None
    if "components" in file.data:
        raise InvalidCheck([Problem("This is a line, and not a check. Import it under Lines, or with import_line.")])
    try:
        return definition_of(file.data)
    except InvalidCheck as error:
        raise InvalidCheck([file.locate(problem) for problem in error.problems]) from None


def definition_of(data: Mapping[str, Any]) -> CheckDefinition:
    """Raises `InvalidCheck`."""
    if spoilt := [name for name, value in data.items() if _is_unstorable([name, value])]:
        message = "It holds a character that is not text, such as U+0000. Remove it."
        raise InvalidCheck([Problem(message, (_UNSTORABLE.sub("?", name),)) for name in spoilt])
    try:
        definition = CheckDefinition.model_validate(dict(data))
    except ValidationError as error:
        raise InvalidCheck([Problem(message, path) for path, message in explain(error, CheckDefinition)]) from None
    if problems := [*_parameter_problems(definition), *_query_problems(definition), *_column_problems(definition)]:
        raise InvalidCheck(problems)
    return definition


def data_of(definition: CheckDefinition) -> dict[str, Any]:
    """The canonical document, which leaves out defaults."""
    return {"format": 1, **definition.to_data()}


def check_yaml(definition: CheckDefinition) -> str:
    return to_yaml(data_of(definition))


def _is_unstorable(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_is_unstorable, [*value, *value.values()] if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(_UNSTORABLE.search(value))


def _parameter_problems(definition: CheckDefinition) -> Iterator[Problem]:
    times = Counter(parameter.name for parameter in definition.parameters)
    for place, parameter in enumerate(definition.parameters):
        if not re.fullmatch("[a-z_][a-z0-9_]*", parameter.name):
            message = 'A name has lower-case letters, digits and "_", and does not start with a digit.'
            yield Problem(message, ("parameters", place, "name"))
        elif times[parameter.name] > 1:
            yield Problem("Another parameter has this name.", ("parameters", place, "name"))
        try:
            value_of(parameter)
        except ValueError:
            yield Problem(f"This must be {_EXPECTED[parameter.type]}.", ("parameters", place, "value"))


def _query_problems(definition: CheckDefinition) -> Iterator[Problem]:
    try:
        select = parsed(definition.sql, readable_views())
    except QueryFault as error:
        yield Problem(str(error), ("sql",))
        return
    known = [parameter.name for parameter in definition.parameters]
    for name in select.parameter_names():
        if name not in known:
            hint = did_you_mean(name, known) or " Add it to `parameters`."
            yield Problem(f"There is no parameter {json.dumps(name)}.{hint}", ("sql",))


def _column_problems(definition: CheckDefinition) -> Iterator[Problem]:
    if len(set(definition.key)) < len(definition.key) or not all(definition.key):
        yield Problem("Name each identifying column once.", ("key",))
    for place, view in enumerate(definition.can_do_without):
        if view not in ledger_views():
            yield Problem(f'There is no view "{view}".{did_you_mean(view, ledger_views())}', ("can_do_without", place))
    for place, need in enumerate(definition.needs):
        view, _, column = need.partition(".")
        if view not in (concept.plural for concept in Concept) or not column:
            yield Problem("Name a concept's view and a column, such as accounts.last_login.", ("needs", place))
