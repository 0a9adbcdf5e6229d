"""From plain data to the tree of a form."""

import json
from collections.abc import Collection
from typing import Any

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Kind, environment_variable
from collectorweb.forms.nodes import FormProblem, Node
from collectorweb.forms.reading import Reader
from collectorweb.forms.shapes import MISSING, Items, Member, Pairs, SubItem, Variant
from collectorweb.forms.values import as_json, blank, pairs_in, parsed, same, shown
from collectorweb.forms.widgets import DATE_PRESETS, REFERENCES, Control, Suggest

_SECRET_HELP = "To read it from an environment variable of the server instead, type `env:NAME`."
_TYPE_AGAIN = "What you typed here more than a day ago is no longer kept. Type it again."


class Builder:
    def __init__(self, prefix: str, reader: Reader, suggest: Suggest | None, previews: bool, secretive: bool) -> None:
        self._prefix = prefix
        self._reader = reader
        self._suggest = suggest
        self._previews = previews
        self._secretive = secretive
        self.datalists: dict[tuple[tuple[str, str], ...], str] = {}
        """The id of each set of suggestions, which every control that offers it shares."""
        self.lost_secrets: list[FormProblem] = []

    def settings(
        self, variant: Variant, name: str, path: Path, data: dict[str, Any], locked: Collection[str] = ()
    ) -> list[Node]:
        """A node for each field that is shown, then one for each setting that the declaration does not know."""
        nodes = []
        for key, member in variant.members.items():
            node = self._node(member, f"{name}-{key}", (*path, key), data.get(key, member.default))
            node.key = key
            if isinstance(node, Control):
                node.locked = key in locked
            nodes.append(node)
        for index, key in enumerate(key for key in data if key not in variant.keys):
            node = Node("unknown", f"{name}:unknown-{index}", (*path, key), key)
            node.hidden, node.misfit = [(f"{name}:discard", json.dumps(key))], self._preview(data[key])
            nodes.append(node)
        return nodes

    def _node(self, member: Member, name: str, path: Path, value: Any) -> Node:
        shape = member.shape
        if isinstance(shape, SubItem):
            return self._sub_item(member, shape, name, path, value)
        if isinstance(shape, Items):
            return self._items(member, shape, name, path, value)
        if isinstance(shape, Pairs):
            return self._pairs(member, shape, name, path, value)
        if shape.holds_secret:
            return self._secret(member, name, path, value)
        return self._control(member, name, path, value)

    def _control(self, member: Member, name: str, path: Path, value: Any) -> Control:
        text = shown(member, value)
        node = Control("control", name, path, member.label, member.help, member=member, text=text)
        node.previews = self._previews
        if value is not MISSING and not same(parsed(member, text), value):
            node.hidden.append((f"{name}:was", as_json(value)))
        if node.is_checkbox:
            node.hidden.append((name, "false"))
        if node.kind:
            offered = list((self._suggest(path, node.kind) if self._suggest else None) or member.examples)
            node.options = [(option, option) if isinstance(option, str) else option for option in offered]
            if not offered and node.kind is Kind.DATE_FORMAT:
                node.options = DATE_PRESETS
            if node.options and node.kind not in REFERENCES:
                fresh = f"{self._prefix}:options-{len(self.datalists)}"
                node.datalist = self.datalists.setdefault(tuple(node.options), fresh)
        return node

    def _secret(self, member: Member, name: str, path: Path, value: Any) -> Control:
        text = value if isinstance(value, str) and environment_variable(value) else ""
        node = Control("control", name, path, member.label, f"{member.help} {_SECRET_HELP}", member=member, text=text)
        node.secret_stored = self._reader.had_secret.get(name, value not in (MISSING, None, ""))
        node.clearing = node.secret_stored and value in (MISSING, None, "")
        if not text and (kept := self._reader.kept_secrets.get(name)):
            node.hidden.append((f"{name}:kept", kept))
            node.secret_kept = True
        if name in self._reader.lost_secrets:
            self.lost_secrets.append(FormProblem(path, _TYPE_AGAIN))
        return node

    def _preview(self, value: object) -> str:
        return "a value that is not shown" if self._secretive else as_json(value)[:200]

    def _keep(self, name: str, value: object) -> tuple[str, str]:
        """What has no known shape might hold a secret, so then the page only points at the stored value."""
        return f"{name}:was", "" if self._secretive and value else as_json(value)

    def _keep_if_empty(self, node: Node, member: Member, value: Any, fits: bool) -> None:
        """Holds on to a value that an editor with nothing in it would not give back."""
        if value is not MISSING and not same(value, blank(member)):
            node.hidden.append(self._keep(node.name, value))
            node.misfit = "" if fits else self._preview(value)

    def _keys(self, name: str, count: int) -> list[str]:
        return self._reader.keys.get(name) or [str(index) for index in range(count)]

    def _items(self, member: Member, shape: Items, name: str, path: Path, value: Any) -> Node:
        items = value if isinstance(value, list) else []
        detailed = isinstance(shape.item, SubItem)
        node = Node("list" if detailed else "rows", name, path, member.label, member.help, hidden=[(name, "")])
        if not items:
            self._keep_if_empty(node, member, value, fits=value == [])
        for index, (key, item) in enumerate(zip(self._keys(name, len(items)), items, strict=True)):
            node.children.append(self._item(node, shape, key, (*path, index), item))
        end = (*path, len(items))
        placeholder = f"__key{len(path)}__"
        if isinstance(shape.item, SubItem):
            tags = [{shape.item.discriminator: tag} if shape.item.discriminator else {} for tag in shape.item.variants]
            node.blanks = [self._item(node, shape, placeholder, end, data) for data in tags]
        else:
            node.blanks = [self._item(node, shape, placeholder, end, MISSING)]
        return node

    def _item(self, owner: Node, shape: Items, key: str, path: Path, value: Any) -> Node:
        name = f"{owner.name}-{key}"
        if not isinstance(shape.item, SubItem):
            control = self._node(Member(shape.item, label=f"{owner.label} {int(path[-1]) + 1}"), name, path, value)
            return Node("row", f"{name}:row", children=[control], key=key, hidden=[(owner.name, key)])
        tag = shape.item.tag_of(value)
        if tag is None:
            node = Node("item", name, path, "Unknown item", misfit=self._preview(value))
            node.hidden.append(self._keep(name, value))
        else:
            node = self._variant("item", shape.item, tag, name, path, value)
            node.path = path
        node.key = key
        node.hidden += [(owner.name, key), (name, tag or "")]
        return node

    def _variant(self, template: str, shape: SubItem, tag: str, name: str, path: Path, data: dict[str, Any]) -> Node:
        variant, inner = shape.variants[tag], f"{name}-{tag}" if shape.discriminator else name
        node = Node(template, f"{inner}:fields", None, variant.title, variant.model.summary(), key=tag)
        node.varied = bool(shape.discriminator)
        fields = self.settings(variant, inner, path, data)
        node.children = [child for child in fields if not node.varied or child.key != shape.discriminator]
        # A base class declares it, which would put it first, and give it the focus of a new item.
        node.children.sort(key=lambda child: child.key == "description")
        posted = {*variant.members, shape.discriminator} if node.varied else set(variant.members)
        if rest := {key: value for key, value in data.items() if key not in posted}:
            node.hidden.append(self._keep(f"{inner}:rest", rest))
        return node

    def _pairs(self, member: Member, shape: Pairs, name: str, path: Path, value: Any) -> Node:
        rows = pairs_in(value) or []
        node = Node("rows", name, path, member.label, member.help, hidden=[(name, "")], paired=True)
        if not rows:
            self._keep_if_empty(node, member, value, fits=value == {})
        for number, (key, pair) in enumerate(zip(self._keys(name, len(rows)), rows, strict=True), 1):
            node.children.append(self._pair(node, shape, key, number, path, *pair))
        node.blanks = [self._pair(node, shape, f"__key{len(path)}__", len(rows) + 1, path, "", MISSING)]
        return node

    def _pair(self, owner: Node, shape: Pairs, key: str, number: int, path: Path, label: Any, value: Any) -> Node:
        name, path = f"{owner.name}-{key}", (*path, label)
        cells = [
            self._node(
                Member(shape.name, label=f"{owner.label} name {number}"), f"{name}-name", (*path, "[key]"), label
            ),
            self._node(Member(shape.item, label=f"{owner.label} value {number}"), f"{name}-value", path, value),
        ]
        return Node("row", f"{name}:row", children=cells, key=key, hidden=[(owner.name, key)])

    def _sub_item(self, member: Member, shape: SubItem, name: str, path: Path, value: Any) -> Node:
        chosen = shape.tag_of(value)
        node = Node("sub_item", name, path, member.label, member.help, varied=bool(shape.discriminator))
        node.optional = shape.nullable
        for tag in shape.variants:
            body = self._variant("variant", shape, tag, name, path, value if tag == chosen else {})
            shown_now = tag == chosen or not (node.varied or node.optional)
            (node.children if shown_now else node.blanks).append(body)
        if not node.varied:
            node.hidden.append((name, "" if node.optional else "item"))
        if chosen is None:
            self._keep_if_empty(node, member, value, fits=False)
        if value is MISSING and any(inner.required for inner in next(iter(shape.variants.values())).members.values()):
            node.hidden.append((f"{name}:was", ""))
        return node
