"""What every starter asks: a name, its connection or file, and any variables of its own."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.text import slugify

from collectorweb.bounding.sights import teams_seen_from
from collectorweb.sight import Sight
from lines.components.document import Data
from lines.editor.forms import NewLineForm
from lines.engine.zones import zone_names
from lines.runs.placing import id_is_taken
from lines.runs.queue import MAX_VARIABLE_CHARACTERS
from lines.starters.about import AskedVariable
from lines.starters.catalogue import Starter
from lines.starters.connecting import Candidate
from lines.starters.filling import document_for
from lines.views.from_file.forms import UploadForm


class StarterForm(NewLineForm):
    def __init__(self, starter: Starter, data: Any = None, files: Any = None) -> None:
        super().__init__(data, files, initial={"name": _free_name(starter.about.line_name or starter.about.title)})
        self.starter = starter
        self.hindrances: list[str] = []
        """Why a question has no answer yet."""
        self.fields["name"].widget.attrs.pop("autofocus", None)
        if not (starter.about.connection and starter.about.connection.writes):
            self.fields["id"].help_text = "Names the line and its silo, for good. If blank, it is made from the name."
        for asked in starter.about.variables:
            self.fields[f"variable-{asked.name}"] = self._field_for(asked)
        self.order_fields([f"variable-{asked.name}" for asked in starter.about.variables])

    def document(self, connection: str = "") -> Data:
        given = self.cleaned_data
        variables = {asked.name: given[f"variable-{asked.name}"] for asked in self.starter.about.variables}
        zone = settings.TIME_ZONE if settings.TIME_ZONE in zone_names() else "UTC"
        return document_for(self.starter, given["id"], given["name"], zone, connection, variables)

    def _field_for(self, asked: AskedVariable) -> forms.Field:
        if not asked.choices:
            return forms.CharField(label=asked.label, help_text=asked.help, max_length=MAX_VARIABLE_CHARACTERS)
        values = list(import_string(asked.choices)())
        if not values:
            self.hindrances.append(asked.when_none)
        return forms.ChoiceField(label=asked.label, help_text=asked.help, choices=_one_of({v: v for v in values}))


class ConnectionStarterForm(StarterForm):
    def __init__(self, starter: Starter, data: Any, ready: Sequence[Candidate], proposed: str) -> None:
        super().__init__(starter, data)
        labels = {each.connection.identifier: _label(each) for each in ready}
        self.fields["connection"] = forms.ChoiceField(
            choices=_one_of(labels),
            initial=proposed,
            error_messages={"invalid_choice": "That connection can no longer be used for this. Choose another."},
        )
        self.order_fields(["connection"])
        self._teams = {each.connection.identifier: each.connection.team for each in ready}

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        team = self._teams.get(given.get("connection", ""))
        if team and "team" in given:
            seen = Sight(teams_seen_from(given["team"] and given["team"].pk))
            if not seen.covers(team.pk):
                self.add_error("team", f"The connection belongs to {team}, so the line must too.")


class FileStarterForm(StarterForm):
    """For a starter that knows the layout of its file."""

    def __init__(self, starter: Starter, data: Any, files: Any) -> None:
        super().__init__(starter, data, files)
        self.fields["file"] = upload_form(starter).fields["file"]
        self.fields["file"].help_text = "It may be packed as .gz or .zip."
        self.order_fields(["file"])


def upload_form(starter: Starter, data: Any = None, files: Any = None) -> UploadForm:
    assert starter.about.file
    form = UploadForm(data, files)
    form.fields["file"].label = starter.about.file.label
    return form


def _one_of(labels: dict[str, str]) -> dict[str, str]:
    """Of several, none is chosen by chance."""
    return labels if len(labels) == 1 else {"": "Choose one", **labels}


def _label(candidate: Candidate) -> str:
    connection = candidate.connection
    return connection.name if connection.name == connection.identifier else f"{connection.name} ({connection})"


def _free_name(proposed: str) -> str:
    name, number = proposed, 1
    while id_is_taken(slugify(name)):
        number += 1
        name = f"{proposed} {number}"
    return name
