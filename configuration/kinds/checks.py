"""Checks: an editor's own as check files, and of a built-in one only its tuning, so that a release can improve it."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from pydantic import create_model

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Identifier
from collectorweb.declarations.wording import did_you_mean
from collectorweb.errors import Problem
from configuration.documents import FORMAT, Data, Document, Invalid, canonical, invalid, validated
from configuration.kinds.base import Kind, Step
from configuration.schemas import Schema
from findings.checks.documents import InvalidCheck, data_of, definition_of
from findings.checks.revisions import BUILTIN_FOLDER, shipped, tuned, tuning_of
from findings.declaration import TUNABLE, CheckDefinition
from findings.models import Check, CheckRevision
from findings.saving import ENCRYPTED_WARNING, allow_encrypted, save_check, switch_check


class Switches(Declaration):
    enabled: bool = True
    """With false, the check is switched off, and its findings are withdrawn."""
    reads_encrypted: bool = False
    """An admin agrees that what it finds in encrypted loads is stored in the database, in the clear."""


class CheckFile(Switches, CheckDefinition, title="Check"):
    """One query on the ledger's views, of which each row is a finding."""

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("format", *Switches.model_fields)


class _Tuning(Switches, Document):
    id: Identifier
    """The id of a built-in check."""
    parameters: dict[str, str] = {}
    """The values of its parameters, by their names."""


_TUNED_SETTINGS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in CheckDefinition.model_fields.items() if name in TUNABLE
}
del _TUNED_SETTINGS["parameters"]
TuningFile = create_model(
    "Tuning", __base__=_Tuning, __doc__="Where a built-in check differs from the release's.", **_TUNED_SETTINGS
)


class _CheckKind(Kind):
    name_setting = "id"
    affects_checks = True

    def rows(self, name: str) -> QuerySet[Check]:
        return Check.objects.filter(pk=name)

    def editor(self, name: str) -> str:
        revisions = CheckRevision.objects.filter(of_check=name).exclude(change=CheckRevision.Change.UPGRADED)
        if (last := revisions.first()) and last.author:
            return str(last.author)
        # `import_check` leaves the switches as they are.
        switch = revisions.exclude(change__in=[CheckRevision.Change.CREATED, CheckRevision.Change.EDITED]).first()
        return str(switch.author or "") if switch else ""

    def _save(self, step: Step, definition: CheckDefinition) -> None:
        switches = Switches.model_validate(_switches_in(step.document))
        check = save_check(None, definition, on=switches.enabled)
        if switches.reads_encrypted and not check.current.reads_encrypted:
            step.warnings.append(ENCRYPTED_WARNING)
        allow_encrypted(None, check, switches.reads_encrypted)
        switch_check(None, check, switches.enabled)


class Checks(_CheckKind):
    key = "check"
    label = "Checks"
    noun = "check"
    folder = "checks"
    declaration = CheckFile
    models = ("findings.Check", "findings.CheckRevision")
    removal = "Switch off"

    def names(self) -> Iterable[str]:
        return Check.objects.filter(builtin=False).values_list("pk", flat=True)

    def stored(self, name: str) -> Data | None:
        check = self.rows(name).filter(builtin=False).select_related("revision").first()
        return _switches_before_sql(data_of(check.definition), _switches_of(check)) if check else None

    def users(self) -> Iterable[User]:
        checks = Check.objects.select_related("revision")
        return User.objects.filter(username__in={check.current.document.get("owner_user") for check in checks})

    def read(self, data: Data) -> Data:
        definition = definition_of({name: value for name, value in data.items() if name not in Switches.model_fields})
        return _switches_before_sql(data_of(definition), canonical(validated(Switches, _switches_in(data))))

    def write(self, step: Step) -> None:
        if step.name in _built_in_ids() and not self.rows(step.name).filter(builtin=False).exists():
            raise invalid(f"This check is built in. Tune it in {BuiltInChecks.folder}, or give yours another id.", "id")
        own = {name: value for name, value in step.document.items() if name not in Switches.model_fields}
        self._save(step, definition_of(own))

    def is_removable(self, name: str) -> bool:
        return self.rows(name).filter(enabled=True).exists()

    def remove(self, step: Step) -> None:
        switch_check(None, self.rows(step.name).get(), False)


class BuiltInChecks(_CheckKind):
    key = "built-in-check"
    label = "Tuning of built-in checks"
    noun = "the tuning of the check"
    folder = "built-in-checks"
    declaration = TuningFile
    models = ()
    removal = "Reset"

    def names(self) -> Iterable[str]:
        return Check.objects.filter(builtin=True, pk__in=_built_in_ids()).values_list("pk", flat=True)

    def stored(self, name: str) -> Data | None:
        check = self.rows(name).filter(builtin=True).select_related("revision").first()
        if check is None or name not in _built_in_ids():
            return None
        if not check.tuning:
            return {"format": FORMAT, "id": name} | _switches_of(check)
        return _tuning_document(tuned(shipped(name), check.tuning), _switches_of(check))

    def is_blank(self, document: Data) -> bool:
        return document.keys() == {"format", "id"}

    def read(self, data: Data) -> Data:
        return _tuning_document(_tuned_by(data), canonical(validated(Switches, _switches_in(data))))

    def schema(self) -> Schema:
        schema = super().schema()
        for name in _TUNED_SETTINGS:  # Each check has its own.
            del schema["properties"][name]["default"]
        return schema

    def write(self, step: Step) -> None:
        if self.rows(step.name).filter(builtin=False).exists():
            raise invalid(f"Here this is an editor's own check, whose file belongs in {Checks.folder}.", "id")
        self._save(step, _tuned_by(step.document))

    def remove(self, step: Step) -> None:
        step.document = {"format": FORMAT, "id": step.name}
        self.write(step)


def _built_in_ids() -> list[str]:
    return [path.stem for path in BUILTIN_FOLDER.glob("*.yaml")]


def _switches_in(data: Data) -> Data:
    return {name: data[name] for name in Switches.model_fields if name in data}


def _switches_of(check: Check) -> Data:
    return Switches(enabled=check.enabled, reads_encrypted=check.current.reads_encrypted).to_data()


def _switches_before_sql(document: Data, switches: Data) -> Data:
    return {name: value for name, value in document.items() if name != "sql"} | switches | {"sql": document["sql"]}


def _tuned_by(data: Data) -> CheckDefinition:
    file = validated(TuningFile, data)
    if file.id not in _built_in_ids():
        raise invalid(f'There is no built-in check "{file.id}".{did_you_mean(file.id, _built_in_ids())}', "id")
    original = shipped(file.id)
    known = [parameter.name for parameter in original.parameters]
    if unknown := [name for name in file.parameters if name not in known]:
        raise Invalid(
            Problem(f"The check has no such parameter.{did_you_mean(name, known)}", ("parameters", name))
            for name in unknown
        )
    parameters = [
        each.to_data() | {"value": file.parameters.get(each.name, each.value)} for each in original.parameters
    ]
    settings = {name: getattr(file, name) for name in _TUNED_SETTINGS if name in file.model_fields_set}
    try:
        return definition_of(data_of(original) | settings | {"parameters": parameters})
    except InvalidCheck as error:  # Here a parameter goes by its name, and not by its position.
        raise Invalid(
            Problem(each.message, ("parameters", known[int(each.path[1])])) if each.path[0] == "parameters" else each
            for each in error.problems
        ) from None


def _tuning_document(definition: CheckDefinition, switches: Data) -> Data:
    return {"format": FORMAT, "id": definition.id} | switches | tuning_of(definition)
