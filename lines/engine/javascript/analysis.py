"""Follows a macro or function through the line's script: which attributes it needs, and whether it keeps state."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from tree_sitter import Node

from lines.engine.javascript.syntax import children, parse, text_of
from lines.engine.javascript.usage import FUNCTIONS, Addition, Usage, declared_names, usage_of
from lines.engine.schema import Attribute, Schema, Type

_BUILT_IN = frozenset(
    "$$piece $$base $$candidates dataset config print arguments undefined NaN Infinity Object Array String Number "
    "Boolean BigInt Symbol Math Date RegExp JSON Map Set Error TypeError RangeError SyntaxError parseInt parseFloat "
    "isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent escape unescape atob btoa".split()
)
_PRIMITIVES = ("string", "number", "true", "false", "null", "undefined")


@dataclass(frozen=True)
class Reach:
    """All that some code may do, with the functions that it may call."""

    attributes: frozenset[str]
    changed_attributes: frozenset[str]
    any_attribute: bool
    additions: tuple[Addition, ...]
    compared_attributes: tuple[str, ...]
    variables: frozenset[str]
    uses_dataset: bool
    unknown_names: frozenset[str]
    """Names that it reads and nothing declares."""

    def extend(self, schema: Schema) -> Schema:
        """Adds the attributes that the code creates and nothing declares."""
        for addition in self.additions:
            if addition.name in schema:
                continue
            if addition.copy_of:
                schema = schema.put(replace(schema[addition.copy_of], name=addition.name))
            else:
                kind = next((kind for kind in Type if kind.lower() == addition.type.lower()), Type.STRING)
                schema = schema.put(Attribute(addition.name, kind, addition.multivalued))
        return schema


@dataclass(frozen=True)
class _Global:
    usage: Usage
    is_function: bool
    is_primitive: bool


class ScriptAnalysis:
    def __init__(self, script: str) -> None:
        root = parse(script)
        self.readable = not root.has_error
        self._globals: dict[str, _Global] = {}
        self._loose: list[Usage] = []
        """Top-level statements that define functions, which any code might then call."""
        self._assigned: set[str] = set()
        self.reach = lru_cache(maxsize=1024)(self._reach)
        self._whole = usage_of(root)
        self._declarations: dict[str, list[Node]] = {}
        for statement in children(root):
            self._add(statement)
            for name in _names_declared_by(statement):
                self._declarations.setdefault(name, []).append(statement)

    @property
    def names(self) -> list[str]:
        return list(self._globals)

    def _reach(self, code: str) -> Reach:
        usages, names = self._follow(code)
        return Reach(
            attributes=frozenset(name for usage in usages for name in usage.attributes),
            changed_attributes=frozenset(name for usage in usages for name in usage.changed_attributes),
            any_attribute=not self.readable or any(_is_opaque(usage) or usage.any_attribute for usage in usages),
            additions=tuple(addition for usage in usages for addition in usage.additions),
            compared_attributes=tuple(name for usage in usages for name in usage.compared_attributes),
            variables=frozenset(name for usage in usages for name in usage.variables),
            uses_dataset="dataset" in names,
            unknown_names=frozenset(self._undefined_names(usages) - self._assigned - _reassigned_names(usages)),
        )

    def stateful(self, codes: Iterable[str]) -> set[str]:
        """Those of a line's pieces of code that may carry something from one call to the next."""
        followed = {code: self._follow(code) for code in codes}
        everything = [usage for usages, _ in followed.values() for usage in usages]
        if not self.readable or any(map(_is_opaque, everything)):
            return {code for code, (usages, names) in followed.items() if names - _BUILT_IN or usages[0].opaque}
        changing = _reassigned_names(everything) & (self._globals.keys() | _BUILT_IN)
        changing |= {name for name, known in self._globals.items() if self._hides_state(known)}
        mutated = {name for usage in everything for name in usage.mutates}
        changing |= mutated & (self._globals.keys() | _BUILT_IN)
        if any(usage.mutates_shared for usage in everything):
            changing |= {
                name for name, known in self._globals.items() if not known.is_primitive and not known.is_function
            }
        return {code for code, (usages, names) in followed.items() if names & changing or self._undefined_names(usages)}

    def is_self_contained(self, code: str) -> bool:
        """Whether it reaches nothing of the script but functions and plain values, and changes only its own objects."""
        usages, names = self._follow(code)
        reached = [self._globals[name] for name in names & self._globals.keys()]
        plain = all(known.is_function or known.is_primitive for known in reached)
        return plain and not any(usage.mutates_shared for usage in usages)

    def is_tame(self, codes: Iterable[str]) -> bool:
        """Whether the script and a line's pieces of code surely leave JavaScript's objects, and ours, as they are."""
        usages = [self._whole, *map(_expression_usage, codes)]
        bound = _reassigned_names(usages).union(*(usage.locals for usage in usages))
        rebound_functions = (name for name in _reassigned_names(usages) if self.returned_by(name))
        return not (any(map(_is_opaque, usages)) or bound & _BUILT_IN or any(rebound_functions))

    def text_behind(self, names: Iterable[str]) -> list[str]:
        """The declarations of those of these names that the script has, and of all that they refer to."""
        _, reached = self._follow(f"[{', '.join(name for name in names if name in self._globals)}]")
        return [text_of(node) for name in sorted(reached) for node in self._declarations.get(name, ())]

    def returned_by(self, name: str) -> Node | None:
        """The expression of a function that takes nothing and only returns it."""
        match self._declarations.get(name):
            case [function] if function.type == "function_declaration" and text_of(function).startswith("function"):
                _, parameters, body = children(function)
                if not children(parameters) and [node.type for node in children(body)] == ["return_statement"]:
                    return next(iter(children(children(body)[0])), None)
        return None

    def _add(self, statement: Node) -> None:
        if statement.type in FUNCTIONS:
            self._declare(text_of(statement.child_by_field_name("name")), _Global(usage_of(statement), True, False))
        elif statement.type in ("lexical_declaration", "variable_declaration"):
            for declarator in children(statement):
                value = declarator.child_by_field_name("value")
                kind = value.type if value else "undefined"
                known = _Global(usage_of(value) if value else Usage(), kind in FUNCTIONS, kind in _PRIMITIVES)
                for name in declared_names(declarator.child_by_field_name("name")):
                    self._declare(name, known)
        else:
            usage = usage_of(statement)
            self._assigned |= usage.rebinds | usage.locals
            for name in (usage.rebinds | usage.mutates) & self._globals.keys():
                self._globals[name] = replace(self._globals[name], is_function=False, is_primitive=False)
            if usage.defines_functions or usage.references & self._globals.keys():
                self._loose.append(usage)

    def _declare(self, name: str, known: _Global) -> None:
        if name in self._globals:
            self._loose.append(self._globals[name].usage)
        self._globals[name] = known

    def _follow(self, code: str) -> tuple[list[Usage], set[str]]:
        """The usage of the code and of all that it can call, and every name that they mention."""
        usages = [_expression_usage(code)]
        names: set[str] = set()
        pending = [usages[0]]
        while pending:
            for name in sorted(pending.pop(0).references - names):
                names.add(name)
                found = [self._globals[name].usage] if name in self._globals else []
                found += [
                    usage
                    for usage in self._loose
                    if name in usage.references and self._may_store_function_in(usage, name)
                ]
                usages += found
                pending += found
        return usages, names

    def _may_store_function_in(self, statement: Usage, name: str) -> bool:
        """Whether a top-level statement may have put a function where code that mentions `name` finds it."""
        functions = statement.defines_functions or any(
            self._globals[other].usage.defines_functions for other in statement.references & self._globals.keys()
        )
        return functions and (name not in _BUILT_IN or statement.opaque or name in statement.mutates)

    def _hides_state(self, known: _Global) -> bool:
        """Whether a variable may hold a closure with variables of its own, or something that remembers its place."""
        if known.is_function:
            return False
        usages = [known.usage]
        for name in known.usage.references & self._globals.keys():
            usages += self._follow(name)[0]
        busy = any(usage.defines_functions and (usage.rebinds or usage.mutates) for usage in usages)
        return busy or any(usage.has_cursor for usage in usages)

    def _undefined_names(self, usages: list[Usage]) -> set[str]:
        return {name for usage in usages for name in usage.references - usage.locals} - self._globals.keys() - _BUILT_IN


def _names_declared_by(statement: Node) -> set[str]:
    if statement.type == "function_declaration":
        return {text_of(statement.child_by_field_name("name"))}
    return usage_of(statement).locals


def _is_opaque(usage: Usage) -> bool:
    return usage.opaque or any("\\" in name for name in usage.references)


def _reassigned_names(usages: list[Usage]) -> set[str]:
    return {name for usage in usages for name in usage.rebinds}


@lru_cache(maxsize=4096)
def _expression_usage(code: str) -> Usage:
    return usage_of(parse(f"({code}\n)"))


@lru_cache(maxsize=64)
def analyse_script(script: str) -> ScriptAnalysis:
    return ScriptAnalysis(script)
