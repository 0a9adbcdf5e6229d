"""Values for a line's variables, as this server or a schedule gives them."""

from collections.abc import Mapping
from typing import Any

from django import forms

from collectorweb.forms.values import pairs_in
from lines.models import Line
from lines.runs.queue import MAX_VARIABLE_CHARACTERS


def document_variables(line: Line) -> dict[str, str]:
    return dict(pairs_in((line.published.document if line.published else line.settings).get("variables")) or ())


class VariablesForm(forms.Form):
    """Values that take the place of inherited ones. A blank box inherits, so a tick says "empty"."""

    def __init__(self, data: Any, inherited: Mapping[str, str], own: Mapping[str, str]) -> None:
        super().__init__(data)
        self._inherited = inherited
        self._names = list({**inherited, **own})
        for name in self._names:
            value, other = own.get(name, ""), inherited.get(name, "")
            look = {"class": "form-control", "placeholder": other}
            widget = forms.Textarea({**look, "rows": 3}) if "\n" in value + other else forms.TextInput(look)
            self.fields[f"value:{name}"] = forms.CharField(
                label=name, initial=value, required=False, strip=False, max_length=MAX_VARIABLE_CHARACTERS
            )
            self.fields[f"value:{name}"].widget = widget
            self.fields[f"empty:{name}"] = forms.BooleanField(
                initial=own.get(name) == "", required=False, widget=forms.CheckboxInput({"class": "form-check-input"})
            )

    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField, bool]]:
        """Each variable's box and tick, and whether the line has it."""
        return [(self[f"value:{name}"], self[f"empty:{name}"], name in self._inherited) for name in self._names]

    def clean(self) -> dict[str, Any]:
        self.values: dict[str, str] = {}
        for name in self._names:
            value, empty = self.cleaned_data.get(f"value:{name}"), self.cleaned_data[f"empty:{name}"]
            if value and empty:
                self.add_error(f"value:{name}", "Give a value or tick Empty, but not both.")
            elif value or empty:
                self.values[name] = (value or "").replace("\r\n", "\n")
        return self.cleaned_data
