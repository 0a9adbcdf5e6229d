"""The control for each single value, as a Django field that crispy draws."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from django import forms

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Kind, environment_variable
from collectorweb.forms.nodes import Node
from collectorweb.forms.shapes import Choice, Day, Flag, Member, Number, Text, label_of
from collectorweb.forms.values import as_json, shown

Option = str | tuple[str, str]
"""A value, or a value and its label."""
Suggest = Callable[[Path, Kind], Iterable[Option] | None]
"""Gives the options of a text setting. An item that is yet to be added has the index after its list's last."""

DATE_PRESETS = [
    ("yyyy-MM-dd", "2024-03-31"),
    ("dd/MM/yyyy", "31/03/2024"),
    ("MM/dd/yyyy", "03/31/2024"),
    ("dd.MM.yyyy", "31.03.2024"),
    ("yyyyMMdd", "20240331"),
    ("yyyy-MM-dd HH:mm:ss", "2024-03-31 22:00:00"),
    ("yyyy-MM-dd'T'HH:mm:ss", "2024-03-31T22:00:00"),
]
REFERENCES = {Kind.COMPONENT, Kind.LINE, Kind.CONNECTION, Kind.DESTINATION}
_ROWS = {Kind.LONG_TEXT: 4, Kind.EXPRESSION: 1, Kind.SCRIPT: 12, Kind.QUERY: 6, Kind.VIEW_QUERY: 6}
_CODE = {
    *(Kind.MACRO, Kind.LINE_MACRO, Kind.EXPRESSION, Kind.REGEX, Kind.DATE_FORMAT),
    *(Kind.FUNCTION, Kind.HOOK, Kind.SCRIPT, Kind.QUERY, Kind.VIEW_QUERY),
}


@dataclass(eq=False, kw_only=True)
class Control(Node):
    member: Member
    text: str
    options: list[tuple[str, str]] = field(default_factory=list)
    datalist: str = ""
    previews: bool = False
    locked: bool = False
    secret_stored: bool = False
    secret_kept: bool = False
    clearing: bool = False

    @property
    def kind(self) -> Kind | None:
        return self.member.shape.kind if isinstance(self.member.shape, Text) else None

    @property
    def is_checkbox(self) -> bool:
        plain_flag = self.member.shape == Flag() and bool(self.member.key)
        return plain_flag and self.text in ("true", "false")

    @property
    def has_slot(self) -> bool:
        return self.previews and self.kind in _CODE

    @property
    def variable(self) -> str | None:
        return environment_variable(self.text)

    @property
    def bound(self) -> forms.BoundField:
        form = forms.Form(auto_id="%s")
        form.fields[self.name] = self._field()
        return form[self.name]

    def _field(self) -> forms.Field:
        attrs = self._attributes()
        if self.is_checkbox:
            box = forms.CheckboxInput(attrs | {"value": "true"})
            return forms.BooleanField(label=self.label, initial=self.text == "true", required=False, widget=box)
        return forms.CharField(label=self.label, initial=self.text, required=False, widget=self._widget(attrs))

    def _attributes(self) -> dict[str, Any]:
        attrs: dict[str, Any] = {
            "aria-describedby": f"{self.name}:problems" + (f" {self.name}:help" if self.help else ""),
            "aria-invalid": "true" if self.mark == "error" else False,
            "aria-required": "true" if self.member.required and not self.is_checkbox else False,
            "autocomplete": "off",
            "disabled": self.locked,
            "data-control": True,
            "data-default": shown(self.member, self.member.default) if not self.member.shape.holds_secret else "",
        }
        if self.kind:
            attrs |= {"data-kind": self.kind.name.lower(), "data-path": as_json(self.path)}
            attrs["spellcheck"] = "true" if self.kind is Kind.LONG_TEXT else "false"
        if self.kind in _CODE:
            attrs["class"] = "font-monospace"
        return attrs

    def _widget(self, attrs: dict[str, Any]) -> forms.Widget:
        shape = self.member.shape
        if isinstance(shape, Text) and shape.several_lines:
            return forms.Textarea(attrs | {"rows": 4, "class": "font-monospace"})
        if self.kind is Kind.SECRET:
            secret = attrs | {"autocomplete": "new-password"}
            return forms.TextInput(secret) if self.text else forms.PasswordInput(secret)
        if isinstance(shape, Choice):
            return self._select(attrs, [(shown(self.member, value), _choice_label(value)) for value in shape.values])
        if self.kind in REFERENCES and self.options:
            return self._select(attrs, self.options)
        if self.kind in _ROWS or "\n" in self.text:
            return forms.Textarea(attrs | {"rows": _ROWS.get(self.kind or Kind.TEXT, 2)})
        if isinstance(shape, Day):
            return forms.TextInput(attrs | {"type": "date", "class": "setting-number"})
        if isinstance(shape, Number):
            # A number input would drop what was typed when that is no number.
            attrs |= {"inputmode": "numeric" if shape.whole else "decimal", "class": "setting-number"}
        return forms.TextInput(attrs | {"list": self.datalist or False})

    def _select(self, attrs: dict[str, Any], options: list[tuple[str, str]]) -> forms.Select:
        optional = self.member.shape.nullable or (self.kind is not None and self.member.default == "")
        first = [("", "None" if optional else "Choose…")] if optional or not self.text else []
        if self.text and self.text not in dict(options):
            first.append((self.text, f"{self.text} (unknown)"))
        return forms.Select(attrs, first + options)


def _choice_label(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    text = str(value)
    if not text.strip() or not text.isprintable():
        return {"": "None", "\t": "Tab", " ": "Space", "\n": "LF", "\r\n": "CRLF"}.get(text, as_json(text))
    return label_of(text) if text.replace("_", "").isalpha() and text.islower() else text
