"""The forms of the findings' pages. That of a check follows from its declaration."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q, QuerySet
from django.utils import timezone

from collectorweb.declarations.fields import IDENTIFIER_PATTERN
from collectorweb.models import Membership
from collectorweb.roles import ACTING_ROLES
from findings.acting import MAX_TEXT_CHARACTERS
from findings.models import Finding, Severity
from findings.reports.filters import AGES, SHOWN, Filter
from findings.rules import MAX_CELL_CHARACTERS, MAX_FILE_BYTES
from findings.saving import all_checks
from ledger.concepts import HELD
from ledger.days import first_day
from lines.runs.uploads import MAX_UPLOAD_BYTES

_SEVERITIES = [(label, label.capitalize()) for label in reversed(Severity.labels)]
_USUAL_WAIVER = timedelta(days=90)


def possible_owners() -> QuerySet[User]:
    """Those who can act on a finding."""
    in_teams = Membership.objects.filter(role__in=ACTING_ROLES).values("user")
    active = User.objects.filter(is_active=True).order_by("username")
    return active.filter(Q(groups__name__in=ACTING_ROLES) | Q(is_superuser=True) | Q(pk__in=in_teams)).distinct()


class _InSightField(forms.ModelChoiceField):  # type: ignore[type-arg]
    """Asks for its choices with each form, since they depend on who looks."""

    def __init__(self, choices: Callable[[], QuerySet[Any]], **options: Any) -> None:
        super().__init__(None, **options)
        self._find_choices = choices

    def __deepcopy__(self, memo: dict[int, Any]) -> "_InSightField":
        copy: Any = super().__deepcopy__(memo)
        copy.queryset = self._find_choices()
        return cast(_InSightField, copy)


def _day(label: str, help_text: str = "", initial: Any = None) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return forms.DateField(label=label, help_text=help_text, initial=initial, widget=widget, input_formats=["%Y-%m-%d"])


def _text(label: str, help_text: str = "", required: bool = True) -> forms.CharField:
    widget = forms.Textarea({"rows": 3})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=MAX_TEXT_CHARACTERS, widget=widget
    )


def _checks() -> list[tuple[str, str]]:
    return [("", "All"), *all_checks().order_by("title").values_list("pk", "title")]


def _owners() -> list[tuple[str, str]]:
    users = ((str(user.pk), user.username) for user in User.objects.order_by("username"))
    return [("", "Anyone"), ("me", "Me"), ("nobody", "No user"), *users]


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=1000, widget=forms.TextInput({"type": "search"}))
    state = forms.ChoiceField(choices=SHOWN.items(), required=False)
    check = forms.ChoiceField(choices=_checks, required=False)
    severity = forms.ChoiceField(choices=[("", "Any"), *_SEVERITIES], required=False)
    silo = forms.CharField(required=False, strip=False, widget=forms.Select)
    age = forms.ChoiceField(choices=[("", "Any"), *((name, age.label) for name, age in AGES.items())], required=False)
    owner = forms.ChoiceField(choices=_owners, required=False)
    concept = forms.CharField(required=False, widget=forms.HiddenInput)
    record_silo = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    record_id = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    like = _InSightField(Finding.objects.all, required=False, widget=forms.HiddenInput)

    def offer_silos(self) -> None:
        found = {*Finding.objects.values_list("silo", flat=True).distinct(), self.data.get("silo", "")} - {""}
        self.fields["silo"].widget.choices = [("", "All"), *((silo, silo) for silo in sorted(found))]

    def filter_for(self, user: User) -> Filter:
        given = self.cleaned_data
        owner = User.objects.get(pk=given["owner"]) if given["owner"].isdecimal() else None
        return Filter(
            state=given["state"] or "open",
            check=given["check"],
            severity=given["severity"],
            silo=given["silo"],
            age=given["age"],
            owner=user if given["owner"] == "me" else owner,
            unowned=given["owner"] == "nobody",
            record=(given["concept"], given["record_silo"], given["record_id"]) if given["concept"] else None,
            like=given["like"],
            search=given["q"],
        )


class ActionForm(forms.Form):
    """The hidden fields say what the person saw, so that nothing else is acted on."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    seen_at = forms.DateTimeField(widget=forms.HiddenInput, required=False)


def _usual_last_day() -> date:
    return timezone.localdate() + _USUAL_WAIVER


class WaiveForm(ActionForm):
    reason = _text("Reason", "Why this is acceptable for now. An auditor will read it.")
    until = _day("Last day", "On the day after, the finding is open again.", _usual_last_day)


class EndWaiverForm(ActionForm):
    reason = _text("Reason", required=False)


class AssignForm(ActionForm):
    owner = _InSightField(possible_owners, required=False, empty_label="Whoever the check names")


class DueForm(ActionForm):
    due_on = _day("Due")
    reason = _text("Reason", required=False)


class CommentForm(ActionForm):
    text = _text("Comment")


class WithdrawForm(ActionForm):
    reason = _text("Reason", "Such as: the system was shut down for good.")


class CopyForm(forms.Form):
    id = forms.RegexField(
        IDENTIFIER_PATTERN,
        label="ID of the copy",
        error_messages={"invalid": 'An id has up to 64 letters, digits, "_", "-" or ".", and no spaces.'},
    )


def _file(label: str, help_text: str, most_bytes: int) -> forms.FileField:
    def within_the_limit(file: "UploadedFile[bytes]") -> None:
        if (file.size or 0) > most_bytes:
            raise forms.ValidationError(f"This is over the limit of {most_bytes >> 20:,} MB.")

    widget = forms.FileInput({"data-max-bytes": most_bytes})
    return forms.FileField(label=label, help_text=help_text, widget=widget, validators=[within_the_limit])


class ImportForm(forms.Form):
    file = _file("Check file", "A YAML file, as Export gives it.", 1 << 20)


class MarkForm(forms.Form):
    concept = forms.ChoiceField(choices=[(concept.value, concept.value) for concept in HELD])
    silo = forms.CharField(strip=False)
    record_id = forms.CharField(strip=False)
    reason = forms.CharField(required=False)


class RuleForm(forms.Form):
    rule = forms.CharField(label="Name", max_length=200)
    first = _text("Nobody may hold one of these", "Groups or permissions, by name or id, one on each line.")
    second = _text("together with one of these")
    severity = forms.ChoiceField(choices=[("", "That of the check"), *_SEVERITIES], required=False)
    reason = forms.CharField(label="Why", max_length=MAX_CELL_CHARACTERS, required=False)

    def rows(self) -> list[dict[str, str]]:
        given = self.cleaned_data
        shared = {name: given[name] for name in ("rule", "severity", "reason")} | {"kind": "", "silo": ""}
        return [
            shared | {"side": side, "access": line.strip()}
            for side in ("first", "second")
            for line in given[side].splitlines()
            if line.strip()
        ]


class RulesFileForm(forms.Form):
    file = _file("CSV or Excel file", "It replaces the whole table. You see what that changes first.", MAX_FILE_BYTES)


def _usual_first_day() -> date:
    return max(timezone.localdate() - timedelta(days=90), first_day() or date.min)


class PeriodForm(forms.Form):
    first_day = _day("First day", initial=_usual_first_day)
    last_day = _day("Last day", initial=timezone.localdate)


class PackFileForm(forms.Form):
    file = _file("Evidence pack", "The ZIP file, as it was downloaded.", MAX_UPLOAD_BYTES)
