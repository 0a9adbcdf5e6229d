from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.errors import Refused
from lines.engine.zones import zone_names
from lines.models import Line
from lines.sensitive.guards import require_may_set_variables
from operations.cron import is_cron
from operations.cron_words import cron_of
from operations.models import Schedule
from operations.scheduling import arm, leads_to

_FIELDS = ("cron", "time_zone", "after", "enabled")


class TimesForm(forms.Form):
    cron = forms.CharField(
        label="Times",
        required=False,
        max_length=200,
        help_text="In words, or as cron's five fields, such as <code>0 6 * * mon-fri</code>.",
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    time_zone = forms.ChoiceField(choices=lambda: [(name, name) for name in sorted(zone_names())])

    def clean_cron(self) -> str:
        text = " ".join(self.cleaned_data["cron"].split())
        try:
            return text if is_cron(text) else cron_of(text)
        except Refused as error:
            raise forms.ValidationError(str(error)) from None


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
    enabled = forms.BooleanField(label="Switched on", required=False, help_text="Untick it to pause the schedule.")

    def __init__(self, data: Any, schedule: Schedule) -> None:
        initial = {name: getattr(schedule, name) for name in _FIELDS} | {"cron": schedule.words or schedule.cron}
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

    def save(self, variables: dict[str, str], user: User) -> None:
        schedule = self._schedule
        require_may_set_variables(schedule.line_id, variables, schedule.variables)
        for name in _FIELDS:
            setattr(schedule, name, self.cleaned_data[name])
        schedule.variables, schedule.edited_by, schedule.edited_at = variables, user, timezone.now()
        arm(schedule)
