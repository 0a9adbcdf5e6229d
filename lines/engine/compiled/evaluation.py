"""Evaluates an expression's syntax tree on a batch. Only expressions that change nothing are known here."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tree_sitter import Node

from lines.engine import columns
from lines.engine.batch import EVENTS, SILO, Batch
from lines.engine.columns import Mask
from lines.engine.compiled.operands import BOOLEAN, NUMBER, TEXT, NotCompiled, Operand, alike, choose
from lines.engine.compiled.regex import for_re2
from lines.engine.compiled.text import METHODS, PAIRS
from lines.engine.context import LineContext
from lines.engine.javascript.syntax import children, string_value, text_of
from lines.engine.javascript.usage import DATASET_METHODS, member_name
from lines.engine.values import as_text

_MAX_NODES = 150
_MAX_BYTES = 64 << 20
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,6})?")
_HEXADECIMAL = re.compile(r"0[xX][0-9a-fA-F]{1,8}")
_KEYWORDS = {"true": True, "false": False, "null": None}
_ARITHMETIC = {"+": pc.add, "-": pc.subtract, "*": pc.multiply}
_BITWISE = {"&": pc.bit_wise_and, "|": pc.bit_wise_or, "^": pc.bit_wise_xor}
_ORDERINGS = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}

Literal = str | int | float | bool | None


class Evaluation:
    """Each method takes `live`: the records for which JavaScript would get as far as this node."""

    def __init__(self, line: LineContext, batch: Batch) -> None:
        self.unsure: Mask = np.zeros(len(batch), np.bool_)
        """The records for which the result cannot be trusted, among them all on which JavaScript would throw."""
        self._line = line
        self._batch = batch
        self._nodes = 0

    def value(self, node: Node | None, live: Mask) -> Operand:
        self._nodes += 1
        if node is None or self._nodes > _MAX_NODES:
            raise NotCompiled
        handlers: dict[str, Callable[[Node, Mask], Operand]] = {
            "parenthesized_expression": self._parenthesized,
            "member_expression": self._member,
            "subscript_expression": self._member,
            "call_expression": self._call,
            "binary_expression": self._binary,
            "unary_expression": self._unary,
            "ternary_expression": self._ternary,
        }
        found = handlers[node.type](node, live) if node.type in handlers else self._constant(_literal(node))
        if found.values.nbytes > _MAX_BYTES:
            raise NotCompiled  # JavaScript has the memory limit.
        return found

    def written(self, values: pa.Array) -> pa.Array:
        """Values as text, with nothing for the absent ones."""
        return (values.cast(TEXT) if pa.types.is_null(values.type) else as_text(values, self._line.zone)).fill_null("")

    def _constant(self, value: Literal) -> Operand:
        if isinstance(value, str) and len(value) * len(self._batch) > _MAX_BYTES:
            raise NotCompiled
        return Operand(pa.repeat(float(value) if type(value) is int else value, len(self._batch)))

    def _field(self, node: Node, name: str, live: Mask) -> Operand:
        return self.value(node.child_by_field_name(name), live)

    def _parenthesized(self, node: Node, live: Mask) -> Operand:
        return replace(self.value(children(node)[0], live), skipped=None)

    def _member(self, node: Node, live: Mask) -> Operand:
        owner, name = _parts(node)
        if text_of(owner) == "dataset" and name != "length" and name not in DATASET_METHODS:
            return Operand(self._batch[name], is_attribute=True)
        if text_of(owner) == "config" and name in self._line.config:
            value = self._constant(self._line.config[name]).values
            return Operand(pc.coalesce(self._batch.get_hidden(SILO), value) if name == "siloName" else value)
        if name != "length":
            raise NotCompiled
        held = self._owner(node, live)
        if held.is_attribute:
            return Operand(pc.list_value_length(columns.as_list(held.values)).cast(NUMBER), skipped=held.skipped)
        self.unsure |= live & PAIRS.found_in(held.plain(TEXT))
        return Operand(pc.utf8_length(held.values).cast(NUMBER), skipped=held.skipped)

    def _owner(self, member: Node, live: Mask) -> Operand:
        held = self._field(member, "object", live)
        if member.child_by_field_name("optional_chain"):
            return replace(held, skipped=held.nullish)
        self.unsure |= live & (held.nullish if held.skipped is None else held.nullish & ~held.skipped)
        return held

    def _call(self, node: Node, live: Mask) -> Operand:
        callee, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if callee is None or given is None or given.type != "arguments":
            raise NotCompiled
        arguments = children(given)
        if text_of(callee) == "$$piece":
            return Operand(self.written(self.value(arguments[0], live).primitive()))
        if callee.type == "identifier" and not arguments:
            return replace(self.value(self._line.script.returned_by(text_of(callee)), live), skipped=None)
        owner, name = _parts(callee)
        if owner.type == "regex" and name == "test" and len(arguments) == 1:
            return self._test(owner, self.value(arguments[0], live).plain(TEXT), live)
        literals = [_literal(argument) for argument in arguments]
        if text_of(owner) == "dataset":
            return self._dataset_method(name, literals)
        held = self._owner(callee, live)
        method = self._attribute_method if held.is_attribute else self._text_method
        return Operand(method(held, name, literals, live), skipped=held.skipped)

    def _dataset_method(self, name: str, arguments: list[Literal]) -> Operand:
        match name, arguments:
            case "get", [str(attribute)]:
                return Operand(self._batch[attribute], is_attribute=True)
            case "isEmpty", [str(attribute)]:
                return Operand(pa.array(columns.empty(self._batch[attribute])))
            case "hasEvent", [str(event)]:
                names, owners = columns.flatten(self._batch.get_hidden(EVENTS))
                found = columns.mask_of(pc.equal(names, event))
                return Operand(pa.array(columns.any_per_row(found, owners, len(self._batch))))
        raise NotCompiled

    def _attribute_method(self, held: Operand, name: str, arguments: list[Literal], live: Mask) -> pa.Array:
        if name not in ("get", "getAsString") or list(map(repr, arguments)) not in ([], ["0"]):
            raise NotCompiled
        return held.primitive() if name == "get" else columns.leave_out(self.written(held.primitive()), held.nullish)

    def _text_method(self, held: Operand, name: str, arguments: list[Literal], live: Mask) -> pa.Array:
        texts, method = held.plain(TEXT), METHODS.get(name)
        if method is None or tuple(map(type, arguments)) not in method.signatures:
            raise NotCompiled
        if method.doubtful:
            self.unsure |= live & method.doubtful.found_in(texts)
        if (values := method.apply(texts, *arguments)) is None:
            raise NotCompiled
        return values

    def _test(self, regex: Node, texts: pa.Array, live: Mask) -> Operand:
        pattern = for_re2(text_of(regex.child_by_field_name("pattern")))
        if pattern is None or regex.child_by_field_name("flags"):
            raise NotCompiled
        self.unsure |= live & (columns.absent(texts) | PAIRS.found_in(texts))
        return Operand(pc.match_substring_regex(texts, pattern))

    def _unary(self, node: Node, live: Mask) -> Operand:
        if _operator(node) != "!":
            return self._constant(_literal(node))
        return Operand(pa.array(~self._field(node, "argument", live).truthy()))

    def _ternary(self, node: Node, live: Mask) -> Operand:
        true = self._field(node, "condition", live).truthy()
        first, second = self._field(node, "consequence", live & true), self._field(node, "alternative", live & ~true)
        return choose(true, first.plain(), second.plain())

    def _binary(self, node: Node, live: Mask) -> Operand:
        operator = _operator(node)
        if operator == "+":
            return Operand(self._sum(node, live))
        left = self._field(node, "left", live)
        if operator in ("&&", "||", "??"):
            onward = left.nullish if operator == "??" else left.truthy() == (operator == "&&")
            # Where `&&` stops at an Attribute, that is null.
            stopped = pa.nulls(len(live)) if left.is_attribute and operator == "&&" else left.plain()
            return choose(onward, self._field(node, "right", live & onward).plain(), stopped)
        right = self._field(node, "right", live)
        if operator in ("==", "!=", "===", "!=="):
            equal = self._equal(left, right, live, strict=len(operator) == 3)
            return Operand(pa.array(equal if operator[0] == "=" else ~equal))
        return Operand(self._calculate(operator, left.primitive(), right.primitive(), live))

    def _equal(self, left: Operand, right: Operand, live: Mask, strict: bool) -> Mask:
        neither = left.nullish & right.nullish
        if strict:
            self.unsure |= live & neither  # One may be null, and the other undefined.
        if pa.types.is_null(left.values.type) or pa.types.is_null(right.values.type):
            return neither
        if strict or (left.is_attribute and right.is_attribute):
            return columns.mask_of(pc.equal(*alike(left.plain(), right.plain())))
        return neither | columns.mask_of(pc.equal(*alike(left.primitive(), right.primitive())))

    def _sum(self, node: Node, live: Mask) -> pa.Array:
        """Adds numbers until a text comes, and from there joins all in one go."""
        terms, size = [], 0
        for part in _terms(node):
            terms.append(self.value(part, live).primitive())
            if (size := size + terms[-1].nbytes) > _MAX_BYTES:
                raise NotCompiled
        while len(terms) > 1 and TEXT not in (terms[0].type, terms[1].type):
            terms[:2] = [self._calculate("+", terms[0], terms[1], live)]
        if len(terms) == 1:
            return terms[0]
        for term in terms:
            self.unsure |= live & columns.absent(term)
        return pc.binary_join_element_wise(*map(self.written, terms), "")

    def _calculate(self, operator: str, left: pa.Array, right: pa.Array, live: Mask) -> pa.Array:
        self.unsure |= live & (columns.absent(left) | columns.absent(right))
        if not left.type == right.type == NUMBER or operator not in _ARITHMETIC | _ORDERINGS | _BITWISE:
            raise NotCompiled
        if operator in _BITWISE:
            return _BITWISE[operator](_as_int32(left), _as_int32(right)).cast(NUMBER)
        values = (_ARITHMETIC | _ORDERINGS)[operator](left, right)
        if values.type != BOOLEAN and not pc.all(pc.is_finite(values), min_count=0).as_py():
            raise NotCompiled
        return values


def _operator(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))


def _terms(node: Node | None) -> list[Node | None]:
    """Those of `a + b + c`, in their order."""
    later = []
    while node and node.type == "binary_expression" and _operator(node) == "+":
        later.append(node.child_by_field_name("right"))
        node = node.child_by_field_name("left")
    return [node, *reversed(later)]


def _as_int32(numbers: pa.Array) -> pa.Array:
    """The low 32 bits of the whole part, which is what JavaScript's bitwise operators see."""
    whole = np.fmod(numbers.fill_null(0.0).to_numpy(), 2.0**32).astype(np.int64)
    return pa.array(whole.astype(np.int32))


def _parts(member: Node) -> tuple[Node, str]:
    owner = member.child_by_field_name("object")
    name = member_name(member, owner)
    if owner is None or name is None:
        raise NotCompiled
    return owner, name


def _literal(node: Node) -> Literal:
    text = text_of(node)
    if node.type in _KEYWORDS:
        return _KEYWORDS[node.type]
    if _DECIMAL.fullmatch(text):
        return float(text) if "." in text else int(text)
    if _HEXADECIMAL.fullmatch(text):
        return int(text, 16)
    if (value := string_value(node)) is None:
        raise NotCompiled
    return value
