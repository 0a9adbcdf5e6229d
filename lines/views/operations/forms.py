from collections.abc import Mapping
from typing import Any

from django import forms

from lines.engine.zones import zone_names
from lines.models import Line
from lines.models.schedules import Schedule
from lines.runs.cron import is_cron
from lines.runs.queue import MAX_VARIABLE_CHARACTERS
from lines.runs.scheduling import leads_to


def document_variables(line: Line) -> dict[str, str]:
    return dict((line.published.document if line.published else line.settings).get("variables", {}))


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


class TimesForm(forms.Form):
    cron = forms.CharField(
        label="Times",
        required=False,
        max_length=200,
        help_text="In cron's form: minute, hour, day of the month, month, day of the week. "
        "<code>30 2 * * *</code> is every night at 02:30, and <code>0 6 * * mon-fri</code> weekdays at 06:00.",
        widget=forms.TextInput({"class": "font-monospace", "autocomplete": "off", "spellcheck": "false"}),
    )
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(zone_names())])

    def clean_cron(self) -> str:
        cron = " ".join(self.cleaned_data["cron"].split())
        if not is_cron(cron):
            raise forms.ValidationError("Give five fields that name a time which exists, such as 30 2 * * *.")
        return cron


class ScheduleForm(TimesForm):
    kind = forms.ChoiceField(
        label="Run this line",
        choices=[("cron", "At set times"), ("after", "After another line commits")],
        widget=forms.RadioSelect,
    )
    after = forms.ModelChoiceField(
        Line.objects.none(),
        label="The line that goes first",
        required=False,
        help_text="This line starts once that one has committed a run and delivered its outputs.",
    )
    enabled = forms.BooleanField(label="Switched on", required=False)

    def __init__(self, data: Any, schedule: Schedule) -> None:
        initial = {name: getattr(schedule, name) for name in ("cron", "time_zone", "after", "enabled")}
        super().__init__(data, initial=initial | {"kind": "after" if schedule.after else "cron"})
        self._schedule = schedule
        self.fields["after"].queryset = Line.objects.exclude(pk=schedule.line_id)  # type: ignore[attr-defined]

    def clean_cron(self) -> str:
        return "" if self.data.get("kind") == "after" else super().clean_cron()

    def clean_after(self) -> Line | None:
        leader: Line | None = self.cleaned_data["after"]
        if self.cleaned_data.get("kind") != "after":
            return None
        if leader is None:
            raise forms.ValidationError("Choose the line that goes first.")
        if leads_to(self._schedule.line, leader):
            raise forms.ValidationError(f'"{leader}" runs after this line, so they would start each other for ever.')
        return leader
