"""The component reference, written from the declarations."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from collectorweb.declarations.fields import Kind
from collectorweb.forms.shapes import Choice, Flag, Items, Member, Number, Pairs, Shape, SubItem, Text, Variant
from collectorweb.forms.shapes import variant_of as declared
from connections.packages import PACKAGES
from connections.transformations.declarations import Transformations
from lines.components import REGISTRY, component_type
from lines.engine.declaration import Component

_INTRODUCTION = """\
<!-- Written by `manage.py write_reference`. Change the declarations' docstrings, not this page. -->

# Component reference

Every setting, by its name in [a line's document](line-format.md) and under its tab in the editor.
[The examples](../examples/README.md) show the components at work."""

_KINDS = {
    Kind.IDENTIFIER: "1 to 64 letters, digits, `_`, `-` or `.`.",
    Kind.ATTRIBUTE: "The name of an attribute that the records have at this point.",
    Kind.NEW_ATTRIBUTE: "The name of an attribute that this component makes.",
    Kind.MACRO: "Text with JavaScript [expressions in braces](scripts.md#macros).",
    Kind.LINE_MACRO: "A macro that is worked out before any record, and so sees only `config`.",
    Kind.EXPRESSION: "A JavaScript [condition](scripts.md#conditions).",
    Kind.FUNCTION: "The name of a function in [the line's script](scripts.md#the-lines-script).",
    Kind.REGEX: "In JavaScript's syntax. It matches anywhere in a value unless it is anchored.",
    Kind.DATE_FORMAT: "In Java's letters, such as `dd/MM/yyyy HH:mm`. A value must fit it exactly.",
    Kind.VIEW_QUERY: "One SELECT on [the ledger's views](ledger-sql.md).",
    Kind.SECRET: "[Encrypted, never shown again](connections.md#secrets), or `env:NAME` for an environment variable.",
}
_FAMILIES = {"source": "Sources", "filter": "Filters", "target": "Targets"}


def reference_page() -> str:
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    types = {name: component_type(name) for name in REGISTRY}
    families = {
        heading: [name for name, kind in types.items() if kind.family == family]
        for family, heading in _FAMILIES.items()
    }
    yield _INTRODUCTION
    index = [(heading, ", ".join(map(_link, names))) for heading, names in families.items()]
    others = ("Connections", "[Packages](#connection-packages), [transformations](#connection-transformations)")
    yield _table(("Family", "Types"), [*index, others])
    yield "## Kinds of setting"
    yield _table(("Kind", "What it holds"), [(kind.value, meaning) for kind, meaning in _KINDS.items()])
    yield "## Every component"
    yield "`type` is one of the names above, and `position: {x, y}` its place on the canvas."
    yield from _tabs(declared(Component), Component.tabs)

    written: list[tuple[str, str, list[Member]]] = []
    for heading, names in families.items():
        yield f"## {heading}"
        for name in names:
            yield from _component(name, declared(types[name]), written)

    yield "## Connection packages"
    yield "An admin enters these on [a connection's page](connections.md)."
    for package in PACKAGES.values():
        yield f"### {package.title()} connection"
        yield package.summary()
        yield from _tabs(declared(package), package.layout())
    yield "## Connection transformations"
    yield from _sub_items(declared(Transformations).members["transformations"], "###")


def _component(name: str, variant: Variant, written: list[tuple[str, str, list[Member]]]) -> Iterator[str]:
    """A tab that an earlier type has too is a link to that type. `written` gains the others."""
    own, shared = [], defaultdict(list)
    for tab, keys in variant.tabs.items():
        members = [variant.members[key] for key in keys]
        if tab in Component.tabs and keys == Component.tabs[tab]:
            continue
        if earlier := next((owner for owner, *known in written if known == [tab, members]), None):
            shared[earlier].append(f"{tab} ({', '.join(f'`{key}`' for key in keys)})")
        else:
            own.append(tab)
            written.append((name, tab, members))
    yield f"### `{name}`"
    yield f"**{variant.title}.** {variant.model.summary()}"
    yield from _tabs(variant, own)
    for owner, tabs in shared.items():
        yield f"As in {_link(owner)}: {'; '.join(tabs)}."


def _tabs(variant: Variant, tabs: Iterable[str]) -> Iterator[str]:
    placed = [(tab if not at else "", variant.members[key]) for tab in tabs for at, key in enumerate(variant.tabs[tab])]
    if placed:
        yield _table(("Tab", "Setting", "Kind", "Default", "Meaning"), [(tab, *_row(each)) for tab, each in placed])
    for _, member in placed:
        yield from _sub_items(member, "####")


def _sub_items(member: Member, level: str) -> Iterator[str]:
    shape = member.shape.item if isinstance(member.shape, Items) else member.shape
    if not isinstance(shape, SubItem):
        return
    for tag, variant in shape.variants.items():
        if shape.discriminator:
            yield f"{level} `{shape.discriminator}: {tag}`"
            yield f"**{variant.title}.** {variant.model.summary()}"
        else:
            owner = f"Each of `{member.key}`" if shape is not member.shape else f"`{member.key}`"
            yield f"{variant.model.summary()} {owner} has:".lstrip()
        yield _table(("Setting", "Kind", "Default", "Meaning"), map(_row, variant.members.values()))
        for inner in variant.members.values():
            yield from _sub_items(inner, level)


def _row(member: Member) -> tuple[str, ...]:
    return (
        f"`{member.key}`",
        _kind(member.shape),
        "required" if member.required else _value(member.default),
        member.help,
    )


def _kind(shape: Shape) -> str:
    match shape:
        case Text(kind):
            return kind.value
        case Number(whole):
            return "whole number" if whole else "number"
        case Flag():
            return "true or false"
        case Choice(values):
            return ", ".join(_value(value) or '`""`' for value in values)
        case Items(SubItem()):
            return "list, see below"
        case Items(item):
            return f"list: {_kind(item)}"
        case Pairs(item):
            return f"name: {_kind(item)}"
    return "see below"


def _value(value: object) -> str:
    if value in (None, "", [], {}):
        return ""
    return f"`{value if isinstance(value, str) and value.strip() else json.dumps(value)}`"


def _link(name: str) -> str:
    return f"[`{name}`](#{name})"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, cells))} |" for cells in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
