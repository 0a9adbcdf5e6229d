"""The line document: plain data, its YAML, and the definition that it describes."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import yaml
from pydantic import ValidationError

from collectorweb.declarations.base import Path
from collectorweb.declarations.wording import did_you_mean, explain, listed
from lines.components import REGISTRY, component_type
from lines.engine.declaration import Component
from lines.engine.definition import MAX_COMPONENTS, LineDefinition
from lines.engine.errors import InvalidLine, Problem

MAX_DOCUMENT_BYTES = 5 << 20
_MAX_VALUES = 200_000
_MAX_DEPTH = 20
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_LINE_FILE = "a line file, which starts with the settings format: 1 and id"
HASH_CHARACTERS = 12

Data = dict[str, Any]


@dataclass
class LineFile:
    """A YAML document as plain data in which every value is text, and the line on which each setting stands."""

    data: Data = field(default_factory=dict)
    _lines: dict[Path, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, content: bytes, kind: str = _LINE_FILE) -> "LineFile":
        if len(content) > MAX_DOCUMENT_BYTES:
            raise InvalidLine([Problem(f"The file is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB for a line.")])
        try:
            root = yaml.compose(content, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            message = f"This is not valid YAML: {error.problem}. Text with {{, [ or : in it needs quotes."
            number = error.problem_mark.line + 1 if error.problem_mark else None
            raise InvalidLine([Problem(message, line_number=number)]) from None
        except (yaml.YAMLError, RecursionError, ValueError):
            raise InvalidLine([Problem("This is not a YAML file. Save the line as text, in UTF-8.")]) from None
        if not isinstance(root, yaml.MappingNode):
            raise InvalidLine([Problem(f"This is not {kind}.")])
        file = cls()
        file.data = file._plain(root, ())
        return file

    def definition(self) -> LineDefinition:
        try:
            return definition_of(self.data)
        except InvalidLine as error:
            raise InvalidLine(map(self.locate, error.problems)) from None

    def locate(self, problem: Problem) -> Problem:
        """Adds the line number of the setting at fault."""
        path = problem.path
        if problem.component:
            components = self.data.get("components")
            ids = [isinstance(item, dict) and item.get("id") for item in components or ()]
            if problem.component not in ids:
                return problem
            path = ("components", ids.index(problem.component), *path)
        while path and path not in self._lines:
            path = path[:-1]
        return replace(problem, line_number=self._lines[path]) if path else problem

    def _plain(self, node: yaml.Node, path: Path) -> Any:
        number = self._lines.setdefault(path, node.start_mark.line + 1)
        if len(self._lines) > _MAX_VALUES or len(path) > _MAX_DEPTH:
            message = f"The file is past the limit of {_MAX_VALUES:,} values, or of {_MAX_DEPTH} levels."
            raise InvalidLine([Problem(message, line_number=number)])
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*path, index)) for index, item in enumerate(node.value)]
        settings = {}
        for key, value in node.value:
            number = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InvalidLine([Problem("Text that starts with { needs quotes.", path, line_number=number)])
            if key.value in settings:
                raise InvalidLine([Problem("This setting is given twice.", (*path, key.value), line_number=number)])
            self._lines[*path, key.value] = number
            settings[key.value] = self._plain(value, (*path, key.value))
        return settings


def definition_of(data: Mapping[str, Any]) -> LineDefinition:
    """Raises `InvalidLine` with every fault in the settings."""
    problems = list(unstorable_text(data, ()))
    given = data.get("components")
    if isinstance(given, list) and len(given) <= MAX_COMPONENTS:
        components = []
        for index, item in enumerate(given):
            try:
                components.append(component_of(item, index))
            except InvalidLine as error:
                problems += error.problems
        data = {**data, "components": components}
    elif isinstance(given, list):
        raise InvalidLine([Problem(f"A line has at most {MAX_COMPONENTS} components.", ("components",))])
    try:
        definition = LineDefinition.model_validate(data)
    except ValidationError as error:
        found = explain(error, LineDefinition)
        own = [Problem(message, path) for path, message in found if not (problems and path == ("components",))]
        raise InvalidLine(own + problems) from None
    if problems:
        raise InvalidLine(problems)
    return definition


def component_of(data: object, index: int = 0) -> Component:
    if not isinstance(data, dict):
        raise InvalidLine(
            [Problem("This must be a set of settings, such as {id: a, type: route}.", ("components", index))]
        )
    name, kind = data.get("id"), data.get("type")

    def problem(message: str, path: Path) -> Problem:
        if isinstance(name, str) and name:
            return Problem(message, path, name)
        return Problem(message, ("components", index, *path))

    if not isinstance(kind, str) or kind not in REGISTRY:
        hint = did_you_mean(str(kind), REGISTRY) or f" The types are {listed(REGISTRY)}."
        missing = f'There is no type "{kind}".{hint} {REGISTRY.why_missing(str(kind))}'
        message = missing if kind else f"This setting is required.{hint}"
        raise InvalidLine([problem(message, ("type",))])
    model = component_type(kind)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InvalidLine(problem(message, path) for path, message in explain(error, model)) from None


def data_of(definition: LineDefinition) -> Data:
    """The canonical document: defaults left out, and each component's settings in the order of its tabs."""
    return definition.to_data() | {"components": [_in_tab_order(component) for component in definition.components]}


def content_hash(data: Data) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:HASH_CHARACTERS]


def to_yaml(data: Data, compact: bool = False) -> str:
    """With `compact`, a set of plain values takes one line."""
    style = None if compact else False
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6, default_flow_style=style)


def _in_tab_order(component: Component) -> Data:
    data = component.to_data()
    order = ["id", "type", *(name for names in component.layout().values() for name in names), *data]
    return {name: data[name] for name in order if name in data}


def unstorable_text(value: object, path: Path) -> Iterator[Problem]:
    """Text that YAML can spell, but that a database or Arrow cannot hold."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from unstorable_text(key, path)
            yield from unstorable_text(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from unstorable_text(item, (*path, index))
    elif isinstance(value, str) and (found := _UNSTORABLE.search(value)):
        yield Problem(f"It holds U+{ord(found[0]):04X}, which is not a character of text. Remove it.", path)


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.Node:
    # YAML reads these three as line breaks unless they are escaped.
    style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _represent_list(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, all(isinstance(item, str) for item in items))


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(list, _represent_list)
