"""What one piece of JavaScript touches, read from its syntax. Where that cannot be told, it touches everything."""

from dataclasses import dataclass, field

from tree_sitter import Node

from lines.engine.javascript.syntax import children, string_value, text_of, walk

DATASET_METHODS = frozenset(
    "get add remove rename duplicate isEmpty addEvent removeEvent hasEvent getEvents eventCount clearEvents".split()
)
FUNCTIONS = frozenset(
    "function_declaration function_expression arrow_function generator_function generator_function_declaration "
    "class class_declaration method_definition".split()
)
_MEMBERS = ("member_expression", "subscript_expression")
_REFERENCES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_WAYS_ROUND = frozenset(
    "globalThis eval Function Reflect Proxy constructor prototype __proto__ getPrototypeOf setPrototypeOf callee "
    "random queueMicrotask".split()
)
_MUTATORS = frozenset(
    "push pop shift unshift splice sort reverse fill copyWithin add delete clear assign defineProperty "
    "defineProperties next return throw call apply bind freeze seal preventExtensions getOrInsert "
    "getOrInsertComputed compile".split()
)
_ITERATOR_MAKERS = ("values", "keys", "entries", "matchAll", "iterator")
_READERS = ("get", "getAsString", "indexOf", "length", "getName", "getType", "isMultivalued", "toString")
_USES_UP = ("binary_expression", "unary_expression", "template_substitution", "if_statement", "expression_statement")
_SEARCHES = ("includes", "indexOf")
_NAME_ARGUMENTS = {"get": 1, "add": 1, "remove": 1, "isEmpty": 1, "rename": 2, "duplicate": 2}


@dataclass(frozen=True)
class Addition:
    """An attribute that the code gives the dataset, by a literal name."""

    name: str
    type: str = ""
    multivalued: bool = False
    copy_of: str = ""


@dataclass
class Usage:
    references: set[str] = field(default_factory=set)
    """Every name it mentions, its own variables too."""
    locals: set[str] = field(default_factory=set)
    rebinds: set[str] = field(default_factory=set)
    mutates: set[str] = field(default_factory=set)
    """The variables whose objects it may change; "" stands for an object that is not directly a variable's."""
    own_objects: set[str] = field(default_factory=set)
    """Its variables that start as a new object, or as part of the dataset."""
    attributes: set[str] = field(default_factory=set)
    changed_attributes: set[str] = field(default_factory=set)
    """Those of `attributes` that it may do more with than read."""
    any_attribute: bool = False
    additions: list[Addition] = field(default_factory=list)
    compared_attributes: list[str] = field(default_factory=list)
    """Attributes that are compared as if they were their values, where JavaScript compares the objects."""
    variables: set[str] = field(default_factory=set)
    """The members of `config` that it names."""
    opaque: bool = False
    """It can reach things that it does not name."""
    defines_functions: bool = False
    has_cursor: bool = False
    """It may make a regex or an iterator, which remembers its place."""

    @property
    def mutates_shared(self) -> bool:
        return bool(self.mutates - (self.own_objects - self.rebinds))


def usage_of(root: Node) -> Usage:
    usage = Usage(opaque=root.has_error)
    shared_objects: set[str] = set()
    for node in walk(root):
        _note_names(node, usage)
        _note_bindings(node, usage, shared_objects)
        _note_changes(node, usage)
    usage.own_objects -= shared_objects
    return usage


def declared_names(pattern: Node | None) -> set[str]:
    """The variables that a name or a destructuring pattern binds."""
    if pattern is None or pattern.type in _MEMBERS:
        return set()
    if pattern.type in _REFERENCES:
        return {text_of(pattern)}
    if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
        return declared_names(pattern.child_by_field_name("left"))
    if pattern.type == "pair_pattern":
        return declared_names(pattern.child_by_field_name("value"))
    return set().union(*map(declared_names, children(pattern)))


def _note_names(node: Node, usage: Usage) -> None:
    if node.type in _REFERENCES:
        name = text_of(node)
        usage.references.add(name)
        usage.opaque |= name in _WAYS_ROUND
        usage.has_cursor |= name == "RegExp"
        if name == "dataset":
            _note_dataset(node, usage)
        elif name == "config" and (member := member_name(node.parent, node)):
            usage.variables.add(member)
    elif node.type in ("property_identifier", "string_fragment"):
        usage.opaque |= text_of(node) in _WAYS_ROUND
        usage.has_cursor |= text_of(node) in _ITERATOR_MAKERS and not text_of(node.parent).startswith("Object.")
    elif node.type == "yield_expression":
        usage.has_cursor = True
    elif node.type in ("this", "with_statement"):
        usage.opaque = True
    elif node.type == "regex_flags":
        usage.has_cursor |= bool({"g", "y"} & set(text_of(node)))


def _note_bindings(node: Node, usage: Usage, shared_objects: set[str]) -> None:
    names: set[str] = set()
    if node.type == "variable_declarator":
        target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        names = declared_names(target)
        if target and target.type == "identifier" and value and _is_new_object_or_dataset(value):
            usage.locals |= names
            usage.own_objects |= names
            return
    elif node.type in FUNCTIONS:
        usage.defines_functions = True
        fields = ("name", "parameter", "parameters")
        names = set().union(*(declared_names(node.child_by_field_name(name)) for name in fields))
    elif node.type == "catch_clause":
        names = declared_names(node.child_by_field_name("parameter"))
    elif node.type == "for_in_statement" and node.child_by_field_name("kind"):
        names = declared_names(node.child_by_field_name("left"))
    usage.locals |= names
    shared_objects |= names


