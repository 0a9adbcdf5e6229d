"""What a reviewer's clicks send."""

from typing import Any

from django import forms

from collectorweb.errors import Refused
from reviews.models import Choice

MAX_NOTE_CHARACTERS = 1_000


class _Form(forms.Form):
    item = forms.IntegerField(required=False, min_value=0, max_value=2**31 - 1)

    def values(self) -> dict[str, Any]:
        if self.is_valid():
            return self.cleaned_data
        if {"comment", "note"} & set(self.errors):
            raise Refused(f"A note is plain text of up to {MAX_NOTE_CHARACTERS:,} characters.", "invalid")
        raise Refused("We could not read that. Reload the page, and try again.", "invalid")


class AnswerForm(_Form):
    choice = forms.ChoiceField(choices=Choice.choices)
    size = forms.IntegerField(required=False, min_value=0)
    comment = forms.CharField(required=False, max_length=MAX_NOTE_CHARACTERS)

    def clean_comment(self) -> str | None:
        """None leaves the note as it is."""
        return str(self.cleaned_data["comment"]).replace("\r\n", "\n") if "comment" in self.data else None


class PassingForm(_Form):
    name = forms.CharField(required=False, max_length=200)
    to = forms.CharField(required=False, max_length=200)
    note = forms.CharField(required=False, max_length=MAX_NOTE_CHARACTERS)
