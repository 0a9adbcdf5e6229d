"""The form of a check: all of its settings or, for a built-in one, those that can be tuned."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from django.utils.datastructures import MultiValueDict
from pydantic import Field, create_model

from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.fields import Kind
from collectorweb.errors import Explained
from collectorweb.forms import DeclarationForm, Option
from collectorweb.forms.shapes import label_of
from findings.checks.documents import definition_of
from findings.declaration import TUNABLE, CheckDefinition, Parameter
from findings.forms import possible_owners
from lines.models import Line

Data = dict[str, Any]
_OF_A_PARAMETER = "parameter_"


class CheckForm:
    """`before` is the check as the person found it. `values` are what the controls show, if not that."""

    def __init__(
        self,
        before: CheckDefinition,
        posted: MultiValueDict[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        is_new: bool = False,
    ) -> None:
        self.before = before
        self.controls = DeclarationForm(
            self._model(),
            self.values_of(before) if values is None else values,
            posted,
            suggest=_suggest,
            locked=() if is_new else ("id",),
        )

    def values_of(self, definition: CheckDefinition) -> Data:
        return definition.to_data()

    def definition(self) -> CheckDefinition | None:
        """None if the form has faults, which it then shows."""
        if not self.controls.is_valid():
            return None
        try:
            return definition_of(self._document(self.controls.data))
        except Explained as error:
            self.show(error)
            return None

    def show(self, error: Explained) -> None:
        for problem in error.problems:
            self.controls.add_problem(self._place(problem.path), problem.message)
        if not error.problems:
            self.controls.add_problem((), str(error))

    def _model(self) -> type[Declaration]:
        return CheckDefinition

    def _document(self, values: Data) -> Data:
        return values

    def _place(self, path: Path) -> Path:
        return path


class TuningForm(CheckForm):
    """Each parameter is a setting of its own."""

    def values_of(self, definition: CheckDefinition) -> Data:
        settings = {name: value for name, value in definition.to_data().items() if name in self._model().model_fields}
        return settings | {_OF_A_PARAMETER + item.name: item.value for item in definition.parameters if item.value}

    def _model(self) -> type[Declaration]:
        return _tuning_model(tuple(self.before.parameters), "earlier_" in self.before.sql)

    def _document(self, values: Data) -> Data:
        tunable = self._model().model_fields
        fixed = {name: value for name, value in self.before.to_data().items() if name not in tunable}
        parameters = [
            item.to_data() | {"value": values.get(_OF_A_PARAMETER + item.name, "")} for item in self.before.parameters
        ]
        return fixed | {name: value for name, value in values.items() if name in TUNABLE} | {"parameters": parameters}

    def _place(self, path: Path) -> Path:
        match path:
            case ("parameters", int(index), *_):
                return (_OF_A_PARAMETER + self.before.parameters[index].name,)
        return path


@lru_cache(100)
def _tuning_model(parameters: tuple[Parameter, ...], looks_back: bool) -> type[Declaration]:
    fields: dict[str, Any] = {
        _OF_A_PARAMETER + item.name: (str, Field("", title=label_of(item.name), description=item.about))
        for item in parameters
    }
    for name in TUNABLE:
        if name != "parameters" and (looks_back or name != "days_back"):
            fields[name] = (CheckDefinition.model_fields[name].annotation, CheckDefinition.model_fields[name])
    return create_model("Tuning", __base__=Declaration, **fields)


def _suggest(path: Path, kind: Kind) -> Iterable[Option] | None:
    if kind is Kind.LINE:
        return [(line.pk, str(line)) for line in Line.objects.filter(archived=False)]
    return list(possible_owners().values_list("username", flat=True)) if path == ("owner_user",) else None
