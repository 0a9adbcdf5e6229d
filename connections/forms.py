"""What an admin enters about a connector or connection, apart from the settings that its package declares."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from collectorweb.models import Membership
from collectorweb.roles import Role
from connections.models import (
    LANGUAGES,
    MAX_NAME,
    Connection,
    Deactivation,
    Named,
    connection_identifier,
    connector_identifier,
)
from connections.settings.bounds import Bounds


class NamedForm(forms.Form):
    identifier = forms.CharField(validators=[connector_identifier], help_text="It cannot be changed later.")

    def __init__(self, subject: Named, data: Any = None) -> None:
        names = {f"name_{number}": name for number, name in subject.display_names.items()}
        super().__init__(data, initial={"identifier": subject.identifier, **names})
        self.subject = subject
        self.fields["identifier"].disabled = subject.pk is not None
        self.fields["name_1"] = forms.CharField(label="Display name", max_length=MAX_NAME)
        for number in LANGUAGES[1:]:
            self.fields[f"name_{number}"] = forms.CharField(
                label=f"Language {number}", max_length=MAX_NAME, required=False
            )

    def other_names(self) -> list[forms.BoundField]:
        return [self[f"name_{number}"] for number in LANGUAGES[1:]]

    def has_other_names(self) -> bool:
        return any(field.value() for field in self.other_names())

    def clean_identifier(self) -> str:
        identifier: str = self.cleaned_data["identifier"]
        if not self.subject.pk and (other := self.subject.find(identifier)):
            raise ValidationError(f'There is already "{other}", and letter case does not count. Choose another.')
        return identifier

    def fill(self) -> None:
        """Puts the valid data into the subject, without saving it."""
        names = {str(number): self.cleaned_data[f"name_{number}"] for number in LANGUAGES}
        self.subject.identifier = self.cleaned_data["identifier"]
        self.subject.display_names = {number: name for number, name in names.items() if name}


class ConnectionForm(NamedForm):
    identifier = forms.CharField(
        validators=[connection_identifier], help_text="Lines name it by this, so it cannot be changed later."
    )
    connector = forms.CharField(
        validators=[connector_identifier],
        widget=forms.TextInput({"list": "connectors", "autocomplete": "off"}),
        help_text="The system that it leads to. A new identifier makes a new connector.",
    )

    def __init__(self, connection: Connection, data: Any = None) -> None:
        super().__init__(connection, data)
        choices = [
            (Deactivation.NONE.value, "Read and write" if connection.package_type.fulfills else "Read"),
            (Deactivation.FULFILL.value, "Only read (fulfill deactivated)"),
            (Deactivation.EXPORT.value, "Only write (export deactivated)"),
        ]
        if issubclass(connection.package_type, Bounds):
            choices[0] = (Deactivation.NONE.value, "Read, and plan if allowed")
            choices[2] = (Deactivation.EXPORT.value, "Only plan (export deactivated)")
        elif not connection.package_type.fulfills:
            choices[2] = (Deactivation.EXPORT.value, "Do nothing (export deactivated)")
        self.fields["deactivation"] = forms.TypedChoiceField(label="Lines may", choices=choices, coerce=int)
        self.initial = {**self.initial, "deactivation": connection.deactivation}
        self.initial["connector"] = connection.connector.identifier if connection.pk else connection.identifier


class EditorsForm(forms.Form):
    def __init__(self, connection: Connection, data: Any = None) -> None:
        super().__init__(data, initial={"editors": list(connection.editors.all())})
        # Someone who has lost the role stays listed, so that the grant can be taken away too.
        people = User.objects.filter(groups__name=Role.EDITOR, is_active=True) | User.objects.filter(
            connections=connection
        )
        in_teams = Membership.objects.filter(role__in=[Role.EDITOR, Role.ADMIN], user__is_active=True)
        if connection.team_id:
            people, in_teams = User.objects.filter(connections=connection), in_teams.filter(team=connection.team_id)
        people |= User.objects.filter(pk__in=in_teams.values("user"))
        self.fields["editors"] = forms.ModelMultipleChoiceField(
            people.distinct().order_by("username"), widget=forms.CheckboxSelectMultiple, required=False, label=""
        )


class ImportForm(forms.Form):
    configuration = forms.FileField(label="XML file", help_text="Its Connection elements are read, at any depth.")
    settings = forms.FileField(
        label="appsettings.agent.json",
        required=False,
        help_text="The paths, servers and passwords. Without it, you enter them on each connection's page.",
    )
    folder = forms.RegexField(
        r"\A/",
        label="Folder for relative paths",
        required=False,
        help_text="The folder on this server from which a relative Path in the settings starts.",
        error_messages={"invalid": "Give the whole path on the server, starting with /."},
    )
