from typing import Self

from django import forms
from django.contrib.auth.models import User
from django.utils.text import slugify

from collectorweb.bounding.choosing import TeamField
from collectorweb.declarations.fields import IDENTIFIER_PATTERN
from collectorweb.roles import Role
from lines.runs.placing import id_is_taken


class NewLineForm(forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))
    id = forms.RegexField(
        IDENTIFIER_PATTERN,
        label="ID",
        required=False,
        help_text="Names the line in commands and addresses, for good. Leave it blank to make it from the name.",
        error_messages={
            "invalid": 'An id has up to 64 letters, digits, "_", "-" or ".", and starts with neither of the last two.'
        },
    )

    def asking_for_team(self, editor: User) -> Self:
        self.fields["team"] = TeamField(editor, Role.EDITOR, help_text="Its members see the line, and what it loads.")
        return self

    def clean_id(self) -> str:
        line_id: str = self.cleaned_data["id"] or slugify(self.cleaned_data.get("name", ""))[:64]
        if not line_id and "name" in self.cleaned_data:
            raise forms.ValidationError("No id can be made from this name. Type one.")
        if id_is_taken(line_id):
            raise forms.ValidationError(f'There is already a line "{line_id}". Choose another id.')
        return line_id
