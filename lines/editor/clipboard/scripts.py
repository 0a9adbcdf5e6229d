"""The declarations at the top level of a line's script, which travel with the components that use them."""

import re
from dataclasses import dataclass

from lines.engine.javascript.syntax import parse, text_of

_WORD = re.compile(r"[\w$]+")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMED = ("function_declaration", "generator_function_declaration", "class_declaration")


@dataclass(frozen=True)
class Declared:
    names: frozenset[str]
    code: str


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text))


def declarations(script: str) -> list[Declared]:
    found = []
    for node in parse(script).named_children:
        if node.type in (*_VARIABLES, *_NAMED):
            owners = node.named_children if node.type in _VARIABLES else [node]
            names = {name for owner in owners for name in words_in(text_of(owner.child_by_field_name("name")))}
            found.append(Declared(frozenset(names), text_of(node)))
    return found


def used_by(text: str, script: str) -> str:
    """The declarations that a text names, and those that they name in turn."""
    every = declarations(script)
    by_name = {name: each for each in every for name in each.names}
    used, pending = set(), list(words_in(text))
    while pending:
        if (found := by_name.get(pending.pop())) and found not in used:
            used.add(found)
            pending += words_in(found.code)
    return "".join(f"{each.code}\n" for each in every if each in used)
