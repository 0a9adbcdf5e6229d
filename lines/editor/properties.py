"""The form of a line, of one of its components, transitions and notes."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils.datastructures import MultiValueDict
from django.utils.module_loading import import_string
from django.utils.safestring import mark_safe

from collectorweb import registry
from collectorweb.bounding.sights import seeing_from
from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.fields import IDENTIFIER_PATTERN, Kind
from collectorweb.errors import Refused
from collectorweb.forms import DeclarationForm, Option
from connections.models import Connection
from lines.components import REGISTRY, component_type, not_installed
from lines.components.document import Data
from lines.editor.drafts import published_ids
from lines.editor.structure import component_in, is_source, note_in, references, transition_in
from lines.engine.definition import Carries, LineDefinition, Note, Transition
from lines.engine.zones import zone_names
from lines.models import Line


class LineSettings(LineDefinition, title="Line"):
    tabs: ClassVar = {
        "General": ["name", "time_zone", "start", "end", "scope", "on_script_error", "keep_inputs"],
        "Description": ["description"],
        "Variables": ["variables"],
        "Script": ["script"],
    }

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("format", "id", "components", "transitions", "notes")


class _NoteSettings(Note):
    tabs: ClassVar = {"Note": ["text", "colour"]}

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("id", "position", "size")


class _Carrying(Transition):
    tabs: ClassVar = {"Transition": ["carries", "condition", "label", "origin", "to"]}


class _AfterDataFilter(_Carrying):
    carries: Literal[
        Carries.NEW, Carries.CHANGED, Carries.NEW_OR_CHANGED, Carries.UNCHANGED, Carries.DELETED, Carries.ALL
    ] = Carries.ALL
    """Which of the data filter's records take this transition."""


class _AfterJoin(_Carrying):
    carries: Literal[Carries.ALL, Carries.UNMATCHED] = Carries.ALL
    """`all` takes the records that leave the join, and `unmatched` the secondary records that matched nothing."""


class _Plain(Transition):
    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("carries",)

    @classmethod
    def layout(cls) -> dict[str, list[str]]:
        return {"Transition": ["condition", "label", "origin", "to"]}


class Properties:
    """`subject` is `line`, `component:<id>`, `note:<id>` or `transition:<index>`."""

    def __init__(self, line: Line, user: User, document: Data, subject: str) -> None:
        self._line, self._user, self._document = line, user, document
        self._kind, _, key = subject.partition(":")
        self._locked: list[str] = []
        self.subject = subject
        self.refusal = ""
        """Why a component keeps its old id."""
        self._model: type[Declaration]
        if self._kind == "component":
            self._settings = component_in(document, key)
            if self._settings["type"] not in REGISTRY:
                raise Refused(not_installed(self._settings["type"]))
            self._model = component_type(self._settings["type"])
            self._locked = ["id"] if key in published_ids(line) else []
        elif self._kind == "transition" and re.fullmatch(r"[0-9]{1,9}", key):
            self._settings = transition_in(document, int(key))
            self._model = _transition_model(document, self._settings)
        elif self._kind == "note":
            self._settings, self._model = note_in(document, key), _NoteSettings
        elif subject == "line":
            self._settings, self._model = document, LineSettings
        else:
            raise Refused("This is no part of the line. Reload the page.")

    def form(self) -> DeclarationForm[Any]:
        form = DeclarationForm(self._model, self._settings, suggest=self._suggest, locked=self._locked, previews=True)
        if self._locked:
            form.add_to_tab("General", mark_safe(render_to_string("editor/published_id.html")))
        if self._kind == "component" and component_type(self._settings["type"]).keeps_base:
            bases = self._line.bases.filter(path=self._settings["id"]).select_related("snapshot", "commit")
            form.add_to_tab("Base", mark_safe(render_to_string("editor/bases.html", {"bases": bases})))
        return form

    def save(self, posted: MultiValueDict[str, str]) -> Data:
        """Gives the document with what was typed, whether or not it is valid."""
        data = DeclarationForm(self._model, self._settings, posted).data
        old = self._settings.get("id", "")
        self._settings.clear()
        self._settings.update(data)
        if self._kind == "component" and data.get("id") != old:
            self._rename(old, data.get("id", ""))
        return self._document

    def _rename(self, old: str, new: str) -> None:
        self._settings["id"] = old
        if self._locked:
            self.refusal = "A published id cannot change."
        elif not re.fullmatch(IDENTIFIER_PATTERN, new):
            self.refusal = 'An id has 1 to 64 letters, digits, "_", "-" or ".", and does not start with "-" or ".".'
        elif any(item["id"] == new for item in self._document["components"]):
            self.refusal = f'Another component is called "{new}".'
        if self.refusal:
            self.refusal += f' This one is still "{old}".'
            return
        self._settings["id"] = new
        self.subject = f"component:{new}"
        for owner, key in references(self._document):
            if owner.get(key) == old:
                owner[key] = new

    def _suggest(self, path: Path, kind: Kind) -> Iterable[Option] | None:
        with seeing_from(self._line.team_id):
            return self._options(path, kind)

    def _options(self, path: Path, kind: Kind) -> Iterable[Option] | None:
        if kind is Kind.COMPONENT:
            return self._components(str(path[0]))
        if kind is Kind.LINE:
            lines = Line.objects.filter(published__isnull=False, archived=False).exclude(pk=self._line.pk)
            return [_option(line.id, line.name) for line in lines]
        if kind is Kind.CONNECTION:
            usable = Connection.usable_by(self._user)
            declared = component_type(self._settings["type"])
            if declared.makes_plans:
                return [_option(each.identifier, each.name) for each in usable if each.package == declared.package]
            return [_option(each.identifier, each.name) for each in usable if each.has_tables == declared.uses_tables]
        if kind in registry.choices:
            return list(import_string(registry.choices[kind])())
        return sorted(zone_names()) if path == ("time_zone",) else None

    def _components(self, setting: str) -> list[Option]:
        entering = {item["from"] for item in self._document["transitions"] if item["to"] == self._settings.get("id")}
        return [
            _option(item["id"], item.get("name", ""))
            for item in self._document["components"]
            if {
                "start": is_source(self._document, item),
                "to": not is_source(self._document, item),
                "secondary": item["id"] in entering,
            }.get(setting, True)
        ]


def _transition_model(document: Data, transition: Data) -> type[Transition]:
    """Offers what its origin can give. A value that does not fit stays in the form, so that it can be changed."""
    origin = component_type(component_in(document, transition["from"])["type"])
    if transition.get("carries", Carries.ALL) not in origin.can_carry():
        return _Carrying
    if origin.keeps_base:
        return _AfterDataFilter
    return _AfterJoin if origin.gives_unmatched else _Plain


def _option(value: str, name: str) -> Option:
    return value, f"{name} ({value})" if name and name != value else value