def _note_changes(node: Node, usage: Usage) -> None:
    target = None
    if node.type in ("assignment_expression", "augmented_assignment_expression") or (
        node.type == "for_in_statement" and not node.child_by_field_name("kind")
    ):
        target = node.child_by_field_name("left")
    elif node.type == "update_expression" or (
        node.type == "unary_expression" and text_of(node.child_by_field_name("operator")) == "delete"
    ):
        target = node.child_by_field_name("argument")
        # Only the general dataset can take a `delete`.
        usage.any_attribute |= node.type == "unary_expression" and "dataset" in text_of(target)
    elif node.type in _MEMBERS and _is_mutator(node):
        _note_mutation(node, usage)
    if target:
        usage.rebinds |= declared_names(target)
        members = [target] if target.type in _MEMBERS else [part for part in walk(target) if part.type in _MEMBERS]
        for member in members:
            _note_mutation(member, usage)


def _is_mutator(member: Node) -> bool:
    name = member_name(member, member.child_by_field_name("object"))
    if name is None:
        return _arguments(member) is not None
    return name in _MUTATORS or (name.startswith("set") and _arguments(member) is not None)


def _note_mutation(member: Node, usage: Usage) -> None:
    owner = member.child_by_field_name("object")
    if owner and not _is_new_object_or_dataset(owner):
        usage.mutates.add(text_of(owner) if owner.type == "identifier" else "")


def _is_new_object_or_dataset(node: Node) -> bool:
    """Whether a value is surely a new object, or the dataset or one of its attributes."""
    if node.type in ("array", "object") or text_of(node) == "dataset":
        return True
    if node.type == "new_expression":
        return text_of(node.child_by_field_name("constructor")) in ("Map", "Set", "Date", "Array")
    if node.type == "call_expression" and (callee := node.child_by_field_name("function")):
        if text_of(callee.child_by_field_name("property")) in ("split", "map", "filter", "slice", "concat"):
            return True
        node = callee
    return node.type in _MEMBERS and text_of(node.child_by_field_name("object")) == "dataset"


def _note_dataset(node: Node, usage: Usage) -> None:
    member = node.parent
    name = member_name(member, node)
    if member is None or name is None or name == "length":
        usage.any_attribute = True
    elif name in DATASET_METHODS:
        _note_method(name, member, usage)
    else:
        usage.attributes.add(name)
        if not _is_only_read(member):
            usage.changed_attributes.add(name)
        _note_comparison(name, member, usage)
        if (parent := member.parent) and parent.type.endswith("assignment_expression") and parent.child(0) == member:
            usage.additions.append(Addition(name))


def _note_method(method: str, member: Node, usage: Usage) -> None:
    if method not in _NAME_ARGUMENTS:
        return
    arguments = _arguments(member) or []
    names = [name for argument in arguments[: _NAME_ARGUMENTS[method]] if (name := string_value(argument))]
    if len(names) < _NAME_ARGUMENTS[method]:
        usage.any_attribute = True
        return
    usage.attributes.update(names)
    if method != "isEmpty" and not (method == "get" and member.parent and _is_only_read(member.parent)):
        usage.changed_attributes.update(names)
    if method == "add":
        kind = string_value(arguments[1]) if len(arguments) > 1 else None
        usage.additions.append(Addition(names[0], kind or "", len(arguments) > 2 and arguments[2].type == "true"))
    elif method in ("rename", "duplicate"):
        usage.additions.append(Addition(names[1], copy_of=names[0]))
    elif method == "get" and member.parent:
        _note_comparison(names[0], member.parent, usage)


def _is_only_read(attribute: Node) -> bool:
    """Whether an Attribute is used up where it stands, so that nothing can change it or keep hold of it."""
    parent = attribute.parent
    if parent is None:
        return True
    if parent.type in _MEMBERS:
        return member_name(parent, attribute) in _READERS
    operator = text_of(parent.child_by_field_name("operator"))
    if parent.type == "parenthesized_expression" or operator in ("&&", "||", "??"):
        return _is_only_read(parent)
    return parent.type in _USES_UP and operator != "delete"


def _note_comparison(name: str, attribute: Node, usage: Usage) -> None:
    parent = attribute.parent
    while parent and parent.type == "parenthesized_expression":
        parent = parent.parent
    if parent and _compares_objects(parent):
        usage.compared_attributes.append(name)


def _compares_objects(node: Node) -> bool:
    """Whether an Attribute that stands directly in this is compared without being turned into its value."""
    operator = text_of(node.child_by_field_name("operator"))
    if operator in ("===", "!=="):
        return not any(side.type in ("null", "undefined") for side in children(node))
    if operator in ("==", "!="):
        return all(map(_is_attribute, children(node)))
    if node.type == "arguments" and node.parent and (callee := node.parent.child_by_field_name("function")):
        owner = callee.child_by_field_name("object")
        return owner is not None and owner.type == "array" and member_name(callee, owner) in _SEARCHES
    return node.type == "switch_statement"


def _is_attribute(node: Node) -> bool:
    callee = node.child_by_field_name("function")
    owner = (callee or node).child_by_field_name("object")
    name = member_name(callee or node, owner) if text_of(owner) == "dataset" else None
    return name == "get" if callee else name not in (None, "length", *DATASET_METHODS)


def member_name(member: Node | None, owner: Node | None) -> str | None:
    """The name in `owner.name` or `owner['name']`."""
    if member is None or member.type not in _MEMBERS or member.child_by_field_name("object") != owner:
        return None
    if member.type == "subscript_expression":
        return string_value(member.child_by_field_name("index"))
    name = text_of(member.child_by_field_name("property"))
    return None if "\\" in name else name


def _arguments(callee: Node) -> list[Node] | None:
    call = callee.parent
    if call is None or call.type != "call_expression" or call.child_by_field_name("function") != callee:
        return None
    arguments = call.child_by_field_name("arguments")
    return children(arguments) if arguments else []
