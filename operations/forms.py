from typing import Any

from django import forms

from lines.engine.zones import zone_names
from lines.models import Line
from operations.cron import is_cron
from operations.models import Schedule
from operations.scheduling import leads_to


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
