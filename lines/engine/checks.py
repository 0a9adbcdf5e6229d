"""Checks every macro, condition, function name and pattern of a line, by the kind of its setting."""

from collections.abc import Iterable, Iterator

from collectorweb.declarations.base import Setting
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import did_you_mean
from connections.formats.dates import date_pattern
from lines.engine.code import macro_expression
from lines.engine.context import LineContext
from lines.engine.errors import Problem
from lines.engine.javascript.runtime import regex_error, syntax_error
from lines.engine.javascript.syntax import condition_code, parse_expression
from lines.engine.schema import Schema

ATTRIBUTE_KINDS = (Kind.ATTRIBUTE, Kind.LIST_ATTRIBUTE, Kind.NEW_ATTRIBUTE)
CODE_KINDS = (Kind.MACRO, Kind.LINE_MACRO, Kind.EXPRESSION, Kind.FUNCTION, Kind.HOOK)


def expression_of(setting: Setting) -> str:
    """The JavaScript that a setting stands for. Raises `ValueError` if there is none."""
    if setting.kind in (Kind.FUNCTION, Kind.HOOK):
        node = parse_expression(setting.text)
        if node is None or node.type != "identifier":
            raise ValueError(f'"{setting.text}" is not the name of a function. Give the name alone, with no brackets.')
        return f"{setting.text}()"
    return condition_code(setting.text) if setting.kind is Kind.EXPRESSION else macro_expression(setting.text)


def syntax_problems(line: LineContext, settings: Iterable[Setting]) -> Iterator[Problem]:
    """What is wrong whatever the records are."""
    for setting in settings:
        try:
            _check_syntax(line, setting)
        except ValueError as error:
            yield Problem(str(error), setting.path)


def usage_warnings(line: LineContext, settings: Iterable[Setting], schema: Schema) -> Iterator[Problem]:
    """What looks wrong in code whose syntax is right, given the attributes that it can see."""
    for setting in settings:
        if setting.kind not in CODE_KINDS:
            continue
        reach = line.script.reach(expression_of(setting))
        messages = [
            f'There is no variable "{name}".{did_you_mean(name, line.config)}'
            for name in sorted(reach.variables - line.config.keys())
        ]
        messages += [
            f"{name} is not defined in the script.{did_you_mean(name, [*line.script.names, 'dataset', 'config'])}"
            for name in sorted(reach.unknown_names)
        ]
        messages += [
            f"dataset.{name} is an Attribute, so this compares the object and not its value. Add ?.get() to it."
            for name in dict.fromkeys(reach.compared_attributes)
        ]
        known = reach.extend(schema)
        messages += [problem.message for name in sorted(reach.attributes) for problem in known.lacks(name)]
        yield from (Problem(message, setting.path, warning=True) for message in messages)


def _check_syntax(line: LineContext, setting: Setting) -> None:
    if setting.kind is Kind.DATE_FORMAT:
        date_pattern(setting.text)
    elif setting.kind is Kind.REGEX and (error := regex_error(setting.text)):
        raise ValueError(f"{setting.text} is not a JavaScript regular expression: {error}.")
    elif setting.kind is Kind.SCRIPT and (error := syntax_error(setting.text)):
        raise ValueError(error)
    elif setting.kind is Kind.QUERY:
        from lines.engine.query_syntax import Select  # sqlglot takes long to import.

        Select(setting.text)
    elif setting.kind in CODE_KINDS:
        _check_code(line, setting, expression_of(setting))


def _check_code(line: LineContext, setting: Setting, expression: str) -> None:
    if setting.kind in (Kind.FUNCTION, Kind.HOOK):
        if line.script.readable and setting.text not in line.script.names:
            hint = did_you_mean(setting.text, line.script.names) or " Add it to the line's script."
            raise ValueError(f'The script has no function "{setting.text}".{hint}')
    elif error := syntax_error(f"({expression}\n)"):
        raise ValueError(f"{setting.text} is not valid JavaScript: {error.rpartition(' (line')[0] or error}.")
    elif setting.kind is Kind.LINE_MACRO and line.script.reach(expression).uses_dataset:
        raise ValueError("This is worked out once, before any record, so it can use config but not dataset.")
