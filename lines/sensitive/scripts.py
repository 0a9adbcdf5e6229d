"""Which attributes JavaScript may change, and which of a script's functions may turn a record away."""

from collections.abc import Iterator

from tree_sitter import Node

from lines.engine.javascript.syntax import children, parse, string_value, text_of, walk
from lines.engine.javascript.usage import member_name

_CHANGING_METHODS = frozenset({"set", "add", "remove", "clear"})


def changes_attributes(code: str) -> bool:
    """Whether it calls a method by which an attribute changes, on anything at all."""
    return any(_method_of(node) in (*_CHANGING_METHODS, None) for node in walk(parse(code)) if _is_method_call(node))


def attributes_it_may_change(code: str) -> set[str]:
    """Those that it changes on the spot, and those that it hands on, if it changes any attribute anywhere."""
    found, changes_any = set(), changes_attributes(code)
    for name, node in _attributes_in(parse(code)):
        while node.parent and node.parent.type == "parenthesized_expression":
            node = node.parent
        parent = node.parent
        if parent and parent.child_by_field_name("object") == node:
            may_change = member_name(parent, node) in (*_CHANGING_METHODS, None)
        elif parent and parent.child_by_field_name("left") == node and "assignment" in parent.type:
            may_change = True
        else:
            may_change = changes_any and _is_handed_on(node)
        if may_change:
            found.add(name)
    return found


def may_turn_records_away(script: str, function: str) -> bool:
    """Whether a function of the script may return something, and so false."""
    for statement in children(parse(script)):
        if statement.type == "function_declaration" and text_of(statement.child_by_field_name("name")) == function:
            return any(node.type == "return_statement" and children(node) for node in walk(statement))
    return True


def _attributes_in(root: Node) -> Iterator[tuple[str, Node]]:
    """Each `dataset.name` and `dataset.get("name")`."""
    for node in walk(root):
        if node.type == "identifier" and text_of(node) == "dataset" and node.parent:
            name, call = member_name(node.parent, node), node.parent.parent
            arguments = call.child_by_field_name("arguments") if call and call.type == "call_expression" else None
            if name in ("get", "add", "remove") and call and arguments and children(arguments):
                named = string_value(children(arguments)[0]) or ""
                yield named, call
            elif name:
                yield name, node.parent


def _is_handed_on(attribute: Node) -> bool:
    parent = attribute.parent
    if parent and parent.type == "binary_expression":
        return text_of(parent.child_by_field_name("operator")) in ("||", "&&", "??")
    return parent is None or parent.type not in ("template_substitution", "unary_expression")


def _is_method_call(node: Node) -> bool:
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    return callee is not None and callee.child_by_field_name("object") is not None


def _method_of(call: Node) -> str | None:
    callee = call.child_by_field_name("function")
    return member_name(callee, callee.child_by_field_name("object") if callee else None)
