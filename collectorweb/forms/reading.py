"""From a POST to plain data.

A value that its control cannot hold, such as text with a carriage return or a list where text belongs, travels in a
hidden `<name>:was` beside it, and stands for as long as the control is left alone.
"""

import json
import re
from collections.abc import Collection
from typing import Any

from django.utils.datastructures import MultiValueDict

from collectorweb.declarations.fields import environment_variable
from collectorweb.forms.shapes import MISSING, Items, Member, Pairs, SubItem, Variant
from collectorweb.forms.values import blank, pairs_in, parsed, same, shown, with_line_feeds
from collectorweb.sealing import seal_for, unseal_for

_KEY = re.compile(r"[0-9a-z]{1,16}")


class Reader:
    def __init__(self, posted: MultiValueDict[str, str]) -> None:
        self._posted = posted
        self.keys: dict[str, list[str]] = {}
        """Of each list's items. A key that is a number is the item's index in the stored data."""
        self.kept_secrets: dict[str, str] = {}
        """What was typed and is not saved yet, sealed, by the control's name. It travels in `<name>:kept`."""
        self.lost_secrets: set[str] = set()
        """The controls whose kept secret has expired."""
        self.had_secret: dict[str, bool] = {}
        self.secrets: set[str] = set()
        """Those typed and stored, but for any so short that it would be found in ordinary words."""

    def settings(
        self, variant: Variant, name: str, stored: dict[str, Any], rest: dict[str, Any], locked: Collection[str] = ()
    ) -> dict[str, Any]:
        """Reads a declaration's fields. `rest` has the values that no control shows."""
        discarded = set(self._posted.getlist(f"{name}:discard"))
        data = variant.constants | {
            key: value
            for key, value in rest.items()
            if key not in variant.members and (key in variant.keys or json.dumps(key) not in discarded)
        }
        for key, member in variant.members.items():
            before = stored.get(key, MISSING)
            value = before if key in locked else self._value(member, f"{name}-{key}", before)
            if value is not MISSING and not same(value, member.default):
                data[key] = value
        return {key: data[key] for key in (*variant.keys, *data) if key in data}

    def _value(self, member: Member, name: str, stored: Any) -> Any:
        shape = member.shape
        if name not in self._posted:
            return stored
        if isinstance(shape, SubItem):
            value = self._sub_item(member, shape, name, stored)
        elif isinstance(shape, Items):
            value = self._items(shape, name, stored) or MISSING
        elif isinstance(shape, Pairs):
            value = self._pairs(shape, name, stored) or MISSING
        elif shape.holds_secret:
            return self._secret(member, name, stored)
        else:
            text, was = with_line_feeds(self._text(name)), self._was(name, stored)
            return was if was is not MISSING and shown(member, was) == text else parsed(member, text)
        if value is MISSING and not self._text(f"{name}:clear"):
            value = self._was(name, stored)
        return blank(member) if value is MISSING else value

    def _text(self, name: str) -> str:
        return (self._posted.getlist(name) or [""])[-1]

    def _was(self, name: str, stored: Any) -> Any:
        """The hidden value. It is blank where it might hold a secret, and the stored one is meant."""
        if f"{name}:was" not in self._posted:
            return MISSING
        try:
            return json.loads(self._text(f"{name}:was"))
        except (ValueError, RecursionError):
            return stored

    def _secret(self, member: Member, name: str, stored: Any) -> Any:
        typed = self._text(name) or self._kept(name)
        self.had_secret[name] = stored not in (MISSING, None, "")
        texts = [text for text in (typed, stored) if isinstance(text, str)]
        self.secrets.update(text for text in texts if len(text) > 3 and not environment_variable(text))
        if typed:
            self.kept_secrets[name] = seal_for(name, typed.encode())
            return typed
        return blank(member) if self._text(f"{name}:clear") or stored is MISSING else stored

    def _kept(self, name: str) -> str:
        if self._text(f"{name}:clear") or not (sealed := self._text(f"{name}:kept")):
            return ""
        if (opened := unseal_for(name, sealed)) is None:
            self.lost_secrets.add(name)
        return (opened or b"").decode()

    def _sub_item(self, member: Member, shape: SubItem, name: str, stored: Any) -> Any:
        tag = self._text(name)
        if tag not in shape.variants:
            return MISSING
        variant, inner = shape.variants[tag], f"{name}-{tag}" if shape.discriminator else name
        before = stored if shape.tag_of(stored) == tag else {}
        rest = self._was(f"{inner}:rest", before)
        rest = rest if isinstance(rest, dict) else {}
        if shape.discriminator:
            rest = rest | {shape.discriminator: tag}
        data = self.settings(variant, inner, before, rest)
        if shape.discriminator:
            return data | {shape.discriminator: tag}
        # A sub-item that is always shown has no other way to be blank than by its fields.
        always_shown = bool(member.key) and not shape.nullable
        return MISSING if always_shown and not data and f"{name}:was" in self._posted else data

    def _rows(self, name: str, stored: list[Any]) -> list[tuple[str, Any]]:
        """The posted keys, each with its stored item."""
        by_key = {str(index): item for index, item in enumerate(stored)}
        keys = dict.fromkeys(key for key in self._posted.getlist(name) if _KEY.fullmatch(key))
        self.keys[name] = []
        return [(key, by_key.get(key, MISSING)) for key in keys]

    def _items(self, shape: Items, name: str, stored: Any) -> list[Any]:
        items = []
        for key, before in self._rows(name, stored if isinstance(stored, list) else []):
            if (item := self._value(Member(shape.item), f"{name}-{key}", before)) is not MISSING:
                self.keys[name].append(key)
                items.append(item)
        return items

    def _pairs(self, shape: Pairs, name: str, stored: Any) -> Any:
        rows = []
        for key, before in self._rows(name, pairs_in(stored) or []):
            old_name, old_value = ("", MISSING) if before is MISSING else before
            label = self._value(Member(shape.name), f"{name}-{key}-name", old_name)
            value = self._value(Member(shape.item), f"{name}-{key}-value", old_value)
            if value is not MISSING and (key.isdigit() or label or value not in ("", None)):
                self.keys[name].append(key)
                rows.append([str(label), value])
        pairs = {row[0]: row[1] for row in rows}
        return pairs if len(pairs) == len(rows) else rows
