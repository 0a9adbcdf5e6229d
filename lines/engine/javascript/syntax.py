"""Reads JavaScript without running it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_javascript.language())


@dataclass(frozen=True)
class Expression:
    code: str


def parse(code: str) -> Node:
    return Parser(_LANGUAGE).parse(code.encode()).root_node


@lru_cache(maxsize=1024)
def parse_expression(code: str) -> Node | None:
    """The tree of `code` if it is exactly one expression."""
    root = parse(f"({code}\n)")
    statements = children(root)
    if root.has_error or len(statements) != 1 or statements[0].type != "expression_statement":
        return None
    wrapped = children(statements[0])[0]
    return children(wrapped)[0] if wrapped.type == "parenthesized_expression" else None


@lru_cache(maxsize=4096)
def split_macro(macro: str) -> tuple[str | Expression, ...]:
    """A macro's texts and expressions. An expression ends at the first `}` that makes it whole."""
    parts: list[str | Expression] = []
    rest = macro
    while "{" in rest:
        text, rest = rest.split("{", 1)
        ends = [index for index, character in enumerate(rest) if character == "}"]
        if not ends:
            raise ValueError("A { is never closed. Close it with }, or write {'{'} for the character itself.")
        end = next((end for end in ends if parse_expression(rest[:end])), None)
        if end is None:
            raise ValueError(
                f"{{{rest[: ends[-1]]}}} is not a JavaScript expression. Write {{'{{'}} for a plain brace."
            )
        parts += [text, Expression(rest[:end].strip())]
        rest = rest[end + 1 :]
    return tuple(part for part in [*parts, rest] if part)


def condition_code(condition: str) -> str:
    """A condition's expression, without the braces that it may have."""
    code = condition.strip()
    if code.startswith("{") and code.endswith("}") and parse_expression(code[1:-1]):
        return code[1:-1].strip()
    if not parse_expression(code):
        raise ValueError(f"{code} is not one JavaScript expression.")
    return code


def children(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.named_children))


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def string_value(node: Node | None) -> str | None:
    """The value of a string literal that has no escapes."""
    if node and node.type == "string" and all(child.type == "string_fragment" for child in node.named_children):
        return text_of(node)[1:-1]
    return None
